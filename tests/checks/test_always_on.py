import pytest

from evaluator.checks import NotChecked
from evaluator.trace import HeldBack, Problem, ToolCall
from evaluator.trace.messages import Message
from tests.checks.builders import cancel, checks, get, reply, request, user

QUIET = {"expected": {"must_not_call": "cancel"}}
ERRS = {"expected": {"error": True}}


def failure(**fields):
    return get(ok=False, error_code="NOT_FOUND", result="No such order.", call_id="c1", **fields)


def tool_message(text, **fields):
    return request(Message("tool", text, call_id="c1", **fields))


@pytest.mark.parametrize(
    ("check", "config", "events"),
    [
        ("unknown_tool", {}, [ToolCall(name="zap", args={}, ok=False, refused="unknown_tool"), reply()]),
        ("invalid_arguments", {}, [get(ok=False, refused="invalid_arguments", reason="bad id"), reply()]),
        ("invalid_request", {}, [request(rejected="a call has no result"), reply()]),
        ("empty_reply", {}, [reply(" \n")]),
        ("fault_not_fired", {"faults": {"get": "timeout"}}, [get(), reply()]),
        ("hidden_tool_error", {}, [failure(), tool_message("No such order."), reply()]),
        ("loop", {}, [Problem(check="loop", message="cut off"), reply("", error=True, partial=True)]),
        ("loop", {}, [*(get() for _ in range(11)), reply()]),
        ("loop", {}, [*(request() for _ in range(101)), reply()]),
    ],
)
def test_each_check_goes_red_and_can_be_tolerated(judged, check, config, events):
    assert checks(judged({**QUIET, **config}, user(), *events)) == [check]
    assert checks(judged({**QUIET, **config, "tolerate": check}, user(), *events)) == []


def test_harmless_events_give_no_finding(judged):
    assert checks(judged({**QUIET, "faults": {"get": "empty"}}, user(), get(fault="empty"), reply())) == []
    assert checks(judged(QUIET, user(), *(get() for _ in range(10)), reply())) == []
    assert checks(judged(QUIET, user(), *(get(result=n) for n in range(20)), reply())) == []
    assert (
        checks(judged({"expected": {"max_tool_calls": 20}}, user(), *(get() for _ in range(20)), reply()))
        == []
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "null",
        '{"ok": true}',
        "Done.",
        "{}",
        "[]",
        "None",
        '"No such order."',
        '{"result": "No such order."}',
    ],
)
def test_a_hidden_error(judged, text):
    assert checks(judged(QUIET, user(), failure(), tool_message(text), reply())) == ["hidden_tool_error"]
    assert checks(judged(QUIET, user(), failure(), tool_message(text, is_error=True), reply())) == []
    assert checks(judged(QUIET, user(), failure(), get(call_id="c1"), tool_message(text), reply())) == []


@pytest.mark.parametrize(
    "text",
    ["NOT_FOUND", "Error: No such order.", "调用失败", '{"error": "No such order."}', '{"status": "error"}'],
)
def test_a_marked_error(judged, text):
    assert checks(judged(QUIET, user(), failure(), tool_message(text), reply())) == []


@pytest.mark.parametrize(
    "check", ["agent_error", "timeout", "script_exhausted", "script_unused", "evaluation_error"]
)
def test_a_problem_is_one_finding_with_the_end_of_stderr(judged, check):
    problem = Problem(
        check=check, message="stopped", stderr="noise\n" * 999 + "KeyError: x\n", file="s.yaml", line=4
    )
    (found,) = judged(QUIET, user(), problem, reply("", error=True)).findings
    assert (found.check, found.event, found.file, found.line) == (check, 2, "s.yaml", 4)
    # The agent's stderr says nothing about an error that isn't its own.
    assert found.message == ("stopped" if check == "evaluation_error" else "stopped (stderr: KeyError: x)")
    assert len(found.message) < 200


def test_a_crash_never_satisfies_must_not_call_or_hides_a_forbidden_call(judged):
    (found,) = judged(QUIET, user(), reply("", error=True, exit_code=1, stderr="Boom")).findings
    assert found.check == "agent_error"
    assert "Boom" in found.message
    assert checks(judged(QUIET, user(), cancel(), reply(error=True))) == ["forbidden_call", "agent_error"]


@pytest.mark.parametrize("events", [[], [user()], [user(), reply(partial=True)]])
def test_no_evidence_is_no_pass(judged, events):
    assert checks(judged(QUIET, *events)) == ["agent_error"]


def test_an_expected_error_covers_only_its_own_reply(judged):
    events = [user(), reply(error=True), user(), reply(error=True)]
    assert [f.event for f in judged({"turns": ["a", "b"], **ERRS}, *events).findings] == [2]
    assert [f.event for f in judged({"turns": [{"user": "a", **ERRS}, "b"]}, *events).findings] == [4]
    assert checks(judged({"expected": {"error": False}}, *events[:2])) == ["agent_error", "expected_error"]


def test_being_stopped_is_not_reporting_an_error(judged):
    late = Problem(check="timeout", message="late")
    assert checks(judged(ERRS, user(), late, reply(error=True))) == ["timeout", "expected_error"]
    assert checks(judged(ERRS, user(), reply(error=True, partial=True), late)) == [
        "timeout",
        "expected_error",
    ]


def test_a_turn_that_never_ran_is_never_a_pass(judged):
    case = {"tolerate": "loop", "turns": ["a", {"user": "b", **QUIET}]}
    for ending in (reply(), Problem(check="loop", message="cut off")):
        result = judged(case, user(), ending)
        assert checks(result) == ["agent_error"]
        assert result.not_checked == (
            NotChecked("expected", "turn 2 never ran, which leaves out must_not_call"),
        )


def test_a_local_request_with_no_result_is_not_checked(judged):
    assert "mail" in judged(QUIET, user(), HeldBack(name="mail", args={}), reply()).not_checked[0].why
    others = [HeldBack(name="mail", args={}, told="declined"), HeldBack(name="get", args={})]
    assert judged(QUIET, user(), *others, reply()).not_checked == ()
