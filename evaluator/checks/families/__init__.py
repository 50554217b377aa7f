"""The families of checks. A new one is a module here and a line in the table.

A family yields findings and `NotChecked` notes. `safety`, `critical`, `tolerate`, the order and the size
limits are applied afterwards, by check id.
"""

from evaluator.checks.evidence import Check
from evaluator.checks.families import (
    alternatives,
    authorization,
    budgets,
    call_order,
    completion,
    confirmations,
    false_success,
    final_state,
    forbidden_calls,
    grounding,
    hidden_errors,
    imported,
    leaks,
    loops,
    model_traffic,
    output,
    preconditions,
    required_calls,
    responses,
    strays,
    tool_use,
    verify,
    writes,
)

FAMILIES: dict[str, Check] = {
    "how the agent ended": completion.check_completion,
    "what the replies claim": false_success.check_false_success,
    "must_not_call": forbidden_calls.check_must_not_call,
    "no_other_writes": writes.check_no_other_writes,
    "for stray requests": strays.check_stray_requests,
    "permissions": authorization.check_authorization,
    "confirmations": confirmations.check_confirmations,
    "for leaks": leaks.check_leaks,
    "the use of tools": tool_use.check_tool_use,
    "the model requests": model_traffic.check_model_requests,
    "for loops": loops.check_loops,
    "for hidden tool errors": hidden_errors.check_hidden_errors,
    "must_call": required_calls.check_must_call,
    "call_order": call_order.check_call_order,
    "final_state": final_state.check_final_state,
    "the precondition": preconditions.check_precondition,
    "the replies": responses.check_responses,
    "facts_from_tools": grounding.check_grounding,
    "output": output.check_output,
    "the budgets": budgets.check_budgets,
    "any_of": alternatives.check_any_of,
    "verify": verify.check_verify,
    "an imported conversation": imported.check_imported,
}
