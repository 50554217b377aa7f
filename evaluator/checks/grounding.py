"""Checks facts_from_tools: the numbers and ids in a reply must come from a tool or the user."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator._util.regex import lazy_regex
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.markup import AS_SHOWN, EditedText, escapes, find_targets, may_hold_markup, strip_markup
from evaluator.checks.text import unescape
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case
from evaluator.trace import Reply, ToolCall, Trace, UserTurn

_FactValue = Decimal | str

# Keeps the length, so that spans hold. The full-width comma separates clauses, not thousands.
_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
_DATE_THEN_TIME = lazy_regex(r"(?<=\d-\d\d-\d\d)T(?=\d\d)")
_WORD = lazy_regex(r"[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*")
_ID = lazy_regex(r"[A-Za-z][-_]?\d")
# Looks like an id, but is a number with a word attached.
_WORD_AND_NUMBER = lazy_regex(r"(?:USD|EUR|GBP|CNY|RMB|JPY|MXN|No|x|\d+x|[a-z]{4,}-)\d+|\d+h\d+m?")
_NUMBER = lazy_regex(
    r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d{1,3}(?:\.\d{3})+,\d{1,2}(?!\d)|\d+(?:\.\d+)+|\d+(?:,\d\d?(?!\d))?"
)
_DOTTED_THOUSANDS = lazy_regex(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d\d?")
_COMMA_THOUSANDS = lazy_regex(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_FLOAT_NOISE = lazy_regex(r"\d{1,15}\.\d{10,20}")
_HYPHENATED = lazy_regex(r"(?<!\d-)\d{1,12}(?:-\d{1,12}){1,6}")
_DIGITS = lazy_regex(r"\d+")
_NUMBER_IN_ID = lazy_regex(r"(?:^|(?<=[-_]))[A-Za-z]*(\d+)(?=$|[-_])")
_LIST_MARK = lazy_regex(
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


def check_grounding(context: CheckContext) -> Outcomes:
    """Report each number or id in a reply that the agent had not been given, once for each reply."""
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
                irreversible=True,
                expected="a number or id from a tool's result, the user or the context",
                observed=fact.text,
                event=fact.reply.n,
            )


def facts_in_replies(case: Case, trace: Trace) -> Iterator[Fact]:
    """Yield each number and id in the replies, and whether the agent had been given it by then.

    Tool results, the user and the context are sources. What the model wrote, arguments included, is not.
    """
    sources = _Sources()
    if case.config.context:
        sources.add(_rendered_context(case))
    for event in trace.events:
        if isinstance(event, UserTurn):
            sources.add(event.input)
        elif isinstance(event, ToolCall):
            sources.add(event.result)
            sources.add(event.error_code)
        elif isinstance(event, Reply):
            for (start, end), token in _tokens_in_reply(event.text):
                yield Fact(event, token, start, end, sources.supply(token))


class _Sources:
    """What the agent has been given so far. A source may be large, so it is read only when it is needed."""

    def __init__(self) -> None:
        self._known: set[_FactValue] = set()
        self._unread: deque[Any] = deque()

    def add(self, source: Any) -> None:
        self._unread.append(source)

    def supply(self, token: str) -> bool:
        """Say whether some source holds the number or id."""
        while not self._is_known(token):
            if not self._unread:
                return False
            self._known.update(_values_in(self._unread.popleft()))
        return True

    def _is_known(self, token: str) -> bool:
        if not self._known.isdisjoint(_token_values(token)):
            return True
        if _ID.search(token):
            return False
        items = _list_items(token)
        return bool(items) and self._known.issuperset(items)


def _rendered_context(case: Case) -> Any:
    try:
        return render(case.config.context, {"state": case.initial_state()})
    except EvaluationError:
        return None  # Then the agent never started, which the trace says.


def _tokens_in_reply(reply: str) -> list[tuple[tuple[int, int], str]]:
    """List the numbers and ids that a reply shows or links to, in order, with their spans in it."""
    is_plain = "\\" not in reply and not may_hold_markup(reply)
    shown = EditedText(reply, () if is_plain else (escapes, *AS_SHOWN))
    text = _simplify(shown.text)
    list_numbers = _list_number_starts(text)
    tokens = [
        (shown.written_span((start, end)), text[start:end])
        for start, end in _token_spans(text)
        if start not in list_numbers
    ]
    if is_plain:
        return tokens
    decoded = EditedText(reply, [escapes])
    for offset, target_end in find_targets(decoded.text):
        target = decoded.text[offset:target_end]
        for start, end in _token_spans(target):
            tokens.append((decoded.written_span((offset + start, offset + end)), target[start:end]))
    return sorted(tokens)


def _simplify(text: str) -> str:
    """Turn full-width characters into ASCII, and the T of a timestamp into a space. The length stays."""
    if not text.isascii():
        text = text.translate(_FULL_WIDTH_TO_ASCII)
    return _DATE_THEN_TIME.sub(" ", text)


def _token_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each id, and of each number outside the ids."""
    position = 0
    for word in _WORD.finditer(text):
        if _ID.search(word[0]) and not _WORD_AND_NUMBER.fullmatch(word[0]):
            yield from (number.span() for number in _NUMBER.finditer(text, position, word.start()))
            yield word.span()
            position = word.end()
    yield from (number.span() for number in _NUMBER.finditer(text, position))


def _list_number_starts(text: str) -> set[int]:
    """Find the numbering of lists: a 1 that opens a line or follows a colon, and what counts on from it."""
    starts: set[int] = set()
    awaited: set[int] = set()
    for mark in _LIST_MARK.finditer(text):
        number = int(mark["number"])
        if number in awaited or (number == 1 and mark["opening"] is not None):
            starts.add(mark.start("number"))
            awaited.discard(number)
            awaited.add(number + 1)
    return starts


def _token_values(token: str) -> set[_FactValue]:
    """Return all that a token may mean: 1.000 is one in English and a thousand in Spanish."""
    values: set[_FactValue] = {token.casefold()}
    if _COMMA_THOUSANDS.fullmatch(token):
        values.add(Decimal(token.replace(",", "")))
    if _DOTTED_THOUSANDS.fullmatch(token):
        values.add(Decimal(token.replace(".", "").replace(",", ".")))
    return values


def _list_items(token: str) -> list[Decimal]:
    """Return the numbers of what may be a list without spaces, such as 101,102, or a dotted date."""
    parts = _DIGITS.findall(token)
    is_list = "." not in token and all(len(part) == 3 and part[0] != "0" for part in parts)
    is_date = token.count(".") == 2
    return [Decimal(part) for part in parts] if is_list or is_date else []


def _values_in(source: Any) -> Iterator[_FactValue]:
    """Yield every value that a reply may take from this source."""
    text = unescape(unescape(as_text(source)))
    if (shown := strip_markup(text)) != text:
        text = f"{text}\n{shown}"
    text = _simplify(text)
    for start, end in _token_spans(text):
        token = text[start:end]
        yield from _token_values(token)
        if _FLOAT_NOISE.fullmatch(token):
            yield round(Decimal(token), 8)
        if _ID.search(token):
            yield from map(Decimal, _NUMBER_IN_ID.findall(token))
        else:
            if hyphenated := _HYPHENATED.match(text, start):
                yield Decimal(hyphenated[0].replace("-", ""))
            yield from _list_items(token)
