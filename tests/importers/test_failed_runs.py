"""Logs which record that the agent's run ended in an error."""

import json

import pytest

from evaluator.checks import judge
from evaluator.importers.formats import read_transcript
from evaluator.importers.to_trace import build_trace
from evaluator.trace import Reply
from evaluator.trace.result_rules import ResultRules
from tests.importers import chat as messages
from tests.importers.test_otel import CALL, DONE, OUTLINE, PLAIN, USER, chat, collect, outline, span, tool
from tests.support import load_case

AGENT = {"gen_ai.operation.name": "invoke_agent"}
TALK = [messages.user("Hi"), messages.says("Hello")]


def failed(message="TypeError: no"):
    return {"status": {"code": "ERROR", "message": message}}


@pytest.mark.parametrize(
    "outer",
    [
        [span("agent", 0, 9, AGENT, **failed())],
        [span("POST /chat", 0, 9, {}, **failed())],
        [span("POST /chat", 0, 9, {}), span("agent", 0, 8, AGENT, parent="POST /chat0", **failed())],
        [span("workflow", 0, 9, AGENT), span("agent", 0, 8, AGENT, parent="workflow0", **failed())],
        [span("graph", 0, 9, {}, **failed("TypeError: no\nTraceback (most recent call last):\n Command("))],
        [span("agent", 0, 9, AGENT, parent="in another service", **failed())],
    ],
)
@pytest.mark.parametrize("steps", [PLAIN, PLAIN[:2]])
def test_a_failed_root_or_outermost_agent(outer, steps):
    (entry,) = collect([*outer, *steps])
    assert entry.data.failure == "TypeError: no"


@pytest.mark.parametrize(
    "spans",
    [
        [PLAIN[0], tool(2, **failed()), PLAIN[2]],
        [chat(0, [USER], None, **failed()), chat(2, [USER], DONE)],
        [span("agent", 0, 9, AGENT), span("helper", 1, 2, AGENT, parent="agent0", **failed()), *PLAIN],
        [span("agent", -2, -1, AGENT, **failed()), span("agent", 0, 9, AGENT), *PLAIN],
        [span("root", 0, 9, {}), span("cache", 1, 2, {}, parent="root0", **failed()), *PLAIN],
        [span("agent", 0, 9, AGENT, **failed("GraphInterrupt((Interrupt(value='Sure?'),))")), *PLAIN],
        [span("agent", 0, 9, AGENT, **failed("Guardrail tripwire triggered")), *PLAIN],
    ],
    ids=["tool", "model", "sub-agent", "started again", "other span", "pause", "guardrail"],
)
def test_what_the_agent_got_over_or_meant(spans):
    (entry,) = collect(spans)
    assert entry.data.failure is None


def raised(kind):
    return {"events": [{"name": "exception", "attributes": {"exception.type": kind}}]}


@pytest.mark.parametrize(
    ("kind", "result", "is_error"),
    [("KeyError", None, True), ("KeyError", "ok", False), ("langgraph.errors.ParentCommand", None, False)],
)
def test_a_tool_with_an_exception_and_no_result_has_failed(kind, result, is_error):
    (entry,) = collect([PLAIN[0], tool(2, result=result, **raised(kind))])
    assert entry.data.messages[-1].is_error == is_error


@pytest.mark.parametrize("result", ["null", "None"])
def test_a_null_is_no_result_beside_an_exception(result):
    (entry,) = collect([PLAIN[0], tool(2, result=result, **raised("KeyError"))])
    assert entry.data.messages[-1].is_error


