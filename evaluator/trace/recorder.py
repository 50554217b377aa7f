"""The recorder that one case's agent, provider and tools share."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evaluator.trace.events import (
    E,
    Event,
    HeldBack,
    ModelAnswer,
    ModelRequest,
    Reply,
    Spans,
    ToolCall,
    TraceWarning,
    UserTurn,
)
from evaluator.trace.messages import Message, ToolOffer
from evaluator.trace.output_tools import is_marked_output, is_output_receipt
from evaluator.trace.own_calls import OwnCall, OwnCallFinder


@dataclass(slots=True)
class OpenCall:
    """A call that the model requested, and whose result it hasn't been sent yet.

    `recorded` is whether the trace already has it, as a tool call, as held back or as an output.
    One without a `round` stands for a call that the agent's own code made, and `opens_prompt` as in OwnCall.
    """

    id: str
    name: str
    args: Any
    round: int | None
    recorded: bool = False
    is_output: bool = False
    opens_prompt: bool = False


def _is_part(requested: Any, args: Any) -> bool:
    """Whether the arguments are the requested ones and more, as when a function adds its defaults."""
    return isinstance(requested, dict) and isinstance(args, dict) and requested.items() <= args.items()


def _with_arguments(calls: list[OpenCall], args: Any) -> list[OpenCall]:
    """Return the calls that have these arguments, or else those that the agent may have extended to them."""
    equal = [call for call in calls if call.args == args]
    return equal or [call for call in calls if not call.recorded and _is_part(call.args, args)]


def _take_renamed(waiting: list[OpenCall], own_calls: list[OwnCall]) -> dict[int, OpenCall]:
    """Take from `waiting` the calls that the agent gave new ids. Return them by their results' positions."""
    renamed: dict[int, OpenCall] = {}
    for any_arguments in (False, True):
        for own in own_calls:
            same_name = [call for call in waiting if call.name == own.name]
            candidates = same_name if any_arguments else _with_arguments(same_name, own.args)
            if candidates and own.position not in renamed:
                # An earlier answer's call that is still open was given up.
                renamed[own.position] = max(candidates, key=lambda call: call.round or 0)
                waiting.remove(renamed[own.position])
    return renamed


