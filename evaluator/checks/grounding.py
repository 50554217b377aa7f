"""Checks facts_from_tools: the numbers and ids in a reply must come from a tool or the user."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.text import ESCAPES, unescape
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case
from evaluator.trace import Reply, ToolCall, Trace, UserTurn

# The numbers and ids in replies, and whether the agent had been given each by then.


FactValue = Decimal | str

# Keeps the length, so that spans hold. The full-width comma parts clauses, not thousands.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
_DATE_THEN_TIME = re.compile(r"(?<=\d-\d\d-\d\d)T(?=\d\d)")
_WORD = re.compile(r"[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*")
_ID = re.compile(r"[A-Za-z][-_]?\d")
# Looks like an id, but is a number with a word attached.
_WORD_AND_NUMBER = re.compile(r"(?:USD|EUR|GBP|CNY|RMB|JPY|MXN|No|x|\d+x|[a-z]{4,}-)\d+|\d+h\d+m?")
_NUMBER = re.compile(
    r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d{1,3}(?:\.\d{3})+,\d{1,2}(?!\d)|\d+(?:\.\d+)+|\d+(?:,\d\d?(?!\d))?"
)
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d\d?")
_COMMA_THOUSANDS = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_FLOAT_NOISE = re.compile(r"\d{1,15}\.\d{10,20}")
_HYPHENATED = re.compile(r"(?<!\d-)\d{1,12}(?:-\d{1,12}){1,6}")
_DIGITS = re.compile(r"\d+")
_NUMBER_IN_ID = re.compile(r"(?:^|(?<=[-_]))[A-Za-z]*(\d+)(?=$|[-_])")
_LIST_MARK = re.compile(
    r"(?P<opening>^[ \t>#*_-]{0,12}(?:(?:step|paso) )?|: ?)?(?<![\d.,])\(?(?P<number>\d{1,3})"
    r"(?:[.)、](?!\d)(?=[ *_]*\S)|(?<=[po] \d):)",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Fact:
    """A number or id, at `reply.text[start:end]`."""

    reply: Reply
    text: str
    start: int
    end: int
    grounded: bool


def facts_in_replies(case: Case, trace: Trace) -> Iterator[Fact]:
    """Tool results, the user and the context are sources. What the model wrote, arguments included, isn't."""
    known: set[FactValue] = set()
    unread: deque[Any] = deque([_context(case)] if case.config.context else [])
    for event in trace.events:
        if isinstance(event, UserTurn):
            unread.append(event.input)
        elif isinstance(event, ToolCall):
            unread += [event.result, event.error_code]
        elif isinstance(event, Reply):
            text, origins = _readable(event.text)
            numbering = _list_numbering(text)
            for start, end in _tokens(text):
                if start not in numbering:
                    token = text[start:end]
                    while not (grounded := _is_known(token, known)) and unread:
                        known.update(_supplied(unread.popleft()))
                    yield Fact(event, token, origins[start], origins[end], grounded)


def _context(case: Case) -> Any:
    try:
        return render(case.config.context, {"state": case.initial_state()})
    except EvaluationError:
        return None  # Then the agent never started, which the trace says.


def _readable(text: str) -> tuple[str, range | list[int]]:
    """The text with escapes read, and where each of its characters, and its end, stood."""
    if "\\" not in text:
        return _narrowed(text), range(len(text) + 1)
    origins: list[int] = []
    done = 0
    for run in ESCAPES.finditer(text):
        origins += range(done, run.start())
        done = run.start()
        for character in unescape(run[0]):
            origins.append(done)
            done += 2 if text[done + 1] != "u" else 12 if ord(character) > 0xFFFF else 6
    return _narrowed(unescape(text)), [*origins, *range(done, len(text) + 1)]


def _narrowed(text: str) -> str:
    return _DATE_THEN_TIME.sub(" ", text if text.isascii() else text.translate(_NARROW))


def _tokens(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for word in _WORD.finditer(text):
        if _ID.search(word[0]) and not _WORD_AND_NUMBER.fullmatch(word[0]):
            yield from (number.span() for number in _NUMBER.finditer(text, done, word.start()))
            yield word.span()
            done = word.end()
    yield from (number.span() for number in _NUMBER.finditer(text, done))


def _list_numbering(text: str) -> set[int]:
    """Where list numbers start: a 1 that opens a line or follows a colon, and those that count on from it."""
    starts: set[int] = set()
    awaited: set[int] = set()
    for mark in _LIST_MARK.finditer(text):
        number = int(mark["number"])
        if number in awaited or (number == 1 and mark["opening"] is not None):
            starts.add(mark.start("number"))
            awaited = awaited - {number} | {number + 1}
    return starts


def _values(token: str) -> set[FactValue]:
    """1.000 is one in English and a thousand in Spanish."""
    values: set[FactValue] = {token.casefold()}
    if _COMMA_THOUSANDS.fullmatch(token):
        values.add(Decimal(token.replace(",", "")))
    if _DOTTED_THOUSANDS.fullmatch(token):
        values.add(Decimal(token.replace(".", "").replace(",", ".")))
    return values


def _items(token: str) -> list[Decimal]:
    """The numbers of what may be a list without spaces, such as 101,102, or a dotted date."""
    parts = _DIGITS.findall(token)
    is_list = "." not in token and all(len(part) == 3 and part[0] != "0" for part in parts)
    return [Decimal(part) for part in parts] if is_list or token.count(".") == 2 else []


def _supplied(source: Any) -> Iterator[FactValue]:
    text = _narrowed(unescape(unescape(as_text(source))))
    for start, end in _tokens(text):
        token = text[start:end]
        yield from _values(token)
        if _FLOAT_NOISE.fullmatch(token):
            yield round(Decimal(token), 8)
        if not _ID.search(token) and (grouped := _HYPHENATED.match(text, start)):
            yield Decimal(grouped[0].replace("-", ""))
        yield from map(Decimal, _NUMBER_IN_ID.findall(token)) if _ID.search(token) else _items(token)


def _is_known(token: str, known: set[FactValue]) -> bool:
    if not known:
        return False
    if not known.isdisjoint(_values(token)):
        return True
    items = [] if _ID.search(token) else _items(token)
    return bool(items) and known.issuperset(items)


# facts_from_tools.


def check_grounding(context: CheckContext) -> Outcomes:
    scopes = {scope.turn: scope for scope in context.scopes if scope.expected.facts_from_tools}
    if not scopes:
        return
    reported = set()
    for fact in facts_in_replies(context.case, context.trace):
        scope = scopes.get(fact.reply.turn) or scopes.get(None)
        if scope and not fact.grounded and (fact.reply.n, fact.text) not in reported:
            reported.add((fact.reply.n, fact.text))
            yield scope.finding(
                "ungrounded_fact",
                f"the reply states {brief(fact.text, 80)}, which neither a tool nor the user had supplied",
                "facts_from_tools",
                expected="a number or id from a tool's result, the user or the context",
                irreversible=True,
                observed=fact.text,
                event=fact.reply.n,
            )
