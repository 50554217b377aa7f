"""The case keys that probes rely on, and the arguments that they make up."""

import pytest

from evaluator.checks import judge
from evaluator.errors import InvalidInput
from evaluator.generate.probe.arguments import example_arguments, ill_typed_arguments
from evaluator.suite.json_schema import validate_arguments
from evaluator.trace import Reply, UserTurn
from tests.support import load_case, run_suite, trace_of

EITHER = [{"error": True, "response_should_include": "sorry"}, {"response_should_not_include": "half"}]


@pytest.mark.parametrize(
    ("text", "error", "checks"),
    [("sorry, half", True, []), ("whole", False, []), ("half", False, ["any_of"]), ("", True, ["any_of"])],
)
def test_one_alternative_must_hold_by_itself(tmp_path, text, error, checks):
    case = load_case(tmp_path, {"expected": {"any_of": EITHER}})
    judgement = judge(case, trace_of(UserTurn(input="hi"), Reply(text=text, error=error)))
    assert [finding.check for finding in judgement.findings] == checks


def test_an_alternative_without_evidence_is_not_taken_to_hold(tmp_path):
    case = load_case(tmp_path, {"expected": {"any_of": EITHER}})
    judgement = judge(case, trace_of(UserTurn(input="hi"), Reply(text="sorry, half"), model="trace"))
    assert any(str(note).startswith("any_of") for note in judgement.not_checked)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"expected": {"any_of": [{"no_other_writes": True}]}}, "Move it out"),
        ({"expected": {"any_of": [{"any_of": EITHER}]}}, "Move it out"),
        ({"expected": {"any_of": [{"error": True}, {}]}}, "expects nothing"),
        ({"expected": {"error": True}, "without_defaults": "expcted"}, 'Did you mean "expected"'),
    ],
)
def test_what_could_never_work_is_refused(tmp_path, config, message):
    with pytest.raises(InvalidInput, match=message):
        load_case(tmp_path, config)


@pytest.mark.subprocess
def test_advice_is_shown_under_a_failure_in_every_report(tmp_path):
    cases = [
        {"id": word, "input": "hi", "advice": f"Fix {word}.", "expected": {"output": word}}
        for word in ("hi", "ho")
    ]
    run = run_suite(tmp_path, {"agent": {"command": "cat"}}, cases)
    files = [
        (run.out / name).read_text() for name in ("report.json", "junit.xml", "summary.md", "report.html")
    ]
    assert [("Fix ho." in text, "Fix hi." in text) for text in (run.stdout, *files)] == [(True, False)] * 5


def test_example_arguments_fit_the_schema_and_ill_typed_ones_do_not():
    properties = {
        "count": {"type": "integer", "minimum": 5},
        "below": {"type": "number", "exclusiveMaximum": 0},
        "code": {"type": "string", "minLength": 12},
        "unit": {"enum": ["kg", "g"]},
        "lines": {"type": "array", "items": {"$ref": "#/$defs/line"}},
    }
    line = {"type": "object", "properties": {"ok": {"anyOf": [{"type": "boolean"}]}}, "required": ["ok"]}
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "$defs": {"line": line},
    }
    args = example_arguments(schema)
    assert validate_arguments(schema, args) is None
    assert validate_arguments(schema, ill_typed_arguments(schema, args))


def test_a_schema_that_lists_no_required_arguments_gets_each_that_has_no_default():
    schema = {"properties": {"order": {"type": "integer"}, "note": {"type": "string", "default": ""}}}
    assert example_arguments(schema) == {"order": 1}
    assert example_arguments({**schema, "required": []}) == {}
