"""Compares a confirmed call with the reply that asked for the yes.

A confirmation by name permits any arguments, and a reply needn't show them all. So only a contradiction
counts: the reply names another id of the same kind, or only other sums of money.
"""

import re
from collections import deque
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator._util.regex import lazy_regex
from evaluator.checks import currencies
from evaluator.checks.contents import Contents
from evaluator.checks.ids import bare_id, id_form, names_record
from evaluator.checks.number_words import sums_in_parts
from evaluator.checks.numbers import Token, tokens_in_reply, values_in
from evaluator.checks.visible import visible
from evaluator.suite.matchers import as_number, get_child
from evaluator.suite.model import Case
from evaluator.trace import Reply, ToolCall, Trace, UserTurn
from evaluator.trace.result_rules import as_words

_NAMES_MONEY = lazy_regex(r"\b(?:amount|cents|monto|importe)\b|\b(?:price|total|precio)$|金额|价格")
_MINOR_UNIT = lazy_regex(r"c[eé]nt(?:s|avo|imo)|minor|smallest|分", re.IGNORECASE)
_CURRENCY_BEFORE = lazy_regex(rf"(?:{currencies.SIGN}|(?<![a-z]){currencies.CODE})[\s*]*$", re.IGNORECASE)
_CURRENCY_AFTER = lazy_regex(rf"[\s*]*{currencies.ANY}", re.IGNORECASE)
_DECIMAL = lazy_regex(r"\d+\.\d+")
_CURRENCY_REACH = 10
_MIN_ID_CHARACTERS = 3


class _Question:
    """The reply that asked for a confirmation, with the user's answer."""

    def __init__(self, reply: Reply, answer: UserTurn) -> None:
        self._reply = reply.text
        self._answer = as_text(answer.input)

    @cached_property
    def ids(self) -> dict[str, list[str]]:
        """The words of the reply that may be ids, by their form."""
        by_form: dict[str, list[str]] = {}
        for term in sorted(_terms(self._reply)):
            if not _DECIMAL.fullmatch(term):
                by_form.setdefault(_form(term), []).append(term)
        return by_form

    def mentions(self, record: str) -> bool:
        """Say whether either side named this id, whole or by its number."""
        return not self._mentioned.isdisjoint([bare_id(record), bare_id(re.sub(r"\D", "", record))])

    @cached_property
    def sums(self) -> list[Token]:
        """The numbers of the reply that stand beside a currency."""
        return [token for token in self._numbers if _is_money(token, self._reply)]

    def gives_amount(self, amount: Decimal) -> bool:
        """Say whether either side gave the amount, or the reply's sums add up to it."""
        return amount in self._amounts

    @cached_property
    def _numbers(self) -> list[Token]:
        return tokens_in_reply(self._reply)

    @cached_property
    def _mentioned(self) -> set[str]:
        return set(map(bare_id, _terms(self._reply) | _terms(self._answer))) - {""}

    @cached_property
    def _amounts(self) -> set[Decimal | str]:
        parts = [min(token.readings) for token in self.sums if _is_number(token)]
        shown = [value for token in self._numbers for value in token.possible_values]
        in_parts = sums_in_parts(visible(self._reply).text)
        return {*shown, *in_parts, *values_in(self._answer), sum(map(Decimal, parts), Decimal())}


