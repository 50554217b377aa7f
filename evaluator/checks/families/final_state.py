"""final_state."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from evaluator.checks.evidence import CheckContext, Outcomes
from evaluator.suite.matching import Mismatch, is_operator, matches, mismatches
from evaluator.suite.source import source_of
from evaluator.suite.values import MISSING, at_path
from evaluator.trace import ToolCall, state_after


def check_final_state(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        if not (pattern := scope.expected.final_state):
            continue
        calls = [c for c in context.trace.of(ToolCall) if scope.turn is None or c.turn <= scope.turn]
        state = state_after(context.case.initial_state(), calls)
        for part in [pattern] if is_operator(pattern) else [{key: pattern[key]} for key in pattern]:
            for mismatch in chain(mismatches(part, state), _missing_under_not(part, state)):
                yield scope.finding(
                    "final_state",
                    f"the state's {mismatch}" if mismatch.path else f"in the state, {mismatch}",
                    source_of(pattern, next(iter(part)), scope.expected.at("final_state")),
                    expected=mismatch.expected,
                    observed=mismatch.observed,
                    event=_last_change(calls, mismatch.path),
                )


def _missing_under_not(pattern: Any, value: Any, path: str = "") -> Iterator[Mismatch]:
    """A misspelt key would meet any `$not`."""
    if is_operator(pattern):
        if value is MISSING and pattern.keys() == {"$not"} and matches(pattern, value):
            yield Mismatch(path, pattern, value)
    elif isinstance(pattern, dict) and isinstance(value, dict):
        for key, wanted in pattern.items():
            yield from _missing_under_not(wanted, at_path(value, key), f"{path}.{key}".lstrip("."))


def _last_change(calls: list[ToolCall], path: str) -> int | None:
    for call in reversed(calls):
        for change in call.changes:
            changed = "".join(f"{step}." for step in change.path)
            if changed.startswith(f"{path}.") or f"{path}.".startswith(changed):
                return call.n
    return None
