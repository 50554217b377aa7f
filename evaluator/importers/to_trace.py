"""The Transcript that every log format is read into, and its conversion to a Trace."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from evaluator._util.json import brief, json_or_text
from evaluator.trace import Event, HeldBack, ModelAnswer, ModelRequest, Reply, ToolCall, Trace, UserTurn
from evaluator.trace.events import FAILED_RUN, TraceWarning
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage
from evaluator.trace.output_tools import is_marked_output, is_named_as_class, is_output_receipt
from evaluator.trace.result_rules import ResultRules
from evaluator.trace.tool_results import follow_edit, local_call_event, reports_success

# Gives the rules for the results of the tool with this name.
RulesFor = Callable[[str], ResultRules]

_MAX_UNREAD_SHOWN = 3
# A call as Python prints it, and as models without native calls write it.
_PRINTED_CALL = re.compile(r"\s*\[?\w{0,40}(?:ToolCall|ToolUse|FunctionCall)\w{0,20}\(\w+=")
_WRITTEN_CALL_MARKS = ("<tool_call>", "<function_calls>", "<function=", "\nAction Input:")


class UnreadableLog(Exception):
    """A conversation can't be read. The message says what is wrong, and how to fix it."""


@dataclass(frozen=True, kw_only=True)
class Transcript:
    """A recorded conversation, independent of the format that it was logged in.

    `usage` and `resultless` refer to messages by index. `resultless` lists the tool messages whose content
    wasn't recorded. A call whose arguments weren't recorded has empty `arguments`. `seconds` is 0 if unknown.
    `told` has, by index too, what the model was sent where that differs from the tool's own result.
    `retold` has the result that a later request gave in its place.
    `prompts` are system prompts. Those that `messages` lacks count as sent with the first request.
    `cut_off` is the stop reason of the last message, if that is unfinished.
    `unread` describes each thing that the log holds and that wasn't understood.
    `shown` is what the user saw in the place of the last message, if the log gives that.
    `failure` is the error that ended the agent's run, if the log records one. It may be blank.
    Locks hash these fields by name, so don't rename them.
    """

    format: str
    messages: tuple[Message, ...]
    tools: tuple[ToolOffer, ...] = ()
    model: str = ""
    seconds: float = 0.0
    usage: dict[int, Usage] = field(default_factory=dict)
    resultless: frozenset[int] = frozenset()
    told: dict[int, str] = field(default_factory=dict)
    retold: dict[int, str] = field(default_factory=dict)
    prompts: tuple[str, ...] = ()
    cut_off: str = ""
    unread: tuple[str, ...] = ()
    shown: str | None = None
    failure: str | None = None


def build_trace(transcript: Transcript, rules_for: RulesFor) -> Trace:
    """Return the trace that a run of this conversation would have recorded. Raises UnreadableLog."""
    if not any(message.role == "assistant" for message in transcript.messages):
        raise UnreadableLog(
            "it has no message from the assistant, so there is nothing to check. "
            "Record the model's answers too"
        )
    builder = _EventBuilder(transcript, rules_for)
    for index, message in enumerate(transcript.messages):
        if message.role == "user":
            builder.add_user_turn(message)
        elif message.role == "assistant":
            builder.add_answer(index, message)
        elif message.role == "tool":
            builder.add_result(index, message)
    builder.finish_turn()
    return Trace(
        case="",
        model="trace",
        seconds=transcript.seconds,
        asides=any(message.calls and message.text for message in transcript.messages),
        events=builder.numbered_events(),
        warnings=(*_unread_warnings(transcript), *builder.warnings, *_ending_warnings(transcript)),
    )


def _unread_warnings(transcript: Transcript) -> tuple[TraceWarning, ...]:
    """Return one warning for all that wasn't understood, or none."""
    unread = list(transcript.unread)
    for message in transcript.messages:
        if message.role == "assistant" and not message.calls and _looks_like_call(message.text):
            unread.append(f"the reply {brief(message.text, 60)} may be a tool call, written as text")
    distinct = list(dict.fromkeys(unread))
    if not distinct:
        return ()
    shown = "; ".join(distinct[:_MAX_UNREAD_SHOWN])
    if len(distinct) > _MAX_UNREAD_SHOWN:
        shown += f"; and {len(distinct) - _MAX_UNREAD_SHOWN} more"
    text = f"a call or a reply may have been missed: {shown}. Log the messages as they went to the provider"
    return (TraceWarning("unread_content", text),)


