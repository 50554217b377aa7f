"""A finished trace: the record of one run of one case."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from evaluator.conversation import Message
from evaluator.trace.events import Event, ModelRequest

ModelMode = Literal["scripted", "replay", "live", "trace"]
GuardLevel = Literal["kernel", "proxy", "none"]
E = TypeVar("E", bound=Event)


@dataclass(frozen=True, kw_only=True)
class Trace:
    """`seconds` is the conversation's time, without `setup` and `verify`.

    `listed` is whether the agent asked the mock backend for its tools. `asides` is whether the model
    wrote text beside a call that the user may have seen, which only a log leaves open.
    """

    __pydantic_config__ = {"allow_inf_nan": False}  # noqa: RUF012 (annotated, it would be stored)

    case: str
    suite: str = ""
    model: ModelMode = "scripted"
    guard: GuardLevel = "none"
    seconds: float = 0.0
    listed: bool = False
    asides: bool = False
    events: tuple[Event, ...] = ()

    def of(self, kind: type[E], turn: int | None = None) -> list[E]:
        """The events of one type, in order: all, or those of one turn."""
        events = self._by_type.get(kind, [])
        return events[:] if turn is None else [event for event in events if event.turn == turn]

    @cached_property
    def _by_type(self) -> dict[type, list[Any]]:
        found: dict[type, list[Any]] = {}
        for event in self.events:
            found.setdefault(type(event), []).append(event)
        return found

    @cached_property
    def messages(self) -> list[Message]:
        """Every message that a model was sent, once; a request's `spans` index this list."""
        return [message for request in self.of(ModelRequest) for message in request.new_messages]

    def history(self, request: ModelRequest) -> list[Message]:
        """The messages of one request, as it was sent."""
        return [message for start, end in request.spans for message in self.messages[start:end]]
