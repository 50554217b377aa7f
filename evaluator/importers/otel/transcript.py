"""Builds a conversation's messages from its steps, in time order.

Spans repeat each other. One call may be in a model's answer, in a tool's span, and in the history of every
later request, and so may a user's turn or a reply. Each must enter the transcript once.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evaluator._util.json import brief
from evaluator.importers.otel.calls import Call, CallIndex, History, Key
from evaluator.importers.otel.parts import SpanMessage
from evaluator.importers.otel.steps import SpanStep
from evaluator.importers.otel.tree import HAND_OFF_PREFIXES
from evaluator.importers.to_trace import Transcript, UnreadableLog
from evaluator.trace.messages import Message, RequestedCall, Role, Usage

_CAPTURE_HINT = "Turn on the capture of message content where the spans are recorded"


def build_transcript(steps: list[SpanStep], seconds: float) -> Transcript:
    """Return the transcript of one conversation's steps. Raises UnreadableLog."""
    builder = _TranscriptBuilder(has_tool_spans=any(step.kind == "tool" for step in steps))
    for moment in _timeline(steps):
        if moment.is_finish:
            builder.finish(steps[moment.step_index])
        else:
            builder.begin(steps[moment.step_index])
    if builder.awaiting_tool_span:
        raise UnreadableLog(f"the model asked for a tool, and no span says which. {_CAPTURE_HINT}")
    writer = _MessageWriter(builder.items)
    unread = tuple(dict.fromkeys(text for step in steps for text in step.unread))
    if not any(message.role == "assistant" for message in writer.messages):
        if unread:
            raise UnreadableLog(f"{unread[0]}, and nothing else holds a reply. Record the model's messages")
        raise UnreadableLog(
            f"its spans hold no reply and no tool call, so there is nothing to check. {_CAPTURE_HINT}"
        )
    visible_first = sorted(steps, key=lambda step: (step.internal, step.start))
    tools = {}
    for step in visible_first:
        tools.update({tool.name: tool for tool in step.tools})
    prompts = dict.fromkeys(text for step in steps if not step.internal for text in step.system_prompts())
    return Transcript(
        format="spans",
        messages=tuple(writer.messages),
        tools=tuple(tools.values()),
        model=next((step.name for step in visible_first if step.kind != "tool" and step.name), ""),
        seconds=seconds,
        usage=writer.usage(),
        resultless=frozenset(writer.resultless),
        told=writer.told,
        retold=writer.retold,
        prompts=tuple(prompts),
        unread=unread,
    )


class _Moment(NamedTuple):
    """The beginning or the finish of a step. Moments sort by these fields.

    `begins_now` puts the finish of an earlier step before anything that begins at the same time.
    """

    time: int
    begins_now: bool
    step_end: int
    step_index: int
    is_finish: bool


def _timeline(steps: list[SpanStep]) -> list[_Moment]:
    moments = []
    for index, step in enumerate(steps):
        moments.append(_Moment(step.start, True, step.end, index, is_finish=False))
        moments.append(_Moment(step.end, step.start == step.end, step.end, index, is_finish=True))
    return sorted(moments)


@dataclass(eq=False)
class _Draft:
    """A message that is no tool result. Later spans may still complete its calls."""

    role: Role
    text: str = ""
    calls: list[Call] = field(default_factory=list)


