"""Anthropic's Messages API."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from evaluator._util.json import brief, json_or_text
from evaluator.protocols.anthropic_requests import SentQuirks, read_messages, read_tools, validate_request
from evaluator.protocols.base import InvalidRequest, ModelResponse, ParsedRequest, WireProtocol
from evaluator.protocols.common import as_object, count_at, objects_in, status_message, text_at, validated
from evaluator.protocols.sse import frame, pieces
from evaluator.trace.messages import RequestedCall, Usage

# A real Anthropic answer in neutral form. Nothing here refuses its input.


_PIECES = ("text", "thinking", "signature", "partial_json")


def must_buffer(event: dict[str, Any]) -> bool:
    is_call = text_at(event.get("content_block"), "type") == "tool_use"
    return is_call or event.get("type") in ("message_delta", "message_stop")


def join_stream(events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
    message: dict[str, Any] = {}
    blocks: dict[int, dict[str, Any]] = {}
    pieces: dict[tuple[int, str], list[str]] = {}
    for event in events:
        kind, index, delta = event.get("type"), count_at(event, "index"), as_object(event.get("delta"))
        if kind == "message_start":
            message = dict(as_object(event.get("message")))
        elif kind == "content_block_start":
            blocks[index] = dict(as_object(event.get("content_block")))
        elif kind == "content_block_delta" and index in blocks:
            for key in delta.keys() & _PIECES:
                pieces.setdefault((index, key), []).append(text_at(delta, key))
            if "citation" in delta:
                blocks[index]["citations"] = [*objects_in(blocks[index].get("citations")), delta["citation"]]
        elif kind == "message_delta":
            counted = {key: n for key, n in as_object(event.get("usage")).items() if n is not None}
            message |= delta | {"usage": as_object(message.get("usage")) | counted}
    for (index, key), texts in pieces.items():
        if key != "partial_json":
            blocks[index][key] = text_at(blocks[index], key) + "".join(texts)
        elif any(texts):
            blocks[index]["input"] = json_or_text("".join(texts))
    ended = any(event.get("type") == "message_stop" for event in events)
    return message | {"content": list(blocks.values())}, ended


def read_answer(body: dict[str, Any]) -> ModelResponse:
    (said,) = read_messages([{"role": "assistant", "content": body.get("content")}])
    usage = body.get("usage")
    cached = count_at(usage, "cache_read_input_tokens")
    read = count_at(usage, "input_tokens") + count_at(usage, "cache_creation_input_tokens") + cached
    stop = text_at(body, "stop_reason") or "end_turn"
    return ModelResponse(said.text, said.calls, stop, Usage(read, count_at(usage, "output_tokens"), cached))


# Anthropic's server-held threads, in which a request carries only what is new.


_HELD = ("system", "tools")


class Threads:
    def __init__(self) -> None:
        self._after: dict[str, dict[str, Any]] = {}

    def whole(self, body: dict[str, Any]) -> dict[str, Any]:
        """The request as it would be without a thread. Raises InvalidRequest."""
        thread, messages = body.get("thread"), body.get("messages")
        if thread is None or text_at(thread, "type") == "create":
            return body
        previous = text_at(thread, "previous_message_id")
        if text_at(thread, "type") != "continue" or not previous:
            raise InvalidRequest("thread: needs the type create, or continue with a previous_message_id.")
        if previous not in self._after:
            raise InvalidRequest(
                f"thread.previous_message_id: no thread holds {brief(previous)}. "
                "Give the id of an answer to a request that had `thread`.",
                status=404,
                code="thread_not_found",
            )
        held = self._after[previous]
        return (
            held
            | body
            | {"messages": held["messages"] + messages if isinstance(messages, list) else messages}
        )

    def keep(self, body: dict[str, Any], message_id: str, content: list[dict[str, Any]]) -> None:
        if body.get("thread") is not None:
            whole = self.whole(body)
            messages = [*whole["messages"], {"role": "assistant", "content": content}]
            self._after[message_id] = {key: whole.get(key) for key in _HELD} | {"messages": messages}


# Anthropic's Messages API.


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
# message_start, content_block_start and the first delta.
_FRAMES_BEFORE_CUT = 3


class Anthropic(WireProtocol):
    name = "anthropic"

    def __init__(self) -> None:
        self._call_numbers = count(1)
        self._message_numbers = count(1)
        self._sent = SentQuirks()
        self._threads = Threads()

    @classmethod
    def serves(cls, path: str) -> bool:
        return path in ("/messages", "/v1/messages")

    def read_request(self, path: str, body: Any) -> ParsedRequest:
        sent = as_object(body)
        try:
            whole = self._threads.whole(sent)
        except InvalidRequest as error:
            error.request = _request(sent, sent)
            raise
        return validated(_request(whole, sent), validate_request(whole or body, self._sent))

    def new_call_id(self) -> str:
        return f"toolu_{next(self._call_numbers):024d}"

    def answer_body(self, request: ParsedRequest, answer: ModelResponse) -> dict[str, Any]:
        return self._begin_message(request, answer) | {"content": _content(answer)} | _stop(answer)

    def answer_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        return [
            *self._content_frames(request, answer),
            _event("message_delta", delta=_stop(answer), usage={"output_tokens": answer.usage.output}),
            _event("message_stop"),
        ]

    def cut_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        return self._content_frames(request, replace(answer, lost=True))[:_FRAMES_BEFORE_CUT]

    def hear(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        if not lost and isinstance(request.body.get("messages"), list):
            with suppress(InvalidRequest):  # A thread from before the case.
                self._threads.keep(request.body, text_at(body, "id"), objects_in(body.get("content")))
        return read_answer(body)

    def join_stream(self, events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
        return join_stream(events)

    def must_buffer(self, event: dict[str, Any]) -> bool:
        return must_buffer(event)

    def error_frame(self) -> bytes:
        return frame(self.error_body(529), "error")

    def error_body(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
        details = {"details": {"error_code": code}} if code else {}
        return {
            "type": "error",
            "error": {"type": kind, "message": message or status_message(status), **details},
            "request_id": f"req_{next(self._message_numbers):024d}",
        }

    def _note_oddities(self, answer: ModelResponse) -> None:
        self._sent.empty_answer |= not (answer.text or answer.calls)
        self._sent.non_object_calls.update(call.id for call in answer.calls if isinstance(_input(call), str))
        if answer.stop == "pause_turn":
            self._sent.paused_calls.update(call.id for call in answer.calls)

    def _begin_message(self, request: ParsedRequest, answer: ModelResponse) -> dict[str, Any]:
        self._note_oddities(answer)
        message_id, usage = f"msg_{next(self._message_numbers):024d}", answer.usage
        if not answer.lost:
            self._threads.keep(request.body, message_id, _content(answer))
        return {
            "id": message_id,
            "type": "message",
            "role": "assistant",
            "model": request.model,
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {
                # Anthropic counts cached tokens apart from the input.
                "input_tokens": usage.input - usage.cached,
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": usage.cached,
                "output_tokens": usage.output,
            },
        }

    def _content_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        blocks: list[tuple[dict[str, Any], list[dict[str, str]]]] = []
        if answer.text:
            deltas = [{"type": "text_delta", "text": piece} for piece in pieces(answer.text)]
            blocks.append(({"type": "text", "text": ""}, deltas))
        for call in answer.calls:
            # The SDK parses after every delta, and half of `null` or of a string would make it raise.
            parts = pieces(call.arguments) if call.arguments.startswith("{") else [call.arguments]
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in parts]
            blocks.append((_call_block(call, {}), deltas))
        so_far = replace(answer, usage=replace(answer.usage, output=0))
        frames = [_event("message_start", message=self._begin_message(request, so_far))]
        for index, (block, deltas) in enumerate(blocks):
            frames.append(_event("content_block_start", index=index, content_block=block))
            frames += [_event("content_block_delta", index=index, delta=delta) for delta in deltas]
            frames.append(_event("content_block_stop", index=index))
        return frames


def _request(whole: dict[str, Any], sent: dict[str, Any]) -> ParsedRequest:
    return ParsedRequest(
        model=text_at(whole, "model"),
        messages=read_messages(whole.get("messages"), whole.get("system")),
        tools=read_tools(whole.get("tools")),
        stream=whole.get("stream") is True,
        body=sent,
    )


def _content(answer: ModelResponse) -> list[dict[str, Any]]:
    text = [{"type": "text", "text": answer.text}] if answer.text else []
    return [*text, *(_call_block(call, _input(call)) for call in answer.calls)]


def _event(kind: str, **fields: Any) -> bytes:
    return frame({"type": kind, **fields}, kind)


def _input(call: RequestedCall) -> dict[str, Any] | str:
    value = json_or_text(call.arguments)
    return value if isinstance(value, dict) else call.arguments


def _call_block(call: RequestedCall, arguments: dict[str, Any] | str) -> dict[str, Any]:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments}


def _stop(answer: ModelResponse) -> dict[str, Any]:
    refusal = {"type": "refusal", "category": None, "explanation": None}
    details = refusal if answer.stop == "refusal" else None
    return {"stop_reason": answer.stop, "stop_sequence": None, "stop_details": details}
