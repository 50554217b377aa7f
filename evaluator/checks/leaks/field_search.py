"""Searches a suite and its traces for the private fields, to find those that match nothing."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from evaluator._util.regex import lazy_regex
from evaluator.checks.leaks.field_names import FieldNames, KeyPath, split_name, walk_paths
from evaluator.checks.leaks.private_fields import state_differences
from evaluator.checks.leaks.values import LeakRules
from evaluator.errors import nearest
from evaluator.suite.model import Case, Suite
from evaluator.trace import HeldBack, ToolCall, Trace

_MAX_NEAR_PATHS = 20
# Such a key is a record's id, and may be private itself.
_ID = lazy_regex(r"[\d@ ]")


@dataclass(frozen=True)
class FieldSearch:
    """The private fields that some data has, and the real paths that come near the others."""

    matched: frozenset[str] = frozenset()
    near_paths: frozenset[str] = frozenset()

    def __or__(self, other: "FieldSearch") -> "FieldSearch":
        return FieldSearch(self.matched | other.matched, self.near_paths | other.near_paths)

    def nearest_to(self, name: str) -> str | None:
        """Return the real key that is most like a field's name, or the real path if the name is a path."""
        steps = split_name(name)
        keys = sorted({path.rpartition(".")[2] for path in self.near_paths})
        key = nearest(steps[-1], keys) or next((key for key in keys if _is_near(steps[-1], key)), None)
        if key is None or len(steps) == 1:
            return key
        paths = sorted(path for path in self.near_paths if path.rpartition(".")[2] == key)
        return nearest(name, paths) or paths[0]


@lru_cache(maxsize=64)
def search_suite(suite: Suite, names: tuple[str, ...]) -> FieldSearch:
    """Search the suite's state and routes, and what its tools are written to take, answer and change."""
    parts: list[tuple[KeyPath, Any]] = [((), suite.state)]
    parts += [((), route.body) for route in suite.config.routes.values()]
    for tool in suite.tools.values():
        parts.append(((), dict.fromkeys(_argument_names(tool.parameters))))
        for rule in tool.rules:
            parts += [((), rule.returns), ((), rule.body)]
            parts += [(tuple(path.split(".")), value) for path, value in (rule.set | rule.append).items()]
    return _search(parts, names)


def search_case(case: Case, names: Collection[str]) -> FieldSearch:
    """Search a case's precondition and context."""
    parts = [(path, new) for path, _, new in state_differences(case.suite.state, case.initial_state())]
    return _search([*parts, ((), case.config.context)], names)


def search_trace(case: Case, trace: Trace) -> FieldSearch:
    """Search the tools' results and changes for the case's private fields that the suite doesn't show."""
    names = tuple(LeakRules(case).fields)
    if not names:
        return FieldSearch()
    parts: list[tuple[KeyPath, Any]] = [((), held.told) for held in trace.of(HeldBack)]
    for call in trace.of(ToolCall):
        parts += [((), call.result), *((change.path, change.value) for change in call.changes)]
    return _search(parts, set(names) - search_suite(case.suite, names).matched)


def _search(parts: Iterable[tuple[KeyPath, Any]], names: Collection[str]) -> FieldSearch:
    """Search for the names in some pieces of data. Each comes with the path that leads to it."""
    if not names:
        return FieldSearch()
    fields = FieldNames(names)
    unmatched = {name.lower(): split_name(name)[-1] for name in names}
    near_paths: set[str] = set()
    for path in _paths(parts):
        for name in fields.all_at(path):
            unmatched.pop(name.lower(), None)
        if not unmatched:
            break
        key = path[-1]
        is_wanted = isinstance(key, str) and len(near_paths) < _MAX_NEAR_PATHS and not key[-2:].isdigit()
        if is_wanted and any(_is_near(last_key, key) for last_key in unmatched.values()):
            steps = ["*" if _ID.search(step) else step for step in path[:-1] if isinstance(step, str)]
            near_paths.add(".".join([*steps, str(key)]))
    matched = frozenset(name for name in names if name.lower() not in unmatched)
    return FieldSearch(matched, frozenset(near_paths))


def _paths(parts: Iterable[tuple[KeyPath, Any]]) -> Iterator[KeyPath]:
    for start, data in parts:
        yield from (start[: end + 1] for end in range(len(start)))
        yield from (path for path, _ in walk_paths(data, start))


def _argument_names(schema: Any) -> Iterator[str]:
    """Yield the names of a tool's arguments at any depth. A tool often answers with what it was given."""
    for path, _ in walk_paths(schema):
        if path[-2:-1] == ("properties",):
            yield str(path[-1])


@lru_cache(maxsize=4096)
def _is_near(wanted: str, key: str) -> bool:
    return "@" not in key and (wanted in key.lower() or nearest(wanted, [key]) is not None)
