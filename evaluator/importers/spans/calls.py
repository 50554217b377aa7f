"""Each call once, though a model's answer, a tool's span and every later request may all record it."""

import json
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

from evaluator.conversation import RequestedCall
from evaluator.importers.spans.nesting import same_tool
from evaluator.importers.spans.steps import SpanStep
from evaluator.jsontext import json_or_text
from evaluator.protocols.shapes import as_object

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