class Recorder:
    """Collects a case's events, and pairs the calls that the model requests with those the agent makes.

    `user` is the current turn's input, and `last_call` its latest tool call.
    """

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.warnings: list[TraceWarning] = []
        self.turn = 0
        self.user_input: Any = None
        self.refusal_reasons: list[Any] = []
        self.last_call: ToolCall | None = None
        self.on_answer: Callable[[ModelAnswer], None] | None = None
        self._started = time.monotonic()
        self._open_calls: list[OpenCall] = []
        self._model_call_ids: Counter[str] = Counter()
        self._own_calls = OwnCallFinder()
        self._offers: dict[str, ToolOffer] = {}
        self._schemas: dict[str | None, dict[str, Any] | None] = {}
        self._message_numbers: dict[Message, int] = {}  # Equal messages share one.
        # Where each message is in the trace's list, by its number and how often its request has had it.
        self._message_indexes: dict[tuple[int, int], int] = {}

    def elapsed(self) -> float:
        """Return the seconds since the recording began."""
        return round(time.monotonic() - self._started, 4)

    def add(self, event: E, **changes: Any) -> E:
        """Append a copy of the event with its number, turn, time and these changes, and return that copy.

        An event that already has a time keeps it.
        """
        if isinstance(event, UserTurn):
            self.turn += 1
            if not event.resumes:
                self.user_input = event.input
                self._own_calls.start_turn(event.input)
            self.refusal_reasons = event.refusal_reasons
            self.last_call = None
        at = event.at or self.elapsed()
        stamped = replace(event, n=len(self.events) + 1, turn=self.turn, at=at, **changes)
        self.events.append(stamped)
        if isinstance(stamped, ToolCall):
            self.last_call = stamped
        elif isinstance(stamped, ModelAnswer):
            self._note_answer(stamped)
        return stamped

    def amend(self, call: ToolCall | HeldBack) -> None:
        """Put an event in the place of the call with its number, which was recorded before its result."""
        self.events[call.n - 1] = call
        if self.last_call and self.last_call.n == call.n:
            self.last_call = call if isinstance(call, ToolCall) else None

    def extend_stderr(self, text: str) -> None:
        """Add to the latest reply what the agent has logged after it."""
        reply = next(event for event in reversed(self.events) if isinstance(event, Reply))
        self.events[reply.n - 1] = replace(reply, stderr=reply.stderr + text)

    def warn(self, check: str, message: str) -> None:
        """Keep a warning with the trace. Its message says how to settle it."""
        self.warnings.append(TraceWarning(check, message, len(self.events) or None))

    def _note_answer(self, answer: ModelAnswer) -> None:
        if self.on_answer:
            self.on_answer(answer)
        if not answer.fault:
            for call in answer.calls:
                args = call.args
                self._open_calls.append(OpenCall(call.id, call.name, args, answer.n))
            if output := answer.output:
                args = output.args
                opened = OpenCall(output.id, output.name, args, answer.n, recorded=True, is_output=True)
                self._open_calls.append(opened)
            self._model_call_ids.update(call.id for call in self._open_calls if call.round == answer.n)

    def _reopen_output(self, call: OpenCall) -> None:
        """Make an ordinary call of what was taken for an output, since the agent treats it as a tool."""
        assert call.round
        answer = self.events[call.round - 1]
        assert isinstance(answer, ModelAnswer)
        assert answer.output
        self.events[call.round - 1] = replace(answer, calls=(*answer.calls, answer.output), output=None)
        call.is_output = False
        call.recorded = False

    def add_request(
        self,
        protocol: str,
        model: str,
        messages: Sequence[Message],
        tools: Sequence[ToolOffer] = (),
        *,
        stream: bool = False,
        rejected: str | None = None,
        schema: str | None = None,
        json_schema: dict[str, Any] | None = None,
        attached: Iterable[str] = (),
    ) -> ModelRequest:
        """Add a model request, with only those messages, tools and schema that no earlier request had."""
        new_messages, spans = self._index_messages(messages)
        new_tools = tuple(tool for tool in tools if self._offers.get(tool.name) != tool)
        self._offers.update((tool.name, tool) for tool in new_tools)
        new_schema = None if self._schemas.get(schema) == json_schema else json_schema
        self._schemas[schema] = json_schema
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
                schema=schema,
                new_schema=new_schema,
                attached=tuple(attached),
            )
        )

    def _index_messages(self, messages: Sequence[Message]) -> tuple[tuple[Message, ...], Spans]:
        """Return the messages that are new to the trace, and the spans that make up this request."""
        new_messages: list[Message] = []
        spans: list[tuple[int, int]] = []
        seen: dict[int, int] = {}
        for message in messages:
            # Hashing a message is slow, and every request repeats all that came before.
            number = self._message_numbers.setdefault(message, len(self._message_numbers))
            seen[number] = seen.get(number, 0) + 1
            key = (number, seen[number])
            if key not in self._message_indexes:
                self._message_indexes[key] = len(self._message_indexes)
                new_messages.append(message)
            index = self._message_indexes[key]
            if spans and spans[-1][1] == index:
                spans[-1] = (spans[-1][0], index + 1)
            else:
                spans.append((index, index + 1))
        return tuple(new_messages), tuple(spans)

    def match_open_call(self, name: str, args: Any) -> OpenCall | None:
        """Find the requested call that a backend call carries out or retries, and mark it as recorded.

        Agents may alter arguments, so a call of the same name will do if none has the same arguments.
        """
        same_name = [call for call in self._open_calls if call.name == name]
        candidates = _with_arguments(same_name, args) or same_name
        if not candidates:
            return None
        match = next((call for call in candidates if not call.recorded), candidates[0])
        if match.is_output:
            self._reopen_output(match)
        match.recorded = True
        return match

    def close_open_calls(self, messages: Sequence[Message]) -> list[tuple[OpenCall, Message]]:
        """Close the calls whose results are in these messages. Return those not recorded, with the result.

        The calls that the agent's own code made are among them.
        """
        positions = {message.call_id: at for at, message in enumerate(messages) if message.role == "tool"}
        if not positions:
            return []
        closed = [(call, positions[call.id]) for call in self._open_calls if call.id in positions]
        self._open_calls = [call for call in self._open_calls if call.id not in positions]
        for call, position in closed:
            if call.is_output and not is_output_receipt(messages[position].text):
                offer = self._offers.get(call.name) or ToolOffer(call.name)
                if not is_marked_output(offer):
                    self._reopen_output(call)
        if own := self._close_own_calls(messages):
            # Parallel calls keep the order in which they were requested.
            first = min((position for _, position in closed), default=0)
            closed = [each for each in own if each[1] < first] + closed
            closed += [each for each in own if each[1] >= first]
        return [(call, messages[position]) for call, position in closed if not call.recorded]

    def _close_own_calls(self, messages: Sequence[Message]) -> list[tuple[OpenCall, int]]:
        """Return the new calls that have the agent's ids, each with the position of its result."""
        own_calls = self._own_calls.find_new(messages, self._model_call_ids)
        renamed = _take_renamed(self._open_calls, own_calls)
        closed = []
        for own in own_calls:
            unrequested = OpenCall(own.id, own.name, own.args, None, opens_prompt=own.opens_prompt)
            closed.append((renamed.get(own.position, unrequested), own.position))
        return closed

    def hold_back(self, call: OpenCall, result: str | None = None) -> None:
        """Record that a requested call was not made. `result` is what the model was sent instead."""
        self.add(HeldBack(name=call.name, args=call.args, call_id=call.id, round=call.round, told=result))

    def hold_back_open_calls(self, except_tools: Collection[str] = ()) -> None:
        """Record as held back each requested call that has come to nothing so far."""
        for call in self._open_calls:
            if not call.recorded and call.name not in except_tools:
                call.recorded = True
                self.hold_back(call)
