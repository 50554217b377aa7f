"""Reads the events of a Google ADK session. Each holds one of Gemini's contents."""

from dataclasses import replace
from typing import Any

from evaluator.importers.formats.common import Json, MessageLog, read_call, read_usage, unknown_content
from evaluator.importers.formats.gemini import validated_parts
from evaluator.protocols.common import as_object, get_field, text_at
from evaluator.protocols.gemini_requests import read_messages, read_text
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

# ADK's own calls, with which it asks the client for a confirmation or a credential.
_CLIENT_REQUEST_PREFIX = "adk_request_"


def is_item(data: Json) -> bool:
    """Say whether this is an event."""
    if not isinstance(data.get("author"), str) or "role" in data:
        return False
    return "parts" in as_object(data.get("content")) or get_field(data, "invocationId") is not None


def matches(messages: list[Json], _request: Json) -> bool:
    """Say whether the conversation is in this format."""
    return any(map(is_item, messages))


def read(events: list[Json], _request: Json, log: MessageLog) -> tuple[ToolOffer, ...]:
    """Add the events to the log as messages. They don't say which tools were offered."""
    reader = _EventReader(log)
    for event in events:
        if "author" not in event:
            raise unknown_content("the event", event)
        # A partial event is a piece of a stream, which a whole one follows.
        if not (event.get("partial") or as_object(event.get("options")).get("partial")):
            reader.read(event)
    return ()


class _EventReader:
    """Adds events to a log. ADK may answer one call twice, so it remembers the calls and their results."""

    def __init__(self, log: MessageLog) -> None:
        self._log = log
        self._calls: dict[str, RequestedCall] = {}
        self._results: dict[str, Message] = {}

    def read(self, event: Json) -> None:
        by_user = event["author"] == "user"
        texts = []
        calls = []
        for part in _parts(event):
            if call := get_field(part, "functionCall"):
                calls += self._read_call(call)
            elif response := get_field(part, "functionResponse"):
                self._add_result(response)
            else:
                texts.append(read_text(part))
        if heard := text_at(get_field(event, "inputTranscription"), "text"):
            self._log.add(Message("user", heard))
        text = "".join(texts) or text_at(get_field(event, "outputTranscription"), "text")
        if by_user and texts:
            self._log.add(Message("user", text))
        if calls or (text and not by_user):
            self._log.add(Message("assistant", text, tuple(calls)))
            self._log.set_usage(read_usage(event))

    def _read_call(self, fields: Json) -> list[RequestedCall]:
        call = read_call(_call_id(fields), fields | {"args": fields.get("args") or {}}, "args")
        if call.name.startswith(_CLIENT_REQUEST_PREFIX):
            return []
        self._calls[call.id] = call
        self._results.pop(call.id, None)
        return [call]

    def _add_result(self, response: Json) -> None:
        name = text_at(response, "name")
        if name.startswith(_CLIENT_REQUEST_PREFIX):
            return
        call_id = _call_id(response)
        [result] = read_messages([{"role": "user", "parts": [{"functionResponse": response}]}])
        earlier = self._results.get(call_id) if response.get("id") else None
        if earlier and not earlier.is_error:
            self._log.warn(f"{name} has a later result than the one that was read")
            return
        if earlier and call_id in self._calls:  # It awaited a confirmation, and has now run.
            self._log.add(Message("assistant", calls=(self._calls[call_id],)))
        self._results[call_id] = replace(result, call_id=call_id)
        content = None if response.get("response") is None else result.text
        self._log.add_named_result(call_id, name, content, result.is_error)


def _call_id(fields: Json) -> str:
    """Return a call's id. Older sessions have none, and there the name pairs a call with its result."""
    return text_at(fields, "id") or text_at(fields, "name")


def _parts(event: Json) -> list[Any]:
    content = event.get("content")
    if not content:
        return []
    if not isinstance(content, dict):
        raise unknown_content("the event", event)
    parts = content.get("parts") or []
    # An event's role doesn't say who may answer a call, so each part is checked under the role that it needs.
    for part in parts if isinstance(parts, list) else [None]:
        role = "model" if get_field(part, "functionCall") else "user"
        validated_parts(content | {"role": role, "parts": [part]})
    return list(parts)
