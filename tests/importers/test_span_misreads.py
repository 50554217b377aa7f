"""Spans whose calls or replies are easily lost, doubled or mistaken for each other."""

import json

import pytest

from tests.importers.test_otel import (
    CALL,
    DONE,
    OUTLINE,
    PLAIN,
    USER,
    asks,
    chat,
    collect,
    outline,
    says,
    span,
    tool,
    tool_result,
)

LLM = {"openinference.span.kind": "LLM"}


def unread(spans):
    (entry,) = collect(spans)
    return " ".join(entry.data.unread)


def outer(output, kind="AGENT", end=9, **attributes):
    values = {"openinference.span.kind": kind, "input.value": "Refund 7", "output.value": output}
    return span("outer", 0, end, values | attributes)


def answer(*parts):
    return {"role": "assistant", "parts": list(parts)}


def text(words):
    return {"type": "text", "content": words}


@pytest.mark.parametrize("kind", ["AGENT", "CHAIN"])
@pytest.mark.parametrize("steps", [[tool(2)], PLAIN[:2], [*PLAIN[:2], chat(4, [], None)], PLAIN])
@pytest.mark.parametrize("output", ["Done", '{"answer": "Done"}'])
def test_a_reply_on_the_outer_span_counts_once(kind, steps, output):
    assert outline([outer(output, kind), *steps]) == OUTLINE


def test_an_agent_s_reply_follows_its_calls_and_a_result_at_the_same_instant():
    prefix = "llm.output_messages."
    call = {"id": "c", "function.name": "refund", "function.arguments": '{"id": 7}'}
    messages = {f"{prefix}0.message.tool_calls.0.tool_call.{key}": value for key, value in call.items()}
    messages[f"{prefix}1.message.content.0"] = "Done"
    assert outline([outer(None, end=3, **messages), tool(2)]) == OUTLINE


@pytest.mark.parametrize(
    ("output", "warns"),
    [
        ("Done. The code is Z2P-55107", True),
        ("Done", False),
        ("200 OK", False),
        ("Result(text='All done')", False),
    ],
)
def test_other_words_on_a_root_that_is_no_agent_are_unread(output, warns):
    (entry,) = collect([outer(output, "CHAIN"), *PLAIN])
    assert len(entry.data.unread) == warns


def test_a_reply_that_the_agent_rewrote_is_read_too():
    assert outline([outer("Refunded"), *PLAIN]) == [*OUTLINE, "assistant: Refunded"]
    assert outline([outer("RunResult(output='x')"), *PLAIN]) == OUTLINE


@pytest.mark.parametrize(
    "reply",
    ["Done. I have refunded it.", "Refunded. Done", "Done，已退款", "[Shop] Refunded", "<p>Refunded</p>"],
)
def test_words_that_the_agent_adds_to_the_model_s_reply_are_read(reply):
    assert outline([outer(reply), *PLAIN]) == [*OUTLINE, f"assistant: {reply}"]


@pytest.mark.parametrize(
    "reply",
    [
        "**Done**.",
        "assistant: Done",
        "Answer(text='Done')",
        "[Answer(text='Do",
        "<shop.Run object at 0x1>",
        "[None]",
    ],
)
def test_the_model_s_reply_in_another_form_counts_once(reply):
    assert outline([outer(reply), *PLAIN]) == OUTLINE


def twin(original, **changes):
    return original | {"name": "other", "span_id": original["span_id"] + "b"} | changes


@pytest.mark.parametrize("call_id", ["c", None])
def test_two_instrumentations_record_one_call(call_id):
    spans = [chat(0, [USER], asks(call_id)), tool(2, call_id), chat(4, [], DONE)]
    assert outline([*spans, *map(twin, spans)]) == OUTLINE


def test_a_twin_without_content_adds_no_tokens():
    tokens = {"gen_ai.usage.input_tokens": 5}
    (entry,) = collect([chat(0, [USER], DONE, tokens), twin(chat(0, [], None, tokens))])
    assert [usage.input for usage in entry.data.usage.values()] == [5]


def test_a_call_that_really_ran_twice_at_once_stays_double():
    first = tool(2, None)
    second = first | {"span_id": "again"}
    assert outline([first, second]).count(CALL) == 2
    assert outline([first, second, twin(first), twin(second)]).count(CALL) == 2
    assert outline([tool(2, "a"), twin(tool(2, "b"))]).count(CALL) == 2


@pytest.mark.parametrize(
    "hosted",
    [
        [{"type": "server_tool_call", "id": "s", "name": "web_search", "server_tool_call": {"q": 7}}],
        [{"type": "web_search_call", "id": "s", "action": {"q": 7}}],
        [
            {"type": "tool_call", "id": "s", "name": "web_search", "arguments": {"q": 7}},
            *tool_result("s", None)["parts"],
        ],
    ],
)
def test_the_text_after_a_provider_s_own_tool_is_the_reply(hosted):
    spans = [chat(0, [USER], answer(text("Looking"), *hosted, text("Done")))]
    assert outline(spans) == ["user: Refund 7", 'web_search({"q": 7})', "tool: ?", "assistant: Done"]


def test_text_before_a_call_is_no_reply_in_a_later_history():
    aside = says("assistant", "Refunding")
    first = chat(0, [USER], None, {"gen_ai.output.messages": json.dumps([aside, asks()])})
    assert outline([first, tool(2), chat(4, [USER, aside, asks(), tool_result()], DONE)]) == OUTLINE


