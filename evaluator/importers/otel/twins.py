"""Merges twins: steps in which two instrumentations record the same thing, with no parent to link them."""

from collections import defaultdict, deque
from collections.abc import Hashable

from evaluator._util.json import json_or_text
from evaluator.importers.otel.steps import SpanStep, merge_into

# A twin starts right after its step, so only the latest steps are compared. This keeps the search linear.
_MAX_COMPARED = 32


def merge_twins(steps: list[SpanStep]) -> set[SpanStep]:
    """Complete each step from its later twins. Return those twins, which the caller must drop."""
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
        return _is_same_tool_run(first, step, is_other_origin)
    return _is_same_model_request(first, step, is_other_origin)


def _is_same_tool_run(first: SpanStep, step: SpanStep, is_other_origin: bool) -> bool:
    if first.trace_id != step.trace_id or not _ids_agree(first.call_id, step.call_id, is_other_origin):
        return False
    return _arguments_agree(first.arguments, step.arguments)


def _is_same_model_request(first: SpanStep, step: SpanStep, is_other_origin: bool) -> bool:
    if not first.outputs or not step.outputs:
        has_same_usage = first.usage is not None and first.usage == step.usage
        return is_other_origin and step.end <= first.end and has_same_usage
    calls, other_calls = first.calls(), step.calls()
    if len(calls) != len(other_calls):
        return False
    if not calls:
        return is_other_origin and first.text() == step.text()
    return all(
        call.name == other.name
        and _arguments_agree(call.arguments, other.arguments)
        and _ids_agree(call.id, other.id, is_other_origin)
        for call, other in zip(calls, other_calls, strict=True)
    )


def _ids_agree(first: str, second: str, is_other_origin: bool) -> bool:
    """Say whether two calls may be one. If either has no id, they must come from two instrumentations."""
    return first == second if first and second else is_other_origin


def _arguments_agree(first: str, second: str) -> bool:
    return not first or not second or bool(json_or_text(first) == json_or_text(second))
