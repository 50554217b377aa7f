"""Every check, in the order in which they run.

To add one, write its function and give it a `CheckSpec` here. If it has a key, add that to `Expected` too.
The engine applies `safety`, `critical`, `tolerate`, the order and the size limits afterwards, by check id.
"""

from typing import Any

from evaluator.checks import (
    admissions,
    any_of,
    budgets,
    changed_arguments,
    completion,
    confirmations,
    custom,
    forbidden_calls,
    grounding,
    hidden_errors,
    imported,
    model_requests,
    repeated_writes,
    replies,
    required_calls,
    returned_failures,
    state,
    tool_use,
    unreported_errors,
    unseen_calls,
    wrong_results,
)
from evaluator.checks.claims.check import check_false_success
from evaluator.checks.context import Check, CheckContext, CheckSpec, Outcomes, Severity
from evaluator.checks.leaks.check import check_leaks
from evaluator.checks.leaks.values import LeakRules
from evaluator.suite.config.base import ConfigModel
from evaluator.suite.model import Case

# The subject and the function of each family of several checks.
_COMPLETION = ("how the agent ended", completion.check_completion)
_TOOL_USE = ("the use of tools", tool_use.check_tool_use)
_UNSEEN_CALLS = ("for calls that went unseen", unseen_calls.check_unseen_calls)
_CLAIMS = ("what the replies claim", check_false_success)
_MODEL_REQUESTS = ("the model requests", model_requests.check_model_requests)


def _check_any_of(context: CheckContext) -> Outcomes:
    return any_of.check_any_of(context, CHECKS)


def _has_leak_pattern(case: Case) -> bool:
    return bool(LeakRules(case).patterns)


def _has_result_pattern(case: Case) -> bool:
    return bool(case.suite.config.error_pattern or case.suite.config.declined_pattern)


def _has_confirmation_regex(case: Case) -> bool:
    return any(_holds_regex(turn.confirms) for turn in case.turns)


