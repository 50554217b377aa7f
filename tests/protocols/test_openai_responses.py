import openai
import pytest
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from evaluator.protocols import InvalidRequest, ModelResponse, ParsedRequest, UnsupportedResponse
from evaluator.protocols.openai_responses import OpenAIResponses
from evaluator.trace.messages import Message, Usage
from tests.protocols.samples import CALLS, ODD_CALLS, TEXT

pytestmark = pytest.mark.sdk

USER = {"role": "user", "content": "Hi"}
CALL = {"type": "function_call", "call_id": "c", "name": "get", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "c", "output": "ok"}


@pytest.fixture(scope="module")
def responses(wire_server):
    with openai.OpenAI(base_url=f"{wire_server.url}/v1", api_key="test", max_retries=0) as client:
        yield client.responses


@pytest.fixture(params=["plain", "streamed"])
def ask(request, responses):
    def ask(*items, **options):
        arguments = {"model": "m", "input": list(items) or "Hi", **options}
        if request.param == "plain":
            return responses.create(**arguments)
        with responses.stream(**arguments) as stream:
            events = list(stream)
        response = events[-1].response
        deltas = "".join(event.delta for event in events if event.type == "response.output_text.delta")
        assert deltas == response.output_text
        return response

    return ask


def outputs(calls):
    return [OUTPUT | {"call_id": call.id} for call in calls]


@pytest.mark.subprocess
@pytest.mark.parametrize("text", ["", TEXT])
@pytest.mark.parametrize("calls", [(), CALLS[:1], CALLS, ODD_CALLS])
def test_every_way_of_going_on_gives_the_same_history(wire, ask, text, calls):
    wire.response = ModelResponse(text, calls, usage=Usage(10, 4, 3))
    reply = ask()
    assert (reply.output_text, reply.status) == (text, "completed")
    assert (reply.usage.total_tokens, reply.usage.input_tokens_details.cached_tokens) == (14, 3)
    after = [*outputs(calls), USER]
    ask(USER, *reply.output, *after)
    ask(*after, previous_response_id=reply.id)
    ask(USER, *({"type": "item_reference", "id": item.id} for item in reply.output), *after)
    ask(conversation="conv_1")
    ask(*after, conversation={"id": "conv_1"})
    results = [Message("tool", "ok", call_id=call.id) for call in calls]
    expected = (Message("user", "Hi"), Message("assistant", text, calls), *results, Message("user", "Hi"))
    assert [wire.requests[index].messages for index in (1, 2, 3, 5)] == [expected] * 4


@pytest.mark.subprocess
def test_instructions_are_not_inherited(wire, ask):
    ask(previous_response_id=ask(instructions="Be brief").id)
    assert [request.messages[0].role for request in wire.requests] == ["system", "user"]


@pytest.mark.subprocess
def test_bodies_and_events_fit_the_sdks_types(wire, responses):
    events = TypeAdapter(ResponseStreamEvent)
    for wire.response in (
        ModelResponse(TEXT, CALLS),
        ModelResponse(stop="refusal"),
        ModelResponse("So", stop="max_tokens"),
    ):
        Response.model_validate(responses.create(model="m", input="Hi").to_dict())
        stream = responses.create(model="m", input="Hi", stream=True)
        numbers = [events.validate_python(event.to_dict()).sequence_number for event in stream]
        assert numbers == list(range(len(numbers)))


@pytest.mark.subprocess
@pytest.mark.parametrize(
    ("stop", "status", "reason"),
    [
        ("end_turn", "completed", None),
        ("tool_use", "completed", None),
        ("max_tokens", "incomplete", "max_output_tokens"),
        ("content_filter", "incomplete", "content_filter"),
        ("failed", "failed", None),
    ],
)
def test_stop_reasons(wire, ask, stop, status, reason):
    wire.response = ModelResponse("So", stop=stop)
    reply = ask()
    assert (reply.status, reply.incomplete_details and reply.incomplete_details.reason) == (status, reason)
    assert bool(reply.error) == (stop == "failed")


@pytest.mark.subprocess
def test_a_refusal_can_be_sent_back(wire, ask):
    wire.response = ModelResponse("No way.", stop="refusal")
    reply = ask()
    assert (reply.output_text, reply.output[0].content[0].refusal) == ("", "No way.")
    ask(USER, *reply.output, USER)
    assert wire.requests[-1].messages[1] == Message("assistant", "No way.")


@pytest.mark.parametrize("write", [OpenAIResponses.build_body, OpenAIResponses.build_stream])
def test_a_pause_is_unsupported(write):
    with pytest.raises(UnsupportedResponse, match="pause_turn"):
        write(OpenAIResponses(), ParsedRequest("m", ()), ModelResponse(stop="pause_turn"))


