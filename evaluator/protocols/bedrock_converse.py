"""Bedrock's Converse and ConverseStream API."""

import re
from base64 import b64encode
from dataclasses import replace
from typing import Any

from evaluator._util.json import as_text, json_or_text
from evaluator.protocols.aws_event_stream import NamedEvents, is_exception
from evaluator.protocols.base import (
    JoinedStream,
    ModelResponse,
    ParsedRequest,
    UnsupportedResponse,
    WireProtocol,
    raise_first_error,
)
from evaluator.protocols.bedrock_converse_requests import (
    SentBlocks,
    read_features,
    read_messages,
    read_reasoning,
    read_tools,
    turns_thinking_on,
    validate_request,
)
from evaluator.protocols.bedrock_errors import STREAM_ERROR, BedrockErrors
from evaluator.protocols.common import (
    as_object,
    count_at,
    join_lines,
    objects_in,
    status_message,
    text_at,
)
from evaluator.protocols.request_features import RequestFeatures
from evaluator.protocols.stream_codecs import Event, split_text
from evaluator.trace.messages import RequestedCall, Usage

_PATH = re.compile("/model/(.+)/converse(-stream)?")
_CODEC = NamedEvents()
_STOP_REASONS = {"refusal": "content_filtered"}
_STOPS = {"content_filtered": "refusal", "guardrail_intervened": "refusal"}
_STOP_KEYS = ("stopReason", "additionalModelResponseFields")
_SIGNATURE = b64encode(b"agent-eval reasoning").decode()


