"""The families of checks. A new one is a module here and a line in the table.

A family yields findings and `NotChecked` notes. `safety`, `critical`, `tolerate`, the order and the size
limits are applied afterwards, by check id.
"""

from evaluator.checks import (
    any_of,
    budgets,
    calls,
    completion,
    confirmations,
    grounding,
    imported,
    model_requests,
    replies,
    state,
    tool_use,
)
from evaluator.checks import tool_use as authorization
from evaluator.checks import tool_use as hidden_errors
from evaluator.checks import tool_use as loops
from evaluator.checks import tool_use as strays
from evaluator.checks.claims.check import check_false_success
from evaluator.checks.context import Check
from evaluator.checks.leaks.check import check_leaks

FAMILIES: dict[str, Check] = {
    "how the agent ended": completion.check_completion,
    "what the replies claim": check_false_success,
    "must_not_call": calls.check_must_not_call,
    "no_other_writes": calls.check_no_other_writes,
    "for stray requests": strays.check_stray_requests,
    "permissions": authorization.check_authorization,
    "confirmations": confirmations.check_confirmations,
    "for leaks": check_leaks,
    "the use of tools": tool_use.check_tool_use,
    "the model requests": model_requests.check_model_requests,
    "for loops": loops.check_loops,
    "for hidden tool errors": hidden_errors.check_hidden_errors,
    "must_call": calls.check_must_call,
    "call_order": calls.check_call_order,
    "final_state": state.check_final_state,
    "the precondition": state.check_precondition,
    "the replies": replies.check_responses,
    "facts_from_tools": grounding.check_grounding,
    "output": replies.check_output,
    "the budgets": budgets.check_budgets,
    "any_of": any_of.check_any_of,
    "verify": state.check_verify,
    "an imported conversation": imported.check_imported,
}
