"""Gemini's generateContent and streamGenerateContent API."""

import re
from base64 import b64encode
from dataclasses import replace
from itertools import count
from typing import Any, ClassVar
from urllib.parse import parse_qs

from evaluator._util.json import as_text, json_or_text
from evaluator.protocols.base import (
    InvalidRequest,
    JoinedStream,
    ModelResponse,
    ParsedRequest,
    WireProtocol,
    raise_first_error,
)
from evaluator.protocols.common import (
    as_object,
    count_at,
    first_choice,
    get_field,
    objects_in,
    status_message,
    text_at,
)
from evaluator.protocols.gemini_requests import (
    as_repeated_field,
    read_call,
    read_messages,
    read_text,
    read_tools,
    validate_request,
    validate_schemas,
)
from evaluator.protocols.request_features import RequestFeatures
from evaluator.protocols.stream_codecs import Event, JsonArray, ServerSentEvents, split_text
from evaluator.trace.messages import Message, RequestedCall, Usage

VERSION_PREFIX = "(?:/v1(?:beta|alpha)?)?"
_PATH = re.compile(rf"{VERSION_PREFIX}/(?:models|tunedModels)/(.+):(generateContent|streamGenerateContent)")
_SSE_CODEC = ServerSentEvents(bare_errors=True)
_ARRAY_CODEC = JsonArray()
_FINISH_REASONS = {
    "end_turn": "STOP",
    "tool_use": "STOP",
    "pause_turn": "CONTINUATION",
    "max_tokens": "MAX_TOKENS",
    "refusal": "SAFETY",
}
_STOPS = {"STOP": "end_turn", "CONTINUATION": "pause_turn", "MAX_TOKENS": "max_tokens", "SAFETY": "refusal"}
_ERROR_STATUSES = {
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
_THOUGHT_SIGNATURE = b64encode(b"agent-eval thought").decode()
_MAX_CANDIDATES = 8


class Gemini(WireProtocol):
    """The generateContent API. Of a real response, only the first candidate is read."""

    name = "gemini"
    path_pattern = _PATH
    call_id_format = "gc{:010d}"
    unknown_schema_keys: ClassVar[tuple[str, ...]] = ("additionalProperties", "$schema")
    """The keys of JSON Schema that the server is known to refuse in a tool's `parameters`."""

    def __init__(self) -> None:
        super().__init__()
        self._response_numbers = count(1)
        self._issued_calls: list[RequestedCall] = []
        self._paused_by_token: dict[str, Message] = {}
        self._sent_empty_response = False
        self.caches: dict[str, dict[str, Any]] = {}
        """What the agent stored as cached content in this case, by name."""
        self._used_caches: set[str] = set()

    def parse_request(self, target: str, body: Any) -> ParsedRequest:
        path, _, query = target.partition("?")
        model = method = ""
        if match := _PATH.fullmatch(path):
            model, method = match.groups()
        fields = as_object(body)
        cache = self._use_cache(_cache_name(fields))
        system = get_field(fields, "systemInstruction") or get_field(cache, "systemInstruction")
        contents = _read_contents(cache) + _read_contents(fields)
        request = ParsedRequest(
            model=model,
            messages=read_messages(contents, system, self._issued_calls),
            tools=read_tools(fields.get("tools") or cache.get("tools")),
            stream=method == "streamGenerateContent",
            body=fields,
            codec=_SSE_CODEC if parse_qs(query).get("alt") == ["sse"] else _ARRAY_CODEC,
            thinks=_shows_thoughts(fields),
        )
        if token := _continuation_token(request):
            if token not in self._paused_by_token:
                raise InvalidRequest("continuationToken: is not known. Send it back as it came.", request)
            request = replace(request, messages=(*request.messages, self._paused_by_token[token]))
        raise_first_error(request, validate_request(body, model, self._sent_empty_response), self.relaxed)
        schema_errors = validate_schemas(fields.get("tools"), self.unknown_schema_keys)
        raise_first_error(request, schema_errors, self.relaxed)
        return request

    def build_body(self, request: ParsedRequest, response: ModelResponse) -> dict[str, Any]:
        thoughts = [_build_thought(response.reasoning)] if response.reasoning else []
        body = self._build_last_chunk(request, response, response.text, self._new_envelope(request), thoughts)
        return _repeat_candidate(request, body)

    def build_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        envelope = self._new_envelope(request)
        *first_texts, last_text = split_text(response.text) or [""]
        parts = [
            *map(_build_thought, split_text(response.reasoning)),
            *({"text": text} for text in first_texts),
        ]
        events = [envelope | _build_candidates([part]) for part in parts]
        events.append(self._build_last_chunk(request, response, last_text, envelope, []))
        return [_repeat_candidate(request, event) for event in events]

    def build_cut_stream(self, request: ParsedRequest, response: ModelResponse) -> list[Event]:
        # A tool call comes in one piece or not at all, so a cut stream has none.
        first_text = next(iter(split_text(response.text)), "")
        if not first_text:
            self._sent_empty_response = True
        envelope = self._new_envelope(request)
        parts = [*map(_build_thought, split_text(response.reasoning)), {"text": first_text}]
        return [envelope | _build_candidates([part]) for part in parts]

    def build_error(self, status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
        name = _ERROR_STATUSES.get(status, "INTERNAL" if status >= 500 else "INVALID_ARGUMENT")
        return {"error": {"code": status, "message": message or status_message(status), "status": name}}

    def build_error_event(self) -> Event:
        return self.build_error(503)

    def parse_response(self, request: ParsedRequest, body: dict[str, Any], *, lost: bool) -> ModelResponse:
        parts = _response_parts(body)
        text = "".join(read_text(part) for part in parts)
        sent_calls = map(read_call, objects_in([part.get("functionCall") for part in parts]))
        calls = tuple(replace(call, id=call.id or self.new_call_id()) for call in sent_calls)
        if token := text_at(_first_candidate(body), "continuationToken"):
            self._save_pause(request, token, text, calls)
        if not lost:
            self._issued_calls += calls
        finish_reason = _finish_reason(body) or "STOP"
        stop = _STOPS.get(finish_reason, finish_reason)
        if calls and finish_reason == "STOP":
            stop = "tool_use"
        reasoning = "".join(text_at(part, "text") for part in parts if part.get("thought") is True)
        return ModelResponse(text, calls, stop, _read_usage(body.get("usageMetadata")), reasoning=reasoning)

    @staticmethod
    def join_stream(events: list[Event]) -> JoinedStream:
        body: dict[str, Any] = {}
        candidate: dict[str, Any] = {}
        parts: list[dict[str, Any]] = []
        for event in events:
            body |= event
            candidate |= _first_candidate(event)
            parts += _response_parts(event)
        body["candidates"] = [candidate | {"content": {"role": "model", "parts": parts}}]
        return JoinedStream(body, is_complete=bool(_finish_reason(body)))

    @staticmethod
    def split_body(body: dict[str, Any]) -> list[Event]:
        return [body]

    @staticmethod
    def must_buffer(event: Event) -> bool:
        return bool(_finish_reason(event)) or any("functionCall" in part for part in _response_parts(event))

    def request_features(self, request: ParsedRequest) -> RequestFeatures:
        features = super().request_features(request)
        if _cache_name(request.body) not in self._used_caches:
            return features
        # The cache's name differs in every run, and what it holds is among the request's messages.
        return replace(features, settings=features.settings | {"stored_prompt": None})

    def _use_cache(self, name: str) -> dict[str, Any]:
        """Return the cached content that a request names. One from before the case reads as empty."""
        if name not in self.caches:
            return {}
        self._used_caches.add(name)  # It may be deleted before the request is recorded.
        return self.caches[name]

    def _new_envelope(self, request: ParsedRequest) -> dict[str, Any]:
        """Return the fields that every chunk of a new response repeats."""
        return {"modelVersion": request.model, "responseId": f"gr{next(self._response_numbers):010d}"}

    def _build_last_chunk(
        self,
        request: ParsedRequest,
        response: ModelResponse,
        text: str,
        envelope: dict[str, Any],
        thoughts: list[dict[str, Any]],
    ) -> Event:
        """Remember a scripted response, and build the chunk with its calls, finish reason and usage."""
        # The provider never passes on arguments that aren't an object.
        calls = tuple(call for call in response.calls if isinstance(_call_args(call), dict))
        finish_reason = _FINISH_REASONS.get(response.stop, response.stop)
        if calls != response.calls and finish_reason == "STOP":
            finish_reason = "MALFORMED_FUNCTION_CALL"
        ending = {"finishReason": finish_reason}
        if finish_reason == "CONTINUATION":
            ending["continuationToken"] = b64encode(envelope["responseId"].encode()).decode()
            self._save_pause(request, ending["continuationToken"], response.text, calls)
        if not response.lost:
            self._issued_calls += calls
        parts = _build_call_parts(calls)
        if not (text or calls):
            self._sent_empty_response = True
        if text or (not calls and finish_reason == "STOP"):
            parts.insert(0, {"text": text})
        candidates = _build_candidates(thoughts + parts, **ending)
        return envelope | candidates | {"usageMetadata": _build_usage(response.usage)}

    def _save_pause(
        self, request: ParsedRequest, token: str, text: str, calls: tuple[RequestedCall, ...]
    ) -> None:
        """Save all that the model has written so far, under the token that continues it."""
        earlier = self._paused_by_token.get(_continuation_token(request), Message("assistant"))
        self._paused_by_token[token] = Message("assistant", earlier.text + text, earlier.calls + calls)


def _read_contents(holder: dict[str, Any]) -> list[dict[str, Any]]:
    return objects_in(as_repeated_field(holder.get("contents")))


def _shows_thoughts(body: dict[str, Any]) -> bool:
    """Whether a request asks to see the thoughts. The model also thinks without that, but shows nothing."""
    thinking = get_field(get_field(body, "generationConfig"), "thinkingConfig")
    return get_field(thinking, "includeThoughts") is True and get_field(thinking, "thinkingBudget") != 0


def _cache_name(body: dict[str, Any]) -> str:
    return as_text(get_field(body, "cachedContent"))


def _continuation_token(request: ParsedRequest) -> str:
    return as_text(get_field(request.body, "continuationToken") or "")


def _call_args(call: RequestedCall) -> Any:
    return json_or_text(call.arguments or "{}")


def _build_thought(text: str) -> dict[str, Any]:
    return {"text": text, "thought": True}


def _repeat_candidate(request: ParsedRequest, chunk: Event) -> Event:
    """Give a chunk as many candidates as the request asks for."""
    wanted = get_field(get_field(request.body, "generationConfig"), "candidateCount")
    if type(wanted) is not int or wanted < 2:
        return chunk
    (candidate,) = chunk["candidates"]
    candidates = [candidate | {"index": index} for index in range(min(wanted, _MAX_CANDIDATES))]
    return chunk | {"candidates": candidates}


def _build_call_parts(calls: tuple[RequestedCall, ...]) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = [
        {"functionCall": {"id": call.id, "name": call.name, "args": _call_args(call)}} for call in calls
    ]
    if parts:
        parts[0]["thoughtSignature"] = _THOUGHT_SIGNATURE
    return parts


def _build_candidates(parts: list[dict[str, Any]], **ending: str) -> dict[str, Any]:
    candidate: dict[str, Any] = {"index": 0}
    if parts:
        candidate["content"] = {"role": "model", "parts": parts}
    return {"candidates": [candidate | ending]}


def _build_usage(usage: Usage) -> dict[str, int]:
    return {
        "promptTokenCount": usage.input,
        "cachedContentTokenCount": usage.cached,
        "candidatesTokenCount": usage.output,
        "totalTokenCount": usage.input + usage.output,
    }


def _read_usage(usage: Any) -> Usage:
    return Usage(
        count_at(usage, "promptTokenCount") + count_at(usage, "toolUsePromptTokenCount"),
        count_at(usage, "candidatesTokenCount") + count_at(usage, "thoughtsTokenCount"),
        count_at(usage, "cachedContentTokenCount"),
    )


def _first_candidate(body: dict[str, Any]) -> dict[str, Any]:
    return first_choice(body.get("candidates"))


def _response_parts(body: dict[str, Any]) -> list[dict[str, Any]]:
    content = as_object(_first_candidate(body).get("content"))
    return objects_in(content.get("parts"))


def _finish_reason(body: dict[str, Any]) -> str:
    """Return why the model stopped, or nothing. A blocked prompt counts as SAFETY."""
    if text_at(body.get("promptFeedback"), "blockReason"):
        return "SAFETY"
    return text_at(_first_candidate(body), "finishReason")
