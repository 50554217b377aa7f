import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluator.importers.formats import read_transcript
from evaluator.importers.to_trace import Patterns, UnreadableLog, build_trace
from evaluator.trace import Reply, ToolCall, dump_trace
from evaluator.trace.messages import Usage
from tests.importers.chat import asks, says, told, user

ARGS, RESULT = {"id": 7}, {"left": 0}
USE = {"type": "tool_use", "id": "c", "name": "wipe", "input": ARGS}
CALL = {"type": "function_call", "call_id": "c", "name": "wipe", "arguments": json.dumps(ARGS)}
DONE = {"type": "text", "text": "Done"}
TALKS = {
    "openai-chat": [user("Go"), asks(("c", "wipe", ARGS)), told("c", RESULT), says("Done")],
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
CHAT, ITEMS, BLOCKS, CONTENTS = TALKS.values()
WHOLE = [("wipe", ARGS, RESULT, True)], ["Done"]


def trace(data):
    return build_trace(read_transcript(data), Patterns())


def deeds(data):
    made = trace(data)
    return [(c.name, c.args, c.result, c.ok) for c in made.of(ToolCall)], [r.text for r in made.of(Reply)]


@pytest.mark.parametrize("name", TALKS)
def test_every_format_tells_the_same_story(name):
    assert read_transcript(TALKS[name]).format == name
    assert deeds(TALKS[name]) == deeds({"messages": TALKS[name], "response": None}) == WHOLE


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
    assert deeds(log) == WHOLE
    assert (read.model, [tool.name for tool in read.tools]) == ("m", ["wipe"])
    assert read.usage == {3: Usage(9, 2, 4)}


def test_an_answer_beside_the_history_counts_once():
    for messages in (CHAT, CHAT[:-1]):
        assert deeds({"messages": messages, "response": "Done"}) == WHOLE


def test_tools_that_the_provider_runs():
    result = {"type": "mcp_tool_result", "tool_use_id": "c", "content": RESULT}
    assert deeds([says([{**USE, "type": "mcp_tool_use"}, result, DONE])]) == WHOLE
    assert deeds([{**CALL, "type": "mcp_call", "output": RESULT, "error": None}, says("Done")]) == WHOLE
    error = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    failed = {**result, "type": "web_search_tool_result", "content": error}
    assert deeds([says([{**USE, "type": "server_tool_use"}, failed])])[0] == [("wipe", ARGS, error, False)]
    search = {"type": "web_search_call", "id": "w", "status": "failed", "action": ARGS}
    assert deeds([search])[0] == [("web_search", ARGS, "", False)]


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


@pytest.mark.parametrize("name", TALKS)
def test_missing_arguments_and_results_are_not_guessed(name):
    assert trace(without(TALKS[name], ARGS)).of(ToolCall)[0].unrecorded == ("args",)
    assert trace(without(TALKS[name], RESULT)).of(ToolCall)[0].unrecorded == ("result",)


@pytest.mark.parametrize("name", TALKS)
@pytest.mark.parametrize(
    "stranger",
    [
        says([{"type": "tool-call", "toolCallId": "1", "toolName": "wipe"}]),
        says([{"toolUse": {"name": "wipe"}}]),
        says([{"type": "text", "text": {"value": "Wiped"}}]),
        says({"answer": "Wiped"}),
        user([USE]),
        {**says("Hm"), "toolInvocations": [{"toolName": "wipe"}]},
        {**says(""), "additional_kwargs": {"tool_calls": [CALL]}},
        {**says(None), "tool_calls": ["wipe"]},
        {**says([USE]), "tool_calls": [CALL]},
        {"role": "assistant", "text": "Wiped"},
        {"role": "assistant", "parts": [{"type": "tool_call", "name": "wipe"}]},
        {"role": "model", "parts": [{"executableCode": {"code": "wipe()"}}]},
        {"role": "agent", "content": "Wiped"},
        {"type": "ai", "data": {"content": "Wiped"}},
        {"type": "item_reference", "id": "fc_1"},
        "Wiped",
    ],
)
def test_what_may_be_a_call_or_a_reply_is_never_dropped(name, stranger):
    with pytest.raises(UnreadableLog, match="unknown format"):
        read_transcript([*TALKS[name], stranger])


@pytest.mark.parametrize(
    "beside", [{"choices": [{"message": says("a")}] * 2}, {"response": {"text": "a"}}, {"tool_calls": [CALL]}]
)
def test_nor_is_what_stands_beside_the_messages(beside):
    with pytest.raises(UnreadableLog):
        read_transcript({"messages": [user("Go"), says("Hm")], **beside})


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


@settings(max_examples=500)
@given(st.sampled_from(list(TALKS.values())), st.data())
def test_a_damaged_conversation_is_read_or_refused(talk, data):
    log = copy.deepcopy({"messages": talk[:-1], "response": talk[-1], "tools": [{"name": "wipe"}]})
    holder, key = data.draw(st.sampled_from(list(places(log))))
    holder[key] = data.draw(st.sampled_from([None, 1, True, "", "x", [], {}, [[]], [{}], {"type": []}, USE]))
    try:
        made = trace(log)
    except UnreadableLog:
        return
    assert (b'"wipe"' in dump_trace(made)) or "wipe" not in json.dumps(log["messages"])
