import anthropic
import pytest

from evaluator.protocols import ModelResponse
from evaluator.trace.messages import Message, RequestedCall, Usage
from tests.protocols.samples import TEXT

pytestmark = pytest.mark.sdk

CALLS = (RequestedCall("toolu_1", "get", '{"id": "订单"}'), RequestedCall("toolu_2", "list", "{}"))
USER = {"role": "user", "content": "Hi"}
ASK = {"model": "m", "max_tokens": 10, "messages": [USER]}


@pytest.fixture(scope="module")
def client(wire_server):
    with anthropic.Anthropic(base_url=wire_server.url, api_key="test", max_retries=0) as client:
        yield client


@pytest.fixture(params=["plain", "streamed"])
def ask(request, client):
    def ask(*history):
        arguments = ASK | {"messages": [USER, *history]}
        if request.param == "plain":
            return client.messages.create(**arguments)
        with client.messages.stream(**arguments) as stream:
            return stream.get_final_message()

    return ask


def echo(reply):
    return {"role": "assistant", "content": reply.content}


def results(calls):
    blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": "ok"} for call in calls]
    return {"role": "user", "content": blocks}


@pytest.mark.parametrize("text", ["", TEXT])
@pytest.mark.parametrize("calls", [(), CALLS[:1], CALLS])
def test_a_response_arrives_intact_and_can_be_sent_back(wire, ask, text, calls):
    wire.response = ModelResponse(text, calls, usage=Usage(10, 4, 3))
    reply = ask()
    assert [block.type for block in reply.content] == ["text"] * bool(text) + ["tool_use"] * len(calls)
    usage = reply.usage
    assert (usage.input_tokens, usage.output_tokens, usage.cache_read_input_tokens) == (7, 4, 3)
    ask(echo(reply), results(calls) if calls else USER)
    assert wire.requests[-1].messages[1] == Message("assistant", text, calls)


@pytest.mark.parametrize("stop", ["end_turn", "tool_use", "pause_turn", "max_tokens", "refusal", "novel"])
def test_stop_reasons(wire, ask, stop):
    wire.response = ModelResponse("So", stop=stop)
    reply = ask()
    assert (reply.stop_reason, reply.stop_details is not None) == (stop, stop == "refusal")


@pytest.mark.parametrize(("text", "calls"), [("", ()), ("Searching", ()), ("", CALLS)])
def test_a_pause_can_be_resumed_twice(wire, ask, text, calls):
    wire.response = ModelResponse(text, calls, "pause_turn")
    first = echo(ask())
    wire.response = ModelResponse(stop="pause_turn")
    second = echo(ask(first))
    wire.response = ModelResponse("Done")
    assert ask(first, second, echo(ask(first, second)), USER).stop_reason == "end_turn"


@pytest.mark.parametrize("arguments", ['{"id": ', "[1]", "null", '"x"', ""])
@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
def test_odd_arguments_can_be_sent_back(wire, ask, arguments):
    calls = (RequestedCall("toolu_1", "get", arguments),)
    wire.response = ModelResponse(calls=calls)
    ask(echo(ask()), results(calls))
    assert wire.requests[-1].messages[-1] == Message("tool", "ok", call_id="toolu_1")


def test_broken_arguments_are_sent_as_they_are(wire, client):
    wire.response = ModelResponse(calls=(RequestedCall("toolu_1", "get", "{oops"),))
    assert client.messages.create(**ASK).content[0].input == "{oops"
    events = client.messages.create(**ASK, stream=True)
    assert "".join(e.delta.partial_json for e in events if e.type == "content_block_delta") == "{oops"


def test_raw_events_come_in_order(wire, client):
    assert [event.type for event in client.messages.create(**ASK, stream=True)] == [
        *("message_start", "content_block_start"),
        *["content_block_delta"] * 3,
        *("content_block_stop", "message_delta", "message_stop"),
    ]


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (400, "invalid_request_error"),
        (401, "authentication_error"),
        (403, "permission_error"),
        (404, "not_found_error"),
        (413, "request_too_large"),
        (418, "invalid_request_error"),
        (429, "rate_limit_error"),
        (500, "api_error"),
        (503, "api_error"),
        (529, "overloaded_error"),
    ],
)
def test_error_statuses(wire, ask, status, kind):
    wire.status = status
    with pytest.raises(anthropic.APIStatusError) as caught:
        ask()
    assert (caught.value.status_code, caught.value.body["error"]["type"]) == (status, kind)


def test_an_unanswered_call_is_a_bad_request(wire, ask):
    wire.response = ModelResponse(calls=CALLS)
    with pytest.raises(anthropic.BadRequestError, match="toolu_2"):
        ask(echo(ask()), results(CALLS[:1]))


def test_an_error_in_mid_stream(wire, client):
    wire.fault = "error"
    with pytest.raises(anthropic.APIStatusError, match="overloaded"):
        list(client.messages.create(**ASK, stream=True))


def test_a_cut_stream_has_part_of_the_text_and_no_stop(wire, client):
    wire.response, wire.fault = ModelResponse("abcdef"), "cut"
    with client.messages.stream(**ASK) as stream:
        reply = stream.get_final_message()
    assert (reply.content[0].text, reply.stop_reason) == ("ab", None)
