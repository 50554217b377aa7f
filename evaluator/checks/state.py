"""Checks the state of a case: final_state, verify and precondition."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from itertools import chain
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.context import CheckContext, NotChecked, Outcomes
from evaluator.suite.matchers import MISSING, Mismatch, at_path, is_operator, matches, mismatches, split_path
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import source_of
from evaluator.trace import Command, ToolCall, state_after

# final_state.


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


# verify: reads what the command did, which the trace holds.


def check_verify(context: CheckContext) -> Outcomes:
    taken: set[int] = set()
    for scope in context.scopes:  # The turns come first, and the case's command runs after theirs.
        if scope.expected.verify is None:
            continue
        runs = [run for run in scope.of(Command) if run.stage == "verify" and run.n not in taken]
        name = brief(" ".join(scope.expected.verify))
        if context.infrastructure_error and all(run.exit_code is None for run in runs):
            scope = replace(scope, stopped=True)
        if not runs:
            yield scope.finding("verify", f"the command {name} never ran", "verify", expected=0)
            continue
        run = runs[-1] if scope.turn is None else runs[0]
        taken.add(run.n)
        if run.exit_code != 0:
            ending = "didn't start or didn't end" if run.exit_code is None else f"exited with {run.exit_code}"
            tail = run.output.strip()[-800:]
            message = f"the command {name} {ending}" + (f": {tail}" if tail else "")
            yield scope.finding("verify", message, "verify", expected=0, observed=run.exit_code, event=run.n)


# A precondition that nothing reads. It is probably misspelt, and the case then tests the default state.


# Such as `{{ state }}` or `state[args.name]`, which may read any key.
_ANY_KEY = re.compile(r"\bstate\b(?!\.|\[\\?['\"])")
_MAX_FIELDS = 200


def check_precondition(context: CheckContext) -> Outcomes:
    case = context.case
    for path, name, siblings in _new_keys(case.suite.state, case.config.precondition):
        near = get_close_matches(name, siblings, 1, 0.8) if len(siblings) <= _MAX_FIELDS else []
        # Further down a new key is usually a new record, such as an order under its number.
        if path and (not near or any(map(str.isdigit, name))):
            continue
        templates, handlers = _readers(case.suite)
        templates += _templates_of(case)
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", templates + handlers):
            continue
        if near or not _ANY_KEY.search(templates):
            hint = f"Did you mean {brief(near[0])}?" if near else "Is it misspelt?"
            why = f"{brief(path + name)} is not in the suite's state, and no rule or template names it."
            yield NotChecked("precondition", f"{why} {hint}")


def _new_keys(state: Any, changes: Any, path: str = "") -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each key that the changes add, with the path of its mapping and that mapping."""
    if not isinstance(changes, dict):
        return
    for key, value in changes.items():
        place, above = state, path
        for step in split_path(state, key):
            if (below := at_path(place, step)) is MISSING:
                if isinstance(place, dict):
                    yield above, step, place
                break
            place, above = below, f"{above}{step}."
        else:
            yield from _new_keys(place, value, above)


@lru_cache(maxsize=64)
def _readers(suite: Suite) -> tuple[str, str]:
    """The suite's own text, and the source of its handlers and of the modules beside them."""
    handled = [tool for tool in suite.tools.values() if tool.handler]
    folders = {(tool.at("handler").folder / str(tool.handler).rsplit(":", 1)[0]).parent for tool in handled}
    sources = []
    for file in (file for folder in folders for file in folder.glob("*.py")):
        with suppress(OSError):
            sources.append(file.read_text(encoding="utf-8", errors="replace"))
    parts = [suite.document.get(key) for key in ("tools", "routes", "leaks")]
    return repr([*parts, suite.defaults.get("script"), suite.defaults.get("context")]), "\n".join(sources)


def _templates_of(case: Case) -> str:
    return repr([case.document.get(key) for key in ("script", "turns", "context", "leaks")])
