"""Gemini's generateContent and streamGenerateContent."""

import re
from base64 import b64encode
from dataclasses import replace
from itertools import count
from typing import Any
from urllib.parse import parse_qs

from evaluator._util.json import as_text, dump_json, json_or_text, utf8
from evaluator.protocols.base import InvalidRequest, ModelResponse, ParsedRequest, WireProtocol
from evaluator.protocols.common import as_object, count_at, objects_in, status_message, text_at, validated
from evaluator.protocols.gemini_requests import field, read_messages, read_tools, validate_request
from evaluator.protocols.sse import frame, pieces
from evaluator.trace.messages import Message, RequestedCall, Usage

# A real Gemini answer in neutral form. Only the first candidate is read, and nothing is refused.


_STOPS = {"STOP": "end_turn", "CONTINUATION": "pause_turn", "MAX_TOKENS": "max_tokens", "SAFETY": "refusal"}


def first_candidate(body: dict[str, Any]) -> dict[str, Any]:
    return next((each for each in objects_in(body.get("candidates")) if not each.get("index")), {})


def _parts(candidate: dict[str, Any]) -> list[dict[str, Any]]:
    return objects_in(as_object(candidate.get("content")).get("parts"))


def _reason(body: dict[str, Any]) -> str:
    blocked = text_at(body.get("promptFeedback"), "blockReason")
    return "SAFETY" if blocked else text_at(first_candidate(body), "finishReason")


def must_buffer(event: dict[str, Any]) -> bool:
    return bool(_reason(event)) or any("functionCall" in part for part in _parts(first_candidate(event)))


def join_stream(events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
    body: dict[str, Any] = {}
    candidate: dict[str, Any] = {}
    for event in events:
        body |= event
        candidate |= first_candidate(event)
    parts = [part for event in events for part in _parts(first_candidate(event))]
    body["candidates"] = [candidate | {"content": {"role": "model", "parts": parts}}]
    return body, bool(_reason(body))


def read_answer(body: dict[str, Any]) -> ModelResponse:
    """A call's id may be empty."""
    parts, usage, reason = _parts(first_candidate(body)), body.get("usageMetadata"), _reason(body) or "STOP"
    calls = tuple(
        RequestedCall(text_at(call, "id"), text_at(call, "name"), as_text(call.get("args") or {}))
        for call in objects_in([part.get("functionCall") for part in parts])
    )
    counts = Usage(
        count_at(usage, "promptTokenCount") + count_at(usage, "toolUsePromptTokenCount"),
        count_at(usage, "candidatesTokenCount") + count_at(usage, "thoughtsTokenCount"),
        count_at(usage, "cachedContentTokenCount"),
    )
    text = "".join(text_at(part, "text") for part in parts if part.get("thought") is not True)
    return ModelResponse(
        text, calls, "tool_use" if calls and reason == "STOP" else _STOPS.get(reason, reason), counts
    )


# Gemini's generateContent and streamGenerateContent.


VERSION = "(?:/v1(?:beta|alpha)?)?"
_ROUTE = re.compile(rf"{VERSION}/(?:models|tunedModels)/(.+):(generateContent|streamGenerateContent)")
_FINISH_REASONS = {
    "end_turn": "STOP",
    "tool_use": "STOP",
    "pause_turn": "CONTINUATION",
    "max_tokens": "MAX_TOKENS",
    "refusal": "SAFETY",
}
_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    409: "ABORTED",
    429: "RESOURCE_EXHAUSTED",
    499: "CANCELLED",
    501: "UNIMPLEMENTED",
    502: "UNAVAILABLE",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
    529: "UNAVAILABLE",
}
_SIGNATURE = b64encode(b"agent-eval thought").decode()