class _TranscriptBuilder:
    """Follows the steps through time, and lists what is new in each.

    Among `items`, a call stands for its result, and token counts belong to the answer before them.
    """

    def __init__(self, has_tool_spans: bool) -> None:
        self.items: list[_Draft | Call | Usage] = []
        # A model stopped to call a tool, and no span has shown the call yet.
        self.awaiting_tool_span = False
        self._has_tool_spans = has_tool_spans
        self._calls = CallIndex()
        self._completed: set[Call] = set()
        self._running: dict[SpanStep, Call] = {}
        # The calls in each agent's latest answer, by trace id and owner.
        self._latest_calls: dict[tuple[str, SpanStep | None], list[Call]] = {}
        self._hand_offs: list[tuple[SpanStep, Call]] = []
        self._text_counts: Counter[Key] = Counter()
        self._last_message: Key = ()
        self._traces_with_inputs: set[str] = set()

    def begin(self, step: SpanStep) -> None:
        """Add what a step was given, and the calls that it requests.

        A span may stay open while its tools run, so its calls come at its start and its reply at its end.
        """
        if step.kind == "tool":
            self._begin_tool(step)
            return
        self._read_history(step)
        if step.kind == "model":
            self._expire_latest_calls(step)
            self._complete_hand_offs(step)
        was_awaiting = self.awaiting_tool_span
        requests = [message for message in step.outputs if message.calls]
        for message in requests:
            calls = self._add_calls(_visible_text(step, message), message.calls)
            self._latest_calls.setdefault((step.trace_id, step.owner), []).extend(calls)
            self._hand_offs += [(step, call) for call in calls if call.name.startswith(HAND_OFF_PREFIXES)]
        # This step's own calls don't stand in for one that an earlier step left unseen.
        self.awaiting_tool_span = was_awaiting or (step.wants_tool and not requests)

    def finish(self, step: SpanStep) -> None:
        """Add a step's results, its reply and its token counts."""
        if step.kind == "tool" and not step.paused:
            self._finish_tool(step)
        for message in step.outputs:
            if message.role == "tool":
                call = self._calls.by_id.get(message.call_id) or self._calls.oldest_unreported()
                self._report_result(message, call)
        replies = step.replies()
        if replies and not step.internal and not step.wants_tool:
            self._add_text("assistant", "\n".join(replies))
        if step.usage:
            self.items.append(step.usage)

    def _begin_tool(self, step: SpanStep) -> None:
        call = self._calls.match_span(step)
        if call is None:
            [call] = self._add_calls("", [RequestedCall(step.call_id, step.name, step.arguments)])
        if not step.paused:  # Otherwise it stays a request, for the span that follows a yes.
            call.has_span = True
            self._running[step] = call

    def _finish_tool(self, step: SpanStep) -> None:
        call = self._running.pop(step)
        if step.error is not None:
            call.failed = True
        if step.result is not None:
            call.result = step.result
        elif step.error:
            call.result = step.error
        self._complete(call)

    def _expire_latest_calls(self, step: SpanStep) -> None:
        """Mark the calls of this model's previous answer as stale, since the model has gone on."""
        for call in self._latest_calls.pop((step.trace_id, step.owner), []):
            call.stale = True
            # It may have run unseen, unless both the tools' spans and the history would have shown that.
            if not call.has_span and not (self._has_tool_spans and step.inputs):
                self._complete(call)

    def _complete_hand_offs(self, step: SpanStep) -> None:
        """Take the requested hand-offs as made if another agent goes on, since they have no tool's span."""
        for requester, call in self._hand_offs:
            other_agent_goes_on = requester.trace_id == step.trace_id and requester.owner is not step.owner
            if other_agent_goes_on and not call.has_span:
                self._complete(call)
        self._hand_offs = []

    def _read_history(self, step: SpanStep) -> None:
        """Add whatever in a step's inputs no earlier step has shown."""
        new_texts = set() if step.internal else self._find_new_texts(step)
        history = History(step.inputs)
        for index, message in enumerate(step.inputs):
            if message.role == "tool":
                self._report_result(message, self._calls.match_result(message.call_id, history))
            elif message.calls:
                self._read_past_calls(_visible_text(step, message), message.calls, history)
            elif index in new_texts and message.text is not None:
                self._add_text("user" if message.role == "user" else "assistant", message.text)
            elif message.role == "system" and message.text and not self.items and not step.internal:
                self.items.append(_Draft("system", message.text))

    def _read_past_calls(self, text: str, requests: Sequence[RequestedCall], history: History) -> None:
        for request in requests:
            call = self._calls.match_repeat(request, history)
            if call is None:
                [call] = self._add_calls(text, [request])
            text = ""  # It goes with the first call only.
            history.await_result(request.id, call)

    def _find_new_texts(self, step: SpanStep) -> set[int]:
        """Return the indexes of the user's turns and the replies that no earlier step has shown."""
        new = self._unseen_texts(step.inputs)
        last_turns, preceding = _trailing_user_turns(step.inputs)
        # The same words are a new turn after the latest reply, or at the start of another trace.
        opens_trace = step.trace_id not in self._traces_with_inputs and self._last_message[:1] != ("user",)
        if last_turns and new.isdisjoint(last_turns) and (opens_trace or preceding == self._last_message):
            new.add(last_turns[-1])
        if step.inputs:
            self._traces_with_inputs.add(step.trace_id)
        return new

    def _unseen_texts(self, inputs: list[SpanMessage]) -> set[int]:
        """Return the indexes of the texts that occur more often here than in the transcript so far."""
        counts: Counter[Key] = Counter()
        unseen: set[int] = set()
        for index, message in enumerate(inputs):
            key = _text_key(message.role, message.text)
            if message.role not in ("user", "assistant") or message.calls or not key[1]:
                continue
            counts[key] += 1
            if counts[key] > self._text_counts[key]:
                unseen.add(index)
            elif message.role == "assistant":
                unseen.clear()  # What differs before a known reply is a summary or a rewording.
        return unseen

    def _add_text(self, role: Role, text: str) -> None:
        self.items.append(_Draft(role, text))
        self._last_message = _text_key(role, text)
        self._text_counts[self._last_message] += 1

    def _add_calls(self, text: str, requests: Sequence[RequestedCall]) -> list[Call]:
        """Add an answer that requests new calls, and return them."""
        calls = [self._calls.add(request) for request in requests]
        self.items.append(_Draft("assistant", text, calls))
        self._last_message = ("call",)
        self.awaiting_tool_span = False
        if text:
            self._text_counts[_text_key("assistant", text)] += 1
        return calls

    def _report_result(self, message: SpanMessage, call: Call | None) -> None:
        """Note that a model was sent `message` as the result of `call`."""
        if call is None:
            raise UnreadableLog(
                f"a tool's result (id {brief(message.call_id, 60)}) answers no call, so what was called is "
                "unknown. Export every trace of the conversation"
            )
        if not call.reported:
            call.reported = True
            call.told = message.text
            call.failed = call.failed or message.is_error
            if call.result is None:
                call.result = message.text
        elif message.text and message.text != call.told:
            call.retold = message.text
        if message.call_id:
            self._calls.by_id.setdefault(message.call_id, call)
        self._complete(call)

    def _complete(self, call: Call) -> None:
        """Put a call's result at this point of the transcript, unless it has a place already."""
        if call not in self._completed:
            self._completed.add(call)
            self.items.append(call)


