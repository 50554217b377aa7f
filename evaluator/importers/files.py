"""A file to its conversations, one at a time."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from evaluator.importers.entry import Entry
from evaluator.importers.formats import KNOWN, UNKNOWN, is_conversation, is_message, is_own_trace
from evaluator.importers.spans import SpanCollector, is_spans
from evaluator.importers.values import MAX_BYTES, TOO_LARGE, JsonValue, values
from evaluator.protocols.shapes import as_object
from evaluator.suite.source import InvalidInput, Source, display_path, invalid

MAX_LEADING_FAULTS = 10_000
_CONVERSATION_WORDS = (
    "conversation",
    "conv",
    "convo",
    "conversacion",
    "chat",
    "dialog",
    "dialogue",
    "session",
    "sesion",
    "thread",
)
_CONVERSATION_KEY = re.compile(rf"(?:id)?({'|'.join(_CONVERSATION_WORDS)})(?:id|uuid|key)?")


def entries(path: Path) -> Iterator[Entry]:
    """Raises InvalidInput if the file can't be read, or holds nothing in a known format."""
    name = display_path(path)
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise invalid(
            f"can't read the file: it is a folder. Pass its files, as in {name}/*.jsonl.", Source(name)
        )
    try:
        with path.open("rb") as file:
            yield from _if_any_is_known(_entries(values(file, _stands_alone), name), name)
    except OSError as error:
        message = f"can't read the file ({error.strerror}). Check its path. {KNOWN}."
        raise invalid(message, Source(name)) from None


def _stands_alone(item: Any) -> bool | None:
    if is_conversation(item) or "messages" in as_object(item) or is_spans(item):
        return True
    return False if is_message(item) else None


def _if_any_is_known(found: Iterator[Entry], name: str) -> Iterator[Entry]:
    """Faults wait for the first conversation, since without one the file as a whole is refused."""
    faults: list[Entry] = []
    for entry in found:
        if not entry.fault:
            yield from faults
            yield entry
            yield from found
            return
        faults.append(entry)
        if len(faults) > MAX_LEADING_FAULTS:
            break
    raise (
        _refusal(faults[0]) if faults else invalid(f"the file holds no conversation. {KNOWN}.", Source(name))
    )


def _refusal(first: Entry) -> InvalidInput:
    formats = "" if first.fault in (TOO_LARGE, UNKNOWN) else f" {KNOWN}."
    return invalid(f"no conversation in the file can be read: {first.fault}.{formats}", first.source)


def _entries(found: Iterator[JsonValue], name: str) -> Iterator[Entry]:
    spans, loose = SpanCollector(), _LooseMessages(name)
    for value in found:
        data = value.data
        entry = Entry(source=Source(name, value.line), id=_id(data) or str(value.number))
        if is_conversation(data):
            yield replace(entry, data=data, size=value.size)
        elif not value.fault and is_spans(data):
            spans.add(data, value.line)
        elif is_message(data):
            loose.add(value)
        else:
            yield replace(entry, fault=value.fault or UNKNOWN)
    yield from loose.entries.values()
    yield from spans.entries(name)


def _id(data: Any, key: str = "id") -> str:
    given = as_object(data).get("case" if is_own_trace(data) else key)
    if isinstance(given, float) and given.is_integer():
        given = int(given)
    return str(given) if type(given) in (str, int, float) and str(given).strip() else ""


def _conversation_of(message: dict[str, Any]) -> str:
    """`chat_id`, `chatId`, `chat: {id}` and the like, on the message or in its metadata."""
    named: dict[str, str] = {}
    for holder in (message, as_object(message.get("metadata")), as_object(message.get("meta"))):
        for key, value in holder.items():
            found = _CONVERSATION_KEY.fullmatch(re.sub(r"[\W_]", "", key.lower()))
            if found and (given := _id(holder, key) or _id(value)):
                named.setdefault(found[1], given)
    return next((named[word] for word in _CONVERSATION_WORDS if word in named), "")


class _LooseMessages:
    """Messages written one a line. They are one conversation, unless they say which they belong to."""

    def __init__(self, name: str) -> None:
        self.entries: dict[str, Entry] = {}
        self._name = name
        self._size = 0
        self._current = ""

    def add(self, value: JsonValue) -> None:
        key = self._current = _conversation_of(value.data) or self._current
        entry = self.entries.get(key) or Entry(
            source=Source(self._name, value.line), id=key or str(value.number), data=[]
        )
        self._size += value.size
        if self._size > MAX_BYTES:
            self.entries[key] = replace(entry, data=None, fault=TOO_LARGE, size=0)
        else:
            entry.data.append(value.data)
            self.entries[key] = replace(entry, size=entry.size + value.size)
