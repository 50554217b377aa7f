"""A conversation's steps, in time order, to its messages."""

import json
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

from evaluator._util.json import brief, json_or_text
from evaluator.importers.otel.messages import SpanMessage
from evaluator.importers.otel.tree import SpanStep, same_tool
from evaluator.importers.to_trace import Transcript, UnreadableLog
from evaluator.protocols.common import as_object
from evaluator.trace.messages import Message, RequestedCall, Role, Usage

# Each call once, though a model's answer, a tool's span and every later request may all record it.


Key = tuple[str, ...]


@dataclass(eq=False, slots=True)
class Call:
    """`ran`: it has a tool's span. `told`: a model got its result. `stale`: its model has gone on."""

    id: str
    name: str
    arguments: str
    result: str | None = None
    failed: bool = False
    ran: bool = False
    told: bool = False
    stale: bool = False


def _by_content(name: str, arguments: str) -> Key:
    return ("content", name, json.dumps(json_or_text(arguments), sort_keys=True))


class Calls:
    def __init__(self) -> None:
        self._known: defaultdict[Key, list[Call]] = defaultdict(list)
        self._waiting: defaultdict[Key, deque[Call]] = defaultdict(deque)
        self._untold: deque[Call] = deque()
        self.by_id: dict[str, Call] = {}

    def add(self, asked: RequestedCall) -> Call:
        call = Call(asked.id, asked.name, asked.arguments)
        content = _by_content(call.name, call.arguments)
        for key in (("id", call.id, call.name), content):
            self._known[key].append(call)
        for key in (content, ("name", call.name)):
            self._waiting[key].append(call)
        self._waiting["id", call.id].append(call)
        self._untold.append(call)
        if call.id:
            self.by_id[call.id] = call
        return call

    def claim(self, step: SpanStep) -> Call | None:
        """The request that a tool's span carries out."""
        named = self.by_id.get(step.call_id)
        keys: list[Key] = [("id", step.call_id)] if step.call_id else []
        keys += [_by_content(step.name, step.arguments), ("name", step.name)]
        for key in keys:
            queue = self._waiting[key]
            while queue and (queue[0].ran or queue[0].told or queue[0].stale):
                queue.popleft()
            call = queue[0] if queue else named if key[0] == "id" else None
            if not call or call.ran or not same_tool(call.name, step.name):
                continue
            if key[0] == "name" and call.id and step.call_id:
                continue
            # What the tool got counts, unless the span holds it in some other form.
            got, asked = (as_object(json_or_text(text)) for text in (step.arguments, call.arguments))
            if not call.arguments or got.keys() & asked.keys() or (got and call.arguments == "{}"):
                call.arguments = step.arguments
            if step.call_id:
                self.by_id[step.call_id] = call
            return call
        return None

    def recall(self, asked: RequestedCall, met: Counter[Key], answered: set[str]) -> Call | None:
        """The call that a request's history repeats. `met` counts those earlier in that history."""
        by_id, by_content = ("id", asked.id, asked.name), _by_content(asked.name, asked.arguments)
        met.update((by_id, by_content))
        for key in (by_id, by_content, _by_content(asked.name, ""))[not asked.id :]:
            if key not in (by_id, by_content):
                met[key] += 1
            if len(known := self._known[key]) < met[key]:
                continue
            call = known[met[key] - 1]
            # Some histories give a call another id than its result has. Otherwise a new id is a new call.
            if key is by_id or not (call.id and asked.id and asked.id in answered):
                call.arguments = call.arguments or asked.arguments
                return call
        return None

    def oldest_untold(self) -> Call | None:
        while self._untold and self._untold[0].told:
            self._untold.popleft()
        return self._untold[0] if self._untold else None


# A conversation's steps, in time order, to its messages.


_CAPTURE = "Turn on the capture of message content where the spans are recorded"


@dataclass(eq=False)
class _Line:
    role: Role
    text: str = ""
    calls: list[Call] = field(default_factory=list)