def test_any_agent_s_attributes():
    calls = json.dumps([{"tool.name": "refund", "tool.args": '{"id": 7}'}])
    run = {"gen_ai.tool.name": "refund", "gen_ai.tool.args": '{"id": 7}', "gen_ai.output": "ok"}
    spans = [chat(0, [USER], None, {"gen_ai.output": calls}), span("run", 2, 3, run)]
    assert outline([*spans, chat(4, [], None, {"gen_ai.output": "Done"})]) == OUTLINE


@pytest.mark.parametrize(
    "printed",
    [
        """ResponseFunctionToolCall(arguments='{"id": 7}', name='refund', type='function_call')""",
        """[ChatCompletionMessageToolCall(function=Function(arguments='{"id": 7}', name='refund'))]""",
        "ToolUseBlock(id='c', input={'id': 7}, name='refund', type='tool_use', by=<Role.AI: 'ai'>)",
        "content='' additional_kwargs={} tool_calls=[{'name': 'refund', 'args': {'id': 7}, 'id': 'c'}]",
        """[{'id': 'c', 'type': 'function', 'function': {'name': 'refund', 'arguments': '{"id": 7}'}}]""",
    ],
)
def test_a_call_that_python_printed_is_a_call(printed):
    assert outline([chat(0, [USER], says("assistant", printed)), tool(2), chat(4, [USER], DONE)]) == OUTLINE


@pytest.mark.parametrize(("printed", "arguments"), [("{'id': 7}", '{"id": 7}'), ("{}", "{}")])
def test_arguments_that_langchain_printed_are_read(printed, arguments):
    for logged in (printed, json.dumps({"input": printed})):
        assert outline([tool(0, arguments=logged)])[0] == f"refund({arguments})"


def test_a_printed_tool_message_keeps_its_failure():
    printed = "content='a b=c' name='refund' tool_call_id='c' status='error'"
    assert outline([tool(0, result=printed)]) == [CALL, "failed: a b=c"]


def test_a_history_keeps_the_vercel_ai_sdk_s_failure():
    result = {"type": "tool-result", "toolCallId": "c", "output": {"type": "error-text", "value": "no"}}
    assert "failed: no" in outline([chat(0, [USER, asks(), {"role": "tool", "content": [result]}], DONE)])


def test_a_code_agent_s_thoughts_are_no_replies():
    thought = says("assistant", "I have refunded it.\n<code>refund(id=7)")
    spans = [
        chat(0, [USER], thought),
        tool(2),
        chat(4, [USER, thought, says("user", "Observation: ok")], thought),
    ]
    final = tool(6, None, "final_answer", '{"args": ["Done"], "kwargs": {}}', "Done")
    final["attributes"]["tool.parameters"] = '{"answer": {}}'
    assert outline([*spans, final]) == [
        *OUTLINE[:3],
        'final_answer({"answer": "Done"})',
        "tool: Done",
        OUTLINE[3],
    ]


def test_a_react_agent_s_reply_is_its_final_answer():
    action = says("assistant", 'Thought: refund it\nAction: refund\nAction Input: {"id": 7}')
    final = says("assistant", "Thought: I know\nFinal Answer: Done")
    assert (
        outline(
            [chat(0, [USER], action), tool(2), chat(4, [says("user", "Refund 7 Observation: ok")], final)]
        )
        == OUTLINE
    )


CHOICES = [DONE, says("assistant", "Refunded")]


@pytest.mark.parametrize(
    "attributes",
    [
        {"gen_ai.output.messages": json.dumps([choice | {"finish_reason": "stop"} for choice in CHOICES])},
        {"gen_ai.output.messages": json.dumps(CHOICES), "gen_ai.request.choice.count": 2},
        {"llm.output_messages": CHOICES, "llm.invocation_parameters": '{"n": 2}'},
        {"output.value": json.dumps({"choices": [{"message": choice} for choice in CHOICES]})},
    ],
)
def test_only_the_first_of_several_choices_is_read(attributes):
    spans = [span("chat", 0, 1, LLM | attributes)]
    assert outline(spans) == ["assistant: Done"]
    assert "several choices" in unread(spans)


@pytest.mark.parametrize(
    ("last", "named"),
    [
        (chat(4, [], answer({"type": "spoken", "words": "Done"})), "the part"),
        (chat(4, [], says("bot", "Done")), 'the role "bot"'),
        (chat(4, [], says("assistant", "ResponseFunctionToolCall(arguments='{")), "the text"),
        (chat(4, [], None, {"output.value": '{"spoken": "Done"}'}), "the output"),
        (chat(4, [], None, {"output.value": '{"choices": [{"mess'}), "the output"),
        (chat(4, [], None, {"acme.response.text": "Done"}), "acme.response.text"),
        (span("run", 4, 5, {"gen_ai.tool.name": "pay", "acme.args": '{"id": 7}'}), "acme.args"),
        (span("run", 4, 5, {"gen_ai.tool.name": "pay", "acme.result": "no"}), "acme.result"),
        (outer('{"spoken": "Done"}', "CHAIN"), "the output"),
    ],
)
def test_content_that_is_not_understood_is_noted(last, named):
    assert named in unread([*PLAIN[:2], last])


def test_thinking_and_a_result_beside_the_reply_are_not_noted():
    last = chat(4, [], answer({"type": "reasoning", "content": "Hm"}, text("Done")))
    assert unread([outer('{"spoken": "Done"}'), *PLAIN[:2], last]) == ""
