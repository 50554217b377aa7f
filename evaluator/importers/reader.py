"""Reads the conversations of a log file one at a time, and finds the one that `FILE#ID` names."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from evaluator._util.text import alphanumeric
from evaluator.errors import Diagnostic, InvalidInput, Source, display_path, invalid, suggest
from evaluator.importers.entry import Entry
from evaluator.importers.formats import (
    KNOWN_FORMATS,
    UNKNOWN_FORMAT,
    is_conversation,
    is_message,
    is_native_trace,
    unsupported_file,
    unsupported_format,
)
from evaluator.importers.json_stream import MAX_BYTES, TOO_LARGE, JsonValue, read_values
from evaluator.importers.otel import SpanCollector, is_platform_export, is_spans
from evaluator.protocols.common import as_object

# How many unreadable values may come before a file's first conversation.
MAX_LEADING_ERRORS = 10_000
# How many conversations are searched for a good example, when a reference names none.
MAX_EXAMPLES_SEARCHED = 500

# In order of preference.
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


@dataclass(frozen=True)
class Reference:
    """A `FILE` or `FILE#ID` that was written at `source`. The file's path is relative to `folder`."""

    text: str
    folder: Path
    source: Source

    def split(self) -> tuple[Path, str | None]:
        """Return the file and the id, if any. Both may contain a #, so the longest existing file wins."""
        cuts = [index for index, character in enumerate(self.text) if character == "#"]
        cuts.append(len(self.text))
        existing = (cut for cut in reversed(cuts) if _is_file(self.folder / self.text[:cut]))
        cut = next(existing, cuts[0])
        return Path(os.path.normpath(self.folder / self.text[:cut])), self.text[cut + 1 :] or None


def read_entries(path: Path) -> Iterator[Entry]:
    """Yield the conversations of a file, with the unreadable ones.

    Raises InvalidInput if the file can't be read, or holds nothing in a known format.
    """
    name = display_path(path)
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        message = f"can't read the file: it is a folder. Pass its files, as in {name}/*.jsonl."
        raise invalid(message, Source(name))
    try:
        with path.open("rb") as file:
            yield from _require_one_readable(_to_entries(read_values(file, _stands_alone), name), name)
    except OSError as error:
        message = f"can't read the file ({error.strerror}). Check its path. {KNOWN_FORMATS}."
        raise invalid(message, Source(name)) from None


def find_entries(
    references: Sequence[Reference], is_good_example: Callable[[Entry], bool] = bool
) -> list[Entry]:
    """Return the conversation that each reference names, in the same order. Raises InvalidInput.

    Each file is read once. `is_good_example` picks the conversation to suggest when a reference has no id
    and its file holds many.
    """
    by_file: dict[Path, list[tuple[Reference, str | None]]] = {}
    for reference in references:
        file, wanted = reference.split()
        by_file.setdefault(file, []).append((reference, wanted))
    found: dict[Reference, Entry] = {}
    errors: list[Diagnostic] = []
    for file, lookups in by_file.items():
        if not _is_file(file):
            message = f'there is no file "{display_path(file)}". Check its path.'
            errors += [Diagnostic(reference.source, message) for reference, _ in lookups]
            continue
        try:
            index = _FileIndex(file, {wanted for _, wanted in lookups})
            for reference, wanted in lookups:
                matches = index.matches(wanted)
                if len(matches) == 1:
                    found[reference] = matches[0]
                else:
                    errors.append(index.explain(reference, wanted, is_good_example))
        except InvalidInput as error:
            errors += error.errors
    if errors:
        raise InvalidInput(errors)
    return [found[reference] for reference in references]


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a name that is too long)


def _stands_alone(item: Any) -> bool | None:
    """Say whether a list's item is a value of its own, or one message of the list. None if unclear."""
    if is_conversation(item) or "messages" in as_object(item) or is_spans(item):
        return True
    if is_message(item):
        return False
    return None


def _require_one_readable(found: Iterator[Entry], file_name: str) -> Iterator[Entry]:
    """Hold unreadable entries back until a readable one comes. Without one, refuse the whole file."""
    unreadable: list[Entry] = []
    for entry in found:
        if not entry.error:
            yield from unreadable
            yield entry
            yield from found
            return
        unreadable.append(entry)
        if len(unreadable) > MAX_LEADING_ERRORS:
            break
    if not unreadable:
        raise invalid(f"the file holds no conversation. {KNOWN_FORMATS}.", Source(file_name))
    first = unreadable[0]
    message = f"no conversation in the file can be read: {unsupported_file(file_name) or first.error}."
    if first.needs_format_hint:
        message += f" {KNOWN_FORMATS}."
    raise invalid(message, first.source)


