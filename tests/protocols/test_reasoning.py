"""Reasoning, interleaved calls and the other parts of real answers, as the official SDKs read them."""

from dataclasses import replace

import pytest

from evaluator.protocols import InvalidRequest, ModelResponse
from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.bedrock_converse import BedrockConverse
from evaluator.protocols.gemini import Gemini
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.protocols.openai_responses import OpenAIResponses
from evaluator.trace.messages import STOCK_REASONING, RequestedCall, Usage

THOUGHT = "Look both of them up first."
CALLS = (RequestedCall("c1", "get", '{"id": 1}'), RequestedCall("c2", "get", '{"id": 2}'))
ANSWER = ModelResponse("One moment.", CALLS, "tool_use", Usage(70, 9), reasoning=THOUGHT, interleave=True)
USER = {"role": "user", "content": "Hi"}
ENABLED = {"type": "enabled", "budget_tokens": 1024}
GEMINI = "/models/gemini-3-pro:generateContent"
REQUESTS = {
    Anthropic: ("/messages", {"model": "claude", "max_tokens": 2000, "messages": [USER]}),
    OpenAIChat: ("/chat/completions", {"model": "deepseek-v4-pro", "messages": [USER]}),
    OpenAIResponses: ("/responses", {"model": "gpt-5", "input": [USER]}),
    Gemini: (GEMINI, {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}),
}
every_protocol = pytest.mark.parametrize("kind", REQUESTS, ids=lambda kind: kind.name)
streamed_or_not = pytest.mark.parametrize("stream", [False, True])


def parse(protocol, **fields):
    path, body = REQUESTS[type(protocol)]
    return protocol.parse_request(path, body | fields)


@pytest.fixture
def openai_client(wire):
    from openai import OpenAI

    return OpenAI(base_url=wire.url, api_key="k", max_retries=0)


@every_protocol
def test_a_real_answers_reasoning_is_read_whole_and_streamed_and_is_no_text(kind):
    protocol = kind()
    request = parse(protocol)
    body = protocol.build_body(request, ANSWER)
    streams = protocol.build_stream(request, ANSWER), protocol.split_body(body)
    for each in (body, *(protocol.join_stream(events).body for events in streams)):
        read = protocol.parse_response(request, each, lost=True)
        assert (read.reasoning, read.text, read.calls) == (THOUGHT, ANSWER.text, CALLS)


@every_protocol
def test_a_stream_is_cut_after_the_reasoning_and_the_first_piece_of_text(kind):
    protocol = kind()
    events = protocol.build_cut_stream(parse(protocol), ANSWER)
    assert "One " in str(events[-1]) and "first." in str(events)
    assert not protocol.join_stream(events).is_complete


@pytest.mark.parametrize(
    ("kind", "fields", "thinks"),
    [
        *((kind, {}, False) for kind in REQUESTS),
        (Anthropic, {"thinking": ENABLED}, True),
        (Anthropic, {"thinking": {"type": "adaptive"}}, True),
        (Anthropic, {"thinking": {"type": "disabled"}}, False),
        (OpenAIChat, {"thinking": {"type": "enabled"}}, True),
        (OpenAIChat, {"enable_thinking": True}, True),
        (OpenAIChat, {"reasoning": {"effort": "low"}}, True),
        (OpenAIChat, {"reasoning": {"effort": "low", "exclude": True}}, False),
        (OpenAIChat, {"model": "deepseek-reasoner"}, True),
        (OpenAIChat, {"reasoning_effort": "high"}, True),
        (OpenAIChat, {"model": "gpt-5", "reasoning_effort": "high"}, False),
        (OpenAIResponses, {"reasoning": {"effort": "low"}}, True),
        (OpenAIResponses, {"reasoning": {"effort": "none"}}, False),
        (Gemini, {"generationConfig": {"thinkingConfig": {"include_thoughts": True}}}, True),
        (Gemini, {"generationConfig": {"thinkingConfig": {"thinkingBudget": 500}}}, False),
    ],
)
def test_what_turns_thinking_on(kind, fields, thinks):
    assert parse(kind(), **fields).thinks is thinks


def test_reasoning_is_hidden_where_the_provider_would_hide_it():
    claude, gpt = Anthropic(), OpenAIResponses()
    body = claude.build_body(parse(claude, thinking=ENABLED | {"display": "omitted"}), ANSWER)
    assert body["content"][0]["thinking"] == "" and body["content"][0]["signature"]
    body = gpt.build_body(parse(gpt, reasoning={"effort": "low"}), replace(ANSWER, reasoning=STOCK_REASONING))
    assert body["output"][0]["summary"] == [] and body["output"][0]["encrypted_content"]


