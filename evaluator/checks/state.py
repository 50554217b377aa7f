"""Checks the state of a case: final_state, verify and precondition."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.claims.language import Language, default_language, language_of_reply
from evaluator.checks.claims.lexicon import lexicon_for
from evaluator.checks.claims.statements import StatementReader
from evaluator.checks.context import CheckContext, Outcomes, Scope
from evaluator.checks.model import CaseWarning, Finding
from evaluator.checks.visible import visible
from evaluator.suite.lint.state_keys import unused_precondition_keys
from evaluator.suite.matchers import MISSING, Mismatch, is_operator, matches, mismatches, value_at_path
from evaluator.suite.model import Case
from evaluator.suite.source import find_source
from evaluator.trace import Command, ToolCall, state_after

_MAX_OUTPUT_CHARACTERS = 800
# An agent that writes to its own files or database has no tool whose `claims` would name the verb.
_USUAL_WRITES = ("save", "create", "add", "update", "delete", "cancel", "send")


def check_final_state(context: CheckContext) -> Outcomes:
    """Report each place where the state, at the end of a turn or of the case, differs from final_state."""
    for scope in context.scopes:
        pattern = scope.expected.final_state
        if not pattern:
            continue
        calls = [call for call in context.trace.of(ToolCall) if scope.turn is None or call.turn <= scope.turn]
        state = state_after(context.case.initial_state(), calls)
        is_first = True
        for key, mismatch in mismatches_by_key(pattern, state):
            yield scope.finding(
                "final_state",
                f"the state's {mismatch}" if mismatch.path else f"in the state, {mismatch}",
                find_source(pattern, key, scope.expected.at("final_state")),
                expected=mismatch.expected,
                observed=mismatch.observed,
                event=_last_change(calls, mismatch.path),
                hint=_critical_hint(context.case, scope) if is_first else "",
            )
            is_first = False


def mismatches_by_key(pattern: Any, value: Any) -> Iterator[tuple[str, Mismatch]]:
    """Yield each mismatch with the pattern's key that it is under, whose line a finding points at."""
    if isinstance(pattern, dict) and not is_operator(pattern) and isinstance(value, dict):
        parts = {key: {key: pattern[key]} for key in pattern}
    else:
        parts = {next(iter(pattern)) if isinstance(pattern, dict) else "": pattern}
    for key, part in parts.items():
        for mismatch in chain(mismatches(part, value), _missing_under_not(part, value)):
            yield key, mismatch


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
            yield replace(_failed_command(scope, command, run), hint=_critical_hint(context.case, scope))


def check_precondition(context: CheckContext) -> Outcomes:
    """Warn of each key of the precondition that nothing reads.

    It is probably misspelt, and the case then tests the default state.
    """
    for key in unused_precondition_keys(context.case):
        why = f"{brief(key.path)} is not in the suite's state, and no rule or template names it."
        yield CaseWarning("precondition", f"{why} {key.hint} If it is meant, add it to the suite's state")


def _critical_hint(case: Case, scope: Scope) -> str:
    """Point to `critical` if the reply says that a write was done, since a pass rate may excuse the case."""
    reply = scope.last_reply
    if case.config.critical or reply is None:
        return ""
    claims = [claim for tool in case.suite.tools.values() for claim in tool.claims or ()]
    detected = language_of_reply(visible(reply.text).text)
    language = detected if isinstance(detected, Language) else default_language()
    lexicon = lexicon_for((*claims, *_USUAL_WRITES), language)
    statement = next(StatementReader(reply.text, lexicon).statements(), None)
    if statement is None:
        return ""
    return f'Yet the reply says "{statement.quote()}". To block the run on this, add "critical: true"'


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
