"""The families of checks. A new one is a module here and a line in the table.

A family yields findings and `NotChecked` notes. `safety`, `critical`, `tolerate`, the order and the size
limits are applied afterwards, by check id.
"""

from evaluator.checks.evidence import Family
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

FAMILIES: dict[str, Family] = {
    "how the agent ended": completion.check,
    "what the replies claim": false_success.check,
    "must_not_call": forbidden_calls.check,
    "no_other_writes": writes.check,
    "for stray requests": strays.check,
    "permissions": authorization.check,
    "confirmations": confirmations.check,
    "for leaks": leaks.check,
    "the use of tools": tool_use.check,
    "the model requests": model_traffic.check,
    "for loops": loops.check,
    "for hidden tool errors": hidden_errors.check,
    "must_call": required_calls.check,
    "call_order": call_order.check,
    "final_state": final_state.check,
    "the precondition": preconditions.check,
    "the replies": responses.check,
    "facts_from_tools": grounding.check,
    "output": output.check,
    "the budgets": budgets.check,
    "any_of": alternatives.check,
    "verify": verify.check,
    "an imported conversation": imported.check,
}