@pytest.mark.parametrize("framework", ["langgraph", "openinference", "pydantic-ai"])
def test_a_tool_that_paused_for_approval_has_not_run(framework):
    paused = tool(1, result=None)
    if framework == "langgraph":
        paused |= failed("(Interrupt(value='Sure?', id='1'),)")
    elif framework == "openinference":
        paused |= raised("langgraph.errors.GraphInterrupt")
    else:
        paused["attributes"]["pydantic_ai.tool.deferral.name"] = "ApprovalRequired"
    waiting = {"final_result": json.dumps({"calls": [], "approvals": [{"tool_name": "refund"}]})}
    spans = [span("agent", 0, 2, AGENT | waiting), PLAIN[0], paused]
    assert outline(spans) == ["user: Refund 7", CALL]
    assert not collect(spans)[0].data.unread
    assert outline([paused, *PLAIN]) == OUTLINE


@pytest.mark.parametrize(
    ("beside", "failure"),
    [
        ({"error": "KeyError: 'id'"}, "KeyError: 'id'"),
        ({"exception": {"type": "KeyError"}}, json.dumps({"type": "KeyError"})),
        ({"error": True}, ""),
        ({"status": "error"}, ""),
        ({"status": "open"}, None),
        ({"error": None}, None),
        ({"error": "None"}, None),
        ({"error": False}, None),
    ],
)
def test_an_error_beside_the_messages(beside, failure):
    assert read_transcript({"messages": TALK, **beside}).failure == failure


def test_an_adk_session_that_ends_in_an_error():
    events = [
        {"author": "user", "content": {"role": "user", "parts": [{"text": "Hi"}]}},
        {"author": "shop", "content": {"role": "model", "parts": [{"text": "One moment"}]}},
        {"author": "shop", "invocationId": "1", "errorCode": "MALFORMED_FUNCTION_CALL"},
    ]
    assert read_transcript({"events": events}).failure == "MALFORMED_FUNCTION_CALL"
    assert read_transcript({"events": events[:2]}).failure is None


@pytest.mark.parametrize(
    ("expected", "findings", "warnings"),
    [
        ({}, [], ["failed_run"]),
        ({"error": False}, ["expected_error"], []),
        ({"error": True}, [], []),
        ({"error": "any"}, [], []),
        ({"error": "allowed"}, [], []),
    ],
)
def test_it_warns_unless_the_case_says_whether_an_error_is_right(tmp_path, expected, findings, warnings):
    case = load_case(tmp_path, {"id": "a", "input": "Hi", "expected": {"max_tool_calls": 1, **expected}})
    trace = build_trace(read_transcript({"messages": TALK, "error": "KeyError"}), case.suite.result_rules)
    judgement = judge(case, trace)
    assert [finding.check for finding in judgement.findings] == findings
    assert [warning.check for warning in judgement.warnings] == warnings
    assert all("KeyError" in each.message for each in (*judgement.findings, *judgement.warnings))


@pytest.mark.parametrize(
    ("beside", "findings", "warnings"),
    [
        ({}, ["false_success"], []),
        ({"reply": "Sorry, I couldn't refund it."}, [], []),
        ({"final_answer": "Sorry, I couldn't refund it."}, ["false_success"], []),
        ({"reply": " "}, ["false_success"], ["empty_reply"]),
    ],
)
def test_a_logs_reply_takes_the_place_of_what_a_guard_stopped(tmp_path, beside, findings, warnings):
    suite = {"tools": {"refund": {"claims": ["refund"]}}}
    case = load_case(tmp_path, {"id": "a", "input": "Hi", "expected": {"max_tool_calls": 1}}, suite)
    talk = [TALK[0], *messages.called("refund", {}, "Error: down"), messages.says("I have refunded it.")]
    judgement = judge(
        case, build_trace(read_transcript({"messages": talk, **beside}), case.suite.result_rules)
    )
    assert [finding.check for finding in judgement.findings] == findings
    assert [warning.check for warning in judgement.warnings] == warnings


@pytest.mark.parametrize(("other", "replies"), [("Bye", ["Hello", "Sorry", "Bye"]), ("Hello", ["Sorry"])])
def test_a_third_text_beside_the_reply_is_read_too(other, replies):
    transcript = read_transcript({"messages": TALK, "reply": "Sorry", "final_answer": other})
    assert [reply.text for reply in build_trace(transcript, ResultRules).of(Reply)] == replies