def _to_entries(values: Iterator[JsonValue], file_name: str) -> Iterator[Entry]:
    """Yield an entry for each conversation. Those that are spread over several values come last."""
    spans = SpanCollector()
    single_messages = _MessageCollector(file_name)
    for value in values:
        data = value.data
        entry = Entry(source=Source(file_name, value.line), id=_read_id(data) or str(value.number))
        if value.error:
            yield replace(entry, error=value.error, needs_format_hint=not value.too_large)
        elif is_conversation(data) and not is_platform_export(data):
            yield replace(entry, data=data, size=value.size)
        elif is_spans(data):
            spans.add(data, value.line)
        elif is_message(data):
            single_messages.add(value)
        else:
            yield replace(entry, error=unsupported_format(data) or UNKNOWN_FORMAT, needs_format_hint=False)
    yield from single_messages.entries.values()
    yield from spans.entries(file_name)


def _read_id(data: Any, key: str = "id") -> str:
    """Return the id under `key` as text, or "" if there is none."""
    if is_native_trace(data):
        key = "case"
    value = as_object(data).get(key)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) in (str, int, float) and str(value).strip():
        return str(value)
    return ""


def _conversation_id(message: dict[str, Any]) -> str:
    """Return a message's `chat_id`, `chatId`, `chat: {id}` or the like. It may be in the metadata."""
    ids: dict[str, str] = {}
    for fields in (message, as_object(message.get("metadata")), as_object(message.get("meta"))):
        for key, value in fields.items():
            match = _CONVERSATION_KEY.fullmatch(alphanumeric(key.lower()))
            if match and (found := _read_id(fields, key) or _read_id(value)):
                ids.setdefault(match[1], found)
    return next((ids[word] for word in _CONVERSATION_WORDS if word in ids), "")


class _MessageCollector:
    """Groups messages that are written one a line. A message without an id continues the conversation."""

    def __init__(self, file_name: str) -> None:
        self.entries: dict[str, Entry] = {}
        self._file_name = file_name
        self._total_size = 0
        self._current_id = ""

    def add(self, value: JsonValue) -> None:
        key = _conversation_id(value.data) or self._current_id
        self._current_id = key
        entry = self.entries.get(key)
        if entry is None:
            entry = Entry(source=Source(self._file_name, value.line), id=key or str(value.number), data=[])
        self._total_size += value.size
        if self._total_size > MAX_BYTES:
            self.entries[key] = replace(entry, data=None, error=TOO_LARGE, needs_format_hint=False, size=0)
        else:
            entry.data.append(value.data)
            self.entries[key] = replace(entry, size=entry.size + value.size)


class _FileIndex:
    """The conversations of one file that have a wanted id or line. None stands for "the only one"."""

    def __init__(self, file: Path, wanted: Collection[str | None]) -> None:
        self._file = file
        self._ids: list[str] = []
        self._by_id: dict[str | None, list[Entry]] = {key: [] for key in wanted}
        self._by_line: dict[str | None, list[Entry]] = {key: [] for key in wanted}
        for entry in read_entries(file):
            self._ids.append(entry.id)
            line = str(entry.source.line)
            for matches in (self._by_id.get(entry.id), self._by_id.get(None), self._by_line.get(line)):
                # Two are enough to show that a reference is ambiguous.
                if matches is not None and len(matches) < 2:
                    matches.append(entry)

    def matches(self, wanted: str | None) -> list[Entry]:
        """Return up to two conversations with this id, or else on this line."""
        return self._by_id[wanted] or self._by_line[wanted]

    def explain(
        self, reference: Reference, wanted: str | None, is_good_example: Callable[[Entry], bool]
    ) -> Diagnostic:
        """Say why a reference doesn't name exactly one conversation."""
        if wanted is None:
            example = f"{reference.text.removesuffix('#')}#{self._example_id(is_good_example)}"
            problem = f'holds {len(self._ids)} conversations. Name one, as in "{example}".'
        elif self._by_id[wanted]:
            first, second = (entry.source for entry in self._by_id[wanted])
            hint = "Rename one."
            if str(second.line) not in self._ids and first != second:
                hint = f'Rename one, or name its line with "#{second.line}".'
            problem = f'has the id "{wanted}" on lines {first.line} and {second.line}. {hint}'
        else:
            problem = f'has no conversation "{wanted}". {suggest(wanted, self._ids)}'
        return Diagnostic(reference.source, f'"{display_path(self._file)}" {problem}')

    def _example_id(self, is_good_example: Callable[[Entry], bool]) -> str:
        """Return the id of a conversation to suggest, or its line if the id repeats."""
        candidates = islice(read_entries(self._file), MAX_EXAMPLES_SEARCHED)
        example = next(filter(is_good_example, candidates), self._by_id[None][0])
        if self._ids.count(example.id) == 1:
            return example.id
        return str(example.source.line)
