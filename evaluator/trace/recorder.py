"""The recorder that one case's agent, provider and tools share."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from evaluator._util.json import json_or_text
from evaluator.trace.events import E, Event, HeldBack, ModelAnswer, ModelRequest, ToolCall, UserTurn
from evaluator.trace.messages import Message, ToolOffer


@dataclass(slots=True)
class OpenCall:
    """A call that the model requested, and whose result it hasn't been sent yet."""

    id: str
    name: str
    args: Any
    round: int
    called: bool = False


class Recorder:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.turn = 0
        self.user: Any = None
        self.last_call: ToolCall | None = None
        self._started = time.monotonic()
        self._open: list[OpenCall] = []
        self._places: dict[Message, list[int]] = {}
        self.on_answer: Callable[[ModelAnswer], None] | None = None
        self._message_count = 0
        self._offers: dict[str, ToolOffer] = {}

    def add(self, event: E) -> E:
        """Numbers the event and appends it."""
        if isinstance(event, UserTurn):
            self.turn, self.user, self.last_call = self.turn + 1, event.input, None
        elif isinstance(event, ToolCall):
            self.last_call = event
        # Stamped in place, before anyone else holds it: a copy would cost more than the event did.
        vars(event).update(
            n=len(self.events) + 1, turn=self.turn, at=round(time.monotonic() - self._started, 4)
        )
        self.events.append(event)
        if self.on_answer and isinstance(event, ModelAnswer):
            self.on_answer(event)
        if isinstance(event, ModelAnswer) and not event.fault:
            for call in event.calls:
                self._open.append(OpenCall(call.id, call.name, json_or_text(call.arguments or "{}"), event.n))
        return event

    def add_request(
        self,
        protocol: str,
        model: str,
        messages: Sequence[Message],
        tools: Sequence[ToolOffer] = (),
        *,
        stream: bool = False,
        rejected: str | None = None,
    ) -> ModelRequest:
        new_messages, spans = self._store(messages)
        new_tools = tuple(tool for tool in tools if self._offers.get(tool.name) != tool)
        self._offers.update((tool.name, tool) for tool in new_tools)
        return self.add(
            ModelRequest(
                protocol=protocol,
                model=model,
                stream=stream,
                tools=tuple(tool.name for tool in tools),
                new_tools=new_tools,
                new_messages=new_messages,
                spans=spans,
                rejected=rejected,
            )
        )

    def _store(self, messages: Sequence[Message]) -> tuple[tuple[Message, ...], tuple[tuple[int, int], ...]]:
        new: list[Message] = []
        spans: list[list[int]] = []
        repeats: dict[int, int] = {}
        for message in messages:
            places = self._places.setdefault(message, [])
            repeat = repeats[id(places)] = repeats.get(id(places), -1) + 1
            if repeat == len(places):
                places.append(self._message_count)
                self._message_count += 1
                new.append(message)
            if spans and spans[-1][1] == places[repeat]:
                spans[-1][1] += 1
            else:
                spans.append([places[repeat], places[repeat] + 1])
        return tuple(new), tuple((start, end) for start, end in spans)

    def request_behind(self, name: str, args: Any) -> OpenCall | None:
        """The model's request that a backend call carries out, or retries. Agents may alter arguments."""
        named = [request for request in self._open if request.name == name]
        same = [request for request in named if request.args == args]
        choices = [r for r in same if not r.called] or same or [r for r in named if not r.called] or named
        if not choices:
            return None
        choices[0].called = True
        return choices[0]

    def close_requests(self, messages: Sequence[Message]) -> list[tuple[OpenCall, Message]]:
        """The open requests that these messages answer and that no backend call carried out."""
        if not self._open:
            return []
        results = {message.call_id: message for message in messages if message.role == "tool"}
        answered = [(r, results[r.id]) for r in self._open if r.id in results and not r.called]
        self._open = [request for request in self._open if request.id not in results]
        return answered

    def hold_back(self, request: OpenCall, told: str | None = None) -> None:
        self.add(
            HeldBack(name=request.name, args=request.args, call_id=request.id, round=request.round, told=told)
        )

    def abandon_requests(self, sparing: Collection[str] = ()) -> None:
        """Notes each request that has come to nothing so far, but for the tools named."""
        for request in self._open:
            if not request.called and request.name not in sparing:
                request.called = True
                self.hold_back(request)
