"""Reads Gemini's contents."""

from dataclasses import replace
from typing import Any

from evaluator.importers.formats.common import (
    Json,
    MessageLog,
    read_call,
    refuse_unread_calls,
    unknown_content,
)
from evaluator.protocols.common import as_object, get_field
from evaluator.protocols.gemini_requests import as_repeated_field, read_messages, read_tools
from evaluator.trace.messages import ToolOffer

_ROLES = ("user", "model", "function", "tool")
# A part's keys that hold neither text nor a call, in lower case and without underscores.
_IGNORED_KEYS = {
    "thought",
    "thoughtsignature",
    "inlinedata",
    "filedata",
    "videometadata",
    "mediaresolution",
    "partmetadata",
}


def matches(messages: list[Json], _request: Json) -> bool:
    """Say whether the conversation is in this format."""
    return any("parts" in message and "content" not in message for message in messages)


def read(contents: list[Json], request: Json, log: MessageLog) -> tuple[ToolOffer, ...]:
    """Add the messages to the log, and return the tools that were offered."""
    parts = []
    for content in contents:
        parts += validated_parts(content)
    # The protocol's reader fills in missing arguments and results, so the raw ones are read beside it.
    raw_calls = filter(None, (get_field(part, "functionCall") for part in parts))
    raw_results = filter(None, (get_field(part, "functionResponse") for part in parts))
    config = as_object(request.get("config")) | request
    for message in read_messages(contents, get_field(config, "systemInstruction")):
        if message.role == "tool" and next(raw_results).get("response") is None:
            log.add_result(message.call_id, None, failed=False)
        else:
            calls = tuple(read_call(call.id, next(raw_calls), "args") for call in message.calls)
            log.add(replace(message, calls=calls))
    return read_tools(config.get("tools"))


def validated_parts(content: Json) -> list[Any]:
    """Return a message's parts. Raises UnreadableLog if the protocol's reader would skip something."""
    role = content.get("role") or "user"
    parts = as_repeated_field(content.get("parts"))
    if role not in _ROLES or not isinstance(parts, list) or content.get("content"):
        raise unknown_content("the message", content)
    refuse_unread_calls(content)
    for part in parts:
        if not _is_readable(part, role):
            raise unknown_content("the part", part)
    return parts


def _is_readable(part: Any, role: str) -> bool:
    if not isinstance(part, dict):
        return False
    tool_key = "functioncall" if role == "model" else "functionresponse"
    expected_types = {"text": str, tool_key: dict}
    count = 0
    for key, value in part.items():
        name = key.replace("_", "").lower()
        if value is None or name in _IGNORED_KEYS:
            continue
        if type(value) is not expected_types.get(name):
            return False
        count += 1
    # A key in an odd spelling, or in two spellings, would get past the protocol's reader.
    values = (get_field(part, key) for key in ("text", "functionCall", "functionResponse"))
    found = [value for value in values if value is not None]
    return len(found) == count and {} not in found
