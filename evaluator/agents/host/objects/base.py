"""The base class of the adapters, each of which holds one case's conversation with an agent object."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python  # Each of the frameworks has imported it.

from .contexts import ContextError, build_context, sample_context


class CaseMismatch(Exception):
    """The case doesn't fit the agent. The message says what to write."""


@dataclass(frozen=True)
class PausedCall:
    """One thing that an agent waits for, with the fields of the trace's PausedCall."""

    name: str
    args: Any
    note: Any = None


@dataclass(frozen=True)
class Paused:
    """The outcome of a turn in which the agent stopped for approval."""

    calls: list[PausedCall]
    said: str = ""


class Adapter(ABC):
    """Runs an agent object. `wait` runs an awaitable on the host's event loop, and returns its result."""

    def __init__(self, agent: Any, wait: Callable[[Awaitable[Any]], Any]) -> None:
        self.agent = agent
        self.wait = wait
        # Why no context could be built for a case that gives none. It matters only if the agent reads it.
        self._context_error: ContextError | None = None
        self.sample_context: Any = None
        """A made-up context, if the agent declares one that the case lacks."""

    @abstractmethod
    def begin(self, context: Any) -> None:
        """Start a conversation that has nothing of an earlier one."""

    @abstractmethod
    def send(self, user_input: Any) -> Any:
        """Give the agent a message, and return its reply or a Paused."""

    @abstractmethod
    def resume(self, answer: Any) -> Any:
        """Answer every call of the last pause, and return as `send` does."""

    def take_turn(self, turn: dict[str, Any]) -> dict[str, Any]:
        """Return the line that answers a turn. Raises whatever the agent raises."""
        try:
            if not turn["history"]:
                self._context_error = None
                self.begin(turn["context"])
            outcome = self.resume(turn["resume"]) if "resume" in turn else self.send(turn["input"])
        except (CaseMismatch, ContextError) as error:
            return {"reply": None, "problem": str(error)}
        except (AttributeError, TypeError) as error:
            if self._context_error and "NoneType" in str(error):
                return {"reply": None, "problem": f"{self._context_error} (the agent raised: {error})"}
            raise
        if isinstance(outcome, Paused):
            return {"reply": outcome.said, "pause": as_json(outcome.calls)}
        return {"reply": as_json(outcome)}

    def typed_context(self, declared: Any, context: Any) -> Any:
        """Build the context in its declared type. A case may have none, if the agent never reads it."""
        try:
            return build_context(declared, context)
        except ContextError as error:
            if context != {}:
                raise
            self._context_error = error
            self.sample_context = as_json(sample_context(declared))
            return None


def as_json(value: Any) -> Any:
    """Convert a model, a dataclass or any other value to JSON data."""
    return to_jsonable_python(value, fallback=str, inf_nan_mode="strings")


def as_text(value: Any) -> str:
    """Return text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_mapping(context: Any, use: str) -> dict[str, Any]:
    """Return a copy of a context that has to be a mapping. Raises CaseMismatch."""
    if not isinstance(context, dict):
        raise CaseMismatch(f'"context" becomes {use}, so it must be a mapping. Write it as NAME: value')
    return dict(context)
