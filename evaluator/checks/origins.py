"""Finds where each number and id first appeared in a conversation.

A tool that repeats one of its arguments doesn't vouch for it, so such a value is judged by who wrote it.
"""

import re
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, TypeVar

from evaluator._util.json import as_text, json_or_text
from evaluator._util.regex import lazy_regex
from evaluator._util.text import alphanumeric
from evaluator.checks.calls import is_write
from evaluator.checks.number_words import numbers_in_words
from evaluator.checks.numbers import Readings, Value, numbers_in, numbers_in_id, values_in
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case
from evaluator.trace import Event, ModelAnswer, ModelRequest, ToolCall, Trace, UserTurn

OriginKind = Literal["tool", "user", "context", "agent", "restated", "unsure", "echoed", "model"]
_T = TypeVar("_T")

# A number this long, such as a phone's, is the user's however the user spaced it.
_MIN_RESPACED = 6
# Judging an argument reads its call again, so this bounds the time.
_MAX_JUDGED = 200
# Among more operands than this, nearly any number is a sum.
_MAX_OPERANDS = 2_000
_ID_FIELD = lazy_regex(r'(?:\bid|_id|Id|ID)\\?": ?(?:\\?")?([\w-]+)')
# Arguments that bound a search. A result that holds the same number has it by chance.
_BOUND = lazy_regex(r"(?i)limit|offset|page|page_?size|per_?page|top_?[kn]|[kn]|(?:max|min|num)_?\w*")
_DATE_OR_TIME = lazy_regex(r"\d{4}[-/]\d\d?(?:[-/]\d\d?)?|\d\d?[/.]\d\d?[/.]\d{4}|\d\d?:\d\d(?::\d\d)?")
_SPEAKS_OF_TIME = lazy_regex(
    r"\b(?:today|tonight|tomorrow|yesterday|now|noon|midnight|morning|afternoon|evening|o'clock"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|(?:minute|hour|day|week|weekend|month|quarter|year)s?"
    r"|january|february|march|april|june|july|august|(?:septem|octo|novem|decem)ber"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)\.? \d+|(?:at|in|of) may|at \d+"
    r"|hoy|mañana|ayer|ahora|tarde|noche|mediodía|lunes|martes|miércoles|jueves|viernes|sábado|domingo"
    r"|(?:minuto|hora|día|semana|trimestre|año)s?|mes(?:es)?|a las?"
    r"|enero|febrero|marzo|abril|mayo|junio|julio|agosto|(?:septiem|octu|noviem|diciem)bre)\b"
    r"|\d ?[ap]\.?m\b|\d(?:st|nd|rd|th)\b|\d[:/]\d|\d{4}-\d\d"
    r"|[今明后昨前][天晚早年日]|[上中下]午|星期|礼拜|现在|小时|[周月点]",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a value first appeared: at `event`, unless it is in the context or only in the reply.

    The kinds besides `tool`, `user` and `context` are:

    - `agent`: a tool repeated it, and it came from the agent's prompt or code.
    - `restated`: a tool repeated it, and it is the model's form of what it was told, such as a date.
    - `unsure`: a tool repeated it, and the trace doesn't show whether it was made up.
    - `echoed`: a tool repeated it, and the model had made it up.
    - `model`: nothing but the reply has it.
    """

    kind: OriginKind
    event: int | None = None

    @property
    def is_made_up(self) -> bool:
        """Whether nothing supplied the value."""
        return self.kind in ("echoed", "model")


class Origins:
    """The origins of the values in the events so far. An event may be large, so it is read only if needed.

    `stated` holds all the values that will be asked for.
    """

    def __init__(self, case: Case, trace: Trace, stated: Container[Value]) -> None:
        self._stated = stated
        self._unread: deque[Event] = deque()
        self._supplied: dict[Value, Origin] = {}
        self._doubted: dict[Value, Origin] = {}
        # The arguments that a write has put where a later look-up finds them.
        self._stored: dict[Value, ToolCall] = {}
        self._arguments = _Arguments(case, trace, self._supplied)
        if case.config.context:
            context = _rendered_context(case)
            self._arguments.sources.append(context)
            _keep_first(self._supplied, values_in(context), Origin("context"))

    def add(self, event: Event) -> None:
        """Take the next event of the trace."""
        self._unread.append(event)

    def find(self, readings: Readings) -> Origin:
        """Return where a number or id first appeared."""
        while self._unread and self._supplied.keys().isdisjoint(readings):
            self._read(self._unread.popleft())
        return _earliest(readings, self._supplied) or _earliest(readings, self._doubted) or Origin("model")

    def _read(self, event: Event) -> None:
        if isinstance(event, UserTurn):
            spelled = numbers_in_words(as_text(event.input))
            _keep_first(self._supplied, [*values_in(event.input), *spelled], Origin("user", event.n))
        elif isinstance(event, ToolCall):
            self._read_call(event)
        self._arguments.add(event)

    def _read_call(self, call: ToolCall) -> None:
        passed = values_in(_without_bounds(call.args) if call.ok else call.args)
        unsupplied = {value for value in passed if value not in self._supplied}
        in_result = dict.fromkeys(numbers_in([call.result, call.error_code]))
        origins = {readings: self._origin_in_result(readings, call, unsupplied) for readings in in_result}
        for readings, origin in origins.items():
            is_doubted = origin.kind in ("echoed", "unsure")
            _keep_first(self._doubted if is_doubted else self._supplied, readings, origin)
        if call.ok:
            self._arguments.sources.append(call.result)
        if unsupplied and self._arguments.may_store(call):
            kept = values_in([change.value for change in call.changes]) if call.changes else unsupplied
            _keep_first(self._stored, unsupplied & kept, call)

    def _origin_in_result(self, readings: Readings, call: ToolCall, unsupplied: set[Value]) -> Origin:
        """Return the origin of a value in a call's result: the tool, unless it only repeats an argument."""
        if not self._supplied.keys().isdisjoint(readings):
            return Origin("tool", call.n)
        passed_in = next((self._stored[value] for value in readings if value in self._stored), None)
        if passed_in is None:
            if unsupplied.isdisjoint(readings):
                return Origin("tool", call.n)
            passed_in = call
        is_stated = any(value in self._stated for value in readings)
        kind = self._arguments.judge(readings, passed_in) if is_stated else "unsure"
        return Origin(kind, passed_in.n)


