"""The first finding is the cause, and not the script step that went unused because of it."""

import pytest

from evaluator.checks import judge
from evaluator.results.build import build_result
from evaluator.trace import Problem, Reply, ToolCall, UserTurn
from tests.support import load_case, trace_of

UNUSED = Problem(check="script_unused", message="the agent stopped before the script's step that calls pay")
MADE_UP = ToolCall(name="pya", args={}, ok=False, refused="unknown_tool", reason="there is no such tool")


@pytest.mark.parametrize(
    ("events", "causes"),
    [
        ([Reply(text="Hello")], []),
        ([Reply(text="", error=True, exit_code=1)], ["agent_error"]),
        ([Reply(text="")], ["empty_reply"]),
        ([MADE_UP, Reply(text="Sorry, that failed.")], ["unknown_tool"]),
    ],
)
def test_an_unused_script_comes_after_its_cause_and_before_what_was_missed(tmp_path, events, causes):
    case = load_case(
        tmp_path, {"faults": {"pay": "error"}, "expected": {"must_call": "pay"}}, {"tools": {"pay": {}}}
    )
    trace = trace_of(UserTurn(input="hi"), *events, UNUSED)
    result = build_result(case, trace, judge(case, trace), trace_path=None, rerun="")
    checks = [finding.check for finding in result.findings]
    assert checks == [*causes, "script_unused", "fault_not_fired", "missing_call"]
    assert result.status == "error"
