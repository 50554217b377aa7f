"""Which checks run a regular expression from the suite, and so may be slow because of it."""

from typing import Any

from evaluator.checks import any_of, calls, confirmations, imported, model_requests, replies, state, tool_use
from evaluator.checks import tool_use as authorization
from evaluator.checks.context import Check
from evaluator.checks.leaks import check
from evaluator.checks.leaks.values import LeakRules
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.model import Case

# The keys of `expected` whose patterns each family matches against text.
_PATTERN_KEYS: dict[Check, tuple[str, ...]] = {
    any_of.check_any_of: ("any_of",),
    authorization.check_authorization: ("must_not_call",),
    calls.check_call_order: ("call_order",),
    state.check_final_state: ("final_state",),
    calls.check_must_not_call: ("must_not_call",),
    imported.check_imported: ("must_call", "must_not_call", "call_order"),
    model_requests.check_model_requests: ("model_should_see", "model_should_not_see", "tools_offered"),
    calls.check_must_call: ("must_call",),
    replies.check_responses: ("response_should_include", "response_should_not_include"),
    calls.check_no_other_writes: ("must_call",),
}


def uses_regex(family: Check, case: Case) -> bool:
    if family is check.check_leaks:
        return bool(LeakRules(case).patterns)
    if family is tool_use.check_tool_use:
        return bool(case.suite.config.error_pattern or case.suite.config.declined_pattern)
    if family is confirmations.check_confirmations:
        return any(_holds_regex(turn.confirms) for turn in case.turns)
    keys = _PATTERN_KEYS.get(family, ())
    return any(_holds_regex(getattr(expected, key)) for _, expected in case.expectations for key in keys)


def _holds_regex(value: Any) -> bool:
    if isinstance(value, ConfigModel):
        value = dict(value)
    if isinstance(value, dict):
        return "$regex" in value or any(map(_holds_regex, value.values()))
    return isinstance(value, (list, tuple)) and any(map(_holds_regex, value))
