"""Links one trace's steps into a tree, to find those that repeat others and those of a sub-agent."""

from bisect import bisect_right
from itertools import accumulate

from evaluator._util.json import json_or_text
from evaluator.importers.otel.agents import trim_agents
from evaluator.importers.otel.steps import SpanStep, merge_into
from evaluator.importers.otel.thoughts import drop_thoughts

HAND_OFF_PREFIXES = ("transfer_to_", "handoff")


def link_steps(steps: list[SpanStep], parent_ids: dict[str, str]) -> tuple[list[SpanStep], list[SpanStep]]:
    """Link one trace's steps. Return all of them, and those that are left once wrappers are merged.

    Both lists have parents first.
    `parent_ids` covers every span of the trace, also those that are no step. The steps are changed in place.
    """
    ordered = _link_parents(steps, parent_ids)
    return ordered, _merge_wrappers(ordered)


def resolve_steps(ordered: list[SpanStep], distinct: list[SpanStep]) -> list[SpanStep]:
    """Return the linked steps of one trace that make up its conversation, with nothing recorded twice."""
    _mark_internal(ordered, distinct)
    agents = [step for step in ordered if step.kind == "agent" and not step.internal]
    others = [step for step in distinct if step.kind in ("model", "tool")]
    drop_thoughts(others)
    trim_agents(agents, others)
    return agents + others


def is_same_tool(one: str, other: str) -> bool:
    """Say whether two names mean one tool. A client may put its server's name before the tool's."""
    short, long = sorted((one, other), key=len)
    return short == long or (long.endswith(short) and long[-len(short) - 1] in "_-./:")


def _link_parents(steps: list[SpanStep], parent_ids: dict[str, str]) -> list[SpanStep]:
    """Set each step's `parent` and `owner`, and return the steps with parents first.

    A span's parent may be missing, or may be its own ancestor.
    """
    by_id = {step.span_id: step for step in steps if step.span_id}
    # For each span that has been visited, the nearest step at or above it.
    nearest: dict[str, SpanStep | None] = {"": None}
    ordered = [step for step in steps if by_id.get(step.span_id) is not step]
    for start in steps:
        span_id = start.span_id
        path = []
        while span_id not in nearest:
            nearest[span_id] = None
            path.append(span_id)
            span_id = parent_ids.get(span_id, "")
        parent = nearest[span_id]
        for span_id in reversed(path):
            if step := by_id.get(span_id):
                step.parent = parent
                step.owner = parent.owner if parent and parent.kind == "model" else parent
                ordered.append(step)
                parent = step
            nearest[span_id] = parent
    return ordered


def _merge_wrappers(ordered: list[SpanStep]) -> list[SpanStep]:
    """Remove the steps that two layers of instrumentation both record.

    A wrapper of one step takes its place. A wrapper of several, such as retries, gives way to them.
    """
    wrapped_by: dict[SpanStep, list[SpanStep]] = {}
    removed: set[SpanStep] = set()
    for step in reversed(ordered):
        wrapped = wrapped_by.get(step, [])
        if len(wrapped) == 1 or _only_wrapper_has_outputs(step, wrapped):
            for child in wrapped:
                merge_into(step, child)
            removed.update(wrapped)
        elif wrapped:
            _pass_down(step, wrapped)
            removed.add(step)
        if step.parent and _wraps(step.parent, step):
            # Two are enough to tell the parent that it wraps several, and a deep chain stays linear.
            standing_for_step = wrapped[:2] if step in removed else [step]
            wrapped_by.setdefault(step.parent, []).extend(standing_for_step)
    return [step for step in ordered if step not in removed]


def _only_wrapper_has_outputs(wrapper: SpanStep, wrapped: list[SpanStep]) -> bool:
    return wrapper.kind == "model" and bool(wrapper.outputs) and not any(step.outputs for step in wrapped)


def _wraps(parent: SpanStep, child: SpanStep) -> bool:
    """Say whether a step records the same request or call as its child."""
    if parent.kind == child.kind == "model":
        return True
    if not (parent.kind == child.kind == "tool" and is_same_tool(parent.name, child.name)):
        return False
    if parent.call_id and parent.call_id == child.call_id:
        return True
    if parent.arguments and child.arguments:
        return bool(json_or_text(parent.arguments) == json_or_text(child.arguments))
    return parent.name == child.name or not child.call_id


def _pass_down(wrapper: SpanStep, wrapped: list[SpanStep]) -> None:
    """Give the wrapped steps what only their wrapper recorded."""
    for step in wrapped:
        step.arguments = step.arguments or wrapper.arguments
        step.call_id = step.call_id or wrapper.call_id
        if wrapper.kind == "tool":
            step.name = wrapper.name
    earliest = min(wrapped, key=lambda step: step.start)
    earliest.inputs = earliest.inputs or wrapper.inputs


def _mark_internal(ordered: list[SpanStep], distinct: list[SpanStep]) -> None:
    """Mark what runs within a tool or a guardrail, or within an agent whose own model speaks afterwards."""
    last_request: dict[SpanStep | None, int] = {}
    for step in distinct:
        if step.kind == "model":
            last_request[step.owner] = max(step.start, last_request.get(step.owner, 0))
    tool_times = _ToolTimes(distinct)
    for step in ordered:
        owner = step.owner
        if owner:
            owner_hides_it = owner.kind != "agent" and not _is_hand_off(owner)
            reports_to_owner = step.kind == "agent" and last_request.get(owner, 0) > step.start
            step.internal = owner.internal or owner_hides_it or reports_to_owner
        # Some instrumentations put a sub-agent beside its tool and not under it, so the times count too.
        may_be_sub_agent = step.kind == "agent" or (step.kind == "model" and not owner)
        if may_be_sub_agent and tool_times.contain(step):
            step.internal = True


def _is_hand_off(step: SpanStep) -> bool:
    return step.name.startswith(HAND_OFF_PREFIXES)


class _ToolTimes:
    """The times at which tools ran, apart from hand-offs."""

    def __init__(self, steps: list[SpanStep]) -> None:
        tools = [step for step in steps if step.kind == "tool" and not _is_hand_off(step)]
        tools.sort(key=lambda step: step.start)
        self._starts = [step.start for step in tools]
        self._latest_ends = list(accumulate((step.end for step in tools), max))

    def contain(self, step: SpanStep) -> bool:
        """Say whether a step both began and ended during the run of one tool."""
        started = bisect_right(self._starts, step.start)
        return started > 0 and step.start < step.end <= self._latest_ends[started - 1]
