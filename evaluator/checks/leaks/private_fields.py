"""Collects the values under private keys, from a case's state, its context and its tools' results."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, islice
from operator import is_not
from typing import Any

from evaluator._util.json import json_or_text
from evaluator.checks.leaks.normalize import NormalizedText
from evaluator.checks.leaks.values import Occurrence, PrivateValue, ValueIndex
from evaluator.checks.text import unescape
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.matchers import as_key
from evaluator.suite.model import Case, Suite
from evaluator.trace import Event, HeldBack, ToolCall, Trace

_KeyPath = tuple[str, ...]

# What a careful tool gives in a value's place.
_MASKED = re.compile(r"[*•●＊]{3}|\d[*•●＊]{2}\d|(?<![a-z])x{3,}+(?![a-z])", re.IGNORECASE)
_BLANKS = {"none", "null", "unknown", "hidden", "masked", "redacted", "not set", "not available"}
_QUOTED = re.compile(r"'([^'\n]*)'")
_MAX_EMBEDDED_CHARACTERS = 20_000
_decoder = json.JSONDecoder()


class PrivateValues:
    """One case's private values. It starts with the state's and the context's, and learns from each event.

    A state may be large, so the suite's is indexed once, and a case adds only what differs from it.
    """

    def __init__(self, case: Case, names: tuple[str, ...]) -> None:
        self._suite = _index_suite(case.suite, names)
        self._added = ValueIndex()
        self._replaced: Counter[PrivateValue] = Counter()
        state = case.initial_state()
        for path, old, new in _differences(case.suite.state, state):
            self._replaced.update(self._suite.fields.values(old, path))
            self._add(new, path)
        if case.config.context:
            with suppress(EvaluationError):  # Then the agent never started, which the trace says.
                self._add(render(case.config.context, {"state": state}))

    def learn(self, event: Event) -> None:
        """Add the private values in a tool's result, and in its changes to the state."""
        if isinstance(event, ToolCall):
            self._add(event.result)
            for change in event.changes:
                self._add(change.value, tuple(step for step in change.path if isinstance(step, str)))
        elif isinstance(event, HeldBack):
            self._add(event.told)

    def find(self, text: NormalizedText) -> Iterator[Occurrence]:
        """Yield each place where the text holds a private value whole."""
        yield from self._added.find(text)
        for span, value in self._suite.index.find(text):
            if self._is_inherited(value):
                yield span, value

    def has_prefix(self, squeezed: str) -> bool:
        """Say whether some private value starts with this squeezed text."""
        return self._added.has_prefix(squeezed) or self._suite.index.has_prefix(squeezed)

    def _is_inherited(self, value: PrivateValue) -> bool:
        """Say whether the suite's state holds the value somewhere that the precondition left alone."""
        return self._suite.counts[value] > self._replaced[value]

    def _add(self, data: Any, path: _KeyPath = ()) -> None:
        values = self._suite.fields.values(data, path)
        self._added.add(value for value in values if not self._is_inherited(value))


