"""A file to its conversations, one at a time."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from evaluator.errors import Diagnostic, InvalidInput, Source, display_path, invalid, suggest
from evaluator.importers.entry import Entry
from evaluator.importers.formats import KNOWN, UNKNOWN, is_conversation, is_message, is_own_trace
from evaluator.importers.json_stream import MAX_BYTES, TOO_LARGE, JsonValue, values
from evaluator.importers.otel import SpanCollector, is_spans
from evaluator.protocols.common import as_object

# A file to its conversations, one at a time.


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


# `FILE` or `FILE#ID` to the conversation that it names.


MAX_TRIED = 500
WorthNaming = Callable[[Entry], bool]


@dataclass(frozen=True)
class Reference:
    """`source` is where it was written, and its file's path is relative to `folder`."""

    text: str
    folder: Path
    source: Source

    def split(self) -> tuple[Path, str | None]:
        """A file's name and an id may both hold a #, so the longest name of a file wins."""
        cuts = [len(self.text), *(at for at in reversed(range(len(self.text))) if self.text[at] == "#")]
        cut = next((at for at in cuts if os.path.isfile(self.folder / self.text[:at])), cuts[-1])  # noqa: PTH113
        return Path(os.path.normpath(self.folder / self.text[:cut])), self.text[cut + 1 :] or None


def find_entries(references: Sequence[Reference], worth_naming: WorthNaming = bool) -> list[Entry]:
    """In the same order. Each file is read once. Raises InvalidInput.

    `worth_naming` picks the conversation to suggest where a file holds many.
    """
    by_file: dict[Path, list[tuple[Reference, str | None]]] = {}
    for reference in references:
        file, wanted = reference.split()
        by_file.setdefault(file, []).append((reference, wanted))
    found: dict[Reference, Entry] = {}
    errors: list[Diagnostic] = []
    for file, wishes in by_file.items():
        try:
            errors += _find_in(file, wishes, found, worth_naming)
        except InvalidInput as error:
            errors += error.errors
    if errors:
        raise InvalidInput(errors)
    return [found[reference] for reference in references]


def _find_in(
    file: Path,
    wishes: list[tuple[Reference, str | None]],
    found: dict[Reference, Entry],
    worth_naming: WorthNaming,
) -> Iterator[Diagnostic]:
    name = display_path(file)
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        yield from (
            Diagnostic(each.source, f'there is no file "{name}". Check its path.') for each, _ in wishes
        )
        return
    kept: dict[str | None, list[Entry]] = {wanted: [] for _, wanted in wishes}
    on_line: dict[str | None, list[Entry]] = {wanted: [] for wanted in kept}
    ids: list[str] = []
    for entry in entries(file):
        ids.append(entry.id)
        for key, table in ((entry.id, kept), (None, kept), (str(entry.source.line), on_line)):
            if key in table and len(table[key]) < 2:
                table[key].append(entry)
    for reference, wanted in wishes:
        if len(fits := kept[wanted] or on_line[wanted]) == 1:
            found[reference] = fits[0]
        elif wanted is None:
            best = next(filter(worth_naming, islice(entries(file), MAX_TRIED)), fits[0])
            handle = best.id if ids.count(best.id) == 1 else best.source.line
            hint = f'Name one, as in "{reference.text.removesuffix("#")}#{handle}".'
            yield Diagnostic(reference.source, f'"{name}" holds {len(ids)} conversations. {hint}')
        elif kept[wanted]:
            lines = " and ".join(str(each.source.line) for each in fits)
            line = str(fits[-1].source.line)
            by_line = line not in ids and fits[0].source != fits[1].source
            hint = f'Rename one, or name its line with "#{line}".' if by_line else "Rename one."
            yield Diagnostic(reference.source, f'"{name}" has the id "{wanted}" on lines {lines}. {hint}')
        else:
            yield Diagnostic(
                reference.source, f'"{name}" has no conversation "{wanted}". {suggest(wanted, ids)}'
            )
