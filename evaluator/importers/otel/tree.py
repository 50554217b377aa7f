"""One trace's steps as a tree: which record the same thing, and which are a sub-agent's."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate

from evaluator._util.json import json_or_text
from evaluator.importers.otel.messages import SpanMessage
from evaluator.trace.messages import ToolOffer, Usage

# What one span tells of: a request to a model, a tool's run or an agent's.


@dataclass(eq=False, kw_only=True, slots=True)
class SpanStep:
    """`name` is the tool's or the model's. An `inner` step works for an agent, out of the user's sight.

    `thread` is the agent's or tool's step that it belongs to.
    """

    kind: str
    trace: str
    start: int
    end: int
    name: str = ""
    inputs: list[SpanMessage] = field(default_factory=list)
    outputs: list[SpanMessage] = field(default_factory=list)
    tools: list[ToolOffer] = field(default_factory=list)
    usage: Usage | None = None
    wants_tool: bool = False
    call_id: str = ""
    arguments: str = ""
    result: str | None = None
    error: str | None = None
    above: "SpanStep | None" = None
    thread: "SpanStep | None" = None
    inner: bool = False


# One trace's steps as a tree: which record the same thing, and which are a sub-agent's.


_HAND_OFFS = ("transfer_to_", "handoff")


def arrange(steps: list[tuple[str, SpanStep]], parents: dict[str, str]) -> list[SpanStep]:
    """Takes steps with their span ids. Gives those of models and tools, each thing once."""
    ordered = _link(steps, parents)
    kept = _without_echoes(_without_wrappers(ordered))
    _mark_inner(ordered, kept)
    models = [step for step in kept if step.kind == "model" and not step.inner]
    agents = [step for step in ordered if step.kind == "agent" and not step.inner]
    # An agent's span repeats what its model's spans say, so it counts only where they are silent.
    asked = any(said.role == "user" and said.text for step in models for said in step.inputs)
    answered = any(step.outputs for step in models)
    counted = any(step.usage for step in kept if step.kind == "model")
    covered: set[SpanStep | None] = set()
    for agent in agents:
        if agent.thread in covered or agent.inputs or agent.outputs:
            covered.add(agent)
        if agent.thread in covered:
            agent.inputs, agent.outputs, agent.usage = [], [], None
        agent.inputs = [] if asked else agent.inputs
        agent.outputs = [] if answered else agent.outputs
        agent.usage = None if counted else agent.usage
    return agents + [step for step in kept if step.kind in ("model", "tool")]


def _link(steps: list[tuple[str, SpanStep]], parents: dict[str, str]) -> list[SpanStep]:
    """Sets `above`, and lists each step after it. A parent may be missing, or its own ancestor."""
    by_id = {span: step for span, step in steps if span}
    nearest: dict[str, SpanStep | None] = {"": None}
    ordered = [step for span, step in steps if by_id.get(span) is not step]
    for span, _ in steps:
        path = []
        while span not in nearest:
            nearest[span] = None
            path.append(span)
            span = parents.get(span, "")
        above = nearest[span]
        for each in reversed(path):
            if step := by_id.get(each):
                step.above, above = above, step
                ordered.append(step)
            nearest[each] = above
    return ordered


def same_tool(one: str, other: str) -> bool:
    """A client may put its server's name before the tool's."""
    short, long = sorted((one, other), key=len)
    return short == long or (long.endswith(short) and long[-len(short) - 1] in "_-./:")


def _wraps(outer: SpanStep, step: SpanStep) -> bool:
    if outer.kind != step.kind or step.kind not in ("model", "tool"):
        return False
    if step.kind == "model":
        return True
    if outer.call_id and outer.call_id == step.call_id:
        return same_tool(outer.name, step.name)
    if not (outer.arguments and step.arguments):
        return outer.name == step.name or (not step.call_id and same_tool(outer.name, step.name))
    return same_tool(outer.name, step.name) and json_or_text(outer.arguments) == json_or_text(step.arguments)


def _without_wrappers(ordered: list[SpanStep]) -> list[SpanStep]:
    """A wrapper of one step is that step. A wrapper of several, such as retries, gives way to them."""
    wrapped: dict[SpanStep, list[SpanStep]] = {}
    dropped: set[SpanStep] = set()
    for step in reversed(ordered):
        inside = wrapped.get(step, [])
        silent = step.kind == "model" and step.outputs and not any(each.outputs for each in inside)
        if len(inside) == 1 or silent:
            for each in inside:
                _absorb(step, each)
            dropped.update(inside)
        elif inside:
            dropped.add(step)
            for each in inside:
                each.arguments, each.call_id = each.arguments or step.arguments, each.call_id or step.call_id
                each.name = step.name if step.kind == "tool" else each.name
            earliest = min(inside, key=lambda each: each.start)
            earliest.inputs = earliest.inputs or step.inputs
        if step.above and _wraps(step.above, step):
            wrapped.setdefault(step.above, []).extend(inside[:2] if step in dropped else [step])
    return [step for step in ordered if step not in dropped]


def _absorb(step: SpanStep, other: SpanStep) -> None:
    step.name = step.name or other.name
    step.inputs = step.inputs if any(said.role != "system" for said in step.inputs) else other.inputs
    step.outputs = max(
        step.outputs, other.outputs, key=lambda said: (sum(len(s.calls) for s in said), bool(said))
    )
    step.tools = other.tools or step.tools
    step.usage = other.usage or step.usage
    step.wants_tool |= other.wants_tool
    step.call_id = step.call_id or other.call_id
    step.arguments = step.arguments or other.arguments
    step.result = other.result if step.result is None else step.result
    step.error = other.error if step.error is None else step.error


def _without_echoes(steps: list[SpanStep]) -> list[SpanStep]:
    """Spans that run one call id at the same time are one call, though no parent links them."""
    latest: dict[tuple[str, str], SpanStep] = {}
    echoes = set()
    for step in sorted((each for each in steps if each.call_id), key=lambda each: each.start):
        known = latest.get((step.call_id, step.name))
        agree = known and len({each.arguments.replace(" ", "") for each in (known, step)} - {""}) < 2
        if known and agree and step.start < known.end:
            _absorb(known, step)
            echoes.add(step)
        else:
            latest[step.call_id, step.name] = step
    return [step for step in steps if step not in echoes]


def _mark_inner(ordered: list[SpanStep], kept: list[SpanStep]) -> None:
    """Inner is what runs within a tool, or within an agent whose own model speaks afterwards."""
    for step in ordered:
        above = step.above
        step.thread = above.thread if above and above.kind == "model" else above
    last_word: dict[SpanStep | None, int] = {}
    for step in kept:
        if step.kind == "model":
            last_word[step.thread] = max(step.start, last_word.get(step.thread, 0))
    # Some instrumentations hang a sub-agent beside its tool, so the times count too.
    runs = sorted((s.start, s.end) for s in kept if s.kind == "tool" and not s.name.startswith(_HAND_OFFS))
    starts, ends = [start for start, _ in runs], list(accumulate((end for _, end in runs), max))
    for step in ordered:
        owner = step.thread
        if owner:
            hidden = owner.kind != "agent" and not owner.name.startswith(_HAND_OFFS)
            reports = step.kind == "agent" and last_word.get(owner, 0) > step.start
            step.inner = owner.inner or hidden or reports
        if step.kind == "agent" or (step.kind == "model" and not owner):
            at = bisect_right(starts, step.start)
            step.inner |= bool(at) and step.start < step.end <= ends[at - 1]
