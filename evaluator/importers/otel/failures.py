"""Tells what the errors in a trace's spans mean: a run that failed, or only a pause."""

from collections.abc import Sequence

from evaluator._util.regex import lazy_regex
from evaluator.importers.otel.exports import Span
from evaluator.importers.otel.steps import SpanStep

# Frameworks also raise to wait for approval: LangGraph, whose message is a tuple of these, and Pydantic AI.
_PAUSE = lazy_regex(r"\b(?:Graph|Node)Interrupt\b|\bInterrupt\(value=|ApprovalRequired|CallDeferred")
# And to hand off, to stop at a guardrail, and when the user hangs up.
_PLANNED_STOP = lazy_regex(r"ParentCommand|[Tt]ripwire|CancelledError|GeneratorExit|AbortError")


def is_pause(error: str | None) -> bool:
    """Say whether a span's error is only how its framework waits for approval."""
    return bool(error and _PAUSE.search(error))


def run_failure(failed_roots: Sequence[Span], steps: Sequence[SpanStep]) -> str | None:
    """Return the error that ended the run, which may be blank, or None if nothing did.

    `failed_roots` have no kind, and `steps` are linked. The agent may get over a failed tool, model or
    sub-agent, and its caller may start it again, so only a root and the last outermost agent count.
    """
    errors = [span.error for span in failed_roots]
    outermost = [step for step in steps if step.kind == "agent" and not (step.parent or step.internal)]
    if outermost:
        errors.append(max(outermost, key=lambda step: step.end).error)
    if any(is_pause(error) or _PLANNED_STOP.search(error or "") for error in errors):
        return None
    return max((error for error in errors if error is not None), key=len, default=None)
