"""Joins each call that the model requested to its backend calls, and to the result that was sent back."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evaluator._util.json import as_text
from evaluator.checks.contents import Contents
from evaluator.suite.model import Case
from evaluator.trace import ModelAnswer, ModelRequest, ToolCall, Trace
from evaluator.trace.messages import Message


@dataclass(eq=False)
class Exchange:
    """One call that the model requested, and what came of it.

    - `round` is the event of the model's answer that requested it.
    - `twins` are the requests of that answer which the backend calls can't tell apart, this one included.
    - `side_calls` are the backend calls after that answer which no request accounts for.
    - `calls` are the backend calls that carried it out.
    - `inferred` says that the suite has no tool of this name, so only arguments tie `calls` to it.
    - `told` is the first result that the agent sent back, and `request` is the model request that held it.
    """

    id: str
    name: str
    args: Any
    round: int | None
    twins: list["Exchange"] = field(default_factory=list, repr=False)
    side_calls: list[ToolCall] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    inferred: bool = False
    told: Message | None = None
    request: ModelRequest | None = None

    @cached_property
    def arguments(self) -> Contents:
        """What the model's arguments hold."""
        return Contents.of(self.args)

    def sources(self) -> list[ToolCall]:
        """List the calls from whose answers a sound agent may have made the result."""
        calls = [call for twin in self.twins for call in twin.calls] + self.side_calls
        return [call for call in calls if self.request is None or call.n < self.request.n]


def find_exchanges(case: Case, trace: Trace) -> list[Exchange]:
    """Return the exchanges in the order of their requests. A log has none, since no mock answered in it."""
    if trace.is_imported or not trace.of(ToolCall):
        return []
    pairing = _Pairing(case, trace)
    for event in trace.events:
        if isinstance(event, ModelAnswer) and event.calls and not event.fault:
            pairing.add_answer(event)
        elif isinstance(event, ToolCall) and event.via != "local":
            pairing.add_call(event)
        elif isinstance(event, ModelRequest):
            pairing.add_request(event)
    return pairing.exchanges


class _ParallelRequests:
    """The requests of one answer that a backend call may belong to.

    The recorder goes by the order of arrival when an agent alters arguments, and parallel calls race.
    So calls are shared out again here, by the values in their arguments.
    """

    def __init__(self, exchanges: list[Exchange]) -> None:
        self.exchanges = exchanges
        self._by_arguments: dict[Any, list[Exchange]] = {}
        for exchange in exchanges:
            exchange.twins = self._by_arguments.setdefault(exchange.arguments.fields, [])
            exchange.twins.append(exchange)
        groups = list(self._by_arguments.values())
        counts = Counter(value for twins in groups for value in twins[0].arguments.values)
        self._by_value = {
            value: twins[0] for twins in groups for value in twins[0].arguments.values if counts[value] == 1
        }

    def by_arguments(self, call: ToolCall) -> list[Exchange]:
        """Return the requests that the call's arguments point to, if they point to any."""
        arguments = Contents.of(call.args)
        if arguments.fields in self._by_arguments:
            return self._by_arguments[arguments.fields]
        owners = {self._by_value[value] for value in arguments.values if value in self._by_value}
        return owners.pop().twins if len(owners) == 1 else []

    def merge(self) -> list[Exchange]:
        """Make twins of all the requests, because a call could belong to any of them."""
        if self.exchanges[0].twins is not self.exchanges:
            for exchange in self.exchanges:
                exchange.twins = self.exchanges
            self._by_arguments = {}
            self._by_value = {}
        return self.exchanges