class Gemini(WireProtocol):
    name = "gemini"

    def __init__(self) -> None:
        self._call_numbers = count(1)
        self._answer_numbers = count(1)
        self._issued: list[RequestedCall] = []
        self._paused: dict[str, Message] = {}
        self._sent_empty_answer = False

    @classmethod
    def serves(cls, path: str) -> bool:
        return _ROUTE.fullmatch(path) is not None

    def read_request(self, path: str, body: Any) -> ParsedRequest:
        route, _, query = path.partition("?")
        model, method = found.groups() if (found := _ROUTE.fullmatch(route)) else ("", "")
        fields = as_object(body)
        request = ParsedRequest(
            model=model,
            messages=read_messages(fields.get("contents"), field(fields, "systemInstruction"), self._issued),
            tools=read_tools(fields.get("tools")),
            stream=method == "streamGenerateContent",
            body=fields,
            sse=parse_qs(query).get("alt") == ["sse"],
        )
        if token := _token_in(request):
            if token not in self._paused:
                raise InvalidRequest("continuationToken: is not known. Send it back as it came.", request)
            request = replace(request, messages=(*request.messages, self._paused[token]))
        return validated(request, validate_request(body, model, self._sent_empty_answer))

    def new_call_id(self) -> str:
        return f"gc{next(self._call_numbers):010d}"

    def answer_body(self, request: ParsedRequest, answer: ModelResponse) -> dict[str, Any]:
        return self._chunks(request, answer, [answer.text] if answer.text else [])[0]

    def answer_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        return [frame(chunk) for chunk in self._chunks(request, answer, pieces(answer.text))]

    def cut_frames(self, request: ParsedRequest, answer: ModelResponse) -> list[bytes]:
        """A call comes whole or not at all, so a cut stream has none."""
        first = "".join(pieces(answer.text)[:1])
        self._sent_empty_answer |= not first
        return [frame(self._heading(request) | _candidate([{"text": first}]))]

    def hear(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        answer = read_answer(body)
        calls = tuple(call if call.id else replace(call, id=self.new_call_id()) for call in answer.calls)
        if token := text_at(first_candidate(body), "continuationToken"):
            self._pause(request, token, answer.text, calls)
        if not lost:
            self._issued += calls
        return replace(answer, calls=calls)

    def join_stream(self, events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
        return join_stream(events)

    def must_buffer(self, event: dict[str, Any]) -> bool:
        return must_buffer(event)

    def error_frame(self) -> bytes:
        # The provider leaves the stream's format, and writes the bare error.
        return utf8(dump_json(self.error_body(503)) + "\n")

    def stream_body(self, request: ParsedRequest, frames: list[bytes], cut: bool) -> tuple[bytes, str]:
        if request.sse:
            return super().stream_body(request, frames, cut)
        items = b",\r\n".join(each.removeprefix(b"data: ").rstrip() for each in frames)
        return b"[" + items + (b"" if cut else b"]"), "application/json"

    def error_body(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        kind = _STATUSES.get(status, "INTERNAL" if status >= 500 else "INVALID_ARGUMENT")
        return {"error": {"code": status, "message": message or status_message(status), "status": kind}}

    def _pause(self, request: ParsedRequest, token: str, text: str, calls: tuple[RequestedCall, ...]) -> None:
        so_far = self._paused.get(_token_in(request), Message("assistant"))
        self._paused[token] = Message("assistant", so_far.text + text, so_far.calls + calls)

    def _heading(self, request: ParsedRequest) -> dict[str, Any]:
        return {"modelVersion": request.model, "responseId": f"gr{next(self._answer_numbers):010d}"}

    def _chunks(
        self, request: ParsedRequest, answer: ModelResponse, texts: list[str]
    ) -> list[dict[str, Any]]:
        """One chunk for each text. The last also has the calls, the finish reason and the usage."""
        heading = self._heading(request)
        calls = tuple(call for call in answer.calls if isinstance(_args(call), dict))
        ending = {"finishReason": _FINISH_REASONS.get(answer.stop, answer.stop)}
        if calls != answer.calls and ending["finishReason"] == "STOP":
            # The provider never passes on arguments that aren't an object.
            ending["finishReason"] = "MALFORMED_FUNCTION_CALL"
        if ending["finishReason"] == "CONTINUATION":
            token = ending["continuationToken"] = b64encode(heading["responseId"].encode()).decode()
            self._pause(request, token, answer.text, calls)
        if not answer.lost:
            self._issued += calls
        last = [*({"text": text} for text in texts[-1:]), *_call_parts(calls)]
        self._sent_empty_answer |= not last
        if not last and ending["finishReason"] == "STOP":
            last = [{"text": ""}]
        return [
            *(heading | _candidate([{"text": text}]) for text in texts[:-1]),
            heading | _candidate(last, **ending) | {"usageMetadata": _usage(answer.usage)},
        ]


def _token_in(request: ParsedRequest) -> str:
    return as_text(field(request.body, "continuationToken") or "")


def _args(call: RequestedCall) -> Any:
    return json_or_text(call.arguments or "{}")


def _call_parts(calls: tuple[RequestedCall, ...]) -> list[dict[str, Any]]:
    return [
        {"functionCall": {"id": call.id, "name": call.name, "args": _args(call)}}
        | ({} if index else {"thoughtSignature": _SIGNATURE})
        for index, call in enumerate(calls)
    ]


def _candidate(parts: list[dict[str, Any]], **ending: str) -> dict[str, Any]:
    content = {"content": {"role": "model", "parts": parts}} if parts else {}
    return {"candidates": [{"index": 0, **content, **ending}]}


def _usage(usage: Usage) -> dict[str, int]:
    return {
        "promptTokenCount": usage.input,
        "cachedContentTokenCount": usage.cached,
        "candidatesTokenCount": usage.output,
        "totalTokenCount": usage.input + usage.output,
    }
