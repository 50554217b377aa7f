"""The clouds' wire formats, routes and upstream paths, without a server."""

import json
import subprocess
import sys

import pytest
from botocore.eventstream import EventStreamBuffer
from hypothesis import given
from hypothesis import strategies as st

from evaluator.protocols import InvalidRequest, ModelResponse, UnsupportedResponse
from evaluator.protocols.auxiliary import AuxiliaryCall
from evaluator.protocols.aws_event_stream import Chunks, NamedEvents
from evaluator.protocols.azure import AzureDeploymentChat
from evaluator.protocols.bedrock_converse import BedrockConverse
from evaluator.protocols.bedrock_invoke import BedrockAnthropic
from evaluator.protocols.requested_output import requested_outputs
from evaluator.protocols.routing import route_auxiliary_call, route_model_request
from evaluator.protocols.vendors import ApiKey, find_vendor
from evaluator.protocols.vertex import VertexAnthropic
from evaluator.provider.live.upstreams import ErrorKind, classify_error
from evaluator.trace.messages import RequestedCall, Usage

PLACE = "/projects/p/locations/l"
GEMINI = "/publishers/google/models/m:generateContent"
SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}}
TOOLS = {"tools": [{"toolSpec": {"name": "look", "inputSchema": {"json": SCHEMA}}}]}
THINKING = {"additionalModelRequestFields": {"thinking": {"type": "enabled", "budget_tokens": 1024}}}
HI = {"role": "user", "content": [{"text": "Hi"}]}
CALLS = (RequestedCall("a", "look", '{"id":"ñ"}'), RequestedCall("b", "look", "{}"))
RESPONSE = ModelResponse("订单 1", CALLS, "tool_use", Usage(9, 4, 2), reasoning="Let me look.")


@pytest.mark.parametrize(
    ("addressed", "path", "vendor", "protocol"),
    [
        ("azure", "/openai/deployments/d/chat/completions", "azure", "AzureDeploymentChat"),
        ("azure", "/gateway/openai/v1/chat/completions", "azure", "AzureChat"),
        ("azure", "/openai/responses", "azure", "AzureResponses"),
        ("openai", "/v1/deployments/d/chat/completions", "azure", "AzureDeploymentChat"),
        ("openai", "/openai/v1/chat/completions", "openai", "OpenAIChat"),
        ("openai", "/v1/messages", "anthropic", "Anthropic"),
        ("bedrock", "/gateway/model/arn:aws:x/y/converse-stream", "bedrock", "BedrockConverse"),
        ("bedrock", "/model/us.anthropic.c/invoke", "bedrock", "BedrockAnthropic"),
        ("vertex", f"/gateway/v1{PLACE}/endpoints/7:generateContent", "vertex", "VertexGemini"),
        ("gemini", f"/v1beta1{PLACE}{GEMINI}", "vertex", "VertexGemini"),
        ("gemini", "/api.googleapis.com/v1beta/models/m:generateContent", "gemini", "Gemini"),
    ],
)
def test_a_route_is_known_by_its_end(addressed, path, vendor, protocol):
    route = route_model_request(find_vendor(addressed), path)
    assert (route.vendor.name, route.protocol.__name__) == (vendor, protocol)


@pytest.mark.parametrize(
    ("vendor", "path"), [("openai", "/v1/threads/t/messages"), ("bedrock", "/model/us.meta.llama/invoke")]
)
def test_a_route_that_only_looks_like_ours_is_not_served(vendor, path):
    assert not route_model_request(find_vendor(vendor), path)
    assert not route_auxiliary_call(find_vendor(vendor), "POST", path)