def _ending_warnings(transcript: Transcript) -> Iterator[TraceWarning]:
    """Warn of a run that failed, or else of one whose answer never reached the user."""
    if transcript.failure is not None:
        quote = f" ({brief(transcript.failure)})" if transcript.failure else ""
        message = f'the log says that the agent\'s run failed{quote}. Fix the cause, or expect "error: any"'
        yield TraceWarning(FAILED_RUN, message)
    elif transcript.shown == "":
        message = "the log's \"reply\" is blank. If the user saw the model's text, leave that key out"
        yield TraceWarning("empty_reply", message)


def _looks_like_call(text: str) -> bool:
    return bool(_PRINTED_CALL.match(text)) or any(mark in text for mark in _WRITTEN_CALL_MARKS)


@dataclass(eq=False, slots=True)
class _Slot:
    """An event that has no number yet.

    `cause` is the request behind an answer, or the answer behind a call.
    """

    event: Event
    position: int
    cause: "_Slot | None"
    removed: bool = False
    number: int = 0


@dataclass(frozen=True, slots=True)
class _OpenCall:
    """A requested call that has no result yet. `placeholder` is its HeldBack event, until a result comes."""

    call: RequestedCall
    answer: _Slot
    placeholder: _Slot
    is_output: bool = False


class _EventBuilder:
    """Turns a transcript's messages into events, and pairs each result with its call."""

    def __init__(self, transcript: Transcript, rules_for: RulesFor) -> None:
        self._transcript = transcript
        self._rules_for = rules_for
        self.warnings: list[TraceWarning] = []
        self._slots: list[_Slot] = []
        self._open_calls: dict[str, list[_OpenCall]] = {}
        self._messages_sent = 0
        self._reply: Reply | None = None
        in_messages = {message.text.strip() for message in transcript.messages if message.role == "system"}
        others = [text for text in transcript.prompts if text.strip() not in in_messages]
        self._prompts = [Message("system", text) for text in others]
        self._has_requested = False
        self._offers = {tool.name: tool for tool in transcript.tools}

    def add_user_turn(self, message: Message) -> None:
        self.finish_turn()
        self._add(UserTurn(input=message.text))

    def add_answer(self, index: int, message: Message) -> None:
        request = self._add(self._request_before(index))
        self._messages_sent = index
        results, is_last = self._what_follows(index)
        output = next((call for call in message.calls if self._is_output(call, results.get(call.id))), None)
        ends_log = index == len(self._transcript.messages) - 1
        cut_off = self._transcript.cut_off if ends_log else ""
        event = ModelAnswer(
            request=0,
            text=message.text,
            calls=tuple(call for call in message.calls if call is not output),
            output=output,
            stop="tool_use" if message.calls else cut_off or "end_turn",
            usage=self._transcript.usage.get(index) or Usage(),
        )
        answer = self._add(event, request)
        # Text that accompanies a tool call is not the reply. It is only searched for leaks.
        if not message.calls:
            shown = self._transcript.shown if ends_log else None
            self._add(Reply(text=shown or message.text))
        for call in message.calls:
            placeholder = self._add(HeldBack(name=call.name, args=_parse_args(call), call_id=call.id), answer)
            placeholder.removed = call is output
            opened = _OpenCall(call, answer, placeholder, is_output=call is output)
            self._open_calls.setdefault(call.id, []).append(opened)
        # If the model is asked again in this turn, the agent didn't take the output for its reply.
        if output and is_last:
            self._reply = Reply(text=output.arguments)

    def finish_turn(self) -> None:
        """Add the reply that an output tool gave. It follows the results of the calls made beside it."""
        if self._reply:
            self._add(self._reply)
        self._reply = None

    def _what_follows(self, index: int) -> tuple[dict[str, str], bool]:
        """Return the results that follow an answer, by call id, and whether the answer ends its turn."""
        messages = self._transcript.messages
        results = {}
        for position in range(index + 1, len(messages)):
            message = messages[position]
            if message.role == "tool":
                results[message.call_id] = message.text
            elif message.role != "system":
                return results, message.role == "user"
        return results, True

    def _is_output(self, call: RequestedCall, result: str | None) -> bool:
        """Say whether a call only carries the structured answer. `result` is None if none follows."""
        if self._rules_for(call.name).is_declared or not call.arguments.strip():
            return False
        if is_marked_output(self._offers.get(call.name) or ToolOffer(call.name)):
            return True
        if result is None:
            return self._offers.keys() == {call.name} and is_named_as_class(call.name)
        return is_output_receipt(result)

    def add_result(self, index: int, message: Message) -> None:
        open_call = self._pop_open_call(message.call_id)
        open_call.placeholder.removed = True
        if not open_call.is_output:
            self._add(self._call_event(open_call.call, index, message), open_call.answer)

    def numbered_events(self) -> tuple[Event, ...]:
        """Return the events with their numbers, their turns and the numbers of their causes."""
        events: list[Event] = []
        turn = 0
        for slot in self._slots:
            if slot.removed:
                continue
            if isinstance(slot.event, UserTurn):
                turn += 1
            slot.number = len(events) + 1
            stamp: dict[str, Any] = {"n": slot.number, "turn": turn}
            if slot.cause and isinstance(slot.event, ModelAnswer):
                stamp["request"] = slot.cause.number
            elif slot.cause:
                stamp["round"] = slot.cause.number
            events.append(replace(slot.event, **stamp))
        return tuple(events)

    def _add(self, event: Event, cause: _Slot | None = None) -> _Slot:
        slot = _Slot(event, len(self._slots), cause)
        self._slots.append(slot)
        return slot

    def _request_before(self, index: int) -> ModelRequest:
        """Return the request that the message at `index` answers. It holds every earlier message."""
        transcript = self._transcript
        prompts = [] if self._has_requested else self._prompts
        self._has_requested = True
        count = len(self._prompts) + index
        return ModelRequest(
            protocol=transcript.format,
            model=transcript.model,
            tools=tuple(tool.name for tool in transcript.tools),
            new_tools=() if self._messages_sent else transcript.tools,
            new_messages=(*prompts, *map(self._as_sent, range(self._messages_sent, index))),
            spans=((0, count),) if count else (),
        )

    def _as_sent(self, index: int) -> Message:
        message = self._transcript.messages[index]
        told = self._transcript.told.get(index)
        return message if told is None else replace(message, text=told)

    def _call_event(self, call: RequestedCall, index: int, message: Message) -> ToolCall | HeldBack:
        """Return the event for a call whose result is `message`."""
        name, args, message = follow_edit(call.name, _parse_args(call), message)
        rules = self._rules_for(name)
        event = local_call_event(name, args, message, rules)
        if isinstance(event, HeldBack) and index in self._transcript.retold:
            later = Message("tool", self._transcript.retold[index])
            if reports_success(later, rules, args):  # It was run after a yes.
                event = local_call_event(name, args, later, rules)
        if isinstance(event, HeldBack):
            return replace(event, call_id=call.id)
        if event.ok and index in self._transcript.told:
            event = self._with_told_failure(event, self._as_sent(index))
        unrecorded: list[Literal["args", "result"]] = []
        if not call.arguments.strip():
            unrecorded.append("args")
        if index in self._transcript.resultless and not message.is_error:
            unrecorded.append("result")
            event = replace(event, ok=True, applied=True, result=None)
        return replace(event, call_id=call.id, unrecorded=tuple(unrecorded))

    def _with_told_failure(self, call: ToolCall, message: Message) -> ToolCall:
        """Weigh a success against a failure that the model was told. It stands unless its result is empty."""
        as_told = local_call_event(call.name, call.args, message, self._rules_for(call.name))
        if isinstance(as_told, HeldBack) or as_told.ok or as_told.may_have_worked:
            return call
        if call.result in (None, "", "None", {}):
            return as_told
        text = (
            f"the span of {brief(call.name, 80)} has the result {brief(call.result, 80)}, but the model was "
            f"told {brief(as_told.result, 80)}. It counts as a success. If it failed, record that on its span"
        )
        self.warnings.append(TraceWarning("wrong_tool_result", text))
        return call

    def _pop_open_call(self, call_id: str) -> _OpenCall:
        """Remove and return the call that a result answers.

        Ids may repeat or be empty. The result then goes to the latest answer that has such a call open,
        and within that answer to the first one.
        """
        candidates = self._candidates(call_id)
        if not candidates:
            raise UnreadableLog(
                f"a tool's result (id {brief(call_id, 60)}) answers no call, so what was called is unknown. "
                "Export the whole conversation, with the assistant's tool calls"
            )
        index = len(candidates) - 1
        while index and candidates[index - 1].answer is candidates[-1].answer:
            index -= 1
        open_call = candidates.pop(index)
        if not candidates:
            del self._open_calls[open_call.call.id]
        return open_call

    def _candidates(self, call_id: str) -> list[_OpenCall]:
        """Return the list of open calls to choose from. An empty id, on either side, matches any id."""
        if call_id in self._open_calls:
            return self._open_calls[call_id]
        if call_id:
            return self._open_calls.get("", [])
        # The latest answer comes first, and within it the earliest call.
        return min(
            self._open_calls.values(),
            key=lambda calls: (-calls[-1].answer.position, calls[-1].placeholder.position),
            default=[],
        )


def _parse_args(call: RequestedCall) -> Any:
    if not call.arguments.strip():
        return None
    return json_or_text(call.arguments)
