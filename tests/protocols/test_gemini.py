import copy

import pytest
from google import genai
from google.genai import errors
from hypothesis import given

from evaluator.protocols import InvalidRequest, ModelResponse
from evaluator.protocols.gemini import Gemini
from evaluator.protocols.gemini_requests import read_messages, read_tools
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage
from tests.protocols.samples import TEXT
from tests.protocols.test_requests import JSON, slots

pytestmark = pytest.mark.sdk

CALLS = (RequestedCall("gc1", "get", '{"id": "订单"}'), RequestedCall("gc2", "get", "{}"))
PATH = "/v1/models/gemini-3-flash:generateContent"
USER = {"role": "user", "parts": [{"text": "Hi"}]}
CALL = {"functionCall": {"name": "get", "args": {}}, "thoughtSignature": "c2ln"}
UNSIGNED = {"functionCall": {"name": "get"}}
RESPONSE = {"functionResponse": {"name": "get", "response": {"output": "ok"}}}


def model(*parts):
    return {"role": "model", "parts": list(parts)}


def user(*parts):
    return {"role": "user", "parts": list(parts)}


def body(*contents, **fields):
    return {"contents": [USER, *contents], **fields}


def declaring(*names):
    return body(tools=[{"functionDeclarations": [{"name": name} for name in names]}])


@pytest.fixture(scope="module")
def models(wire_server):
    with genai.Client(api_key="test", vertexai=False, http_options={"base_url": wire_server.url}) as client:
        yield client.models


@pytest.fixture(params=["plain", "streamed"])
def ask(request, models):
    def ask(*contents):
        arguments = {"model": "gemini-3-flash", "contents": [USER, *contents]}
        if request.param == "plain":
            return [models.generate_content(**arguments)]
        return list(models.generate_content_stream(**arguments))

    return ask


@pytest.mark.parametrize("text", ["", TEXT])
@pytest.mark.parametrize("calls", [(), CALLS[:1], CALLS])
def test_a_response_arrives_intact_and_can_be_sent_back(wire, ask, text, calls):
    wire.response = ModelResponse(text, calls, usage=Usage(10, 4, 3))
    chunks = ask()
    usage = chunks[-1].usage_metadata
    assert (usage.total_token_count, usage.cached_content_token_count) == (14, 3)
    ask(*(chunk.candidates[0].content for chunk in chunks), user(*[RESPONSE] * len(calls), {"text": "Go"}))
    results = [Message("tool", "ok", call_id=call.id) for call in calls]
    assert wire.requests[1].messages[1:] == (
        Message("assistant", text, calls),
        *results,
        Message("user", "Go"),
    )


@pytest.mark.parametrize("arguments", ["{oops", "[1]", "null"])
def test_broken_arguments_become_a_malformed_call(wire, ask, arguments):
    wire.response = ModelResponse(calls=(RequestedCall("gc3", "get", arguments), CALLS[0]))
    (chunk,) = ask()
    assert chunk.candidates[0].finish_reason == "MALFORMED_FUNCTION_CALL"
    assert [call.id for call in chunk.function_calls] == ["gc1"]


def test_a_bare_refusal_has_no_text_and_can_be_sent_back(wire, ask):
    wire.response = ModelResponse(stop="refusal")
    (chunk,) = ask()
    assert (chunk.text, chunk.candidates[0].finish_reason) == (None, "SAFETY")
    ask(model(), USER)
    assert wire.requests[1].messages[1] == Message("assistant")


@pytest.mark.parametrize(
    ("status", "kind"),
    [(400, "INVALID_ARGUMENT"), (403, "PERMISSION_DENIED"), (429, "RESOURCE_EXHAUSTED"), (500, "INTERNAL")],
)
def test_error_statuses(wire, ask, status, kind):
    wire.status = status
    with pytest.raises(errors.APIError) as caught:
        ask()
    assert (caught.value.code, caught.value.status) == (status, kind)


def test_a_cut_stream_has_no_call_and_no_stop(wire, models):
    wire.response, wire.fault = ModelResponse(calls=CALLS), "cut"
    (chunk,) = models.generate_content_stream(model="m", contents="Hi")
    assert (chunk.function_calls, chunk.candidates[0].finish_reason) == (None, None)


@pytest.mark.parametrize("ids", [("", ""), ("own-1", "own-2")])
def test_calls_that_lost_their_ids_get_the_latest_back(ids):
    issued = [RequestedCall("old", "get", "{}"), *CALLS]
    calls = [{"name": "get", "id": ids[0]}, {"name": "get", "id": ids[1], "args": {"id": "订单"}}]
    responses = [{"functionResponse": {"name": "get", "id": each, "response": {}}} for each in ids]
    read = read_messages([model(*({"functionCall": call} for call in calls)), user(*responses)], None, issued)
    assert [call.id for call in read[0].calls] == [message.call_id for message in read[1:]] == ["gc2", "gc1"]


