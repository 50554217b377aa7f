"""final_state."""

from evaluator.checks.evidence import Evidence, Outcomes
from evaluator.suite.matching import is_operator, mismatches
from evaluator.suite.source import source_of
from evaluator.trace import ToolCall, state_after


def check(evidence: Evidence) -> Outcomes:
    for scope in evidence.scopes:
        if not (pattern := scope.expected.final_state):
            continue
        calls = [c for c in evidence.trace.of(ToolCall) if scope.turn is None or c.turn <= scope.turn]
        state = state_after(evidence.case.initial_state(), calls)
        for part in [pattern] if is_operator(pattern) else [{key: pattern[key]} for key in pattern]:
            for mismatch in mismatches(part, state):
                yield scope.finding(
                    "final_state",
                    f"the state's {mismatch}" if mismatch.path else f"in the state, {mismatch}",
                    source_of(pattern, next(iter(part)), scope.expected.at("final_state")),
                    expected=mismatch.expected,
                    observed=mismatch.observed,
                    event=_last_change(calls, mismatch.path),
                )


def _last_change(calls: list[ToolCall], path: str) -> int | None:
    for call in reversed(calls):
        for change in call.changes:
            changed = "".join(f"{step}." for step in change.path)
            if changed.startswith(f"{path}.") or f"{path}.".startswith(changed):
                return call.n
    return None
