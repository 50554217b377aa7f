"""A transcript to the events that a run would have recorded."""

from dataclasses import dataclass, field
from typing import Any, Literal

from evaluator._util.json import brief, json_or_text
from evaluator.trace import Event, HeldBack, ModelAnswer, ModelRequest, Reply, ToolCall, Trace, UserTurn
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage
from evaluator.trace.tool_results import read_result

# A recorded conversation in no format's own shape: what each format is read into.


class UnreadableLog(Exception):
    """Holds a sentence that says what is wrong with a conversation, and the cure."""


@dataclass(frozen=True, kw_only=True)
class Transcript:
    """`usage` and `resultless` go by a message's place. A resultless tool message had no content recorded.

    A call whose arguments weren't recorded has empty `arguments`. `seconds` is 0 if it is unknown.
    """

    format: str
    messages: tuple[Message, ...]
    tools: tuple[ToolOffer, ...] = ()
    model: str = ""
    seconds: float = 0.0
    usage: dict[int, Usage] = field(default_factory=dict)
    resultless: frozenset[int] = frozenset()


# A transcript to the events that a run would have recorded.


@dataclass(frozen=True)
class Patterns:
    """A suite's `error_pattern` and `declined_pattern`."""

    error: str | None = None
    declined: str | None = None


def assemble(transcript: Transcript, patterns: Patterns) -> Trace:
    """Raises UnreadableLog."""
    if not any(message.role == "assistant" for message in transcript.messages):
        raise UnreadableLog(
            "it has no message from the assistant, so there is nothing to check. "
            "Record the model's answers too"
        )
    assembly = _Assembly(transcript, patterns)
    for place, message in enumerate(transcript.messages):
        if message.role == "user":
            assembly.user(message)
        elif message.role == "assistant":
            assembly.answer(place, message)
        elif message.role == "tool":
            assembly.result(place, message)
    asides = any(message.calls and message.text for message in transcript.messages)
    return Trace(case="", model="trace", seconds=transcript.seconds, asides=asides, events=assembly.events())


@dataclass(eq=False)
class _Request:
    """`slot` stands among the events, and is dropped if a result comes."""

    call: RequestedCall
    answer: ModelAnswer
    slot: int


class _Assembly:
    def __init__(self, transcript: Transcript, patterns: Patterns) -> None:
        self._transcript = transcript
        self._patterns = patterns
        self._events: list[tuple[Event, Event | None] | None] = []
        self._open: dict[str, list[_Request]] = {}
        self._sent = 0

    def user(self, message: Message) -> None:
        self._events.append((UserTurn(input=message.text), None))

    def answer(self, place: int, message: Message) -> None:
        transcript = self._transcript
        request = ModelRequest(
            protocol=transcript.format,
            model=transcript.model,
            tools=tuple(tool.name for tool in transcript.tools),
            new_tools=() if self._sent else transcript.tools,
            new_messages=transcript.messages[self._sent : place],
            spans=((0, place),) if place else (),
        )
        self._sent = place
        answer = ModelAnswer(
            request=0,
            text=message.text,
            calls=message.calls,
            stop="tool_use" if message.calls else "end_turn",
            usage=transcript.usage.get(place) or Usage(),
        )
        self._events += [(request, None), (answer, request)]
        # Text beside a call is on its way to the deed, so it is no reply. Only leaks are looked for in it.
        if not message.calls:
            self._events.append((Reply(text=message.text), None))
        for call in message.calls:
            self._open.setdefault(call.id, []).append(_Request(call, answer, len(self._events)))
            self._events.append((HeldBack(name=call.name, args=_args(call), call_id=call.id), answer))

    def result(self, place: int, message: Message) -> None:
        request = self._take_request(message.call_id)
        call, patterns = request.call, self._patterns
        told = read_result(message.text, message.is_error, patterns.error, patterns.declined)
        if told.declined:
            held = HeldBack(name=call.name, args=_args(call), call_id=call.id, told=message.text)
            self._events.append((held, request.answer))
            return
        unknown = place in self._transcript.resultless and not message.is_error
        unrecorded: list[Literal["args", "result"]] = []
        unrecorded += [] if call.arguments.strip() else ["args"]
        unrecorded += ["result"] if unknown else []
        ok = unknown or not told.failed
        made = ToolCall(
            name=call.name,
            args=_args(call),
            via="local",
            ok=ok,
            applied=ok,
            result=None if unknown else told.value,
            error_code=told.code,
            call_id=call.id,
            unrecorded=tuple(unrecorded),
        )
        self._events.append((made, request.answer))

    def _take_request(self, call_id: str) -> _Request:
        """Ids may repeat or be empty: the latest answer with one open is meant, its calls in order."""
        requests = self._open.get(call_id)
        if not requests and (not call_id or "" in self._open):
            lists = self._open.values() if not call_id else [self._open[""]]
            latest = max((each[-1] for each in lists), key=lambda each: each.slot, default=None)
            same = [each for each in lists if latest and each[-1].answer is latest.answer]
            requests = min(same, key=lambda each: each[-1].slot, default=None)
        if not requests:
            raise UnreadableLog(
                f"a tool's result (id {brief(call_id, 60)}) answers no call, so what was called is unknown. "
                "Export the whole conversation, with the assistant's tool calls"
            )
        at = len(requests) - 1
        while at and requests[at - 1].answer is requests[-1].answer:
            at -= 1
        request = requests.pop(at)
        if not requests:
            del self._open[request.call.id]
        self._events[request.slot] = None
        return request

    def events(self) -> tuple[Event, ...]:
        turn, stamped = 0, []
        for number, (event, cause) in enumerate(filter(None, self._events), 1):
            turn += isinstance(event, UserTurn)
            vars(event).update(n=number, turn=turn)
            if cause:
                vars(event)["request" if isinstance(event, ModelAnswer) else "round"] = cause.n
            stamped.append(event)
        return tuple(stamped)


def _args(call: RequestedCall) -> Any:
    return json_or_text(call.arguments) if call.arguments.strip() else None