def test_a_call_of_the_agents_own_takes_no_issued_id():
    calls = [{"name": "get", "args": {"id": 1}}, {"name": "get", "args": {"id": 2}}]
    issued = [RequestedCall("gc1", "get", '{"id": 1}')]
    (message,) = read_messages([model(*({"functionCall": call} for call in calls))], None, issued)
    assert [call.id for call in message.calls] == ["gc1", "get-2"]


def test_responses_pair_by_id_or_name_in_any_order():
    calls = [{"name": "a"}, {"name": "b", "id": "x"}, {"name": "b", "id": "y"}]
    responses = user(*({"functionResponse": call} for call in reversed(calls)))
    read = read_messages([model(*({"functionCall": call} for call in calls)), responses])
    assert [message.call_id for message in read[1:]] == ["y", "x", "a-1"]


@pytest.mark.parametrize(
    ("response", "text", "failed"),
    [
        ({"result": {"a": 1}}, '{"a": 1}', False),
        ({"return_value": "ok"}, "ok", False),
        ({"name": "get", "content": "ok"}, "ok", False),
        ({"error": "GONE"}, "GONE", True),
        ({"result": 1, "error": None}, '{"result": 1, "error": null}', False),
    ],
)
def test_a_clients_wrapper_is_taken_off(response, text, failed):
    (message,) = read_messages([user({"functionResponse": {"name": "get", "response": response}})])
    assert (message.text, message.is_error) == (text, failed)


def test_tools_in_either_spelling():
    declared = {"name": "get", "description": "Gets", "parameters_json_schema": {"type": "object"}}
    offers = read_tools([{"function_declarations": [declared]}, {"googleSearch": {}}])
    assert offers == (ToolOffer("get", "Gets", {"type": "object"}), ToolOffer("googleSearch"))


@pytest.mark.parametrize(
    ("sent", "error"),
    [
        ([], "JSON object"),
        ({"messages": [USER]}, "contents: required"),
        (body("Hi"), "contents.1: must be"),
        (body({**USER, "role": "assistant"}), "not a role"),
        (body(model()), "parts: required"),
        (body(user({"type": "text", "text": "Hi"})), "no `type`"),
        (body(user({"text": {}})), "must be text"),
        (body(systemInstruction="Be kind"), "systemInstruction"),
        (body(continuationToken="bm8="), "continuationToken"),
        (body(tools="get"), "tools: must be"),
        (body(tools=[{"type": "function"}]), "tools.0: must have"),
        (declaring("1st"), "not a tool name"),
        (declaring("a", "a"), "used twice"),
        (body(user(CALL)), "role model"),
        (body(model(CALL, RESPONSE)), "role user"),
        (body(model({"functionCall": {"name": "get", "args": "{}"}})), "args as an object"),
        (body(model(CALL), user({"functionResponse": {"response": {}}})), "name: required"),
        (body(model(CALL), user({"functionResponse": {"name": "get", "response": "ok"}})), "be an object"),
        (body(model(CALL)), "has 0 functionResponse"),
        (body(model(CALL, UNSIGNED), user(RESPONSE)), "has 1 functionResponse"),
        (body(model(CALL), user(RESPONSE, RESPONSE)), "has 2 functionResponse"),
        (body(user(RESPONSE)), "follows no functionCall"),
        (body(model(UNSIGNED), user(RESPONSE)), "thoughtSignature"),
    ],
)
def test_rejected_requests(sent, error):
    with pytest.raises(InvalidRequest, match=error):
        Gemini().parse_request(PATH, sent)


SOUND = [
    {"contents": {"parts": {"text": "Hi"}}, "system_instruction": {"parts": {"text": "Be kind"}}},
    body(model(CALL, UNSIGNED), {"role": "function", "parts": [RESPONSE, RESPONSE]}),
    body(model(UNSIGNED), user(RESPONSE), model({"text": "So"}), USER),
    declaring("shop.orders:get-1"),
]


@pytest.mark.parametrize("sent", SOUND)
def test_accepted_requests(sent):
    assert Message("user", "Hi") in Gemini().parse_request(PATH, sent).messages


def test_older_models_need_no_signature():
    sent = body(model(UNSIGNED), user(RESPONSE))
    assert Gemini().parse_request("/models/gemini-2.5-pro:generateContent", sent).model == "gemini-2.5-pro"


@given(JSON)
def test_any_json_in_any_place_raises_only_invalid_request(junk):
    for root in ([copy.deepcopy(sent)] for sent in SOUND):
        for holder, key in list(slots(root)):
            original, holder[key] = holder[key], junk
            try:
                request = Gemini().parse_request(PATH, root[0])
            except InvalidRequest as error:
                request = error.request
            assert all(isinstance(message.text, str) for message in request.messages)
            holder[key] = original
