"""Checks the state of a case: final_state, verify and precondition."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.context import CheckContext, Outcomes, Scope
from evaluator.checks.model import Finding, NotChecked
from evaluator.suite.lint.state_keys import unused_precondition_keys
from evaluator.suite.matchers import MISSING, Mismatch, is_operator, matches, mismatches, value_at_path
from evaluator.suite.source import find_source
from evaluator.trace import Command, ToolCall, state_after

_MAX_OUTPUT_CHARACTERS = 800


def check_final_state(context: CheckContext) -> Outcomes:
    """Report each place where the state, at the end of a turn or of the case, differs from final_state."""
    for scope in context.scopes:
        pattern = scope.expected.final_state
        if not pattern:
            continue
        calls = [call for call in context.trace.of(ToolCall) if scope.turn is None or call.turn <= scope.turn]
        state = state_after(context.case.initial_state(), calls)
        # Key by key, so that each finding points at its own line.
        parts = [pattern] if is_operator(pattern) else [{key: pattern[key]} for key in pattern]
        for part in parts:
            for mismatch in chain(mismatches(part, state), _missing_under_not(part, state)):
                yield scope.finding(
                    "final_state",
                    f"the state's {mismatch}" if mismatch.path else f"in the state, {mismatch}",
                    find_source(pattern, next(iter(part)), scope.expected.at("final_state")),
                    expected=mismatch.expected,
                    observed=mismatch.observed,
                    event=_last_change(calls, mismatch.path),
                )


def check_verify(context: CheckContext) -> Outcomes:
    """Report each verify command that the trace doesn't show to have exited with 0."""
    judged: set[int] = set()
    for scope in context.scopes:  # The turns come first, and the case's command runs after theirs.
        if scope.expected.verify is None:
            continue
        runs = [run for run in scope.of(Command) if run.stage == "verify" and run.n not in judged]
        command = brief(" ".join(scope.expected.verify))
        if context.infrastructure_error and all(run.exit_code is None for run in runs):
            scope = replace(scope, stopped=True)
        if not runs:
            yield scope.finding("verify", f"the command {command} never ran", "verify", expected=0)
            continue
        run = runs[-1] if scope.turn is None else runs[0]
        judged.add(run.n)
        if run.exit_code != 0:
            yield _failed_command(scope, command, run)


def check_precondition(context: CheckContext) -> Outcomes:
    """Note each key of the precondition that nothing reads.

    It is probably misspelt, and the case then tests the default state.
    """
    for key in unused_precondition_keys(context.case):
        hint = "Is it misspelt?" if key.nearest is None else f"Did you mean {brief(key.nearest)}?"
        why = f"{brief(key.path)} is not in the suite's state, and no rule or template names it."
        yield NotChecked("precondition", f"{why} {hint}")


def _missing_under_not(pattern: Any, value: Any, path: str = "") -> Iterator[Mismatch]:
    """Yield each `$not` whose key is missing from the state, since a misspelt key would meet any `$not`."""
    if is_operator(pattern):
        if value is MISSING and pattern.keys() == {"$not"} and matches(pattern, value):
            yield Mismatch(path, pattern, value)
    elif isinstance(pattern, dict) and isinstance(value, dict):
        for key, wanted in pattern.items():
            yield from _missing_under_not(wanted, value_at_path(value, key), f"{path}.{key}".lstrip("."))


def _last_change(calls: list[ToolCall], path: str) -> int | None:
    """Return the event of the last call that changed the state at, above or below the path."""
    for call in reversed(calls):
        for change in call.changes:
            changed = "".join(f"{step}." for step in change.path)
            if changed.startswith(f"{path}.") or f"{path}.".startswith(changed):
                return call.n
    return None


def _failed_command(scope: Scope, command: str, run: Command) -> Finding:
    ending = "didn't start or didn't end" if run.exit_code is None else f"exited with {run.exit_code}"
    message = f"the command {command} {ending}"
    if output := run.output.strip():
        message += f": {output[-_MAX_OUTPUT_CHARACTERS:]}"
    return scope.finding("verify", message, "verify", expected=0, observed=run.exit_code, event=run.n)