@pytest.mark.sdk
@streamed_or_not
def test_anthropic_wants_its_thinking_back_unchanged(wire, stream):
    from anthropic import Anthropic as Client
    from anthropic import BadRequestError

    client = Client(base_url=wire.url, api_key="k", max_retries=0)

    def ask(*messages, thinking=ENABLED, model="claude-sonnet-4-5"):
        options = {"model": model, "max_tokens": 2000, "thinking": thinking, "messages": [USER, *messages]}
        if not stream:
            return client.messages.create(**options)
        with client.messages.stream(**options) as events:
            assert [event.usage.input_tokens for event in events if event.type == "message_delta"] == [70]
            return events.get_final_message()

    def loop(*blocks):
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": "ok"} for call in CALLS]
        return {"role": "assistant", "content": list(blocks)}, {"role": "user", "content": results}

    wire.response = ANSWER
    thinking, *rest = [block.to_dict(exclude_none=True) for block in ask().content]
    assert thinking["thinking"] == THOUGHT
    ask(*loop(thinking, *rest))
    with pytest.raises(BadRequestError, match="must start with its thinking block"):
        ask(*loop(*rest))
    for change in ({"signature": ""}, {"thinking": "Other"}):
        with pytest.raises(BadRequestError, match="was changed"):
            ask(*loop(thinking | change, *rest))
    ask(*loop(*rest), thinking={"type": "adaptive"})
    ask(*loop(*rest), model="MiniMax-M2")
    ask(*loop(*rest), {"role": "assistant", "content": "Done."}, USER)


@pytest.mark.sdk
@streamed_or_not
def test_deepseek_wants_its_reasoning_content_back(wire, openai_client, stream):
    from openai import BadRequestError

    def ask(*messages, model="deepseek-reasoner"):
        options = {"model": model, "messages": [USER, *messages]}
        if not stream:
            return openai_client.chat.completions.create(**options).choices[0].message
        with openai_client.chat.completions.stream(**options) as events:
            return events.get_final_completion().choices[0].message

    wire.response = ANSWER
    message = ask().to_dict()
    assert message["reasoning_content"] == THOUGHT
    assert [call["function"]["arguments"] for call in message["tool_calls"]] == ['{"id": 1}', '{"id": 2}']
    results = [{"role": "tool", "tool_call_id": call.id, "content": "ok"} for call in CALLS]
    ask(message, *results)
    del message["reasoning_content"]
    with pytest.raises(BadRequestError, match="reasoning_content"):
        ask(message, *results)
    ask(message, *results, USER)
    for model in ("qwen3-max", "deepseek/deepseek-v4-pro", "deepseek-r1:8b"):
        ask(message, *results, model=model)


@pytest.mark.sdk
@streamed_or_not
def test_responses_wants_a_stored_call_with_its_reasoning(wire, openai_client, stream):
    from openai import BadRequestError

    def ask(*items, **more):
        options = {"model": "gpt-5", "input": [USER, *items], **more}
        if not stream:
            return [item.to_dict() for item in openai_client.responses.create(**options).output]
        with openai_client.responses.stream(**options) as events:
            pieces = [event.delta for event in events if event.type.endswith("summary_text.delta")]
            assert "".join(pieces) == THOUGHT
            return [item.to_dict() for item in events.get_final_response().output]

    wire.response = ANSWER
    reasoning, *rest = ask()
    assert reasoning["summary"][0]["text"] == THOUGHT
    results = [{"type": "function_call_output", "call_id": call.id, "output": "ok"} for call in CALLS]
    ask(reasoning, *rest, *results)
    ask(*({"type": "item_reference", "id": item["id"]} for item in (reasoning, *rest)), *results)
    with pytest.raises(BadRequestError, match="without its reasoning item"):
        ask(*rest, *results)
    with pytest.raises(BadRequestError, match="without the item that followed"):
        ask(reasoning, USER)
    ask(*({key: value for key, value in item.items() if key != "id"} for item in rest), *results)
    ask(*ask(store=False)[1:], *results, store=False)