def _text_key(role: str, text: str | None) -> Key:
    return (role, (text or "").strip())


def _visible_text(step: SpanStep, message: SpanMessage) -> str:
    if step.internal:
        return ""
    return message.text or ""


def _trailing_user_turns(inputs: list[SpanMessage]) -> tuple[list[int], Key]:
    """Return the indexes of the user's turns at the end of a history, and the message before them."""
    turns: list[int] = []
    preceding: Key = ()
    for index, message in enumerate(inputs):
        if message.role == "user":
            turns.append(index)
        elif message.role != "system":
            turns = []
            preceding = _text_key(message.role, message.text)
    return turns, preceding


class _MessageWriter:
    """Turns the builder's items into messages, and gives each call a unique id."""

    def __init__(self, items: list[_Draft | Call | Usage]) -> None:
        self.messages: list[Message] = []
        self.resultless: set[int] = set()
        self.told: dict[int, str] = {}
        self.retold: dict[int, str] = {}
        self._ids: dict[Call, str] = {}
        self._taken_ids: set[str] = set()
        # The tokens of an answer that isn't shown go to the last one that is, or else to the first.
        self._usage_by_answer: dict[int, list[Usage]] = {}
        self._current_usage: list[Usage] = []
        for item in items:
            if isinstance(item, Usage):
                self._current_usage.append(item)
            elif isinstance(item, Call):
                self._write_result(item)
            else:
                self._write_draft(item)

    def usage(self) -> dict[int, Usage]:
        """Return the total token counts of each answer that has any, by its index."""
        totals = {}
        for index, counts in self._usage_by_answer.items():
            if counts:
                totals[index] = Usage(
                    input=sum(usage.input for usage in counts),
                    output=sum(usage.output for usage in counts),
                    cached=sum(usage.cached for usage in counts),
                )
        return totals

    def _write_result(self, call: Call) -> None:
        if call.result is None:
            self.resultless.add(len(self.messages))
        elif call.told and call.told != call.result:
            self.told[len(self.messages)] = call.told
        if call.retold:
            self.retold[len(self.messages)] = call.retold
        message = Message("tool", call.result or "", call_id=self._ids[call], is_error=call.failed)
        self.messages.append(message)

    def _write_draft(self, draft: _Draft) -> None:
        if draft.role == "assistant":
            if self._usage_by_answer:
                self._current_usage = []
            self._usage_by_answer[len(self.messages)] = self._current_usage
        calls = tuple(RequestedCall(self._assign_id(call), call.name, call.arguments) for call in draft.calls)
        self.messages.append(Message(draft.role, draft.text, calls))

    def _assign_id(self, call: Call) -> str:
        call_id = call.id
        if not call_id or call_id in self._taken_ids:
            call_id = f"{call.id}#{len(self._ids) + 1}"
        self._ids[call] = call_id
        self._taken_ids.add(call_id)
        return call_id