class _Pairing:
    """Takes a trace's events in order, and builds the exchanges."""

    def __init__(self, case: Case, trace: Trace) -> None:
        self.exchanges: list[Exchange] = []
        self._tools = case.suite.tools
        self._trace = trace
        self._unanswered: dict[str, list[Exchange]] = {}  # By id, which some providers repeat or leave out.
        self._requested: dict[tuple[int | None, str], list[Exchange]] = {}  # By answer and tool.
        self._parallel: dict[tuple[int | None, str], _ParallelRequests] = {}  # Only where those are several.
        self._undeclared: _ParallelRequests | None = None
        self._side_calls: list[ToolCall] = []
        self._latest: list[Exchange] = []

    def add_answer(self, answer: ModelAnswer) -> None:
        self._open(Exchange(call.id, call.name, call.args, answer.n) for call in answer.calls)

    def add_call(self, call: ToolCall) -> None:
        if call.call_id is None:
            self._add_unrequested(call)
            return
        key = (call.round, call.name)
        if key not in self._requested:
            self._open([Exchange(call.call_id, call.name, call.args, call.round)])
        twins = self._requested[key]
        if len(twins) > 1:
            parallel = self._parallel[key]
            twins = parallel.by_arguments(call) or parallel.merge()
        min(twins, key=lambda twin: (twin.id != call.call_id, len(twin.calls))).calls.append(call)

    def add_request(self, request: ModelRequest) -> None:
        if not self._unanswered:
            return
        results: dict[str, list[Message]] = {}
        new_results = [message for message in request.new_messages if message.role == "tool"]
        for message in new_results or reversed(list(self._last_results(request))):
            results.setdefault(message.call_id, []).append(message)
        self._follow_new_ids(request)
        for call_id, messages in results.items():
            waiting = self._unanswered.get(call_id, [])
            if not request.background:  # What the main conversation is told replaces what a guardrail saw.
                self._unanswered.pop(call_id, None)
            # Earlier messages with this id are older results, which the agent has rewritten.
            for exchange, message in zip(waiting, messages[-len(waiting) :], strict=False):
                exchange.told = message
                exchange.request = request

    def _follow_new_ids(self, request: ModelRequest) -> None:
        """Await a result under the id that the agent gave a call of the latest answer in place of its own."""
        sent = [call for message in request.new_messages for call in message.calls]
        kept_ids = {call.id for call in sent}
        renamed: dict[tuple[str, str], list[Exchange]] = {}
        for exchange in self._latest:
            if exchange.id not in kept_ids and exchange.id in self._unanswered:
                renamed.setdefault((exchange.name, as_text(exchange.args)), []).append(exchange)
        # An agent that renames the whole history sends the latest calls last.
        for call in reversed(sent if renamed else ()):
            if candidates := renamed.get((call.name, as_text(call.args))):
                exchange = candidates.pop()
                self._unanswered.pop(exchange.id, None)
                self._unanswered.setdefault(call.id, []).insert(0, exchange)

    def _open(self, requested: Iterable[Exchange]) -> None:
        self._side_calls = []
        self._latest = list(requested)
        by_id: dict[str, list[Exchange]] = {}
        by_name: dict[str, list[Exchange]] = {}
        undeclared = []
        for exchange in self._latest:
            exchange.side_calls = self._side_calls
            self.exchanges.append(exchange)
            by_id.setdefault(exchange.id, []).append(exchange)
            by_name.setdefault(exchange.name, []).append(exchange)
            if exchange.name not in self._tools:
                undeclared.append(exchange)
        self._unanswered |= by_id
        for name, exchanges in by_name.items():
            key = (exchanges[0].round, name)
            self._requested[key] = exchanges
            if len(exchanges) > 1:
                self._parallel[key] = _ParallelRequests(exchanges)
            else:
                exchanges[0].twins = exchanges
        self._undeclared = _ParallelRequests(undeclared) if undeclared else None

    def _add_unrequested(self, call: ToolCall) -> None:
        """Give the call to the agent's own tool that wraps it, if the arguments point to one."""
        wrappers = self._undeclared.by_arguments(call) if self._undeclared else []
        twins = [twin for twin in wrappers if twin.told is None]
        if not twins:
            self._side_calls.append(call)
            return
        owner = min(twins, key=lambda twin: len(twin.calls))
        owner.inferred = True
        owner.calls.append(call)

    def _last_results(self, request: ModelRequest) -> Iterator[Message]:
        """Yield the results that end the request, last first. With a repeated id they may not be new."""
        for start, end in reversed(request.spans):
            for index in reversed(range(start, end)):
                message = self._trace.messages[index]
                if message.role != "tool":
                    return
                yield message
