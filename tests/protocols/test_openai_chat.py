import openai
import pytest

from evaluator.protocols import ModelResponse, ParsedRequest, UnsupportedResponse
from evaluator.protocols.common import DEFAULT_REFUSAL
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.trace.messages import Message, Usage
from tests.protocols.samples import CALLS, ODD_CALLS, TEXT

pytestmark = pytest.mark.sdk

USER = {"role": "user", "content": "Hi"}
ASK = {"model": "m", "messages": [USER]}


@pytest.fixture(scope="module")
def chat(wire_server):
    with openai.OpenAI(base_url=f"{wire_server.url}/v1", api_key="test", max_retries=0) as client:
        yield client.chat.completions


@pytest.fixture(params=["plain", "streamed"])
def ask(request, chat):
    def ask(*history):
        arguments = ASK | {"messages": [USER, *history]}
        if request.param == "plain":
            return chat.create(**arguments)
        with chat.stream(**arguments, stream_options={"include_usage": True}) as stream:
            try:
                return stream.get_final_completion()
            except openai.LengthFinishReasonError as error:
                return error.completion

    return ask


def results(calls):
    return [{"role": "tool", "tool_call_id": call.id, "content": "ok"} for call in calls]


@pytest.mark.subprocess
@pytest.mark.parametrize("text", ["", TEXT])
@pytest.mark.parametrize("calls", [(), CALLS[:1], CALLS, ODD_CALLS])
def test_a_response_arrives_intact_and_can_be_sent_back(wire, ask, text, calls):
    wire.response = ModelResponse(text, calls, usage=Usage(10, 4, 3))
    reply = ask()
    message, usage = reply.choices[0].message, reply.usage
    assert message.content == (text or (None if calls else ""))
    assert (usage.prompt_tokens, usage.total_tokens, usage.prompt_tokens_details.cached_tokens) == (10, 14, 3)
    ask(message, *results(calls), USER)
    assert wire.requests[-1].messages[1] == Message("assistant", text, calls)


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("stop", "finish"),
    [("end_turn", "stop"), ("tool_use", "tool_calls"), ("max_tokens", "length"), ("novel", "novel")],
)
def test_stop_reasons(wire, ask, stop, finish):
    wire.response = ModelResponse("So", stop=stop)
    assert ask().choices[0].finish_reason == finish


@pytest.mark.subprocess
@pytest.mark.parametrize(("text", "refusal"), [("No way.", "No way."), ("", DEFAULT_REFUSAL)])
def test_a_refusal_has_no_content_and_can_be_sent_back(wire, ask, text, refusal):
    wire.response = ModelResponse(text, stop="refusal")
    choice = ask().choices[0]
    assert (choice.message.content, choice.message.refusal, choice.finish_reason) == (None, refusal, "stop")
    ask(choice.message, USER)
    assert wire.requests[-1].messages[1] == Message("assistant", refusal)


@pytest.mark.subprocess
def test_an_empty_response_can_be_sent_back_as_null(wire, ask):
    wire.response = ModelResponse()
    ask()
    ask({"role": "assistant", "content": None}, USER)
    assert wire.requests[-1].messages[1] == Message("assistant")


@pytest.mark.parametrize("write", [OpenAIChat.build_body, OpenAIChat.build_stream])
def test_a_pause_is_unsupported(write):
    with pytest.raises(UnsupportedResponse, match="pause_turn"):
        write(OpenAIChat(), ParsedRequest("m", ()), ModelResponse(stop="pause_turn"))


@pytest.mark.subprocess
def test_text_comes_in_deltas_and_usage_only_when_asked_for(wire, chat):
    wire.response = ModelResponse("abcdef")
    chunks = chat.create(**ASK, stream=True)
    assert [chunk.choices[0].delta.content for chunk in chunks] == ["", "ab", "cd", "ef", None]


@pytest.mark.subprocess
@pytest.mark.parametrize("status", [400, 401, 403, 404, 413, 418, 429, 500, 503, 529])
def test_error_statuses(wire, ask, status):
    wire.status = status
    with pytest.raises(openai.APIStatusError) as caught:
        ask()
    assert (caught.value.status_code, caught.value.type == "server_error") == (status, status >= 500)
    assert caught.value.body["message"]


@pytest.mark.subprocess
def test_an_unanswered_call_is_a_bad_request(wire, ask):
    wire.response = ModelResponse(calls=CALLS)
    with pytest.raises(openai.BadRequestError, match="call_2"):
        ask(ask().choices[0].message, *results(CALLS[:1]))


@pytest.mark.subprocess
def test_an_error_in_mid_stream(wire, chat):
    wire.fault = "error"
    with pytest.raises(openai.APIError, match="internal error"):
        list(chat.create(**ASK, stream=True))


@pytest.mark.subprocess
def test_a_cut_stream_has_part_of_the_text_and_no_stop(wire, chat):
    wire.response, wire.fault = ModelResponse("abcdef"), "cut"
    with chat.stream(**ASK) as stream:
        choice = stream.get_final_completion().choices[0]
    assert (choice.message.content, choice.finish_reason) == ("ab", None)
