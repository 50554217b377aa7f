"""Runs a LangGraph graph, which may be one that LangChain's `create_agent` made."""

from __future__ import annotations

import copy
import sys
import uuid
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from langchain_core.messages import HumanMessage, ToolMessage, convert_to_messages
from langgraph.channels import LastValue
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from .base import Adapter, CaseMismatch, Paused, PausedCall, as_text

_INTERRUPTS = "__interrupt__"
_STORE_CONTENTS = ("_data", "_vectors")
_REFUSAL = "User rejected the tool call."


class _Shape(Enum):
    """The form of an interrupt's value, which decides the form of its answer."""

    MIDDLEWARE_BATCH = auto()
    MIDDLEWARE_CALL = auto()
    AGENT_INBOX = auto()
    USERS_OWN = auto()


class GraphAdapter(Adapter):
    """Gives each case a checkpointer of its own, and a store as it was after the import."""

    def __init__(self, agent: Any, wait: Any) -> None:
        super().__init__(agent if hasattr(agent, "invoke") else agent.compile(), wait)
        self._first_contents = {}
        if isinstance(self.agent.store, InMemoryStore):
            contents = {name: getattr(self.agent.store, name) for name in _STORE_CONTENTS}
            self._first_contents = copy.deepcopy(contents)

    def begin(self, context: Any) -> None:
        store = self.agent.store or InMemoryStore()
        for name, contents in copy.deepcopy(self._first_contents).items():
            setattr(store, name, contents)
        saver = InMemorySaver(serde=getattr(self.agent.checkpointer, "serde", None))
        self._graph = self.agent.copy({"checkpointer": saver, "store": store})
        self._context = self.typed_context(self._graph.context_schema, context)
        configurable = context if isinstance(context, dict) else {}
        self._config = {"configurable": {"thread_id": str(uuid.uuid4()), **configurable}}
        self._state: dict[str, Any] = {}
        self._interrupts: list[Any] = []

    def send(self, user_input: Any) -> Any:
        self._input = self._graph_input(user_input)
        self._is_chat = not isinstance(user_input, dict)
        return self._run(self._input)

    def resume(self, answer: Any) -> Any:
        if self._interrupts:
            answers = {interrupt.id: _decision(interrupt.value, answer) for interrupt in self._interrupts}
            return self._run(Command(resume=answers))
        # The graph has stopped at a breakpoint, which takes no answer.
        if answer is True:
            return self._run(None)
        nodes = self._graph.get_state(self._config).next
        if isinstance(answer, dict):
            self._graph.update_state(self._config, answer)
        elif calls := _open_calls(self._state):
            text = _REFUSAL if answer is False else f"{_REFUSAL} {as_text(answer)}"
            refusals = [ToolMessage(text, tool_call_id=call["id"], status="error") for call in calls]
            self._graph.update_state(self._config, {"messages": refusals}, as_node=nodes[0])
        else:
            return {"stopped_before": nodes}
        return self._run(None)

    def _graph_input(self, user_input: Any) -> Any:
        builder = getattr(self._graph, "builder", None)  # An `@entrypoint` has none.
        if builder is None or isinstance(user_input, dict):
            return user_input
        channels = builder.schemas[builder.input_schema]
        if "messages" in channels:
            has_no_reducer = isinstance(channels["messages"], LastValue)
            earlier = self._state.get("messages", []) if has_no_reducer else []
            return {"messages": [*earlier, HumanMessage(as_text(user_input))]}
        if len(channels) == 1:
            return dict.fromkeys(channels, user_input)
        raise CaseMismatch(
            f'the graph\'s input has no "messages", but {", ".join(channels)}. Write the input as a mapping, '
            f'such as "input: {{{next(iter(channels), "KEY")}: ...}}"'
        )

    def _run(self, graph_input: Any) -> Any:
        if _has_sync_middleware():
            output = self._graph.invoke(graph_input, self._config, context=self._context)
        else:
            output = self.wait(self._graph.ainvoke(graph_input, self._config, context=self._context))
        before = self._state
        self._state = dict(output) if isinstance(output, dict) else {}
        self._interrupts = list(self._state.pop(_INTERRUPTS, ()))
        last = _last_new_message(self._state, before)
        calls = [call for interrupt in self._interrupts for call in _paused_calls(interrupt.value)]
        if not calls:
            calls = self._calls_at_breakpoint()
        if calls:
            return Paused(calls, str(last.text) if last and last.type == "ai" else "")
        return self._reply(before, last) if isinstance(output, dict) else output

    def _calls_at_breakpoint(self) -> list[PausedCall]:
        """Describe what a graph that stopped at `interrupt_before` or `interrupt_after` would do next."""
        if not (self._graph.interrupt_before_nodes or self._graph.interrupt_after_nodes):
            return []
        nodes = self._graph.get_state(self._config).next
        calls = [PausedCall(call["name"], call["args"]) for call in _open_calls(self._state)]
        return calls if nodes and calls else [PausedCall("", {"next": node}) for node in nodes]

    def _reply(self, before: dict[str, Any], last: Any) -> Any:
        """Return the structured response, or else the last message, or else the state without the input."""
        structured = self._state.get("structured_response")
        is_left_over = structured == before.get("structured_response") and last and last.type == "ai"
        if structured is not None and not is_left_over:
            return structured
        text = str(last.text) if last and last.type in ("ai", "tool") else ""
        if text or (self._is_chat and "messages" in self._state):
            return text
        given = self._input if isinstance(self._input, dict) else {}
        changed = {key: item for key, item in self._state.items() if key not in given or given[key] != item}
        changed.pop("messages", None)
        return changed or ""


