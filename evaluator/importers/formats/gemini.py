"""Gemini's contents."""

from dataclasses import replace
from typing import Any

from evaluator.importers.formats.common import (
    Json,
    LoggedMessages,
    not_understood,
    refuse_unread_calls,
    requested,
)
from evaluator.protocols.common import as_object
from evaluator.protocols.gemini_requests import field, read_messages, read_tools, repeated
from evaluator.trace.messages import ToolOffer

_BESIDE = {
    "thought",
    "thoughtsignature",
    "inlinedata",
    "filedata",
    "videometadata",
    "mediaresolution",
    "partmetadata",
}


def fits(messages: list[Json], _request: Json) -> bool:
    return any("parts" in message and "content" not in message for message in messages)


def read(contents: list[Json], request: Json, recording: LoggedMessages) -> tuple[ToolOffer, ...]:
    parts = [part for content in contents for part in _checked_parts(content)]
    calls = (call for part in parts if (call := field(part, "functionCall")))
    responses = (response for part in parts if (response := field(part, "functionResponse")))
    config = {**as_object(request.get("config")), **request}
    for message in read_messages(contents, field(config, "systemInstruction")):
        if message.role == "tool" and next(responses).get("response") is None:
            recording.add_result(message.call_id, None, failed=False)
        else:
            recorded = tuple(requested(call.id, next(calls), "args") for call in message.calls)
            recording.add(replace(message, calls=recorded))
    return read_tools(config.get("tools"))


def _checked_parts(content: Json) -> list[Any]:
    role, parts = content.get("role") or "user", repeated(content.get("parts"))
    if (
        role not in ("user", "model", "function", "tool")
        or not isinstance(parts, list)
        or content.get("content")
    ):
        raise not_understood("the message", content)
    refuse_unread_calls(content)
    expected = {"text": str, "functioncall" if role == "model" else "functionresponse": dict}
    for part in parts:
        given = [(key.replace("_", "").lower(), value) for key, value in as_object(part).items()]
        read = [(key, value) for key, value in given if value is not None and key not in _BESIDE]
        if not isinstance(part, dict) or any(type(value) is not expected.get(key) for key, value in read):
            raise not_understood("the part", part)
        # A key in an odd spelling, or in two, would get past the protocol's reader.
        found = [field(part, key) for key in ("text", "functionCall", "functionResponse")]
        if len(read) != sum(each is not None for each in found) or {} in found:
            raise not_understood("the part", part)
    return parts