@pytest.mark.subprocess
def test_a_call_names_its_namespace(wire, ask):
    wire.response = ModelResponse(calls=CALLS[:1])
    tools = [{"type": "namespace", "name": "shop", "tools": [{"type": "function", "name": "get"}]}]
    assert ask(tools=tools).output[0].namespace == "shop"
    assert [tool.name for tool in wire.requests[0].tools] == ["get"]


@pytest.mark.subprocess
@pytest.mark.parametrize("status", [400, 401, 403, 404, 413, 429, 500, 503, 529])
def test_error_statuses(wire, ask, status):
    wire.status = status
    with pytest.raises(openai.APIStatusError) as caught:
        ask()
    assert (caught.value.status_code, caught.value.type == "server_error") == (status, status >= 500)


@pytest.mark.subprocess
def test_what_was_not_stored_is_not_found(wire, ask):
    reply = ask(store=False)
    with pytest.raises(openai.BadRequestError) as caught:
        ask(previous_response_id=reply.id)
    assert caught.value.code == "previous_response_not_found"
    with pytest.raises(openai.NotFoundError, match=reply.output[0].id):
        ask({"id": reply.output[0].id})


@pytest.mark.subprocess
def test_a_chained_call_needs_its_output(wire, ask):
    wire.response = ModelResponse(calls=CALLS)
    with pytest.raises(openai.BadRequestError, match="call_2"):
        ask(*outputs(CALLS[:1]), previous_response_id=ask().id)


@pytest.mark.subprocess
@pytest.mark.parametrize(("fault", "last"), [("cut", "response.output_text.delta"), ("error", "error")])
def test_a_broken_stream_never_completes_and_leaves_nothing_to_answer(wire, responses, fault, last):
    wire.response, wire.fault = ModelResponse("abcdef", CALLS), fault
    with responses.stream(model="m", input="Hi", conversation="conv_1") as stream:
        assert list(stream)[-1].type == last
        with pytest.raises(RuntimeError):
            stream.get_final_response()
    responses.create(model="m", input="Hi", conversation="conv_1")
    assert wire.requests[-1].messages == (Message("user", "Hi"),)


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"model": None}, "model: required"),
        ({"input": []}, "input: required"),
        ({"input": {}}, "input: must be"),
        ({"stream": 1}, "stream"),
        ({"tools": {}}, "tools: must be"),
        ({"tools": [{"type": "function", "function": {"name": "a"}}]}, "tools.0: must have"),
        ({"tools": [{"type": "function", "name": "a b"}]}, "not a tool name"),
        ({"input": ["Hi"]}, "input.0: must be"),
        ({"input": [{"role": "tool", "content": "ok"}]}, "not a role"),
        ({"input": [USER | {"tool_calls": [{}]}]}, "Chat Completions"),
        ({"input": [USER | {"content": [{"type": "tool_result"}]}]}, "another API"),
        ({"input": [CALL | {"arguments": {}}, OUTPUT]}, "arguments: required"),
        ({"input": [CALL | {"id": "call_1"}, OUTPUT]}, "begin with fc"),
        ({"input": [CALL, OUTPUT | {"output": {"a": 1}}]}, "output: must be text"),
        ({"input": [CALL, OUTPUT | {"call_id": None}]}, "Answer every call by its call_id"),
        ({"input": [CALL]}, "no function_call_output"),
        ({"input": [OUTPUT]}, "match no call"),
        ({"previous_response_id": 1, "conversation": "conv_1"}, "only one"),
    ],
)
def test_rejected_requests(fields, error):
    with pytest.raises(InvalidRequest, match=error):
        OpenAIResponses().parse_request("/responses", {"model": "m", "input": "Hi"} | fields)


@pytest.mark.parametrize(
    "body",
    [
        {"prompt": {"id": "pmpt_1"}},
        {"model": "m", "input": "", "tools": [{"type": "web_search"}]},
        {"model": "m", "input": [CALL, USER, {"type": "reasoning", "id": "rs_1"}, OUTPUT]},
    ],
)
def test_accepted_requests(body):
    assert OpenAIResponses().parse_request("/responses", body).body == body


@pytest.mark.parametrize(
    "item",
    [
        {"type": "function_call"},
        {"type": "function_call", "name": "get", "arguments": None},
        {"type": "message", "content": [{}, {"type": "output_text", "text": 1}, {"type": "output_audio"}]},
    ],
)
def test_a_recorded_item_that_lacks_a_field_still_streams(item):
    assert OpenAIResponses.split_body({"output": [item]})[-1]["response"]["output"] == [item]
