"""A real Gemini answer in neutral form. Only the first candidate is read, and nothing is refused."""

from typing import Any

from evaluator.conversation import RequestedCall, Usage
from evaluator.jsontext import as_text
from evaluator.protocols.base import ModelResponse
from evaluator.protocols.shapes import as_object, count_at, objects_in, text_at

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
