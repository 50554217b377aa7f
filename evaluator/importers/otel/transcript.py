"""Builds a conversation's messages from its steps, in time order.

Spans repeat each other. One call may be in a model's answer, in a tool's span, and in the history of every
later request, and so may a user's turn or a reply. Each must enter the transcript once.
"""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evaluator._util.json import brief, json_or_text
from evaluator.importers.otel.messages import SpanMessage
from evaluator.importers.otel.tree import SpanStep, is_same_tool
from evaluator.importers.to_trace import Transcript, UnreadableLog
from evaluator.protocols.common import as_object
from evaluator.trace.messages import Message, RequestedCall, Role, Usage

_CAPTURE_HINT = "Turn on the capture of message content where the spans are recorded"

# What a call or a text is looked up by. Its first item says what the others are.
_Key = tuple[str, ...]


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
    if not any(message.role == "assistant" for message in writer.messages):
        raise UnreadableLog(
            f"its spans hold no reply and no tool call, so there is nothing to check. {_CAPTURE_HINT}"
        )
    visible_first = sorted(steps, key=lambda step: (step.internal, step.start))
    tools = {}
    for step in visible_first:
        tools.update({tool.name: tool for tool in step.tools})
    return Transcript(
        format="spans",
        messages=tuple(writer.messages),
        tools=tuple(tools.values()),
        model=next((step.name for step in visible_first if step.kind != "tool" and step.name), ""),
        seconds=seconds,
        usage=writer.usage(),
        resultless=frozenset(writer.resultless),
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


@dataclass(eq=False, slots=True)
class _Call:
    """One tool call, with what the spans so far have shown of it.

    It is `reported` once a model has been sent its result, and `stale` once its model has gone on.
    """

    id: str
    name: str
    arguments: str
    result: str | None = None
    failed: bool = False
    has_span: bool = False
    reported: bool = False
    stale: bool = False


@dataclass(eq=False)
class _Draft:
    """A message that is no tool result. Later spans may still complete its calls."""

    role: Role
    text: str = ""
    calls: list[_Call] = field(default_factory=list)


class _TranscriptBuilder:
    """Follows the steps through time, and lists what is new in each.

    Among `items`, a call stands for its result, and token counts belong to the answer before them.
    """

    def __init__(self, has_tool_spans: bool) -> None:
        self.items: list[_Draft | _Call | Usage] = []
        # A model stopped to call a tool, and no span has shown the call yet.
        self.awaiting_tool_span = False
        self._has_tool_spans = has_tool_spans
        self._calls = _CallIndex()
        self._completed: set[_Call] = set()
        self._running: dict[SpanStep, _Call] = {}
        # The calls in each agent's latest answer, by trace id and owner.
        self._latest_calls: dict[tuple[str, SpanStep | None], list[_Call]] = {}
        self._text_counts: Counter[_Key] = Counter()
        self._last_message: _Key = ()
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
        was_awaiting = self.awaiting_tool_span
        requests = [message for message in step.outputs if message.calls]
        for message in requests:
            calls = self._add_calls(_visible_text(step, message), message.calls)
            self._latest_calls.setdefault((step.trace_id, step.owner), []).extend(calls)
        # This step's own calls don't stand in for one that an earlier step left unseen.
        self.awaiting_tool_span = was_awaiting or (step.wants_tool and not requests)

    def finish(self, step: SpanStep) -> None:
        """Add a step's results, its reply and its token counts."""
        if step.kind == "tool":
            self._finish_tool(step)
        for message in step.outputs:
            if message.role == "tool":
                call = self._calls.by_id.get(message.call_id) or self._calls.oldest_unreported()
                self._report_result(message, call)
        replies = _final_replies(step.outputs)
        if replies and not step.internal and not step.wants_tool:
            self._add_text("assistant", "\n".join(replies))
        if step.usage:
            self.items.append(step.usage)

    def _begin_tool(self, step: SpanStep) -> None:
        call = self._calls.match_span(step)
        if call is None:
            [call] = self._add_calls("", [RequestedCall(step.call_id, step.name, step.arguments)])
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

    def _read_history(self, step: SpanStep) -> None:
        """Add whatever in a step's inputs no earlier step has shown."""
        new_texts = set() if step.internal else self._find_new_texts(step)
        history = _History(step.inputs)
        for index, message in enumerate(step.inputs):
            if message.role == "tool":
                self._report_result(message, self._calls.match_result(message.call_id, history))
            elif message.calls:
                self._read_past_calls(_visible_text(step, message), message.calls, history)
            elif index in new_texts and message.text is not None:
                self._add_text("user" if message.role == "user" else "assistant", message.text)
            elif message.role == "system" and message.text and not self.items and not step.internal:
                self.items.append(_Draft("system", message.text))

    def _read_past_calls(self, text: str, requests: Sequence[RequestedCall], history: "_History") -> None:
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
        counts: Counter[_Key] = Counter()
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

    def _add_calls(self, text: str, requests: Sequence[RequestedCall]) -> list[_Call]:
        """Add an answer that requests new calls, and return them."""
        calls = [self._calls.add(request) for request in requests]
        self.items.append(_Draft("assistant", text, calls))
        self._last_message = ("call",)
        self.awaiting_tool_span = False
        if text:
            self._text_counts[_text_key("assistant", text)] += 1
        return calls

    def _report_result(self, message: SpanMessage, call: _Call | None) -> None:
        """Note that a model was sent `message` as the result of `call`."""
        if call is None:
            raise UnreadableLog(
                f"a tool's result (id {brief(message.call_id, 60)}) answers no call, so what was called is "
                "unknown. Export every trace of the conversation"
            )
        if not call.reported:
            call.reported = True
            call.failed = call.failed or message.is_error
            if call.result is None:
                call.result = message.text
        if message.call_id:
            self._calls.by_id.setdefault(message.call_id, call)
        self._complete(call)

    def _complete(self, call: _Call) -> None:
        """Put a call's result at this point of the transcript, unless it has a place already."""
        if call not in self._completed:
            self._completed.add(call)
            self.items.append(call)


def _text_key(role: str, text: str | None) -> _Key:
    return (role, (text or "").strip())


def _visible_text(step: SpanStep, message: SpanMessage) -> str:
    if step.internal:
        return ""
    return message.text or ""


def _trailing_user_turns(inputs: list[SpanMessage]) -> tuple[list[int], _Key]:
    """Return the indexes of the user's turns at the end of a history, and the message before them."""
    turns: list[int] = []
    preceding: _Key = ()
    for index, message in enumerate(inputs):
        if message.role == "user":
            turns.append(index)
        elif message.role != "system":
            turns = []
            preceding = _text_key(message.role, message.text)
    return turns, preceding


def _final_replies(outputs: list[SpanMessage]) -> list[str]:
    """Return the texts after the last call or result. Text is no reply while a call awaits its result."""
    replies: list[str] = []
    awaits_result = False
    for message in outputs:
        if message.calls or message.role == "tool":
            replies = []
            awaits_result = bool(message.calls)
        elif message.role == "assistant" and not awaits_result:
            replies.append(message.text or "")
    return replies


class _History:
    """The state of one pass over a request's history."""

    def __init__(self, inputs: list[SpanMessage]) -> None:
        self.result_ids = {message.call_id for message in inputs if message.role == "tool"}
        self.call_counts: Counter[_Key] = Counter()
        # The calls passed so far that have had no result, by id. Under "" are those whose id no result has.
        self.unanswered: defaultdict[str, deque[_Call]] = defaultdict(deque)

    def await_result(self, call_id: str, call: _Call) -> None:
        if call_id not in self.result_ids:
            call_id = ""
        self.unanswered[call_id].append(call)


class _CallIndex:
    """The calls so far. It finds the one that a tool's span or a later history refers to."""

    def __init__(self) -> None:
        self.by_id: dict[str, _Call] = {}
        self._all: defaultdict[_Key, list[_Call]] = defaultdict(list)
        self._awaiting_span: defaultdict[_Key, deque[_Call]] = defaultdict(deque)
        self._unreported: deque[_Call] = deque()

    def add(self, request: RequestedCall) -> _Call:
        call = _Call(request.id, request.name, request.arguments)
        content_key = _content_key(call.name, call.arguments)
        for key in (("id", call.id, call.name), content_key):
            self._all[key].append(call)
        for key in (("id", call.id), content_key, ("name", call.name)):
            self._awaiting_span[key].append(call)
        self._unreported.append(call)
        if call.id:
            self.by_id[call.id] = call
        return call

    def match_span(self, step: SpanStep) -> _Call | None:
        """Return the requested call that a tool's span carries out, and give it the span's arguments."""
        call = self._find_request(step)
        if call is None:
            return None
        # What the tool received counts, unless the span holds it in some other form.
        received = as_object(json_or_text(step.arguments))
        requested = as_object(json_or_text(call.arguments))
        if not call.arguments or received.keys() & requested.keys() or (received and call.arguments == "{}"):
            call.arguments = step.arguments
        if step.call_id:
            self.by_id[step.call_id] = call
        return call

    def match_repeat(self, request: RequestedCall, history: _History) -> _Call | None:
        """Return the known call that a history repeats. Its n-th call of a kind is the n-th known one."""
        id_key = ("id", request.id, request.name)
        content_key = _content_key(request.name, request.arguments)
        history.call_counts.update((id_key, content_key))
        call = None
        if request.id:
            call = self._nth(id_key, history)
        call = call or self._find_by_content(request, content_key, history)
        if call and not call.arguments:
            call.arguments = request.arguments
        return call

    def match_result(self, call_id: str, history: _History) -> _Call | None:
        """Return the call that a result in a history answers."""
        if history.unanswered[call_id]:
            return history.unanswered[call_id].popleft()
        if call_id in self.by_id:
            return self.by_id[call_id]
        if history.unanswered[""]:
            return history.unanswered[""].popleft()
        return self.oldest_unreported()

    def oldest_unreported(self) -> _Call | None:
        while self._unreported and self._unreported[0].reported:
            self._unreported.popleft()
        return next(iter(self._unreported), None)

    def _find_request(self, step: SpanStep) -> _Call | None:
        """Look for a span's call by id, then by name and arguments, and then by name alone."""
        if step.call_id:
            call = self._first_awaiting_span(("id", step.call_id)) or self.by_id.get(step.call_id)
            if call and not call.has_span and is_same_tool(call.name, step.name):
                return call
        if call := self._first_awaiting_span(_content_key(step.name, step.arguments)):
            return call
        call = self._first_awaiting_span(("name", step.name))
        if call and call.id and step.call_id:
            return None  # Two ids mean two calls.
        return call

    def _first_awaiting_span(self, key: _Key) -> _Call | None:
        queue = self._awaiting_span[key]
        while queue and (queue[0].has_span or queue[0].reported or queue[0].stale):
            queue.popleft()
        return next(iter(queue), None)

    def _find_by_content(self, request: RequestedCall, content_key: _Key, history: _History) -> _Call | None:
        """Look for a repeated call by its arguments, and then among those whose arguments are unknown."""
        # Some histories give a call another id than its result has. Otherwise a new id is a new call.
        id_is_reliable = request.id and request.id in history.result_ids
        for key in (content_key, _content_key(request.name, "")):
            if key != content_key:
                history.call_counts[key] += 1
            call = self._nth(key, history)
            if call and not (call.id and id_is_reliable):
                return call
        return None

    def _nth(self, key: _Key, history: _History) -> _Call | None:
        count = history.call_counts[key]
        if count > len(self._all[key]):
            return None
        return self._all[key][count - 1]


def _content_key(name: str, arguments: str) -> _Key:
    return ("content", name, json.dumps(json_or_text(arguments), sort_keys=True))


class _MessageWriter:
    """Turns the builder's items into messages, and gives each call a unique id."""

    def __init__(self, items: list[_Draft | _Call | Usage]) -> None:
        self.messages: list[Message] = []
        self.resultless: set[int] = set()
        self._ids: dict[_Call, str] = {}
        self._taken_ids: set[str] = set()
        # The tokens of an answer that isn't shown go to the last one that is, or else to the first.
        self._usage_by_answer: dict[int, list[Usage]] = {}
        self._current_usage: list[Usage] = []
        for item in items:
            if isinstance(item, Usage):
                self._current_usage.append(item)
            elif isinstance(item, _Call):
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

    def _write_result(self, call: _Call) -> None:
        if call.result is None:
            self.resultless.add(len(self.messages))
        message = Message("tool", call.result or "", call_id=self._ids[call], is_error=call.failed)
        self.messages.append(message)

    def _write_draft(self, draft: _Draft) -> None:
        if draft.role == "assistant":
            if self._usage_by_answer:
                self._current_usage = []
            self._usage_by_answer[len(self.messages)] = self._current_usage
        calls = tuple(RequestedCall(self._assign_id(call), call.name, call.arguments) for call in draft.calls)
        self.messages.append(Message(draft.role, draft.text, calls))

    def _assign_id(self, call: _Call) -> str:
        call_id = call.id
        if not call_id or call_id in self._taken_ids:
            call_id = f"{call.id}#{len(self._ids) + 1}"
        self._ids[call] = call_id
        self._taken_ids.add(call_id)
        return call_id
