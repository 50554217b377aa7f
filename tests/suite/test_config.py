"""Every key of suites and cases: what it accepts, and what the editor schema says of it."""

import json
import pickle

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from evaluator.errors import InvalidInput
from evaluator.suite.config.base import ConfigModel, field_names
from evaluator.suite.editor_schema import editor_schema
from evaluator.suite.loader import load
from tests.suite.samples import FULL_CASE, FULL_SUITE, HANDLER, json_values, paths, replaced
from tests.support import load_case, write

FULL = {"suite.yaml": FULL_SUITE, "cases.json": FULL_CASE}
KEYS = {key for model in ConfigModel.__subclasses__() for key in field_names(model)}
ANY_VALUE = {"returns", "body", "context", "user", "json", "output_matches"}
DATA = {"state", "parameters", "precondition", "args", "set", "append", "returns", "context", "final_state"}
KEY_PATHS = [path for path in paths(FULL) if path[-1] in KEYS and not DATA & set(path[:-1])]


def dotted(path):
    return ".".join(map(str, path))


def files(data):
    return {
        "tools.py": HANDLER,
        **{name: json.dumps(value, ensure_ascii=False) for name, value in data.items()},
    }


@pytest.fixture
def full_case(tmp_path):
    (case,) = load(write(tmp_path, files(FULL))).cases
    return case


@pytest.fixture(scope="module")
def editor_validator():
    return Draft202012Validator(editor_schema())


def test_the_samples_use_every_key():
    assert {path[-1] for path in KEY_PATHS} == KEYS - {"trace", "resume"}  # These rule out others.


def test_shorthands_and_units_are_read(full_case):
    config = full_case.config
    assert (full_case.id, full_case.title) == ("7[1]", "取消订单[1]")
    assert (config.tags, config.timeout) == (("orders",), 120)
    assert [turn.user for turn in full_case.turns] == ["Cancel it", "yes"]
    assert (config.script[0].call[0].name, config.script[0].delay) == ("getOrder", 0.5)
    assert (config.faults["ping"].kind, config.faults["getOrder"].times) == ("timeout", None)
    assert config.expected.response_should_include == ("79", {"$regex": "cancel+ed"})
    assert full_case.suite.tools["getOrder"].rules[1].error.code == "LOST"
    assert full_case.suite.agent.env == {"LEVEL": "3"}


def test_a_pickled_case_keeps_its_values_and_lines(tmp_path, full_case):
    assert pickle.loads(pickle.dumps(full_case)).config == full_case.config
    case = load_case(tmp_path / "other", "id: a\ninput: hi\nexpected:\n  final_state:\n    a: [1.10]")
    state = pickle.loads(pickle.dumps(case)).config.expected.final_state
    assert (state["a"][0].text, state.sources["a"].line) == ("1.10", 5)


def takes_any_value(path):
    return path[-1] in ANY_VALUE or path[-2:] == ("expected", "output") or path[2:] == (1, "call", 0, "args")


@pytest.mark.parametrize("path", [path for path in KEY_PATHS if not takes_any_value(path)], ids=dotted)
def test_every_key_refuses_a_value_of_the_wrong_shape(errors, path):
    (diagnostic,) = errors(files(replaced(FULL, path, [[[]]])))
    assert diagnostic.startswith(f"{path[0]}:1: ")


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("suite.yaml", "agent", "io"), "json"),
        (("suite.yaml", "agent", "command"), " "),
        (("suite.yaml", "agent", "command"), ["a\0"]),
        (("suite.yaml", "agent", "env"), {"A=": "b"}),
        (("suite.yaml", "agent", "env"), {"A": "\0"}),
        (("suite.yaml", "gate", "min_pass_rate"), 95),
        (("suite.yaml", "error_pattern"), "("),
        (("suite.yaml", "leaks", "detect"), "names"),
        (("suite.yaml", "tools", "cancelOrder", "allowed_when"), None),
        (("suite.yaml", "tools", "cancelOrder", "requires"), "gone"),
        (("suite.yaml", "tools", "cancelOrder", "high_risk"), "yes"),
        (("suite.yaml", "tools", "getOrder", "rules", 0, "when"), None),
        *((("cases.json", "timeout"), value) for value in (0, -1, "soon", True)),
        *((("cases.json", "trials"), value) for value in (0, 1.5, 1001, True)),
        (("suite.yaml", "live", "prices", "small", "cached"), -1),
        (("cases.json", "model"), "replay"),
        *((("suite.yaml", "live", "upstreams", "openai"), url) for url in ("host:1", "http://a:b@host")),
        (("cases.json", "skip"), True),
        (("cases.json", "tools"), "gone"),
        (("cases.json", "faults"), {"search": "error"}),
        (("cases.json", "script", 0, "times"), 0),
        (("cases.json", "script", 2, "error"), 200),
        *((("cases.json", "expected", "model_calls"), v) for v in (-1, 1.5, {"$gt": "a"}, {"$absent": True})),
        *((("cases.json", "expected", key), None) for key in ("verify", "error", "must_not_call")),
        (("cases.json", "expected", "response_should_include"), ""),
        (("cases.json", "expected", "final_state"), {"a": {"$any_of": []}}),
    ],
    ids=str,
)
def test_a_value_out_of_range_is_refused(errors, path, value):
    (diagnostic,) = errors(files(replaced(FULL, path, value)))
    assert diagnostic.startswith(f"{path[0]}:1: ")


WORDS = st.sampled_from(
    [*sorted(KEYS), "$regex", "$any_of", "$gt", "$ref", "$schema", "{{", "{{ a }}", "ping"]
)


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(path=st.sampled_from(list(paths(FULL))), value=json_values(WORDS | st.text(max_size=8)))
def test_any_data_loads_or_is_refused_with_a_place(tmp_path, path, value):
    try:
        (case,) = load(write(tmp_path, files(replaced(FULL, path, value)))).cases
    except InvalidInput as error:
        assert error.errors and all(diagnostic.source.file for diagnostic in error.errors)
    else:
        assert isinstance(case.initial_state(), dict)


def test_the_editor_schema_accepts_every_key_and_shorthand(editor_validator):
    Draft202012Validator.check_schema(editor_validator.schema)
    for document in (FULL_SUITE, FULL_CASE, [FULL_CASE], {"id": "a", "input": {"any": ["json"]}}):
        editor_validator.validate(document)


@pytest.mark.parametrize(
    "path",
    [
        ("cases.json", "expect"),
        ("cases.json", "expected", "must_cal"),
        ("cases.json", "expected", "must_call", 1, "arg"),
        ("cases.json", "turns", 1, "script", "sya"),
        ("cases.json", "faults", "getOrder", "knd"),
        ("cases.json", "role"),
        ("suite.yaml", "defaults", "timout"),
        ("suite.yaml", "tools", "getOrder", "rules", 0, "error", "cod"),
    ],
    ids=dotted,
)
def test_the_editor_schema_rejects_a_misspelling(editor_validator, path):
    assert not editor_validator.is_valid(replaced(FULL, path, "x")[path[0]])