@pytest.mark.parametrize(
    ("vendor", "path", "body", "key"),
    [
        ("azure", "/openai/deployments/d/embeddings", {"input": "a"}, "data"),
        ("bedrock", "/model/m/count-tokens", {"input": {"converse": {"messages": [HI]}}}, "inputTokens"),
        ("bedrock", "/model/m/count-tokens", {"input": {"invokeModel": {"body": "e30="}}}, "inputTokens"),
        ("bedrock", "/model/amazon.titan-embed-text-v2:0/invoke", {"inputText": "a"}, "embedding"),
        ("vertex", f"/v1{PLACE}/publishers/anthropic/models/count-tokens:rawPredict", {}, "input_tokens"),
        ("vertex", f"/v1{PLACE}/publishers/google/models/m:countTokens", {}, "totalTokens"),
        ("vertex", "/v1/models/text-embedding-5:predict", {"instances": [{"content": "a"}]}, "predictions"),
    ],
)
def test_calls_that_ask_no_model_are_answered(vendor, path, body, key):
    vendor = find_vendor(vendor)
    assert not route_model_request(vendor, path)
    route, _ = route_auxiliary_call(vendor, "POST", path)
    assert route.handler(AuxiliaryCall(route.ids, {}, body, vendor.protocols[0]()))[key]


@pytest.mark.parametrize(
    ("vendor", "base", "path", "expected"),
    [
        ("azure", "/openai/v1", "/v1/responses", "/responses"),
        ("azure", "/openai", "/responses", "/responses"),
        ("vertex", "/v1", f"/v1beta1{PLACE}{GEMINI}", f"{PLACE}{GEMINI}"),
        ("vertex", "/v1/projects/real/locations/eu", f"/v1beta1{PLACE}{GEMINI}", GEMINI),
    ],
)
def test_an_upstreams_own_path_is_not_repeated(vendor, base, path, expected):
    assert find_vendor(vendor).upstream_path(f"https://cloud.test{base}", path) == expected


@pytest.mark.parametrize(
    ("vendor", "variable", "expected"),
    [
        ("azure", "AZURE_OPENAI_AD_TOKEN", {"authorization": "Bearer k"}),
        ("vertex", "GOOGLE_VERTEX_API_KEY", {"x-goog-api-key": "k"}),
    ],
)
def test_a_variables_name_tells_a_token_from_a_key(vendor, variable, expected):
    assert find_vendor(vendor).auth_headers(ApiKey(variable, "k"), {}) == expected


def test_bedrocks_400_over_a_quota_is_not_the_agents_fault():
    headers = {"x-amzn-errortype": "ServiceQuotaExceededException:http://internal.test/"}
    assert classify_error(400, headers, b'{"message": "No"}') is ErrorKind.OUT_OF_QUOTA


def test_a_deployment_needs_no_model_in_the_body_and_streams_a_chunk_without_choices():
    protocol = AzureDeploymentChat()
    body = {"messages": [{"role": "user", "content": "Hi"}]}
    request = protocol.parse_request("/deployments/shop/chat/completions?api-version=1", body)
    assert (request.model, request.body) == ("shop", body)
    events = protocol.build_preamble() + protocol.build_stream(request, ModelResponse("Hello"))
    assert events[0]["choices"] == []
    assert protocol.join_stream(events).body["model"] == "shop"