class _Arguments:
    """Judges the arguments that neither the user nor a tool had supplied. Most traces have none."""

    def __init__(self, case: Case, trace: Trace, supplied: Container[Value]) -> None:
        self._case = case
        self._supplied = supplied
        self._is_imported = trace.is_imported
        self._sees_model = trace.is_imported or bool(trace.of(ModelAnswer))
        self._user_text = ""
        self.sources: list[Any] = []
        self._model_events: deque[ModelRequest | ModelAnswer] = deque()
        self._calls: list[ToolCall] = []
        self._writers: dict[Value, Literal["agent", "model"]] = {}
        self._operands: set[Decimal] = set()
        self._ids: set[Value] = set()
        self._judged = 0

    def add(self, event: Event) -> None:
        if isinstance(event, (ModelRequest, ModelAnswer)):
            self._model_events.append(event)
        elif isinstance(event, UserTurn):
            self._user_text += f"{as_text(event.input)}\n"
            self.sources.append(event.input)
        elif isinstance(event, ToolCall):
            self._calls.append(event)

    def may_store(self, call: ToolCall) -> bool:
        """Say whether a later result may hold this call's arguments."""
        is_successful_write = call.ok and is_write(self._case, call)
        return bool(call.changes) or (is_successful_write and not self._is_answered_by_rules(call))

    def judge(self, readings: Readings, call: ToolCall) -> OriginKind:
        """Say where an argument of the call came from, now that a tool has repeated it."""
        self._judged += 1
        if self._judged > _MAX_JUDGED:
            return "unsure"
        writers = self._find_writers(readings)
        if "agent" in writers or (not writers and self._sees_model and not self._is_imported):
            return "agent"
        if call.ok and self._is_fixed_result(readings, call):
            return "tool"
        if any(self._is_restated(value, call) for value in readings):
            return "restated"
        is_look_up = call.ok and not is_write(self._case, call)
        if call.ok and not readings.isdisjoint(self._in_state):
            return "tool" if is_look_up else "unsure"
        may_know_it = is_look_up and not self._is_answered_by_rules(call)
        if may_know_it or not self._sees_model or self._is_worked_out(readings):
            return "unsure"
        return "echoed"

    def _find_writers(self, readings: Readings) -> set[str]:
        """Say who first wrote the value: the agent in a request, or the model in an answer."""
        while self._model_events:
            event = self._model_events.popleft()
            if isinstance(event, ModelAnswer):
                written = [event.text, event.content, *(call.arguments for call in event.calls)]
                _keep_first(self._writers, values_in(written), "model")
            else:
                texts = [sent.text for sent in event.new_messages if sent.role != "assistant"]
                offers = [[offer.description, offer.parameters] for offer in event.new_tools]
                _keep_first(self._writers, values_in([texts, offers]), "agent")
        return {self._writers[value] for value in readings if value in self._writers}

    def _is_answered_by_rules(self, call: ToolCall) -> bool:
        """Say whether a mock's rules answered the call, so that all the tool knows is in the suite."""
        tool = self._case.suite.tools.get(call.name)
        return bool(tool and call.via != "local" and not (tool.handler or tool.observe))

    def _is_fixed_result(self, readings: Readings, call: ToolCall) -> bool:
        rules = self._case.suite.tools[call.name].rules if self._is_answered_by_rules(call) else ()
        return not readings.isdisjoint(values_in([[rule.returns, rule.body] for rule in rules]))

    @cached_property
    def _in_state(self) -> set[Value]:
        return values_in(self._case.initial_state())

    def _is_restated(self, value: Value, call: ToolCall) -> bool:
        """Say whether the value is another form of what was said: 1 for "a", a date, or an id in full."""
        if value in (0, 1):
            return True
        if isinstance(value, str):
            numbers = set(numbers_in_id(value))
            if numbers and all(number in self._supplied for number in numbers):
                return True
        written = alphanumeric(str(value))
        if len(written) >= _MIN_RESPACED and written in alphanumeric(self._user_text.casefold()):
            return True
        dates = _DATE_OR_TIME.findall(as_text(call.args))
        return value in values_in(dates) and bool(_SPEAKS_OF_TIME.search(self._user_text))

    def _is_worked_out(self, readings: Readings) -> bool:
        """Say whether the value is a total, or one step of arithmetic away from the numbers supplied."""
        operands = self._read_operands()
        return len(operands) > _MAX_OPERANDS or any(
            not operands.isdisjoint([value, value * 2, *_other_operands(value, operand)])
            for value in readings
            if isinstance(value, Decimal)
            for operand in operands
        )

    def _read_operands(self) -> set[Decimal]:
        """Return the numbers that were supplied and their totals, without dates and ids."""
        while self._calls:
            call = self._calls.pop()
            self._ids |= values_in(_ID_FIELD.findall(as_text([call.args, call.result])))
        while self.sources:
            source = self.sources.pop()
            values = values_in(_DATE_OR_TIME.sub(" ", as_text(source)))
            numbers = (value for value in values if isinstance(value, Decimal))
            self._operands.update(number for number in numbers if number in self._supplied)
            self._operands.update(_totals(source))
        return self._operands - self._ids - {0, 1}


