"""Builds values that know their lines from a parser's events, within limits."""

import sys
from typing import Any

from evaluator.jsontext import MAX_DEPTH
from evaluator.suite.source import UNKNOWN_SOURCE, Diagnostic, LocatedDict, LocatedList, Source, invalid

MAX_NODES = 1_000_000
TOO_DEEP = f"values are nested over {MAX_DEPTH} levels deep. Flatten them."
TOO_MANY = "the file holds over a million keys and values, with any aliases expanded. Split it or trim it."
# Long text weighs more, or aliases of it could fill the memory.
_CHARACTERS_A_NODE = 64


class _Open:
    """A mapping or list that hasn't ended yet."""

    height = 1
    key = ""
    key_source = UNKNOWN_SOURCE
    merging = False
    merged: tuple[LocatedDict, ...] = ()

    def __init__(self, value: LocatedDict | LocatedList, anchor: str | None, nodes_before: int) -> None:
        self.value = value
        self.anchor = anchor
        self.nodes_before = nodes_before


class TreeBuilder:
    def __init__(self, file: str, errors: list[Diagnostic]) -> None:
        self.documents: list[tuple[Any, Source]] = []
        self._errors = errors
        self._line, self._source = 0, Source(file)
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._nodes = 0
        self.wants_key = False

    def at(self, line: int) -> Source:
        if line != self._line:
            self._line, self._source = line, Source._make((self._source.file, line))
        return self._source

    def key(self, name: str, line: int, merging: bool = False) -> None:
        self._nodes += 1 + len(name) // _CHARACTERS_A_NODE  # Its value's count finds an excess.
        parent = self._open[-1]
        parent.key, parent.key_source, parent.merging = sys.intern(name), self.at(line), merging
        self.wants_key = False

    def scalar(self, value: Any, line: int, anchor: str | None = None) -> None:
        nodes = 1 + len(value) // _CHARACTERS_A_NODE if type(value) is str else 1
        self._count(nodes, line)
        if anchor:
            self._anchors[anchor] = (value, nodes, 0)
        self._place(value, self.at(line), 0)

    def alias(self, anchor: str, line: int) -> None:
        if anchor not in self._anchors:
            raise invalid(
                f'"*{anchor}" refers to no finished "&{anchor}" above it. If it is text, put it in quotes.',
                self.at(line),
            )
        value, nodes, height = self._anchors[anchor]
        self._refuse_as_key(line)
        self._count(nodes, line)
        self._check_depth(height, line)
        self._place(value, self.at(line), height)

    def start(
        self, kind: type[LocatedDict] | type[LocatedList], line: int, anchor: str | None = None
    ) -> None:
        if self.wants_key or len(self._open) >= MAX_DEPTH:
            self._refuse_as_key(line)
            self._check_depth(1, line)
        self._open.append(_Open(kind(source=self.at(line)), anchor, self._nodes))
        self.wants_key = kind is LocatedDict
        self._count(1, line)

    def end(self) -> None:
        done = self._open.pop()
        if done.merged and isinstance(done.value, LocatedDict):
            for other in done.merged:
                for key, value in other.items():
                    if key not in done.value:
                        done.value.put(key, value, other.sources[key])
        if done.anchor:
            self._anchors[done.anchor] = (done.value, self._nodes - done.nodes_before, done.height)
        self._place(done.value, done.value.source, done.height)

    def _place(self, value: Any, source: Source, height: int) -> None:
        if not self._open:
            self.wants_key = False
            self.documents.append((value, source))
            return
        parent = self._open[-1]
        if height >= parent.height:
            parent.height = height + 1
        if isinstance(parent.value, LocatedList):
            self.wants_key = False
            parent.value.put(value, source)
            return
        key, self.wants_key = parent.key, True
        if parent.merging:
            others = value if isinstance(value, list) else [value]
            if not all(isinstance(other, LocatedDict) for other in others):
                raise invalid('"<<" merges mappings only. Point it at one.', parent.key_source)
            parent.merged += tuple(others)
        elif key in parent.value:
            first = parent.value.sources[key].line
            message = f'the key "{key}" is repeated (first on line {first}). Join the two, or remove one.'
            if key in ("case", "id") and len(self._open) == 1:
                message += ' If a new case starts here, put a line of "---" before it.'
            self._errors.append(Diagnostic(parent.key_source, message))
            if len(self._errors) > 10_000:
                raise invalid("too many repeated keys to go on. Mend those above first.", parent.key_source)
        else:
            parent.value.put(key, value, parent.key_source)

    def _refuse_as_key(self, line: int) -> None:
        if self.wants_key:
            raise invalid(
                'a key must be plain text. A value that starts with {{ needs quotes: "{{ ... }}".',
                self.at(line),
            )

    def _check_depth(self, height: int, line: int) -> None:
        if len(self._open) + height > MAX_DEPTH:
            raise invalid(TOO_DEEP, self.at(line))

    def _count(self, nodes: int, line: int) -> None:
        self._nodes += nodes
        if self._nodes > MAX_NODES:
            raise invalid(TOO_MANY, self.at(line))
