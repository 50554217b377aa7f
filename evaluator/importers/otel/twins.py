"""Merges the steps that two instrumentations both record, where no parent links them."""

from collections import defaultdict, deque
from collections.abc import Hashable

from evaluator._util.json import json_or_text
from evaluator.importers.otel.steps import SpanStep, merge_into

# A twin starts right after its step, so only the latest steps are compared. This keeps the search linear.
_MAX_COMPARED = 32


def merge_twins(steps: list[SpanStep]) -> set[SpanStep]:
    """Complete each step from its twins, and return those."""
    latest: defaultdict[Hashable, deque[SpanStep]] = defaultdict(lambda: deque(maxlen=_MAX_COMPARED))
    origins: dict[SpanStep, set[str]] = {}
    twins = set()
    candidates = [step for step in steps if step.kind in ("model", "tool")]
    for step in sorted(candidates, key=lambda step: step.start):
        group = latest[step.name if step.kind == "tool" else None]
        overlapping = (other for other in group if step.start < other.end)
        first = next((other for other in overlapping if _is_twin(other, step, origins[other])), None)
        if first:
            merge_into(first, step)
            origins[first].add(step.origin)
            twins.add(step)
        else:
            group.append(step)
            origins[step] = {step.origin}
    return twins


def _is_twin(first: SpanStep, step: SpanStep, origins: set[str]) -> bool:
    """Say whether two steps that overlap in time record one thing. `origins` have recorded the first."""
    # What one instrumentation records twice has happened twice, unless an id says otherwise.
    is_other_origin = step.origin not in origins
    if step.kind == "tool":
        if first.call_id and step.call_id:
            is_same_call = first.call_id == step.call_id and first.trace_id == step.trace_id
            return is_same_call and _arguments_agree(first.arguments, step.arguments)
        return (
            is_other_origin
            and first.trace_id == step.trace_id
            and _arguments_agree(first.arguments, step.arguments)
        )
    if not first.outputs or not step.outputs:
        return (
            is_other_origin
            and step.end <= first.end
            and first.usage is not None
            and first.usage == step.usage
        )
    calls, other_calls = first.calls(), step.calls()
    if len(calls) != len(other_calls):
        return False
    if not calls:
        return is_other_origin and first.text() == step.text()
    return all(
        call.name == other.name
        and _arguments_agree(call.arguments, other.arguments)
        and (call.id == other.id if call.id and other.id else is_other_origin)
        for call, other in zip(calls, other_calls, strict=True)
    )


def _arguments_agree(first: str, second: str) -> bool:
    return not first or not second or bool(json_or_text(first) == json_or_text(second))