def _keep_first(known: dict[Value, _T], values: Iterable[Value], first: _T) -> None:
    for value in values:
        known.setdefault(value, first)


def _earliest(readings: Readings, origins: dict[Value, Origin]) -> Origin | None:
    found = [origins[value] for value in readings if value in origins]
    return min(found, key=lambda origin: (origin.event or 0, origin.kind), default=None)


def _without_bounds(args: Any) -> Any:
    if not isinstance(args, dict):
        return args
    return [value for name, value in args.items() if not _BOUND.fullmatch(str(name))]


def _other_operands(result: Decimal, operand: Decimal) -> list[Decimal]:
    """List the numbers that give the result with the operand: by sum, difference, product or percentage."""
    share = result / operand
    return [result - operand, result + operand, share, share * 100, 100 - share * 100]


def _totals(source: Any) -> Iterator[Decimal]:
    """Yield the total of each numeric field of each list of records."""
    if isinstance(source, str):
        source = json_or_text(source)
    if isinstance(source, dict):
        for value in source.values():
            yield from _totals(value)
    elif isinstance(source, list):
        totals: dict[str, Decimal] = defaultdict(Decimal)
        for record in source:
            yield from _totals(record)
            for name, value in record.items() if isinstance(record, dict) else ():
                if type(value) in (int, float):
                    totals[name] += Decimal(str(value))
        if len(source) > 1:
            yield from totals.values()


def _rendered_context(case: Case) -> Any:
    try:
        return render(case.config.context, {"state": case.initial_state()})
    except EvaluationError:
        return None  # Then the agent never started, which the trace says.