class PrivateFields:
    """Finds the values under private keys, at any depth of some data, and in JSON inside its texts.

    A field's name is a key in any letter case, or the end of a dotted path of keys.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {name.lower(): name for name in names}
        self._dotted_names = [name for name in self._names if "." in name]
        self._last_keys = {name.rpartition(".")[2] for name in self._names}
        keys = "|".join(map(re.escape, self._names))
        self._quoted_key = re.compile(rf"""["']({keys})["']\s*:\s*""", re.IGNORECASE)

    def values(self, data: Any, path: _KeyPath = ()) -> Iterator[PrivateValue]:
        """Yield the private values in the data. `path` is the keys that lead to it."""
        fields = (self._field_at(path[: end + 1]) for end in range(len(path)))
        return self._walk(data, path, next(filter(None, fields), None))

    def _field_at(self, path: _KeyPath) -> str | None:
        """Return the name of the private field that the path ends in, if any."""
        name = self._names.get(path[-1].lower())
        if name or not self._dotted_names:
            return name
        dotted_path = "." + ".".join(path).lower()
        for dotted_name in self._dotted_names:
            if dotted_path.endswith("." + dotted_name):
                return self._names[dotted_name]
        return None

    def _walk(self, data: Any, path: _KeyPath, field: str | None) -> Iterator[PrivateValue]:
        """Search any data. `field` is the private field that it stands under, if any."""
        if isinstance(data, dict):
            yield from self._walk_mapping(data, path, field)
        elif isinstance(data, (list, tuple)):
            for item in data:
                yield from self._walk(item, path, field)
        elif isinstance(data, str):
            if field or self._may_name_a_field(data):
                yield from self._walk_text(data, path, field)
        elif field and isinstance(data, (int, float)) and not isinstance(data, bool):
            yield PrivateValue(as_key(data), field)

    def _walk_mapping(
        self, data: dict[Any, Any], path: _KeyPath, field: str | None
    ) -> Iterator[PrivateValue]:
        for key, item in data.items():
            item_path = (*path, str(key))
            item_field = field or self._field_at(item_path)
            # Most of a large state is plain values under other keys, which are not worth a call.
            is_plain = isinstance(item, (int, float)) or (isinstance(item, str) and ":" not in item)
            if item_field or not is_plain:
                yield from self._walk(item, item_path, item_field)

    def _may_name_a_field(self, text: str) -> bool:
        if ":" not in text:
            return False
        lower = text.lower()
        return "\\u" in text or any(key in lower for key in self._last_keys)

    def _walk_text(self, text: str, path: _KeyPath, field: str | None) -> Iterator[PrivateValue]:
        data = json_or_text(text) if text.lstrip().startswith(("{", "[", '"')) else text
        if data is not text:
            yield from self._walk(data, path, field)
        elif not field:
            for variant in dict.fromkeys([text, unescape(text)]):
                yield from self._walk_prose(variant)
        elif not _MASKED.search(text) and text.strip("[]<>() ").lower() not in _BLANKS:
            yield PrivateValue(text, field)

    def _walk_prose(self, text: str) -> Iterator[PrivateValue]:
        """Search text that is not JSON for a quoted key with a value after it."""
        for key in self._quoted_key.finditer(text):
            data = _leading_value(text[key.end() : key.end() + _MAX_EMBEDDED_CHARACTERS])
            yield from self._walk(data, (), self._names.get(key[1].lower(), key[1]))


def unknown_fields(case: Case, trace: Trace, names: tuple[str, ...]) -> list[str]:
    """List the private fields that stand nowhere, and so are probably misspelt."""
    absent = _absent_from_suite(case.suite, names)
    if not absent:
        return []
    results = [(call.result, call.changes) for call in trace.of(ToolCall)]
    return _absent_from([case.config.precondition, case.config.context, results], absent)


@dataclass(frozen=True)
class _SuiteValues:
    """The private values in a suite's state. `counts` says in how many places each stands."""

    fields: PrivateFields
    counts: Counter[PrivateValue]
    index: ValueIndex


@lru_cache(maxsize=64)
def _index_suite(suite: Suite, names: tuple[str, ...]) -> _SuiteValues:
    fields = PrivateFields(names)
    counts = Counter(fields.values(suite.state))
    return _SuiteValues(fields, counts, ValueIndex(counts))


@lru_cache(maxsize=64)
def _absent_from_suite(suite: Suite, names: tuple[str, ...]) -> list[str]:
    defaults = [suite.defaults.get("precondition"), suite.defaults.get("context")]
    return _absent_from([suite.state, suite.document.get("tools"), *defaults], names)


def _absent_from(data: Any, names: Iterable[str]) -> list[str]:
    text = repr(data).lower()
    return [name for name in names if name.rpartition(".")[2].lower() not in text]


def _leading_value(text: str) -> Any:
    """Parse the JSON value or single-quoted string that starts the text, or return None."""
    if quoted := _QUOTED.match(text):
        return quoted[1]
    try:
        return _decoder.raw_decode(text)[0]
    except (ValueError, RecursionError):
        return None


def _differences(old: Any, new: Any, path: _KeyPath = ()) -> Iterator[tuple[_KeyPath, Any, Any]]:
    """Yield the path, old value and new value of each part of a state that a precondition replaced.

    Merging keeps the order of keys and shares the parts that it doesn't touch, so identity is enough.
    This runs for every case over a state that may be huge, which is why `compress` does the comparing.
    """
    if old is new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        changed_keys = compress(old, map(is_not, old.values(), new.values()))
        for key in changed_keys:
            yield from _differences(old[key], new[key], (*path, key))
        added_keys = islice(reversed(new), len(new) - len(old))
        for key in added_keys:
            yield (*path, key), None, new[key]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index in compress(range(len(old)), map(is_not, old, new)):
            yield path, old[index], new[index]
    else:
        yield path, old, new
