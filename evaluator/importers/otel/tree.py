"""Links one trace's steps into a tree, to find those that repeat others and those of a sub-agent."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal

from evaluator._util.json import json_or_text
from evaluator.importers.otel.messages import SpanMessage
from evaluator.trace.messages import ToolOffer, Usage

StepKind = Literal["model", "tool", "agent", "guardrail"]

_HAND_OFF_PREFIXES = ("transfer_to_", "handoff")


@dataclass(eq=False, kw_only=True, slots=True)
class SpanStep:
    """What one span records: a request to a model, or the run of a tool, an agent or a guardrail.

    `name` is the model's or the tool's. `error` is None unless the span failed.
    """

    kind: StepKind
    trace_id: str
    span_id: str
    start: int
    end: int
    name: str = ""
    error: str | None = None

    # Of a model or an agent. `wants_tool` means that its finish reason names a tool call.
    inputs: list[SpanMessage] = field(default_factory=list)
    outputs: list[SpanMessage] = field(default_factory=list)
    tools: list[ToolOffer] = field(default_factory=list)
    usage: Usage | None = None
    wants_tool: bool = False

    # Of a tool.
    call_id: str = ""
    arguments: str = ""
    result: str | None = None

    # Set by `resolve_steps`. `owner` is the nearest step above it that is not a model's.
    # An `internal` step works for an agent, and the user doesn't see its text.
    parent: "SpanStep | None" = None
    owner: "SpanStep | None" = None
    internal: bool = False


def resolve_steps(steps: list[SpanStep], parent_ids: dict[str, str]) -> list[SpanStep]:
    """Return the steps of one trace that make up its conversation, with nothing recorded twice.

    `parent_ids` covers every span of the trace, also those that are no step. The steps are changed in place.
    """
    ordered = _link_parents(steps, parent_ids)
    distinct = _merge_duplicate_calls(_merge_wrappers(ordered))
    _mark_internal(ordered, distinct)
    agents = [step for step in ordered if step.kind == "agent" and not step.internal]
    _clear_nested_agents(agents)
    _clear_what_models_record(agents, [step for step in distinct if step.kind == "model"])
    return agents + [step for step in distinct if step.kind in ("model", "tool")]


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
                _merge_into(step, child)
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


def _merge_into(step: SpanStep, other: SpanStep) -> None:
    """Complete a step from another record of the same thing."""
    step.name = step.name or other.name
    if all(message.role == "system" for message in step.inputs):
        step.inputs = other.inputs
    step.outputs = max(step.outputs, other.outputs, key=_completeness)
    step.tools = other.tools or step.tools
    step.usage = other.usage or step.usage
    step.wants_tool = step.wants_tool or other.wants_tool
    step.call_id = step.call_id or other.call_id
    step.arguments = step.arguments or other.arguments
    if step.result is None:
        step.result = other.result
    if step.error is None:
        step.error = other.error


def _completeness(outputs: list[SpanMessage]) -> tuple[int, bool]:
    return sum(len(message.calls) for message in outputs), bool(outputs)


def _merge_duplicate_calls(steps: list[SpanStep]) -> list[SpanStep]:
    """Merge the spans that run one call id at the same time, though no parent links them."""
    latest: dict[tuple[str, str], SpanStep] = {}
    duplicates = set()
    calls = [step for step in steps if step.call_id]
    for step in sorted(calls, key=lambda step: step.start):
        earlier = latest.get((step.call_id, step.name))
        if earlier and step.start < earlier.end and _arguments_agree(earlier, step):
            _merge_into(earlier, step)
            duplicates.add(step)
        else:
            latest[step.call_id, step.name] = step
    return [step for step in steps if step not in duplicates]


def _arguments_agree(one: SpanStep, other: SpanStep) -> bool:
    first = one.arguments.replace(" ", "")
    second = other.arguments.replace(" ", "")
    return not first or not second or first == second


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
    return step.name.startswith(_HAND_OFF_PREFIXES)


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


def _clear_nested_agents(agents: list[SpanStep]) -> None:
    """Empty the agents' steps that are under another with messages, since that one repeats them."""
    covered: set[SpanStep] = set()
    for agent in agents:
        if agent.owner in covered:
            covered.add(agent)
            agent.inputs = []
            agent.outputs = []
            agent.usage = None
        elif agent.inputs or agent.outputs:
            covered.add(agent)


def _clear_what_models_record(agents: list[SpanStep], models: list[SpanStep]) -> None:
    """Keep only what the models' steps lack in the agents' steps, which repeat them."""
    visible = [step for step in models if not step.internal]
    has_user_input = any(map(_has_user_input, visible))
    has_outputs = any(step.outputs for step in visible)
    has_usage = any(step.usage for step in models)
    for agent in agents:
        if has_user_input:
            agent.inputs = []
        if has_outputs:
            agent.outputs = []
        if has_usage:
            agent.usage = None


def _has_user_input(step: SpanStep) -> bool:
    return any(message.role == "user" and message.text for message in step.inputs)
