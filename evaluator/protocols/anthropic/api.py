"""Anthropic's Messages API."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from evaluator.conversation import RequestedCall
from evaluator.jsontext import json_or_text
from evaluator.protocols.anthropic import answers
from evaluator.protocols.anthropic.requests import read_messages, read_tools
from evaluator.protocols.anthropic.rules import SentQuirks, validate_request
from evaluator.protocols.anthropic.threads import Threads
from evaluator.protocols.base import InvalidRequest, ModelResponse, ParsedRequest, WireProtocol
from evaluator.protocols.rules import validated
from evaluator.protocols.shapes import as_object, objects_in, text_at
from evaluator.protocols.sse import frame, pieces
from evaluator.protocols.statuses import status_message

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
        return answers.read_answer(body)

    def join_stream(self, events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
        return answers.join_stream(events)

    def must_buffer(self, event: dict[str, Any]) -> bool:
        return answers.must_buffer(event)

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