@pytest.mark.parametrize(
    ("protocol", "path"),
    [(BedrockAnthropic, "/model/m/invoke"), (VertexAnthropic, "/publishers/anthropic/models/m:rawPredict")],
)
def test_anthropics_version_belongs_in_the_body(protocol, path):
    with pytest.raises(InvalidRequest, match="anthropic_version: required"):
        protocol().parse_request(path, {"max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]})


def converse(*messages, protocol=None, **fields):
    body = {"messages": [HI, *messages], "toolConfig": TOOLS, **fields}
    return (protocol or BedrockConverse()).parse_request("/model/m/converse", body)


def calling(*ids, **fields):
    uses = [{"toolUseId": each, "name": "look", "input": {}, **fields} for each in ids]
    return {"role": "assistant", "content": [{"toolUse": use} for use in uses]}


def answering(*ids, **fields):
    results = [{"toolUseId": each, "content": [{"json": {"n": 1}}], **fields} for each in ids]
    return {"role": "user", "content": [{"toolResult": result} for result in results]}


@pytest.mark.parametrize(
    ("messages", "fields", "error"),
    [
        ([{"role": "tool", "content": []}], {}, "role: required"),
        ([{"role": "user", "content": "Hi"}], {}, "must be a list of blocks"),
        ([{"role": "user", "content": [{"type": "text", "text": "Hi"}]}], {}, "exactly one key"),
        ([], {"system": "Be brief"}, "system: must be a list"),
        ([], {"toolConfig": {"tools": []}}, "at least one tool"),
        ([], {"toolConfig": {"tools": [{"toolSpec": {"name": "a b"}}]}}, "is not a tool name"),
        ([], {"toolConfig": {"tools": [{"toolSpec": {"name": "a", "inputSchema": SCHEMA}}]}}, "under `json`"),
        ([calling("a"), answering("a")], {"toolConfig": None}, "toolConfig: required"),
        ([calling("a", input="{}"), answering("a")], {}, "input: must be an object"),
        ([calling("a"), answering("a", status="failed")], {}, "success or error"),
        ([calling("a")], {}, "have no toolResult"),
        ([calling("a", "b"), answering("a"), answering("b")], {}, "have no toolResult"),
        ([calling("a"), answering("a", "a")], {}, "matches no unanswered toolUse"),
    ],
)
def test_converse_refuses_what_bedrock_would(messages, fields, error):
    with pytest.raises(InvalidRequest, match=error):
        converse(*messages, **fields)


def test_a_results_json_and_status_are_read():
    result = converse(calling("a"), answering("a", status="error")).messages[-1]
    assert (result.call_id, json.loads(result.text), result.is_error) == ("a", {"n": 1}, True)


def test_reasoning_must_come_back_with_its_calls():
    protocol = BedrockConverse()
    request = converse(protocol=protocol, **THINKING)
    assert request.thinks
    message = protocol.build_body(request, RESPONSE)["output"]["message"]
    returned = converse(message, answering("a", "b"), protocol=protocol, **THINKING)
    assert protocol.request_features(returned).thinking_blocks == 1
    assert returned.messages[1].text == RESPONSE.text
    with pytest.raises(InvalidRequest, match="lacks the reasoningContent"):
        converse(calling("a", "b"), answering("a", "b"), protocol=protocol, **THINKING)


def test_converse_has_no_pause():
    with pytest.raises(UnsupportedResponse, match="no pause_turn"):
        BedrockConverse().build_body(converse(), ModelResponse(stop="pause_turn"))


def test_a_structured_answer_is_asked_for_by_a_format_or_a_forced_tool():
    structure = {"jsonSchema": {"name": "Order", "schema": json.dumps(SCHEMA)}}
    request = converse(outputConfig={"textFormat": {"type": "json_schema", "structure": structure}})
    assert [(each.name, each.schema) for each in requested_outputs(request, ["look"])] == [("Order", SCHEMA)]
    assert not requested_outputs(converse(), ())
    for choice in ({"tool": {"name": "look"}}, {"any": {}}):
        (output,) = requested_outputs(converse(toolConfig=TOOLS | {"toolChoice": choice}), ())
        assert output.tool.name == "look"


def test_a_stream_is_read_back_as_it_was_written_and_botocore_accepts_its_frames():
    protocol, request = BedrockConverse(), converse()
    events = protocol.build_stream(request, RESPONSE)
    data = request.codec.encode(events)
    frames = EventStreamBuffer()
    frames.add_data(data)
    assert [{frame.headers[":event-type"]: json.loads(frame.payload)} for frame in frames] == events
    joined = protocol.join_stream(request.codec.decode(data))
    assert joined.is_complete and joined.body == protocol.build_body(request, RESPONSE)
    read = protocol.parse_response(request, joined.body, lost=False)
    assert (read.text, read.reasoning, read.usage) == (RESPONSE.text, RESPONSE.reasoning, RESPONSE.usage)


@given(st.integers(0, 600), st.binary(min_size=1, max_size=8))
def test_a_damaged_stream_yields_only_the_events_before_the_damage(position, junk):
    events = BedrockConverse().build_stream(converse(), RESPONSE)
    for codec in (NamedEvents(), Chunks()):
        data = codec.encode(events)
        read = codec.decode(data[:position] + junk + data[position:])
        assert read == events[: len(read)] and len(read) < len(events)


@pytest.mark.subprocess
def test_bedrock_and_http2_are_imported_only_when_they_are_used():
    program = "import sys, evaluator.runner.worker_context; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert "evaluator.provider.server" in modules
    assert not [name for name in modules if "bedrock" in name or name == "h2"]
