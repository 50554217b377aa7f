import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.importers.formats import read_transcript
from evaluator.importers.to_trace import UnreadableLog, build_trace
from evaluator.trace import Reply, ToolCall, dump_trace
from evaluator.trace.messages import Usage
from evaluator.trace.result_rules import ResultRules
from tests.importers.chat import asks, says, tool_result, user

ARGS, RESULT = {"id": 7}, {"left": 0}
USE = {"type": "tool_use", "id": "c", "name": "wipe", "input": ARGS}
CALL = {"type": "function_call", "call_id": "c", "name": "wipe", "arguments": json.dumps(ARGS)}
DONE = {"type": "text", "text": "Done"}
CONVERSATIONS = {
    "openai-chat": [user("Go"), asks(("c", "wipe", ARGS)), tool_result("c", RESULT), says("Done")],
    "openai-responses": [
        user("Go"),
        {"type": "reasoning", "summary": []},
        CALL,
        {"type": "function_call_output", "call_id": "c", "output": RESULT},
        {"type": "message", **says([{"type": "output_text", "text": "Done"}])},
    ],
    "anthropic": [
        user("Go"),
        says([{"type": "thinking", "thinking": "Hm"}, USE]),
        user([{"type": "tool_result", "tool_use_id": "c", "content": RESULT}]),
        says([DONE]),
    ],
    "gemini": [
        {"role": "user", "parts": [{"text": "Go"}]},
        {"role": "model", "parts": [{"functionCall": {"name": "wipe", "args": ARGS}}]},
        {"role": "user", "parts": [{"function_response": {"name": "wipe", "response": RESULT}}]},
        {"role": "model", "parts": [{"text": "Done", "function_call": None}]},
    ],
}
CHAT, ITEMS, BLOCKS, CONTENTS = CONVERSATIONS.values()
EXPECTED = [("wipe", ARGS, RESULT, True)], ["Done"]


def trace(data):
    return build_trace(read_transcript(data), ResultRules)


def calls_and_replies(data):
    built = trace(data)
    return [(c.name, c.args, c.result, c.ok) for c in built.of(ToolCall)], [r.text for r in built.of(Reply)]


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_every_format_gives_the_same_calls_and_replies(name):
    assert read_transcript(CONVERSATIONS[name]).format == name
    assert (
        calls_and_replies(CONVERSATIONS[name])
        == calls_and_replies({"messages": CONVERSATIONS[name], "response": None})
        == EXPECTED
    )


@pytest.mark.parametrize(
    "log",
    [
        {
            "messages": CHAT[:-1],
            "tools": [{"function": {"name": "wipe"}}],
            "choices": [{"message": CHAT[-1]}],
            "usage": {
                "prompt_tokens": 9,
                "completion_tokens": 2,
                "prompt_tokens_details": {"cached_tokens": 4},
            },
        },
        {
            "input": "Go",
            "tools": [{"type": "function", "name": "wipe"}],
            "output": ITEMS[1:],
            "usage": {"input_tokens": 9, "output_tokens": 2, "input_tokens_details": {"cached_tokens": 4}},
        },
        {
            "request": {"messages": BLOCKS[:-1], "tools": [{"name": "wipe"}]},
            "response": {
                **BLOCKS[-1],
                "usage": {"input_tokens": 5, "cache_read_input_tokens": 4, "output_tokens": 2},
            },
        },
        {
            "contents": CONTENTS[:-1],
            "tools": [{"functionDeclarations": [{"name": "wipe"}]}],
            "response": {
                "candidates": [{"content": CONTENTS[-1]}],
                "usageMetadata": {
                    "promptTokenCount": 9,
                    "candidatesTokenCount": 2,
                    "cachedContentTokenCount": 4,
                },
            },
        },
    ],
)
def test_a_logged_request_with_its_response(log):
    read = read_transcript({**log, "model": "m"})
    assert calls_and_replies(log) == EXPECTED
    assert (read.model, [tool.name for tool in read.tools]) == ("m", ["wipe"])
    assert read.usage == {3: Usage(9, 2, 4)}


def test_an_answer_beside_the_history_counts_once():
    for messages in (CHAT, CHAT[:-1]):
        assert calls_and_replies({"messages": messages, "response": "Done"}) == EXPECTED


