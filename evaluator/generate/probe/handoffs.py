"""Says what the placeholders of the probes of hand-offs stand for."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

from evaluator.generate.detect import ANSWER, AgentProfile, FoundTool, Step
from evaluator.generate.probe.catalogue import ENDLESS_HANDOFFS, HANDOFF
from evaluator.generate.probe.values import Unavailable

_STEPS_PAST_THE_CAP = 125
_NO_HANDOFF = Unavailable("the agent has no hand-off")
_NO_CIRCLE = Unavailable("no chain of the agent's hand-offs leads back to where it began")


def handoff_values(explored: AgentProfile, profile: AgentProfile) -> dict[str, Any]:
    """Return the values for the probes of hand-offs. `explored` may know guardrails that `profile` lacks."""
    if not explored.handoffs:
        names = ("handoff", "answer_after_handoff", "way_into_circle", "endless_handoffs")
        return dict.fromkeys(names, _NO_HANDOFF)
    further = [step for step in explored.background if step not in profile.background]

    def past_guardrails(way: FoundTool) -> FoundTool:
        return replace(way, background=(*way.background, *further))

    answer = explored.answer(ANSWER)
    values = {"handoff": past_guardrails(explored.handoffs[0]), "answer_after_handoff": answer}
    circle = _endless(explored.handoffs)
    if not circle:
        return values | dict.fromkeys(("way_into_circle", "endless_handoffs"), _NO_CIRCLE)
    way = circle[0]
    steps = [{**_step_of(handoff), "times": "always"} for handoff in circle]
    if len({handoff.name for handoff in circle}) < len(circle):
        # Where one tool leads to every agent, no `when` tells who asks. So the longest way is repeated.
        way = circle[-1]
        steps = list(islice(cycle(way.route), _STEPS_PAST_THE_CAP))
    script = [*steps, {**answer, "times": "always"}]
    return values | {"way_into_circle": past_guardrails(way), "endless_handoffs": script}


def handoff_routes(explored: AgentProfile, wanted: Collection[str]) -> list[Step]:
    """Return the steps by which the wanted probes hand off."""
    handoffs = list(explored.handoffs[:1]) if HANDOFF in wanted else []
    if ENDLESS_HANDOFFS in wanted:
        handoffs += _endless(explored.handoffs)
    return [step for handoff in handoffs for step in handoff.route]


def _endless(handoffs: Sequence[FoundTool]) -> list[FoundTool]:
    """Return the hand-offs after which another is always on offer, the nearest first."""
    names = {handoff.name for handoff in handoffs}
    going_on = [handoff for handoff in handoffs if names.intersection(handoff.leads_to)]
    if len(going_on) < len(handoffs):
        return _endless(going_on)
    return sorted(going_on, key=lambda handoff: len(handoff.route))


def _step_of(handoff: FoundTool) -> Step:
    """Return the step that makes the hand-off wherever it is on offer."""
    call = next(step for step in reversed(handoff.route) if "call" in step)
    return {"when": f"{handoff.name!r} in tools", **call}