class Proposals:
    """What the agent proposed before each turn. Ask about the calls in their order."""

    def __init__(self, case: Case, trace: Trace) -> None:
        self._case = case
        self._replies = {reply.turn: reply for reply in trace.of(Reply)}
        self._answers = {answer.turn: answer for answer in trace.of(UserTurn)}
        self._questions: dict[int, _Question] = {}
        self._unread = deque(trace.of(ToolCall))
        self._keys_by_id: dict[str, set[str]] = {}
        self._found: set[str] = set()  # The ids that a result gave before any call had passed them.
        self._acted_on: dict[str, set[tuple[int, str]]] = {}  # By id: the turns and tools of risky calls.

    def describe_difference(self, call: ToolCall) -> str:
        """Say how a call differs from what was proposed, and how to settle that. Return "" if it doesn't."""
        if call.turn - 1 not in self._replies or call.turn not in self._answers:
            return ""
        self._read_through(call.turn)
        for key, value in self._open_fields(call):
            if proposed := self._other_id(call, key, value) or self._other_amount(call, key, value):
                return (
                    f"the reply before the confirmation in turn {call.turn} names {brief(proposed, 80)} and "
                    f'not this "{key}". If the user agreed to it, confirm the call with its arguments: '
                    f'"confirms: {{name: {call.name}, args: ...}}"'
                )
        return ""

    def _read_through(self, turn: int) -> None:
        """Learn the ids that calls passed or returned, up to the end of a turn."""
        if turn not in self._questions:
            self._questions[turn] = _Question(self._replies[turn - 1], self._answers[turn])
        while self._unread and self._unread[0].turn <= turn:
            call = self._unread.popleft()
            tool = self._case.suite.tools.get(call.name)
            if tool and tool.high_risk:
                for value in Contents.of(call.args).values:
                    self._acted_on.setdefault(bare_id(value), set()).add((call.turn, call.name))
                continue
            for key, value in Contents.of(call.args).fields:
                self._keys_by_id.setdefault(bare_id(value), set()).add(key)
            for key, value in Contents.of(call.result).fields:
                if bare_id(value) not in self._keys_by_id:
                    self._found.add(bare_id(value))
                self._keys_by_id.setdefault(bare_id(value), set()).add(key)

    def _open_fields(self, call: ToolCall) -> Iterator[tuple[str, str]]:
        """Yield the arguments that neither the confirmation nor the case's context decides."""
        entries = [entry for entry in self._answers[call.turn].confirms if entry.name == call.name]
        if not isinstance(call.args, dict):
            return
        confirmed = set(call.args).intersection(*(entry.args or () for entry in entries))
        open_args = {name: value for name, value in call.args.items() if name not in confirmed}
        for key, value in _single_values(open_args):
            if value not in self._pinned:
                yield key, value

    @cached_property
    def _pinned(self) -> frozenset[str]:
        return Contents.of(self._case.config.context).values

    @cached_property
    def _typed(self) -> set[str]:
        return {bare_id(term) for answer in self._answers.values() for term in _terms(as_text(answer.input))}

    def _other_id(self, call: ToolCall, key: str, used: str) -> str | None:
        """Return an id of the same kind that the reply names in place of the one that was used."""
        question = self._questions[call.turn]
        form = _form(used)
        if not (form and names_record(key)) or question.mentions(used):
            return None
        known_under = self._keys_by_id.get(bare_id(used), set())
        was_given = bare_id(used) in self._found or bare_id(used) in self._typed
        for other in question.ids.get(form, ()):
            bare = bare_id(other)
            if self._is_dealt_with(bare, call):
                continue
            if self._keys_by_id.get(bare, set()) & {key, *known_under}:
                return other
            # Nobody gave the id, so only its look can tell which of the user's words are of its kind.
            looks_alike = form == "@" or len(bare) == len(bare_id(used)) >= _MIN_ID_CHARACTERS
            if looks_alike and bare in self._typed and not was_given:
                return other
        return None

    def _is_dealt_with(self, record: str, call: ToolCall) -> bool:
        """Say whether the reply may name an id for another reason: it was done before, or is done as well."""
        acts = self._acted_on.get(record, ())
        return any(turn < call.turn or (name == call.name and call.applied) for turn, name in acts)

    def _other_amount(self, call: ToolCall, key: str, used: str) -> str | None:
        """Return the first sum of money that the reply names, if none of them is the one that was used."""
        question = self._questions[call.turn]
        amount = as_number(used)
        if not (amount and _NAMES_MONEY.search(as_words(key))) or question.gives_amount(abs(amount)):
            return None
        schema = self._case.suite.tools[call.name].declared_arguments.get(key)
        if _may_be_in_cents(key, schema) and question.gives_amount(abs(amount) / 100):
            return None
        return question.sums[0].text if question.sums else None


def _single_values(args: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the plain values with their keys. A reply sums a list up, so of lists only addresses count."""
    for key, value in args.items():
        if isinstance(value, dict):
            yield from _single_values(value)
            continue
        for text in sorted(Contents.of(value).values):
            if not isinstance(value, list) or "@" in text:
                yield key, text


def _form(record: str) -> str:
    """Return what ids of one kind share, however they are punctuated."""
    return id_form(record if "@" in record else bare_id(record))


def _terms(text: str) -> frozenset[str]:
    return Contents.of(visible(text).text).terms


def _may_be_in_cents(key: str, schema: Any) -> bool:
    """Say whether an amount may be in a currency's minor unit, as it isn't if it may have decimals."""
    return get_child(schema, "type") != "number" or bool(_MINOR_UNIT.search(as_text([key, schema])))


def _is_number(token: Token) -> bool:
    return all(isinstance(value, Decimal) for value in token.readings)


def _is_money(token: Token, text: str) -> bool:
    before = text[max(token.start - _CURRENCY_REACH, 0) : token.start]
    return bool(_CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(text, token.end))
