"""Anthropic's Messages API."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from evaluator._util.json import brief, dump_json, json_or_text
from evaluator.protocols.anthropic_requests import SentQuirks, read_messages, read_tools, validate_request
from evaluator.protocols.base import (
    InvalidRequest,
    JoinedStream,
    ModelResponse,
    ParsedRequest,
    WireProtocol,
    raise_first_error,
)
from evaluator.protocols.common import (
    THINKING_MODES,
    as_object,
    count_at,
    join_lines,
    make_signature,
    objects_in,
    status_message,
    text_at,
)
from evaluator.protocols.stream_codecs import Event, ServerSentEvents, split_text
from evaluator.trace.messages import RequestedCall, Usage

_CODEC = ServerSentEvents(named=True)
_ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    409: "conflict_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}
_TEXT_KEYS = ("text", "thinking", "signature")
_STOP_KEYS = ("stop_reason", "stop_sequence", "stop_details")
_ENDING_EVENTS = ("message_delta", "message_stop")


class Anthropic(WireProtocol):
    """The Messages API, with its server-held threads."""

    name = "anthropic"
    path_pattern = re.compile("(?:/v1)?/messages")
    call_id_format = "toolu_{:024d}"

    def __init__(self) -> None:
        super().__init__()
        self._message_numbers = count(1)
        self._quirks = SentQuirks()
        self._threads = _Threads()

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        sent = as_object(body)
        try:
            expanded = self._threads.expand(sent)
        except InvalidRequest as error:
            error.request = _read_request(sent, sent)
            raise
        request = _read_request(expanded, sent)
        raise_first_error(request, validate_request(expanded or body, self._quirks), self.relaxed)
        return request

    def build_body(self, request: ParsedRequest, response: ModelResponse) -> dict[str, Any]:
        message = self._start_message(request, response)
        return message | {"content": _build_content(request, response)} | _build_stop(response)

    def build_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        opening = self._start_message(request, response)
        opening["usage"]["output_tokens"] = 0
        blocks = [_Block(block) for block in _thinking_blocks(request, response) + _text_blocks(response)]
        blocks += [_Block(_call_block(call), call.arguments) for call in response.calls]
        return _stream_events(opening, blocks, _build_stop(response), _build_usage(response.usage))

    def build_cut_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        events = []
        for event in self.build_stream(request, replace(response, lost=True)):
            if event["type"] in _ENDING_EVENTS:
                break
            events.append(event)
            if text_at(event.get("delta"), "type") in ("text_delta", "input_json_delta"):
                break
        return events

    def build_error(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        default_type = "api_error" if status >= 500 else "invalid_request_error"
        error: dict[str, Any] = {
            "type": _ERROR_TYPES.get(status, default_type),
            "message": message or status_message(status),
        }
        if code:
            error["details"] = {"error_code": code}
        return {"type": "error", "error": error, "request_id": f"req_{next(self._message_numbers):024d}"}

    def build_error_event(self) -> Event:
        return self.build_error(529)

    def parse_response(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        if not lost and isinstance(request.body.get("messages"), list):
            with suppress(InvalidRequest):  # The thread began before the case.
                self._threads.save(request.body, text_at(body, "id"), objects_in(body.get("content")))
        (message,) = read_messages([{"role": "assistant", "content": body.get("content")}])
        stop = text_at(body, "stop_reason") or "end_turn"
        reasoning = join_lines(text_at(block, "thinking") for block in objects_in(body.get("content")))
        usage = _read_usage(body.get("usage"))
        return ModelResponse(message.text, message.calls, stop, usage, reasoning=reasoning)

    @staticmethod
    def join_stream(events: list[Event]) -> JoinedStream:
        message: dict[str, Any] = {}
        for event in events:
            if event.get("type") == "message_start":
                message = dict(as_object(event.get("message")))
            elif event.get("type") == "message_delta":
                counts = {key: n for key, n in as_object(event.get("usage")).items() if n is not None}
                usage = as_object(message.get("usage")) | counts
                message |= as_object(event.get("delta")) | {"usage": usage}
        is_complete = any(event.get("type") == "message_stop" for event in events)
        return JoinedStream(message | {"content": _join_blocks(events)}, is_complete)

    @staticmethod
    def split_body(body: dict[str, Any]) -> list[Event]:
        stop = {key: body[key] for key in _STOP_KEYS if key in body}
        opening: dict[str, Any] = body | dict.fromkeys(stop) | {"content": []}
        blocks = []
        for block in objects_in(body.get("content")):
            if isinstance(block.get("input"), dict):
                blocks.append(_Block(block, dump_json(block["input"])))
            else:
                blocks.append(_Block(block))
        return _stream_events(opening, blocks, stop, as_object(body.get("usage")))

    @staticmethod
    def must_buffer(event: Event) -> bool:
        starts_call = text_at(event.get("content_block"), "type") == "tool_use"
        return starts_call or event.get("type") in _ENDING_EVENTS

    def _start_message(self, request: ParsedRequest, response: ModelResponse) -> dict[str, Any]:
        """Remember a scripted response, and return its message without content or stop reason."""
        self._remember_quirks(request, response)
        message_id = f"msg_{next(self._message_numbers):024d}"
        if not response.lost:
            self._threads.save(request.body, message_id, _build_content(request, response))
        return {
            "id": message_id,
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": _build_usage(response.usage),
        }

    def _remember_quirks(self, request: ParsedRequest, response: ModelResponse) -> None:
        if not (response.text or response.calls):
            self._quirks.empty_response = True
        for block in _thinking_blocks(request, response):
            self._quirks.thinking_by_call |= {call.id: block for call in response.calls}
        for call in response.calls:
            if isinstance(_call_input(call), str):
                self._quirks.non_object_calls.add(call.id)
            if response.stop == "pause_turn":
                self._quirks.paused_calls.add(call.id)


class _Threads:
    """Holds Anthropic's server-side threads, in which a request carries only what is new."""

    def __init__(self) -> None:
        self._by_message_id: dict[str, dict[str, Any]] = {}

    def expand(self, body: dict[str, Any]) -> dict[str, Any]:
        """Return the request as it would be without a thread. Raises InvalidRequest."""
        thread = body.get("thread")
        if thread is None or text_at(thread, "type") == "create":
            return body
        previous_id = text_at(thread, "previous_message_id")
        if text_at(thread, "type") != "continue" or not previous_id:
            raise InvalidRequest("thread: needs the type create, or continue with a previous_message_id.")
        if previous_id not in self._by_message_id:
            raise InvalidRequest(
                f"thread.previous_message_id: no thread holds {brief(previous_id)}. "
                "Give the id of an answer to a request that had `thread`.",
                status=404,
                code="thread_not_found",
            )
        saved = self._by_message_id[previous_id]
        messages = body.get("messages")
        if isinstance(messages, list):
            messages = saved["messages"] + messages
        return saved | body | {"messages": messages}

    def save(self, body: dict[str, Any], message_id: str, content: list[dict[str, Any]]) -> None:
        """Save a request and its response, if the request has a thread. Raises InvalidRequest."""
        if body.get("thread") is None:
            return
        expanded = self.expand(body)
        self._by_message_id[message_id] = {
            "system": expanded.get("system"),
            "tools": expanded.get("tools"),
            "messages": [*expanded["messages"], {"role": "assistant", "content": content}],
        }