def test_tools_that_the_provider_runs():
    result = {"type": "mcp_tool_result", "tool_use_id": "c", "content": RESULT}
    assert calls_and_replies([says([{**USE, "type": "mcp_tool_use"}, result, DONE])]) == EXPECTED
    assert (
        calls_and_replies([{**CALL, "type": "mcp_call", "output": RESULT, "error": None}, says("Done")])
        == EXPECTED
    )
    error = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    failed = {**result, "type": "web_search_tool_result", "content": error}
    assert calls_and_replies([says([{**USE, "type": "server_tool_use"}, failed])])[0] == [
        ("wipe", ARGS, error, False)
    ]
    search = {"type": "web_search_call", "id": "w", "status": "failed", "action": ARGS}
    assert calls_and_replies([search])[0] == [("web_search", ARGS, "", False)]


@pytest.mark.parametrize(
    "flag", [{"is_error": True}, {"status": "error"}, {"error": "x"}, {"success": False}]
)
def test_an_error_flag_on_a_tool_message(flag):
    assert not trace([*CHAT[:2], {**CHAT[2], **flag}]).of(ToolCall)[0].ok


def without(value, unwanted):
    if isinstance(value, list):
        return [without(each, unwanted) for each in value]
    if not isinstance(value, dict):
        return value
    return {k: without(v, unwanted) for k, v in value.items() if v not in (unwanted, json.dumps(unwanted))}


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_missing_arguments_and_results_are_not_guessed(name):
    assert trace(without(CONVERSATIONS[name], ARGS)).of(ToolCall)[0].unrecorded == ("args",)
    assert trace(without(CONVERSATIONS[name], RESULT)).of(ToolCall)[0].unrecorded == ("result",)


@pytest.mark.parametrize("name", CONVERSATIONS)
@pytest.mark.parametrize(
    "unknown",
    [
        says([{"type": "tool-call", "toolCallId": "1", "tool": "wipe"}]),
        says([{"toolUse": {"tool": "wipe"}}]),
        says([{"type": "text", "text": {"value": "Wiped"}}]),
        says({"answer": "Wiped"}),
        user([USE]),
        {**says("Hm"), "toolInvocations": [{"toolName": "wipe"}]},
        {**says(""), "extras": {"tool_calls": [CALL]}},
        {**says(None), "tool_calls": ["wipe"]},
        {**says([USE]), "tool_calls": [CALL]},
        {"role": "assistant", "text": "Wiped"},
        {"role": "assistant", "parts": [{"type": "tool_call", "name": "wipe"}]},
        {"role": "model", "parts": [{"executableCode": {"code": "wipe()"}}]},
        {"role": "agent", "content": "Wiped"},
        {"type": "bot", "data": {"content": "Wiped"}},
        {"type": "item_reference", "id": "fc_1"},
        "Wiped",
    ],
)
def test_what_may_be_a_call_or_a_reply_is_never_dropped(name, unknown):
    with pytest.raises(UnreadableLog, match="unknown format"):
        read_transcript([*CONVERSATIONS[name], unknown])


@pytest.mark.parametrize(
    "beside", [{"choices": [{"message": says("a")}] * 2}, {"response": {"text": "a"}}, {"tool_calls": [CALL]}]
)
def test_what_stands_beside_the_messages_is_never_dropped(beside):
    with pytest.raises(UnreadableLog):
        read_transcript({"messages": [user("Go"), says("Hm")], **beside})


def locations(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from locations(value[key])


@settings(max_examples=500)
@given(st.sampled_from(list(CONVERSATIONS.values())), st.data())
def test_a_damaged_conversation_is_read_or_refused(conversation, data):
    log = copy.deepcopy(
        {"messages": conversation[:-1], "response": conversation[-1], "tools": [{"name": "wipe"}]}
    )
    holder, key = data.draw(st.sampled_from(list(locations(log))))
    holder[key] = data.draw(st.sampled_from([None, 1, True, "", "x", [], {}, [[]], [{}], {"type": []}, USE]))
    try:
        built = trace(log)
    except UnreadableLog:
        return
    assert (b'"wipe"' in dump_trace(built)) or "wipe" not in json.dumps(log["messages"])
