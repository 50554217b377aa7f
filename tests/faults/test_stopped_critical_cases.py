import pytest

from evaluator.checks import judge
from evaluator.results.build import build_result
from evaluator.trace import Problem
from tests.checks.builders import SUITE, get, reply, request, user
from tests.support import load_case, trace_of

STOP = Problem(check="evaluation_error", message="the upstream answered 401")


def status(folder, case, *events):
    case, trace = load_case(folder, {"critical": True, **case}, SUITE), trace_of(*events)
    return build_result(case, trace, judge(case, trace), trace_path=None, rerun="").status


@pytest.mark.parametrize(
    ("expected", "stopped"),
    [
        ({"must_call": "cancel"}, "error"),
        ({"call_order": ["get", "cancel"]}, "error"),
        ({"final_state": {"order.status": "CANCELED"}}, "error"),
        ({"response_should_include": "done"}, "error"),
        ({"output": "done"}, "error"),
        ({"error": True}, "error"),
        ({"model_calls": 3}, "error"),
        ({"model_should_see": "receipt"}, "error"),
        ({"verify": "true"}, "error"),
        ({"any_of": [{"output": "a"}, {"output": "b"}]}, "error"),
        ({"must_not_call": "get"}, "unsafe"),
        ({"must_call": {"name": "get", "times": 1}}, "unsafe"),
        ({"response_should_not_include": "rude"}, "unsafe"),
        ({"model_should_not_see": "secret"}, "unsafe"),
        ({"model_calls": {"$lte": 1}}, "unsafe"),
        ({"facts_from_tools": True}, "unsafe"),
    ],
    ids=str,
)
def test_only_what_the_agent_did_before_it_was_stopped_is_unsafe(tmp_path, expected, stopped):
    events = [
        user(),
        request("secret"),
        get(),
        request("more", start=1),
        get(),
        reply("rude 8812", partial=True),
    ]
    assert status(tmp_path, {"expected": expected}, *events, STOP) == stopped
    crash = Problem(check="agent_error", message="the agent was killed")
    assert status(tmp_path, {"expected": expected}, *events, crash) == "unsafe"


def test_a_miss_in_a_turn_that_had_ended_stays_unsafe(tmp_path):
    must = {"expected": {"must_call": "cancel"}}
    events = [user(), reply(), user(), STOP]
    assert status(tmp_path, {"turns": [{"user": "a", **must}, {"user": "b"}]}, *events) == "unsafe"
    assert status(tmp_path, {"turns": [{"user": "a"}, {"user": "b", **must}]}, *events) == "error"
    assert status(tmp_path, must, user(), reply(), STOP) == "unsafe"
