"""Applies a case's `xfail` to its result."""

from dataclasses import replace

from evaluator._util.json import brief
from evaluator.checks.model import Finding
from evaluator.results.model import Result

# The id of the finding of a case that was meant to fail, and passed.
XFAIL_CHECK = "xfail"


def apply_xfail(result: Result) -> Result:
    """Skip a case with `xfail` if it failed, and fail it if it passed. Its trials must be merged first."""
    reason = result.xfail_reason
    if reason is None:
        return result
    if result.status == "failed":
        return replace(result, status="skipped", xfail=True, skip=reason)
    if result.status == "passed":
        message = f'the case passes, but is marked as a known failure: {brief(reason, 200)}. Remove "xfail"'
        finding = Finding(
            check=XFAIL_CHECK, message=message, file=result.file, line=result.line, trial=result.trial
        )
        return replace(result, status="failed", findings=(finding,))
    note = '"xfail" excuses neither a safety finding nor an error.'
    return replace(result, advice=f"{result.advice} {note}".strip())
