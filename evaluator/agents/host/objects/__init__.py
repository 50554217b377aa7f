"""Finds the adapter for an agent object. Only the adapter of the object's own framework is imported."""

from __future__ import annotations

import importlib
from typing import Any

# Each adapter's module, with its framework's package and the base classes that it can run.
_FRAMEWORKS = {
    "langgraph": ("langgraph.", ("Pregel", "StateGraph")),
    "openai_agents": ("agents.", ("AgentBase",)),
    "pydantic_ai": ("pydantic_ai.", ("AbstractAgent",)),
    "google_adk": ("google.adk.", ("BaseAgent", "BaseNode", "App", "Runner")),
    "strands": ("strands.agent.", ("Agent",)),
}
_USUAL_METHODS = ("invoke", "kickoff", "run", "chat")


def find_adapter(agent: Any) -> Any:
    """Return the Adapter class for the object, or None if it is no agent that we know."""
    module = adapter_name(agent)
    return importlib.import_module(f"{__name__}.{module}").ADAPTER if module else None


def adapter_name(agent: Any) -> str | None:
    """Name the module that adapts the object. A subclass with a `__call__` of its own is a function."""
    for kind in type(agent).__mro__:
        for module, (package, names) in _FRAMEWORKS.items():
            if kind.__module__.startswith(package) and kind.__name__ in names:
                return module
        if "__call__" in vars(kind):
            break
    return None


def usual_method(kind: type) -> str | None:
    """Name the method by which an object of this class is likely to take a message."""
    return next((method for method in _USUAL_METHODS if hasattr(kind, method)), None)


def describe_class(target: str, kind: type) -> str:
    """Say that a class can't be run, and what to write. That depends on whether its objects are agents."""
    module, _, name = target.rpartition(":")
    has_callable_objects = any("__call__" in vars(base) for base in kind.__mro__)
    if has_callable_objects or usual_method(kind):
        return f'{target} is a class. Add "agent = {name}(...)", and write "python: {module}:agent"'
    return (
        f"{name} is a class. Name a function that takes the message and returns the reply, or give the "
        "command that starts your chat loop"
    )


def describe_unknown(target: str, agent: Any) -> str:
    """Say that the object can't be run, and what to write."""
    module, _, name = target.rpartition(":")
    kind = type(agent)
    method = usual_method(kind) or "METHOD"
    return (
        f"{target} can't be called: its type is {kind.__module__}.{kind.__qualname__}, which is neither a "
        "function, a LangGraph graph, nor an agent of OpenAI Agents, Pydantic AI, Google ADK or Strands. "
        f'Add "def answer(text): return {name}.{method}(text)", and write "python: {module}:answer"'
    )
