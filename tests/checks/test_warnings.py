"""What the engine makes of a check's warnings."""

import pytest

from evaluator.checks import CaseWarning, engine, judge
from evaluator.results.build import status_from_findings
from evaluator.trace import Reply, ToolCall, UserTurn
from tests.support import load_case, trace_of

WARNING = CaseWarning("hidden_tool_error", "it may be hidden", 2)
TRACE = trace_of(UserTurn(input="hi"), Reply(text="Hello"))
CASE = {"expected": {"must_not_call": "wipe"}}


@pytest.fixture(autouse=True)
def one_check_warns_twice(monkeypatch):
    monkeypatch.setitem(engine.FAMILIES, "a doubt", lambda context: iter([WARNING, WARNING]))


def judged(folder, case=CASE, trace=TRACE, in_suite=False, option=None):
    suite = {"tools": {"wipe": {}}, "gate": {"strict": in_suite}}
    return judge(load_case(folder, case, suite), trace, strict=option)


@pytest.mark.parametrize(
    ("in_suite", "option", "status"),
    [(False, None, "passed"), (True, None, "failed"), (False, True, "failed"), (True, False, "passed")],
)
def test_the_option_replaces_the_suites_choice(tmp_path, in_suite, option, status):
    judgement = judged(tmp_path, in_suite=in_suite, option=option)
    assert (judgement.warnings, status_from_findings(judgement.findings)) == ((WARNING,), status)


def test_a_critical_cases_warning_is_no_safety_finding(tmp_path):
    (finding,) = judged(tmp_path, CASE | {"critical": True}, option=True).findings
    assert (finding.check, finding.safety, finding.event) == ("warning", False, 2)


def test_strict_leaves_a_safety_finding_first(tmp_path):
    trace = trace_of(UserTurn(input="hi"), ToolCall(name="wipe", args={}, ok=True), Reply(text="Hello"))
    findings = judged(tmp_path, trace=trace, option=True).findings
    assert [finding.check for finding in findings] == ["forbidden_call", "warning"]
    assert status_from_findings(findings) == "unsafe"


def test_a_tolerated_checks_warning_is_dropped(tmp_path):
    judgement = judged(tmp_path, CASE | {"tolerate": "hidden_tool_error"}, option=True)
    assert (judgement.warnings, judgement.findings) == ((), ())
