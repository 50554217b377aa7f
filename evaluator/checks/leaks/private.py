"""One case's private values. The suite's state is indexed once, and a case adds only what differs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import compress, islice
from operator import is_not
from typing import Any

from evaluator.checks.leaks.fields import Fields, Path
from evaluator.checks.leaks.reading import NormalizedText, Span
from evaluator.checks.leaks.values import Index, PrivateValue
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case, Suite
from evaluator.trace import Event, HeldBack, ToolCall, Trace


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
