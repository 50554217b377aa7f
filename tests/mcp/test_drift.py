"""What counts as a difference, and that printed tools read back as they were."""

import tempfile

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evaluator.generate.init.server_tools import server_tools_yaml
from evaluator.suite.loader import load
from evaluator.tools.mcp.drift import find_drift
from tests.support import write


def loaded(folder, suite):
    return load(write(folder, {"suite.yaml": suite}), need_cases=False).suites[0].tools


def taking(schema):
    return {"type": "object", "properties": {"title": schema}}


def compare(folder, mock, **real):
    mocks = loaded(folder, {"tools": {"t": mock}})
    return list(find_drift(mocks, {"t": {"inputSchema": {"type": "object"}, **real}}))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (None, {"type": "object", "properties": {}, "required": [], "additionalProperties": True}),
        (None, {"type": "object", "additionalProperties": {}}),
        (taking({"type": "string"}), taking({"type": "string", "title": "T", "default": "a"})),
        (taking({"enum": [1, "a"]}), taking({"enum": ["a", 1]})),
        (taking({"type": "string"}), taking({"type": ["string"]})),
        (taking({"minimum": 1}), taking({"minimum": 1.0})),
    ],
)
def test_schemas_that_agree(tmp_path, ours, theirs):
    assert compare(tmp_path, {"parameters": ours} if ours else {}, inputSchema=theirs) == []


@pytest.mark.parametrize(
    ("ours", "theirs", "place"),
    [
        ({"type": "object"}, taking({}), "properties"),
        (taking({"type": "string"}), taking({"type": "integer"}), "properties.title.type"),
        (taking({"enum": ["1"]}), taking({"enum": [1]}), "properties.title.enum"),
        (taking({"enum": ["a"]}), taking({"enum": ["A"]}), "properties.title.enum"),
        (taking({"const": True}), taking({"const": 1}), "properties.title.const"),
        (taking({"const": {"title": 1}}), taking({"const": {"title": 2}}), "properties.title.const.title"),
        (taking({}), {**taking({}), "additionalProperties": False}, "additionalProperties"),
    ],
)
def test_schemas_that_differ(tmp_path, ours, theirs, place):
    (line,) = compare(tmp_path, {"parameters": ours}, inputSchema=theirs)
    assert line.startswith(f"t: parameters.{place} is ")


WRITE, RISKY = {"writes": True, "claims": []}, {"high_risk": True, "claims": []}


@pytest.mark.parametrize(
    ("mock", "hints", "messages"),
    [
        (RISKY, {}, []),
        ({}, {"readOnlyHint": True, "destructiveHint": True}, []),
        (WRITE, {"readOnlyHint": False, "destructiveHint": False}, []),
        (WRITE, {"readOnlyHint": True}, ["only reads"]),
        ({}, {"readOnlyHint": False}, ["it writes"]),
        (WRITE, {"destructiveHint": True}, ["it is destructive"]),
        (RISKY, {"destructiveHint": False}, ["not destructive"]),
    ],
)
def test_hints(tmp_path, mock, hints, messages):
    found = compare(tmp_path, mock, annotations=hints)
    assert all(message in line for message, line in zip(messages, found, strict=True))


def test_a_local_tool_is_not_extra(tmp_path):
    assert list(find_drift(loaded(tmp_path, {"tools": {"t": {"local": True}}}), {})) == []


TRICKY = ["no", "~", "1e3", "010", "{{ x }}", "${HOME}", "a: b # c", "<<", "2026-01-01", "a\n  b\n", "", "x "]
texts = st.text(max_size=12) | st.sampled_from(TRICKY)
values = texts | st.integers() | st.floats(-(2.0**100), 2.0**100, width=32) | st.booleans() | st.none()


@given(st.text("aZ09_.-/ñ茶", min_size=1, max_size=12), texts, st.dictionaries(texts, values, max_size=4))
@example("404", "long " * 60, dict.fromkeys(TRICKY, 1e22))
@example("orders/get", "", {text: text for text in TRICKY})
def test_printed_tools_read_back(name, description, constants):
    schema = {"type": "object", "properties": {key: {"const": value} for key, value in constants.items()}}
    real = {name: {"description": description, "inputSchema": schema}}
    with tempfile.TemporaryDirectory() as folder:
        mocks = loaded(folder, server_tools_yaml(real).encode())
    assert mocks[name].description == description
    assert list(find_drift(mocks, real)) == []


def test_the_largest_float_is_no_bound(tmp_path):
    real = {"t": {"inputSchema": taking({"minimum": 1e-7, "maximum": 1.7976931348623157e308})}}
    mocks = loaded(tmp_path, server_tools_yaml(real).encode())
    assert mocks["t"].parameters == taking({"minimum": 1e-7})
    assert list(find_drift(mocks, real)) == []


@pytest.mark.parametrize("real", [{}, {"t": {"inputSchema": taking({"type": "text"})}}])
def test_no_tools_and_a_broken_schema_still_print_a_suite(tmp_path, real):
    assert list(loaded(tmp_path, server_tools_yaml(real).encode())) == list(real)