@dataclass(frozen=True, slots=True)
class _Block:
    """A content block to stream. A tool call's input is streamed as `input_json`, which may be broken."""

    fields: dict[str, Any]
    input_json: str | None = None


def _read_request(expanded: dict[str, Any], sent: dict[str, Any]) -> ParsedRequest:
    return ParsedRequest(
        model=text_at(expanded, "model"),
        messages=read_messages(expanded.get("messages"), expanded.get("system")),
        tools=read_tools(expanded.get("tools")),
        stream=expanded.get("stream") is True,
        body=sent,
        codec=_CODEC,
        thinks=text_at(expanded.get("thinking"), "type") in THINKING_MODES,
    )


def _read_usage(usage: Any) -> Usage:
    """Add up the billed tokens. Those of a compaction are listed only under `iterations`."""
    iterations = objects_in(as_object(usage).get("iterations"))
    parts = [usage, *(part for part in iterations if part.get("type") == "compaction")]

    def total(key: str) -> int:
        return sum(count_at(part, key) for part in parts)

    cached = total("cache_read_input_tokens")
    uncached = total("input_tokens") + total("cache_creation_input_tokens")
    return Usage(uncached + cached, total("output_tokens"), cached)


def _build_usage(usage: Usage) -> dict[str, int]:
    return {
        # Anthropic counts cached tokens apart from the input.
        "input_tokens": usage.input - usage.cached,
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": usage.cached,
        "output_tokens": usage.output,
    }