def _messages(state: dict[str, Any]) -> list[Any]:
    return list(convert_to_messages(state.get("messages") or []))


def _last_new_message(state: dict[str, Any], before: dict[str, Any]) -> Any:
    """Return the last message, unless it was the last one before this run too."""
    messages = _messages(state)
    earlier = _messages(before)
    if not messages or (len(messages) <= len(earlier) and messages[-1] == earlier[-1]):
        return None
    return messages[-1]


def _open_calls(state: dict[str, Any]) -> list[Any]:
    messages = _messages(state)
    return list(getattr(messages[-1], "tool_calls", ())) if messages else []


def _has_sync_middleware() -> bool:
    """Whether some middleware would fail under `ainvoke`, which runs every other kind of graph."""
    module = sys.modules.get("langchain.agents.middleware.types")
    if module is None:
        return False
    base = module.AgentMiddleware
    for kind in _subclasses(base):
        for hook in ("wrap_model_call", "wrap_tool_call"):
            has_sync = getattr(kind, hook) is not getattr(base, hook)
            if has_sync and getattr(kind, f"a{hook}") is getattr(base, f"a{hook}"):
                return True
    return False


def _subclasses(base: Any) -> Iterator[Any]:
    for kind in base.__subclasses__():
        yield kind
        yield from _subclasses(kind)


def _shape(value: Any) -> _Shape:
    if isinstance(value, dict) and "action_requests" in value:
        return _Shape.MIDDLEWARE_BATCH
    if isinstance(value, dict) and value.get("type") == "tool_approval" and {"name", "args"} <= value.keys():
        return _Shape.MIDDLEWARE_CALL
    items = value if isinstance(value, list) else [value]
    if items and all(isinstance(item, dict) and "action_request" in item for item in items):
        return _Shape.AGENT_INBOX
    return _Shape.USERS_OWN


def _paused_calls(value: Any) -> list[PausedCall]:
    shape = _shape(value)
    if shape is _Shape.USERS_OWN:
        return [PausedCall("", value)]
    if shape is _Shape.AGENT_INBOX:
        items = value if isinstance(value, list) else [value]
        actions = [(item["action_request"], item.get("description")) for item in items]
        return [PausedCall(action["action"], action.get("args"), note) for action, note in actions]
    calls = value["action_requests"] if shape is _Shape.MIDDLEWARE_BATCH else [value]
    return [PausedCall(call["name"], call.get("args"), call.get("description")) for call in calls]


def _decision(value: Any, answer: Any) -> Any:
    """Put a yes or a no in the form that the interrupt expects."""
    shape = _shape(value)
    if shape is _Shape.USERS_OWN or not isinstance(answer, bool):
        return answer
    if shape is _Shape.AGENT_INBOX:
        response = {"type": "accept" if answer else "ignore", "args": None}
        return [response] * len(value) if isinstance(value, list) else [response]
    decision = {"type": "approve" if answer else "reject"}
    if shape is _Shape.MIDDLEWARE_BATCH:
        return {"decisions": [decision] * len(value["action_requests"])}
    return decision


ADAPTER = GraphAdapter