def build_transcript(steps: list[SpanStep], seconds: float) -> Transcript:
    """Raises UnreadableLog."""
    loom = _TranscriptBuilder(tools_traced=any(step.kind == "tool" for step in steps))
    moments = [(step.start, 1, step.end, at, loom.begin) for at, step in enumerate(steps)]
    moments += [(s.end, int(s.end == s.start), s.end, at, loom.finish) for at, s in enumerate(steps)]
    for *_, at, act in sorted(moments, key=lambda moment: moment[:4]):
        act(steps[at])
    if loom.owed:
        raise UnreadableLog(f"the model asked for a tool, and no span says which. {_CAPTURE}")
    messages, usage, resultless = loom.messages()
    if not any(message.role == "assistant" for message in messages):
        raise UnreadableLog(
            f"its spans hold no reply and no tool call, so there is nothing to check. {_CAPTURE}"
        )
    steps = sorted(steps, key=lambda step: (step.inner, step.start))
    return Transcript(
        format="spans",
        messages=tuple(messages),
        tools=tuple({tool.name: tool for step in steps for tool in step.tools}.values()),
        model=next((step.name for step in steps if step.kind != "tool" and step.name), ""),
        seconds=seconds,
        usage=usage,
        resultless=frozenset(resultless),
    )


class _TranscriptBuilder:
    def __init__(self, tools_traced: bool) -> None:
        self._tools_traced = tools_traced
        self._lines: list[_Line | Call | Usage] = []
        self._calls = Calls()
        self._settled: set[Call] = set()
        self._running: dict[SpanStep, Call] = {}
        self._asked: dict[tuple[str, SpanStep | None], list[Call]] = {}
        self._heard: Counter[Key] = Counter()
        self._last: Key = ()
        self._traces: set[str] = set()
        self.owed = False

    def begin(self, step: SpanStep) -> None:
        if step.kind == "tool":
            asked = RequestedCall(step.call_id, step.name, step.arguments)
            call = self._calls.claim(step) or self._ask("", [asked])[0]
            call.ran, self._running[step] = True, call
            return
        self._read_history(step)
        if step.kind == "model":
            for call in self._asked.pop((step.trace, step.thread), []):
                call.stale = True
                # The model went on, so the call may have run unseen.
                if not call.ran and not (self._tools_traced and step.inputs):
                    self._settle(call)
        # A span may stay open while its tools run, so its calls come at its start and its reply at its end.
        owed = self.owed
        for said in step.outputs:
            if said.calls:
                calls = self._ask("" if step.inner else said.text or "", list(said.calls))
                self._asked.setdefault((step.trace, step.thread), []).extend(calls)
        self.owed = owed or (step.wants_tool and not any(said.calls for said in step.outputs))

    def finish(self, step: SpanStep) -> None:
        if call := self._running.pop(step, None):
            call.failed |= step.error is not None
            call.result = step.result if step.result is not None else step.error or call.result
            self._settle(call)
        for said in step.outputs:
            if said.role == "tool":
                self._tell(said, self._calls.by_id.get(said.call_id) or self._calls.oldest_untold())
        replies: list[str] = []
        waits = False  # text is no reply while a call beside it awaits its result
        for said in step.outputs:
            if said.calls or said.role == "tool":
                replies, waits = [], bool(said.calls)
            elif said.role == "assistant" and not waits:
                replies.append(said.text or "")
        if replies and not step.inner and not step.wants_tool:
            self._say("assistant", "\n".join(replies))
        if step.usage:
            self._lines.append(step.usage)

    def _ask(self, text: str, requests: list[RequestedCall]) -> list[Call]:
        calls = [self._calls.add(each) for each in requests]
        self._lines.append(_Line("assistant", text, calls))
        self._last, self.owed = ("call",), False
        if text:
            self._heard["assistant", text.strip()] += 1
        return calls

    def _say(self, role: Role, text: str) -> None:
        self._lines.append(_Line(role, text))
        self._last = (role, text.strip())
        self._heard[self._last] += 1

    def _settle(self, call: Call) -> None:
        if call not in self._settled:
            self._settled.add(call)
            self._lines.append(call)

    def _tell(self, said: SpanMessage, call: Call | None) -> None:
        if not call:
            raise UnreadableLog(
                f"a tool's result (id {brief(said.call_id, 60)}) answers no call, so what was called is "
                "unknown. Export every trace of the conversation"
            )
        if not call.told:
            call.failed |= said.is_error
            call.result = said.text if call.result is None else call.result
        call.told = True
        if said.call_id:
            self._calls.by_id.setdefault(said.call_id, call)
        self._settle(call)

    def _new_texts(self, step: SpanStep) -> set[int]:
        """The places of the user's turns and the replies that no earlier step has shown."""
        met: Counter[Key] = Counter()
        new: set[int] = set()
        tail: list[int] = []
        before: Key = ()
        for at, said in enumerate(step.inputs):
            key = (said.role, (said.text or "").strip())
            if said.role == "user":
                tail.append(at)
            elif said.role != "system":
                tail, before = [], key
            if said.role in ("user", "assistant") and not said.calls and key[1]:
                met[key] += 1
                if met[key] > self._heard[key]:
                    new.add(at)
                elif said.role == "assistant":
                    new.clear()  # what differs before a known reply is a summary or a rewording
        # The same words are a new turn after the latest reply, or at the start of another trace.
        opens = step.trace not in self._traces and self._last[:1] != ("user",)
        if tail and new.isdisjoint(tail) and (opens or before == self._last):
            new.add(tail[-1])
        if step.inputs:
            self._traces.add(step.trace)
        return new

    def _read_history(self, step: SpanStep) -> None:
        new = set() if step.inner else self._new_texts(step)
        answered = {said.call_id for said in step.inputs if said.role == "tool"}
        met: Counter[Key] = Counter()
        unanswered: defaultdict[str, deque[Call]] = defaultdict(deque)
        for at, said in enumerate(step.inputs):
            if said.role == "tool":
                queue = unanswered[said.call_id]
                call = queue.popleft() if queue else self._calls.by_id.get(said.call_id)
                call = call or (unanswered[""].popleft() if unanswered[""] else self._calls.oldest_untold())
                self._tell(said, call)
            elif said.calls:
                aside = "" if step.inner else said.text or ""
                for asked in said.calls:
                    call = self._calls.recall(asked, met, answered) or self._ask(aside, [asked])[0]
                    aside = ""
                    unanswered[asked.id if asked.id in answered else ""].append(call)
            elif at in new and said.text is not None:
                self._say("user" if said.role == "user" else "assistant", said.text)
            elif said.role == "system" and said.text and not self._lines and not step.inner:
                self._lines.append(_Line("system", said.text))

    def messages(self) -> tuple[list[Message], dict[int, Usage], set[int]]:
        """The tokens of an answer that isn't shown go to the nearest one that is."""
        messages: list[Message] = []
        spent: defaultdict[int, list[Usage]] = defaultdict(list)
        resultless: set[int] = set()
        ids: dict[Call, str] = {}
        taken: set[str] = set()
        answer = -1
        for line in self._lines:
            if isinstance(line, Usage):
                spent[answer].append(line)
            elif isinstance(line, Call):
                resultless.update([len(messages)] if line.result is None else [])
                messages.append(Message("tool", line.result or "", call_id=ids[line], is_error=line.failed))
            else:
                for call in line.calls:
                    ids[call] = call.id if call.id and call.id not in taken else f"{call.id}#{len(ids) + 1}"
                    taken.add(ids[call])
                if line.role == "assistant":
                    answer = len(messages)
                    spent[answer] += spent.pop(-1, [])
                calls = tuple(RequestedCall(ids[call], call.name, call.arguments) for call in line.calls)
                messages.append(Message(line.role, line.text, calls))
        usage = {
            place: Usage(sum(u.input for u in each), sum(u.output for u in each), sum(u.cached for u in each))
            for place, each in spent.items()
            if each
        }
        return messages, usage, resultless