class BedrockConverse(BedrockErrors, WireProtocol):
    """The Converse API. A streamed event is its payload under its name, as in {"messageStop": {...}}."""

    name = "bedrock-converse"
    path_pattern = _PATH
    call_id_format = "tooluse_{:022d}"

    def __init__(self) -> None:
        super().__init__()
        self._sent = SentBlocks()

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        match = _PATH.fullmatch(target.partition("?")[0])
        fields = as_object(body)
        request = ParsedRequest(
            model=match[1] if match else "",
            messages=read_messages(fields.get("messages"), fields.get("system")),
            tools=read_tools(fields.get("toolConfig")),
            stream=bool(match and match[2]),
            body=fields,
            codec=_CODEC,
            thinks=turns_thinking_on(fields),
        )
        raise_first_error(request, validate_request(body, request.model, self._sent), self.relaxed)
        return request

    def build_body(self, request: ParsedRequest, response: ModelResponse) -> dict[str, Any]:
        if response.stop == "pause_turn":
            raise UnsupportedResponse(
                "Bedrock's Converse has no pause_turn. "
                "Use another stop, or run this case with an agent on Anthropic Messages or Gemini."
            )
        content = _build_content(response)
        self._remember_blocks(request, response, content)
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": _STOP_REASONS.get(response.stop, response.stop),
            "usage": _build_usage(response.usage),
            "metrics": {"latencyMs": 0},
        }

    def build_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        return self.split_body(self.build_body(request, response))

    def build_cut_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        events = []
        for event in self.build_stream(request, replace(response, stop="end_turn", reasoning="")):
            if "contentBlockStop" in event or "messageStop" in event:
                break
            events.append(event)
            if "contentBlockDelta" in event:
                break
        return events

    def build_error_event(self) -> Event:
        return {STREAM_ERROR: {"message": status_message(500)}}

    def parse_response(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        content = _response_content(body)
        (message,) = read_messages([{"role": "assistant", "content": content}])
        reason = text_at(body, "stopReason") or "end_turn"
        return ModelResponse(
            message.text,
            message.calls,
            _STOPS.get(reason, reason),
            _read_usage(body.get("usage")),
            reasoning=join_lines(text_at(reasoning, "text") for reasoning in read_reasoning(content)),
        )

    @staticmethod
    def join_stream(events: list[Event]) -> JoinedStream:
        body: dict[str, Any] = {}
        starts: dict[int, dict[str, Any]] = {}
        deltas: dict[int, list[dict[str, Any]]] = {}
        for event in events:
            body |= as_object(event.get("messageStop")) | as_object(event.get("metadata"))
            if part := as_object(event.get("contentBlockStart") or event.get("contentBlockDelta")):
                index = count_at(part, "contentBlockIndex")
                starts.setdefault(index, as_object(part.get("start")))
                deltas.setdefault(index, []).append(as_object(part.get("delta")))
        content = [_join_block(start, deltas[index]) for index, start in starts.items()]
        body["output"] = {"message": {"role": "assistant", "content": content}}
        return JoinedStream(body, is_complete=any("messageStop" in event for event in events))

    @staticmethod
    def split_body(body: dict[str, Any]) -> list[Event]:
        events: list[Event] = [{"messageStart": {"role": "assistant"}}]
        for index, block in enumerate(_response_content(body)):
            events += _block_events(index, block)
        stop = {key: body[key] for key in _STOP_KEYS if key in body}
        metadata = {key: value for key, value in body.items() if key not in ("output", *_STOP_KEYS)}
        return [*events, {"messageStop": stop}, {"metadata": metadata}]

    @staticmethod
    def must_buffer(event: Event) -> bool:
        start = as_object(as_object(event.get("contentBlockStart")).get("start"))
        return "toolUse" in start or "messageStop" in event

    @staticmethod
    def is_error_event(event: Event) -> bool:
        return any(map(is_exception, event))

    def request_features(self, request: ParsedRequest) -> RequestFeatures:
        return read_features(request.body)

    def _remember_blocks(
        self, request: ParsedRequest, response: ModelResponse, content: list[dict[str, Any]]
    ) -> None:
        reasoning = read_reasoning(content)
        for call in response.calls:
            if isinstance(_call_input(call), str):
                self._sent.non_object_calls.add(call.id)
            if reasoning and request.thinks:
                self._sent.reasoning_by_call[call.id] = reasoning[0]


def _response_content(body: dict[str, Any]) -> list[dict[str, Any]]:
    return objects_in(as_object(as_object(body.get("output")).get("message")).get("content"))


def _build_content(response: ModelResponse) -> list[dict[str, Any]]:
    content: list[dict[str, Any]] = []
    if response.reasoning:
        reasoning = {"text": response.reasoning, "signature": _SIGNATURE}
        content.append({"reasoningContent": {"reasoningText": reasoning}})
    if response.text:
        content.append({"text": response.text})
    for call in response.calls:
        content.append({"toolUse": {"toolUseId": call.id, "name": call.name, "input": _call_input(call)}})
    return content


def _call_input(call: RequestedCall) -> dict[str, Any] | str:
    """Return a call's arguments as an object, or as their text if they aren't one."""
    value = json_or_text(call.arguments)
    return value if isinstance(value, dict) else call.arguments


def _build_usage(usage: Usage) -> dict[str, int]:
    return {
        # Bedrock counts cached tokens apart from the input.
        "inputTokens": usage.input - usage.cached,
        "outputTokens": usage.output,
        "totalTokens": usage.input + usage.output,
        "cacheReadInputTokens": usage.cached,
        "cacheWriteInputTokens": 0,
    }


def _read_usage(usage: Any) -> Usage:
    cached = count_at(usage, "cacheReadInputTokens")
    uncached = count_at(usage, "inputTokens") + count_at(usage, "cacheWriteInputTokens")
    return Usage(uncached + cached, count_at(usage, "outputTokens"), cached)


def _block_events(index: int, block: dict[str, Any]) -> list[Event]:
    """Build the events of one content block. Only a tool call has an event for its start."""
    position = {"contentBlockIndex": index}
    events: list[Event] = []
    deltas: list[dict[str, Any]]
    if use := as_object(block.get("toolUse")):
        start = {key: value for key, value in use.items() if key != "input"}
        events.append({"contentBlockStart": {"start": {"toolUse": start}, **position}})
        deltas = [{"toolUse": {"input": piece}} for piece in split_text(as_text(use.get("input", {})))]
    elif reasoning := as_object(block.get("reasoningContent")):
        deltas = [{"reasoningContent": delta} for delta in _reasoning_deltas(reasoning)]
    else:
        (message,) = read_messages([{"role": "assistant", "content": [block]}])
        deltas = [{"text": piece} for piece in split_text(message.text)]
    events += [{"contentBlockDelta": {"delta": delta, **position}} for delta in deltas]
    return [*events, {"contentBlockStop": position}]


def _reasoning_deltas(reasoning: dict[str, Any]) -> list[dict[str, Any]]:
    if "redactedContent" in reasoning:
        return [reasoning]
    fields = reasoning.get("reasoningText")
    deltas = [{"text": piece} for piece in split_text(text_at(fields, "text"))]
    if signature := text_at(fields, "signature"):
        deltas.append({"signature": signature})
    return deltas


def _join_block(start: dict[str, Any], deltas: list[dict[str, Any]]) -> dict[str, Any]:
    """Put one content block together from its start, if it has one, and its deltas."""
    if use := as_object(start.get("toolUse")):
        arguments = "".join(text_at(delta.get("toolUse"), "input") for delta in deltas)
        return {"toolUse": use | {"input": json_or_text(arguments or "{}")}}
    pieces = objects_in([delta.get("reasoningContent") for delta in deltas])
    if not pieces:
        return start or {"text": "".join(text_at(delta, "text") for delta in deltas)}
    if "redactedContent" in pieces[0]:
        return {"reasoningContent": pieces[0]}
    reasoning = {"text": "".join(text_at(piece, "text") for piece in pieces)}
    if signature := "".join(text_at(piece, "signature") for piece in pieces):
        reasoning["signature"] = signature
    return {"reasoningContent": {"reasoningText": reasoning}}
