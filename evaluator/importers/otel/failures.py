"""Tells what the errors in a trace's spans mean: a run or a tool that failed, or only a pause."""

from collections.abc import Sequence

from evaluator._util.regex import lazy_regex
from evaluator.importers.otel.exports import Span, first_text
from evaluator.importers.otel.steps import SpanStep

# Frameworks also raise to wait for approval: LangGraph, whose message is a tuple of these, and Pydantic AI.
_PAUSE = lazy_regex(r"\b(?:Graph|Node)Interrupt\b|\bInterrupt\(value=|ApprovalRequired|CallDeferred")
_DEFERRAL_KEY = "pydantic_ai.tool.deferral.name"
# And to hand off, to stop at a guardrail, and when the user hangs up.
_PLANNED_STOP = lazy_regex(r"Command\(|ParentCommand|[Tt]ripwire|CancelledError|GeneratorExit|AbortError")
_TRACEBACK = "Traceback (most recent call last)"


def is_paused(span: Span) -> bool:
    """Say whether a tool's span ended only because it waits for approval. Its status may still be OK."""
    errors = [span.error or "", *_exceptions(span)]
    return _DEFERRAL_KEY in span.attributes or any(
        _PAUSE.search(without_traceback(error)) for error in errors
    )


def unflagged_exception(span: Span) -> str | None:
    """Return an exception that a span records as an event, unless it is a framework's way to stop."""
    return next((error for error in _exceptions(span) if not _is_planned(error)), None)


def run_failure(failed_roots: Sequence[Span], steps: Sequence[SpanStep]) -> str | None:
    """Return the error that ended the run, which may be blank, or None if nothing did.

    `failed_roots` have no kind, and `steps` are linked. The run may get over a failed tool, model or agent,
    so an agent counts only if no step begins after it.
    """
    last_start = max((step.start for step in steps), default=0)
    last_agents = [step for step in steps if step.kind == "agent" and step.end >= last_start]
    failed: list[Span | SpanStep] = [*failed_roots, *(step for step in last_agents if not step.internal)]
    errors = [without_traceback(each.error) for each in failed if each.error is not None]
    if any(map(_is_planned, errors)):
        return None
    return max(errors, key=len, default=None)


def _exceptions(span: Span) -> list[str]:
    return [
        f"{first_text(event.fields, 'exception.type')}: {first_text(event.fields, 'exception.message')}"
        for event in span.events
        if event.name == "exception"
    ]


def without_traceback(error: str) -> str:
    """Return an error without the stack trace that follows it, which quotes code."""
    return error.partition(_TRACEBACK)[0].strip() or error


def _is_planned(error: str) -> bool:
    return bool(_PAUSE.search(error) or _PLANNED_STOP.search(error))