@pytest.mark.sdk
@streamed_or_not
def test_gemini_marks_its_thoughts(wire, stream):
    from google import genai

    client = genai.Client(api_key="k", http_options={"base_url": wire.url})
    wire.response = ModelResponse("Done.", reasoning=THOUGHT)
    options = {"model": "gemini-3-pro", "contents": "Hi", "config": {"candidate_count": 2}}
    models = client.models
    chunks = (
        list(models.generate_content_stream(**options)) if stream else [models.generate_content(**options)]
    )
    parts = [part for chunk in chunks for part in chunk.candidates[1].content.parts]
    assert "".join(part.text for part in parts if part.thought) == THOUGHT
    assert "".join(part.text for part in parts if not part.thought) == "Done."


def test_bedrock_misses_dropped_reasoning_as_anthropic_does():
    protocol = BedrockConverse()
    schema = {"json": {"type": "object"}}

    def ask(mode, *messages):
        body = {
            "messages": [{"role": "user", "content": [{"text": "Hi"}]}, *messages],
            "toolConfig": {"tools": [{"toolSpec": {"name": "get", "inputSchema": schema}}]},
            "additionalModelRequestFields": {"thinking": {"type": mode}},
        }
        return protocol.parse_request("/model/anthropic.claude/converse", body)

    _, *rest = protocol.build_body(ask("enabled"), ANSWER)["output"]["message"]["content"]
    results = [{"toolResult": {"toolUseId": call.id, "content": [{"text": "ok"}]}} for call in CALLS]
    loop = {"role": "assistant", "content": rest}, {"role": "user", "content": results}
    with pytest.raises(InvalidRequest, match="relax: reasoning"):
        ask("enabled", *loop)
    assert ask("adaptive", *loop).thinks


def test_a_suite_can_relax_the_rule():
    protocol = OpenAIChat()
    (choice,) = protocol.build_body(parse(protocol), ANSWER)["choices"]
    results = [{"role": "tool", "tool_call_id": call.id, "content": "ok"} for call in CALLS]
    messages = [USER, choice["message"] | {"reasoning_content": None}, *results]
    with pytest.raises(InvalidRequest, match="relax: reasoning"):
        parse(protocol, messages=messages)
    protocol.relaxed = ("reasoning",)
    assert len(parse(protocol, messages=messages).messages) == 4


@pytest.mark.parametrize(("interleave", "order"), [(True, "010101"), (False, "000111")])
def test_the_pieces_of_parallel_calls_come_in_turns(interleave, order):
    answer = ModelResponse(calls=CALLS, stop="tool_use", interleave=interleave)
    chat, responses = OpenAIChat(), OpenAIResponses()
    deltas = [event["choices"][0]["delta"] for event in chat.build_stream(parse(chat), answer)]
    parts = [part for delta in deltas for part in delta.get("tool_calls", ())]
    assert "".join(str(part["index"]) for part in parts if "id" not in part) == order
    events = responses.build_stream(parse(responses), answer)
    assert "".join(str(event["output_index"]) for event in events if "delta" in event) == order
    assert [event["sequence_number"] for event in events] == list(range(len(events)))


@pytest.mark.sdk
def test_n_choices(wire, openai_client):
    options = {"model": "gpt-4o", "messages": [USER], "n": 2}
    with openai_client.chat.completions.stream(**options) as events:
        completions = events.get_final_completion(), openai_client.chat.completions.create(**options)
    for completion in completions:
        assert [(each.index, each.message.content) for each in completion.choices] == [
            (0, "Done."),
            (1, "Done."),
        ]


@pytest.mark.sdk
def test_a_custom_tool_gets_a_custom_call(wire, openai_client):
    wire.response = ModelResponse(calls=(RequestedCall("c1", "sql", "SELECT 1"),), stop="tool_use")
    with openai_client.responses.stream(
        model="gpt-5", input="Hi", tools=[{"type": "custom", "name": "sql"}]
    ) as events:
        assert "".join(event.delta for event in events if event.type.endswith("input.delta")) == "SELECT 1"
        (item,) = events.get_final_response().output
    assert (item.type, item.input) == ("custom_tool_call", "SELECT 1")
    tools = [{"type": "custom", "custom": {"name": "sql"}}]
    completion = openai_client.chat.completions.create(model="gpt-5", messages=[USER], tools=tools)
    assert completion.choices[0].message.tool_calls[0].custom.input == "SELECT 1"
    chat = OpenAIChat()
    request = parse(chat, tools=tools)
    joined = chat.join_stream(chat.build_stream(request, wire.response)).body
    assert chat.parse_response(request, joined, lost=False).calls == wire.response.calls
