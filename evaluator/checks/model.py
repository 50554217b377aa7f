"""What a check reports."""

from dataclasses import dataclass, field
from typing import Any

# What a check reports.


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`event` numbers the offending event; `file` and `line` point at the expectation or rule.

    `trial` is set if the case ran several times, and `event` is then in that trial's trace.
    """

    check: str
    message: str
    safety: bool = False
    expected: Any = None
    observed: Any = None
    event: int | None = None
    file: str | None = None
    line: int | None = None
    trial: int | None = None


class Undone(Finding):
    """A miss that the agent might have made good, had an error that isn't its own not stopped it."""


@dataclass(frozen=True, kw_only=True)
class OutputComparison:
    """The two sides of an `output` expectation, which reports carry on a pass too."""

    expected: Any
    observed: Any


@dataclass(frozen=True)
class Leaked:
    """Values that no report may repeat."""

    values: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """All that the checks make of one trace. Each `not_checked` entry reads `CHECK_ID: why`."""

    findings: tuple[Finding, ...] = ()
    not_checked: tuple[str, ...] = ()
    output: OutputComparison | None = None
    leaked: tuple[str, ...] = field(default=(), repr=False)


# The check ids, by what a finding does to a case.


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