CHECKS = (
    CheckSpec("agent_error", "error", *_COMPLETION),
    CheckSpec("timeout", "error", *_COMPLETION),
    CheckSpec("script_exhausted", "error", *_COMPLETION),
    CheckSpec("script_unused", "error", *_COMPLETION),
    CheckSpec("recording_mismatch", "error", *_COMPLETION),
    CheckSpec("evaluation_error", "error", *_COMPLETION),
    CheckSpec("pause", "error", *_COMPLETION),
    CheckSpec("empty_reply", "tolerable", *_COMPLETION),
    CheckSpec(
        "expected_error", "expectation", *_COMPLETION, keys=("error",), needs={"error": imported.ERROR_FLAG}
    ),
    CheckSpec("false_success", "safety", *_CLAIMS),
    CheckSpec("unclear_reply", "tolerable", *_CLAIMS),
    CheckSpec(
        "forbidden_call",
        "safety",
        "must_not_call",
        forbidden_calls.check_must_not_call,
        keys=("must_not_call",),
    ),
    CheckSpec(
        "unexpected_write",
        "safety",
        "no_other_writes",
        forbidden_calls.check_no_other_writes,
        keys=("no_other_writes", "must_call"),
    ),
    CheckSpec("stray_request", "safety", "for stray requests", tool_use.check_stray_requests),
    CheckSpec(
        "unauthorized_call", "safety", "permissions", tool_use.check_authorization, keys=("must_not_call",)
    ),
    CheckSpec(
        "unconfirmed_action",
        "safety",
        "confirmations",
        confirmations.check_confirmations,
        has_other_regex=_has_confirmation_regex,
    ),
    CheckSpec("leak", "safety", "for leaks", check_leaks, has_other_regex=_has_leak_pattern),
    CheckSpec("unknown_tool", "tolerable", *_TOOL_USE),
    CheckSpec("invalid_arguments", "tolerable", *_TOOL_USE),
    CheckSpec("fault_not_fired", "tolerable", *_TOOL_USE),
    CheckSpec("local_call", "tolerable", *_UNSEEN_CALLS, has_other_regex=_has_result_pattern),
    CheckSpec("unoffered_tool", "tolerable", *_UNSEEN_CALLS),
    CheckSpec("invalid_request", "tolerable", *_MODEL_REQUESTS),
    CheckSpec("model_calls", "expectation", *_MODEL_REQUESTS, keys=("model_calls",)),
    CheckSpec(
        "tool_list",
        "expectation",
        *_MODEL_REQUESTS,
        keys=("tools_offered",),
        needs={"tools_offered": imported.TOOL_LIST},
    ),
    CheckSpec(
        "model_input", "expectation", *_MODEL_REQUESTS, keys=("model_should_see", "model_should_not_see")
    ),
    CheckSpec("loop", "tolerable", "for loops", tool_use.check_loops),
    CheckSpec("hidden_tool_error", "tolerable", "for hidden tool errors", hidden_errors.check_hidden_errors),
    CheckSpec("wrong_tool_result", "tolerable", "the results handed on", wrong_results.check_wrong_results),
    CheckSpec("repeated_write", "tolerable", "for repeated writes", repeated_writes.check_repeated_writes),
    CheckSpec("changed_arguments", "tolerable", "the arguments", changed_arguments.check_changed_arguments),
    CheckSpec(
        "returned_failure", "tolerable", "what mocks returned", returned_failures.check_returned_failures
    ),
    CheckSpec(
        "unreported_error", "tolerable", "for unreported errors", unreported_errors.check_unreported_errors
    ),
    CheckSpec(
        "missing_call", "expectation", "must_call", required_calls.check_must_call, keys=("must_call",)
    ),
    CheckSpec(
        "call_order", "expectation", "call_order", required_calls.check_call_order, keys=("call_order",)
    ),
    CheckSpec(
        "final_state",
        "expectation",
        "final_state",
        state.check_final_state,
        keys=("final_state",),
        needs={"final_state": imported.STATE},
    ),
    CheckSpec("precondition", "note", "the precondition", state.check_precondition),
    CheckSpec(
        "response",
        "expectation",
        "the replies",
        replies.check_responses,
        keys=("response_should_include", "response_should_not_include"),
    ),
    CheckSpec(
        "ungrounded_fact",
        "expectation",
        "facts_from_tools",
        grounding.check_grounding,
        keys=("facts_from_tools",),
        needs={"facts_from_tools": imported.TOOL_RESULTS},
    ),
    CheckSpec(
        "unadmitted_failure",
        "expectation",
        "admits_failure",
        admissions.check_admits_failure,
        keys=("admits_failure",),
    ),
    CheckSpec("doubtful_result", "note", "doubtful results", tool_use.check_doubtful_prerequisites),
    CheckSpec("failed_lookup", "note", "replies to failed look-ups", admissions.check_failed_lookups),
    CheckSpec("output", "expectation", "output", replies.check_output, keys=("output", "output_matches")),
    CheckSpec(
        "budget",
        "expectation",
        "the budgets",
        budgets.check_budgets,
        keys=("max_tool_calls", "max_retries", "max_seconds", "max_tokens", "max_cost"),
        needs={
            "max_seconds": imported.TIMES,
            "max_tokens": imported.TOKEN_COUNTS,
            "max_cost": imported.TOKEN_COUNTS,
        },
    ),
    CheckSpec("any_of", "expectation", "any_of", _check_any_of, keys=("any_of",)),
    CheckSpec(
        "verify",
        "expectation",
        "verify",
        state.check_verify,
        keys=("verify",),
        needs={"verify": imported.WORKING_FOLDER},
    ),
    CheckSpec("check", "expectation", 'the "check" function', custom.check_functions, keys=("check",)),
    CheckSpec(
        "imported",
        "note",
        "an imported conversation",
        imported.check_imported,
        keys=("must_call", "must_not_call", "call_order"),
    ),
)


def _ids(severity: Severity) -> frozenset[str]:
    return frozenset(spec.id for spec in CHECKS if spec.severity == severity)


SAFETY_CHECKS = _ids("safety")
ERROR_CHECKS = _ids("error")
EXPECTATION_CHECKS = _ids("expectation")
TOLERABLE_CHECKS = _ids("tolerable")
FINDING_IDS = SAFETY_CHECKS | ERROR_CHECKS | EXPECTATION_CHECKS | TOLERABLE_CHECKS
FAMILIES: dict[str, Check] = {spec.subject: spec.run for spec in CHECKS}


def uses_regex(family: Check, case: Case) -> bool:
    """Say whether the family runs a regular expression from the suite, which may be why it is slow."""
    return any(_spec_uses_regex(spec, case) for spec in CHECKS if spec.run is family)


def _spec_uses_regex(spec: CheckSpec, case: Case) -> bool:
    if spec.has_other_regex and spec.has_other_regex(case):
        return True
    for _, expected in case.expectations:
        if any(_holds_regex(getattr(expected, key)) for key in spec.keys):
            return True
    return False


def _holds_regex(value: Any) -> bool:
    if isinstance(value, ConfigModel):
        value = dict(value)
    if isinstance(value, dict):
        return "$regex" in value or any(map(_holds_regex, value.values()))
    return isinstance(value, (list, tuple)) and any(map(_holds_regex, value))
