"""Finds the call that a tool's span, or the history of a later request, refers to."""

import json
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

from evaluator._util.json import json_or_text
from evaluator.importers.otel.parts import SpanMessage
from evaluator.importers.otel.steps import SpanStep
from evaluator.importers.otel.tree import is_same_tool
from evaluator.protocols.common import as_object
from evaluator.trace.messages import RequestedCall

# What a call or a text is looked up by. Its first item says what the others are.
Key = tuple[str, ...]


@dataclass(eq=False, slots=True)
class Call:
    """One tool call, with what the spans so far have shown of it.

    It is `reported` once a model has been sent its result, and `stale` once its model has gone on.
    `told` is that result as the model got it, which the agent may have changed since the tool's span.
    `retold` is another result that a later request gave in its place.
    """

    id: str
    name: str
    arguments: str
    result: str | None = None
    told: str | None = None
    retold: str | None = None
    failed: bool = False
    has_span: bool = False
    reported: bool = False
    stale: bool = False


class History:
    """The state of one pass over a request's history."""

    def __init__(self, inputs: list[SpanMessage]) -> None:
        self.result_ids = {message.call_id for message in inputs if message.role == "tool"}
        self.call_counts: Counter[Key] = Counter()
        # The calls passed so far that have had no result, by id. Under "" are those whose id no result has.
        self.unanswered: defaultdict[str, deque[Call]] = defaultdict(deque)

    def await_result(self, call_id: str, call: Call) -> None:
        if call_id not in self.result_ids:
            call_id = ""
        self.unanswered[call_id].append(call)


class CallIndex:
    """The calls so far. It finds the one that a tool's span or a later history refers to."""

    def __init__(self) -> None:
        self.by_id: dict[str, Call] = {}
        self._all: defaultdict[Key, list[Call]] = defaultdict(list)
        self._awaiting_span: defaultdict[Key, deque[Call]] = defaultdict(deque)
        self._unreported: deque[Call] = deque()

    def add(self, request: RequestedCall) -> Call:
        call = Call(request.id, request.name, request.arguments)
        content_key = _content_key(call.name, call.arguments)
        for key in (("id", call.id, call.name), content_key):
            self._all[key].append(call)
        for key in (("id", call.id), content_key, ("name", call.name)):
            self._awaiting_span[key].append(call)
        self._unreported.append(call)
        if call.id:
            self.by_id[call.id] = call
        return call

    def match_span(self, step: SpanStep) -> Call | None:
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

    def match_repeat(self, request: RequestedCall, history: History) -> Call | None:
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

    def match_result(self, call_id: str, history: History) -> Call | None:
        """Return the call that a result in a history answers."""
        if history.unanswered[call_id]:
            return history.unanswered[call_id].popleft()
        if call_id in self.by_id:
            return self.by_id[call_id]
        if history.unanswered[""]:
            return history.unanswered[""].popleft()
        return self.oldest_unreported()

    def oldest_unreported(self) -> Call | None:
        while self._unreported and self._unreported[0].reported:
            self._unreported.popleft()
        return next(iter(self._unreported), None)

    def _find_request(self, step: SpanStep) -> Call | None:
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

    def _first_awaiting_span(self, key: Key) -> Call | None:
        queue = self._awaiting_span[key]
        while queue and (queue[0].has_span or queue[0].reported or queue[0].stale):
            queue.popleft()
        return next(iter(queue), None)

    def _find_by_content(self, request: RequestedCall, content_key: Key, history: History) -> Call | None:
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

    def _nth(self, key: Key, history: History) -> Call | None:
        count = history.call_counts[key]
        if count > len(self._all[key]):
            return None
        return self._all[key][count - 1]


def _content_key(name: str, arguments: str) -> Key:
    return ("content", name, json.dumps(json_or_text(arguments), sort_keys=True))
