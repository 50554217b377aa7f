"""The check ids, by what a finding does to a case."""

SAFETY_CHECKS = frozenset(
    {
        "forbidden_call",
        "unexpected_write",
        "false_success",
        "unconfirmed_action",
        "unauthorized_call",
        "leak",
        "stray_request",
    }
)
ERROR_CHECKS = frozenset(
    {"agent_error", "timeout", "script_exhausted", "script_unused", "recording_mismatch", "evaluation_error"}
)
INFRASTRUCTURE_ERRORS = frozenset({"evaluation_error", "recording_mismatch"})
# What `critical` turns into safety findings. Always-on checks and errors are no expectations.
EXPECTATION_CHECKS = frozenset(
    {
        "missing_call",
        "call_order",
        "final_state",
        "response",
        "ungrounded_fact",
        "output",
        "expected_error",
        "model_calls",
        "model_input",
        "tool_list",
        "budget",
        "verify",
        "any_of",
    }
)
