"""One case's private values. The suite's state is indexed once, and a case adds only what differs."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import compress, islice
from operator import is_not
from typing import Any

from evaluator._util.json import json_or_text
from evaluator.checks.leaks.normalize import NormalizedText, Span
from evaluator.checks.leaks.values import Index, PrivateValue
from evaluator.checks.text import unescape
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.matchers import as_key
from evaluator.suite.model import Case, Suite
from evaluator.trace import Event, HeldBack, ToolCall, Trace

# The values that stand under private keys, at any depth of some data, and in JSON inside its texts.


Path = tuple[str, ...]

# What a careful tool gives in a value's place.
_MASKED = re.compile(r"[*•●＊]{3}|\d[*•●＊]{2}\d|(?<![a-z])x{3,}+(?![a-z])", re.IGNORECASE)
_BLANKS = {"none", "null", "unknown", "hidden", "masked", "redacted", "not set", "not available"}
_QUOTED = re.compile(r"'([^'\n]*)'")
_LONGEST_INSIDE_TEXT = 20_000
_decoder = json.JSONDecoder()


class Fields:
    """A name is a key in any letter case, or the end of a dotted path of keys."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {name.lower(): name for name in names}
        self._paths = [name for name in self._names if "." in name]
        self._lasts = {name.rpartition(".")[2] for name in self._names}
        keys = "|".join(map(re.escape, self._names))
        self._in_text = re.compile(rf"""["']({keys})["']\s*:\s*""", re.IGNORECASE)

    def values(self, data: Any, path: Path = ()) -> Iterator[PrivateValue]:
        """`path` is the keys that lead to `data`."""
        named = (self._name(path[: end + 1]) for end in range(len(path)))
        return self._walk(data, path, next(filter(None, named), None))

    def _name(self, path: Path) -> str | None:
        name = self._names.get(path[-1].lower())
        if name or not self._paths:
            return name
        dotted = "." + ".".join(path).lower()
        return next((self._names[each] for each in self._paths if dotted.endswith("." + each)), None)

    def _walk(self, data: Any, path: Path, field: str | None) -> Iterator[PrivateValue]:
        if isinstance(data, dict):
            for key, item in data.items():
                inner = (*path, str(key))
                name = field or self._name(inner)
                # Most of a large state is plain values under other keys, which are not worth a call.
                if name or (":" in item if isinstance(item, str) else not isinstance(item, (int, float))):
                    yield from self._walk(item, inner, name)
        elif isinstance(data, (list, tuple)):
            for item in data:
                yield from self._walk(item, path, field)
        elif isinstance(data, str):
            if field or ":" in data:
                yield from self._text(data, path, field)
        elif field and isinstance(data, (int, float)) and not isinstance(data, bool):
            yield PrivateValue(as_key(data), field)

    def _text(self, text: str, path: Path, field: str | None) -> Iterator[PrivateValue]:
        if not (field or "\\u" in text or any(map(text.lower().__contains__, self._lasts))):
            return
        if text.lstrip().startswith(("{", "[", '"')) and (data := json_or_text(text)) is not text:
            yield from self._walk(data, path, field)
        elif not field:
            for reading in dict.fromkeys([text, unescape(text)]):
                yield from self._among_prose(reading)
        elif not _MASKED.search(text) and text.strip("[]<>() ").lower() not in _BLANKS:
            yield PrivateValue(text, field)

    def _among_prose(self, text: str) -> Iterator[PrivateValue]:
        for key in self._in_text.finditer(text):
            rest, data = text[key.end() : key.end() + _LONGEST_INSIDE_TEXT], None
            if quoted := _QUOTED.match(rest):
                data = quoted[1]
            else:
                with suppress(ValueError, RecursionError):
                    data = _decoder.raw_decode(rest)[0]
            yield from self._walk(data, (), self._names.get(key[1].lower(), key[1]))


# One case's private values. The suite's state is indexed once, and a case adds only what differs.


@lru_cache(maxsize=64)
def _of_suite(suite: Suite, names: tuple[str, ...]) -> tuple[Fields, Counter[PrivateValue], Index]:
    fields = Fields(names)
    counts = Counter(fields.values(suite.state))
    return fields, counts, Index(counts)


@lru_cache(maxsize=64)
def _unnamed_in_suite(suite: Suite, names: tuple[str, ...]) -> list[str]:
    tools = suite.document.get("tools")
    return _unnamed(
        names, [suite.state, tools, suite.defaults.get("precondition"), suite.defaults.get("context")]
    )


def _unnamed(names: Iterable[str], data: Any) -> list[str]:
    text = repr(data).lower()
    return [name for name in names if name.rpartition(".")[2].lower() not in text]


def unknown_fields(case: Case, trace: Trace, names: tuple[str, ...]) -> list[str]:
    """Those that stand nowhere, and so are probably misspelt."""
    if not (left := _unnamed_in_suite(case.suite, names)):
        return []
    results = [(call.result, call.changes) for call in trace.of(ToolCall)]
    return _unnamed(left, [case.config.precondition, case.config.context, results])


def _differences(old: Any, new: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    """`new` is `old` with a precondition merged in: keys keep their order, and untouched parts are shared."""
    if old is new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in compress(old, map(is_not, old.values(), new.values())):
            yield from _differences(old[key], new[key], (*path, key))
        for key in islice(reversed(new), len(new) - len(old)):
            yield (*path, key), None, new[key]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at in compress(range(len(old)), map(is_not, old, new)):
            yield path, old[at], new[at]
    else:
        yield path, old, new


class PrivateValues:
    """Starts with those of the state and the context, and learns more from each event."""

    def __init__(self, case: Case, names: tuple[str, ...]) -> None:
        self._fields, self._counts, self._shared = _of_suite(case.suite, names)
        self._own = Index()
        self._replaced: Counter[PrivateValue] = Counter()
        state = case.initial_state()
        for path, old, new in _differences(case.suite.state, state):
            self._replaced.update(self._fields.values(old, path))
            self._add(new, path)
        if case.config.context:
            with suppress(EvaluationError):  # Then the agent never started, which the trace says.
                self._add(render(case.config.context, {"state": state}))

    def learn(self, event: Event) -> None:
        if isinstance(event, ToolCall):
            self._add(event.result)
            for change in event.changes:
                self._add(change.value, tuple(step for step in change.path if isinstance(step, str)))
        elif isinstance(event, HeldBack):
            self._add(event.told)

    def find(self, reading: NormalizedText) -> Iterator[tuple[Span, PrivateValue]]:
        yield from self._own.find(reading)
        yield from (found for found in self._shared.find(reading) if self._in_state(found[1]))

    def has_start(self, squeezed: str) -> bool:
        return self._own.has_start(squeezed) or self._shared.has_start(squeezed)

    def _in_state(self, value: PrivateValue) -> bool:
        return self._counts.get(value, 0) > self._replaced.get(value, 0)

    def _add(self, data: Any, path: Path = ()) -> None:
        self._own.add(value for value in self._fields.values(data, path) if not self._in_state(value))
