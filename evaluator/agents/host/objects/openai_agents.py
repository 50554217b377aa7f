"""Runs an agent of the OpenAI Agents SDK."""

from __future__ import annotations

import json
import typing
from collections.abc import Iterator
from typing import Any

from agents import ItemHelpers, RunContextWrapper, Runner

from .base import Adapter, Paused, PausedCall, as_text
from .contexts import type_hints

_REFUSAL = "Tool execution was not approved."


class OpenAIAgentsAdapter(Adapter):
    """Carries the items of each run into the next, which begins with the agent that last had the hand-off."""

    def begin(self, context: Any) -> None:
        self._context = self.typed_context(next(_context_types(self.agent, set()), None), context)
        self._result: Any = None

    def send(self, user_input: Any) -> Any:
        agent = self._result.last_agent if self._result else self.agent
        earlier = self._result.to_input_list() if self._result else []
        items = [*earlier, {"role": "user", "content": as_text(user_input)}]
        return self._outcome(self.wait(Runner.run(agent, items, context=self._context)), items_seen=0)

    def resume(self, answer: Any) -> Any:
        state = self._result.to_state()
        for interruption in self._result.interruptions:
            if answer is True:
                state.approve(interruption)
            elif answer is False:
                state.reject(interruption)
            else:
                state.reject(interruption, rejection_message=f"{_REFUSAL} {as_text(answer)}")
        items_seen = len(self._result.new_items)
        return self._outcome(self.wait(Runner.run(self._result.last_agent, state)), items_seen)

    def _outcome(self, result: Any, items_seen: int) -> Any:
        self._result = result
        interruptions = getattr(result, "interruptions", ())
        if not interruptions:
            return result.final_output
        calls = [PausedCall(item.name or "", _parse(item.arguments)) for item in interruptions]
        messages = [item for item in result.new_items[items_seen:] if item.type == "message_output_item"]
        return Paused(calls, "\n".join(map(ItemHelpers.text_message_output, messages)))


def _parse(arguments: str | None) -> Any:
    try:
        return json.loads(arguments or "{}")
    except ValueError:
        return arguments


def _context_types(agent: Any, seen: set[int]) -> Iterator[Any]:
    """Yield each `T` of an `Agent[T]`, or of a `RunContextWrapper[T]` in its functions, through hand-offs."""
    if agent is None or id(agent) in seen:
        return
    seen.add(id(agent))
    annotations = [getattr(agent, "__orig_class__", None)]
    functions = [agent.instructions]
    functions += [getattr(tool, "__wrapped__", None) for tool in agent.tools]
    functions += [rail.guardrail_function for rail in (*agent.input_guardrails, *agent.output_guardrails)]
    for function in filter(callable, functions):
        annotations += filter(_is_context_wrapper, type_hints(function).values())
    for annotation in annotations:
        for kind in typing.get_args(annotation):
            if kind not in (Any, type(None)) and not isinstance(kind, typing.TypeVar):
                yield kind
    for handoff in agent.handoffs:
        if hasattr(handoff, "tools"):
            yield from _context_types(handoff, seen)
        elif reference := getattr(handoff, "_agent_ref", None):
            yield from _context_types(reference(), seen)


def _is_context_wrapper(annotation: Any) -> bool:
    origin = typing.get_origin(annotation)
    return isinstance(origin, type) and issubclass(origin, RunContextWrapper)


ADAPTER = OpenAIAgentsAdapter