def _build_content(request: ParsedRequest, response: ModelResponse) -> list[dict[str, Any]]:
    calls = [_call_block(call) for call in response.calls]
    return _thinking_blocks(request, response) + _text_blocks(response) + calls


def _thinking_blocks(request: ParsedRequest, response: ModelResponse) -> list[dict[str, Any]]:
    if not response.reasoning:
        return []
    is_omitted = text_at(request.body.get("thinking"), "display") == "omitted"
    text = "" if is_omitted else response.reasoning
    return [{"type": "thinking", "thinking": text, "signature": make_signature(response.reasoning)}]


def _text_blocks(response: ModelResponse) -> list[dict[str, Any]]:
    return [{"type": "text", "text": response.text}] if response.text else []


def _call_block(call: RequestedCall) -> dict[str, Any]:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": _call_input(call)}


def _call_input(call: RequestedCall) -> dict[str, Any] | str:
    """Return a call's arguments as an object, or as their text if they aren't one."""
    value = json_or_text(call.arguments)
    return value if isinstance(value, dict) else call.arguments


def _build_stop(response: ModelResponse) -> dict[str, Any]:
    details = None
    if response.stop == "refusal":
        details = {"type": "refusal", "category": None, "explanation": None}
    return {"stop_reason": response.stop, "stop_sequence": None, "stop_details": details}


def _stream_events(
    opening: dict[str, Any], blocks: list[_Block], stop: dict[str, Any], final_usage: dict[str, Any]
) -> list[Event]:
    """Build the stream of a scripted or a recorded message."""
    events: list[Event] = [{"type": "message_start", "message": opening}]
    for index, block in enumerate(blocks):
        events += _block_events(index, block)
    events.append({"type": "message_delta", "delta": stop, "usage": final_usage})
    events.append({"type": "message_stop"})
    return events


def _block_events(index: int, block: _Block) -> list[Event]:
    opening = dict(block.fields)
    deltas = []
    for key in _TEXT_KEYS:
        if text := text_at(block.fields, key):
            opening[key] = ""
            pieces = [text] if key == "signature" else split_text(text)
            deltas += [{"type": f"{key}_delta", key: piece} for piece in pieces]
    if block.input_json is not None:
        opening["input"] = {}
        # The SDK parses after every delta, and half of `null` or of a string would make it raise.
        pieces = split_text(block.input_json) if block.input_json.startswith("{") else [block.input_json]
        deltas += [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    return [
        {"type": "content_block_start", "index": index, "content_block": opening},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def _join_blocks(events: list[Event]) -> list[dict[str, Any]]:
    """Put a stream's content blocks together from their deltas."""
    blocks: dict[int, dict[str, Any]] = {}
    deltas: dict[int, list[dict[str, Any]]] = {}
    for event in events:
        index = count_at(event, "index")
        if event.get("type") == "content_block_start":
            blocks[index] = dict(as_object(event.get("content_block")))
        elif event.get("type") == "content_block_delta" and index in blocks:
            delta = as_object(event.get("delta"))
            deltas.setdefault(index, []).append(delta)
            if "citation" in delta:
                blocks[index]["citations"] = [*objects_in(blocks[index].get("citations")), delta["citation"]]
    for index, block_deltas in deltas.items():
        _apply_deltas(blocks[index], block_deltas)
    return list(blocks.values())


def _apply_deltas(block: dict[str, Any], deltas: list[dict[str, Any]]) -> None:
    pieces: dict[str, list[str]] = {}
    for delta in deltas:
        for key in delta:
            pieces.setdefault(key, []).append(text_at(delta, key))
    for key, texts in pieces.items():
        if key in _TEXT_KEYS:
            block[key] = text_at(block, key) + "".join(texts)
        elif key == "partial_json" and any(texts):
            block["input"] = json_or_text("".join(texts))
