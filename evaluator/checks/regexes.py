"""Which checks run a regular expression from the suite, and so may be slow because of it."""

from typing import Any

from evaluator.checks.evidence import Family
from evaluator.checks.families import (
    alternatives,
    authorization,
    call_order,
    confirmations,
    final_state,
    forbidden_calls,
    imported,
    leaks,
    model_traffic,
    required_calls,
    responses,
    tool_use,
    writes,
)
from evaluator.checks.leaks.rules import Rules
from evaluator.suite.keys.base import Keys
from evaluator.suite.model import Case

# The keys of `expected` whose patterns each family matches against text.
_PATTERN_KEYS: dict[Family, tuple[str, ...]] = {
    alternatives.check: ("any_of",),
    authorization.check: ("must_not_call",),
    call_order.check: ("call_order",),
    final_state.check: ("final_state",),
    forbidden_calls.check: ("must_not_call",),
    imported.check: ("must_call", "must_not_call", "call_order"),
    model_traffic.check: ("model_should_see", "model_should_not_see", "tools_offered"),
    required_calls.check: ("must_call",),
    responses.check: ("response_should_include", "response_should_not_include"),
    writes.check: ("must_call",),
}


def uses_regex(family: Family, case: Case) -> bool:
    if family is leaks.check:
        return bool(Rules(case).patterns)
    if family is tool_use.check:
        return bool(case.suite.keys.error_pattern or case.suite.keys.declined_pattern)
    if family is confirmations.check:
        return any(_holds_regex(turn.confirms) for turn in case.turns)
    keys = _PATTERN_KEYS.get(family, ())
    return any(_holds_regex(getattr(expected, key)) for _, expected in case.expectations for key in keys)


def _holds_regex(value: Any) -> bool:
    if isinstance(value, Keys):
        value = dict(value)
    if isinstance(value, dict):
        return "$regex" in value or any(map(_holds_regex, value.values()))
    return isinstance(value, (list, tuple)) and any(map(_holds_regex, value))
