"""Reads the numbers and ids in a text, as English, Spanish and Chinese write them.

`facts_from_tools` and the marks of report.html both use this reader.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from evaluator._util.json import as_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.markup import (
    AS_SHOWN,
    EditedText,
    Span,
    escapes,
    find_targets,
    may_hold_markup,
    strip_markup,
)
from evaluator.checks.number_words import SCALES, chinese_value
from evaluator.checks.text import unescape

Value = Decimal | str
# All that one token may mean: 1.000 is one in English and a thousand in Spanish.
Readings = frozenset[Value]

# Keeps the length, so that spans hold. The full-width comma mostly separates clauses, not thousands.
_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"}
_DATE_THEN_TIME = lazy_regex(r"(?<=\d-\d\d-\d\d)T(?=\d\d)")
_WORD = lazy_regex(r"[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*")
_ID = lazy_regex(r"[A-Za-z][-_]?\d")
# Looks like an id, but is a number with a word attached.
_WORD_AND_NUMBER = lazy_regex(r"(?:USD|EUR|GBP|CNY|RMB|JPY|MXN|No|x|\d+x|[a-z]{4,}-)\d+|\d+h\d+m?")
_NUMBER = lazy_regex(
    r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d{1,3}(?:\.\d{3})+,\d{1,2}(?!\d)|\d+(?:\.\d+)+|\d+(?:,\d\d?(?!\d))?"
)
# A comma before three digits that end in 0 is never decimal: 1,000 is not one.
_DECIMAL_COMMA = lazy_regex(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,(?:\d\d?|\d\d[1-9]|\d{4,})|0,\d+")
_DECIMAL_POINT = lazy_regex(r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?")
_GROUP_SEPARATOR = lazy_regex(r"[ \u00a0\u2009\u202f'’，]")
# One number, or perhaps several that stand side by side.
_COMPOUND = lazy_regex(
    r"(?=\d)(?<![\d.,])(?:"
    r"(?P<grouped>\d{1,3}(?:[ \u00a0\u2009\u202f'’，]\d{3}){1,6}(?:[.,]\d{1,6})?(?!\d)"
    r"|\d{1,2}(?:,\d\d){1,4},\d{3}(?:\.\d{1,6})?(?!\d)|\d{1,3}(?:\.\d{3}){0,6},\d{3,12}(?!\d|[.,]\d))"
    r"|(?P<chinese>(?:\d{1,12}(?:\.\d{1,6})? ?[百千万萬亿億]{1,2}零?){1,4}(?:\d{1,4}(?![\d.]))?)"
    r"|(?P<whole>\d{1,12})(?:[块塊元](?P<tenths>\d)(?:[毛角](?:(?P<hundredths>\d)分?)?)?"
    r"|(?:'| con )(?P<cents>\d\d))(?!\d)"
    rf"|(?P<amount>\d[\d.,]{{0,12}})(?<=\d)\s?(?P<scale>mil millones|{'|'.join(SCALES)}|k|m|bn)(?![a-z])"
    r")",
    re.IGNORECASE,
)
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9, "mil millones": 10**9}
_FLOAT_NOISE = lazy_regex(r"\d{1,15}\.\d{10,20}")
_HYPHENATED = lazy_regex(r"(?<!\d-)\d{1,12}(?:-\d{1,12}){1,6}")
_DIGITS = lazy_regex(r"\d+")
_NUMBER_IN_ID = lazy_regex(r"(?:^|(?<=[-_]))[A-Za-z]*(\d+)(?=$|[-_])")
_SHORT_NUMBER = lazy_regex(r"(?<!\d)\d{1,3}(?!\d)")
_LIST_MARK = lazy_regex(
    r"(?:(?P<line>^[ \t\u3000>#*_•-]{0,12})|(?P<clause>[:;。!?，][ *_]{0,4}|\. ))?"
    r"(?P<label>\b(?:step|paso|option|opción) |第 ?(?=\d{1,3} ?[步点])|(?:步骤|方案|选项|方式) ?)?"
    r"(?<![\d.,])(?P<bracket>[(\[【])?(?P<number>\d{1,3})"
    r"(?P<end>(?:[)\]】、]|\.(?!\d)|\ufe0f?\u20e3)(?=[ *_]*\S)|(?(label)(?![\d.,])|(?!)))",
    re.MULTILINE | re.IGNORECASE,
)
# A number that opens a line is taken for numbering up to here, even if no other item is in sight.
_MAX_LONE_ITEM = 20


@dataclass(frozen=True, slots=True)
class Token:
    """A number or id at `start:end` of a text.

    One that has `parts`, such as "1 250", may instead be those, side by side.
    """

    text: str
    start: int
    end: int
    readings: Readings
    parts: tuple["Token", ...] = ()

    @property
    def items(self) -> list[Decimal]:
        """The numbers of what may be a list without spaces, such as 101,102, or a dotted date."""
        return [] if _ID.search(self.text) else _list_items(self.text)

    @property
    def possible_values(self) -> Readings:
        """All that it, or a part of it, may mean."""
        return self.readings.union(self.items, *(part.possible_values for part in self.parts))


def tokens_in_reply(reply: str) -> list[Token]:
    """List the numbers and ids that a reply shows or links to, in order, without a list's numbering."""
    is_plain = "\\" not in reply and not may_hold_markup(reply)
    shown = EditedText(reply, () if is_plain else (escapes, *AS_SHOWN))
    text = _simplify(shown.text)
    numbering = _list_number_starts(text) if _SHORT_NUMBER.search(text) else ()

    def token(span: Span, readings: Readings | None = None, parts: tuple[Token, ...] = ()) -> Token:
        word = text[span[0] : span[1]]
        return Token(word, *shown.written_span(span), readings or _readings(word), parts)

    spans = {span[0]: span for span in _token_spans(text) if span[0] not in numbering}
    tokens = []
    for match in _COMPOUND.finditer(text):
        inside = [spans[start] for start in range(*match.span()) if start in spans]
        if _is_compound(match.span(), inside):
            parts = tuple(token(spans.pop(start)) for start, _ in inside)
            tokens.append(token(match.span(), _compound_readings(match), parts))
    tokens += map(token, spans.values())
    if not is_plain:
        tokens += _tokens_in_targets(reply)
    return sorted(tokens, key=lambda token: (token.start, token.end))


def numbers_in(source: Any) -> Iterator[Readings]:
    """Yield the readings of every number and id that a reply may take from this text or data."""
    text = unescape(unescape(as_text(source)))
    if (shown := strip_markup(text)) != text:
        text = f"{text}\n{shown}"
    text = _simplify(text)
    starts = set()
    for start, end in _token_spans(text):
        starts.add(start)
        token = text[start:end]
        readings = _readings(token)
        yield readings | {round(Decimal(token), 8)} if _FLOAT_NOISE.fullmatch(token) else readings
        if _ID.search(token):
            inner = numbers_in_id(token)
        else:
            inner = _list_items(token)
            if hyphenated := _HYPHENATED.match(text, start):
                inner.append(Decimal(hyphenated[0].replace("-", "")))
        yield from (frozenset([number]) for number in inner)
    yield from (_compound_readings(match) for match in _COMPOUND.finditer(text) if match.start() in starts)


def values_in(source: Any) -> set[Value]:
    """Return all that the numbers and ids in a text or in data may mean."""
    return set().union(*numbers_in(source))


def numbers_in_id(name: str) -> list[Decimal]:
    """Return the numbers by which people call an id, such as 1001 for ORD-1001."""
    return [Decimal(digits) for digits in _NUMBER_IN_ID.findall(name)]


def _is_compound(span: Span, inside: list[Span]) -> bool:
    """Say whether the span starts with a token, goes on after it, and cuts no token in two."""
    if not inside:
        return False
    start, end = span
    first_start, first_end = inside[0]
    _, last_end = inside[-1]
    return first_start == start and first_end < end and last_end <= end


def _tokens_in_targets(reply: str) -> Iterator[Token]:
    decoded = EditedText(reply, [escapes])
    for offset, target_end in find_targets(decoded.text):
        target = decoded.text[offset:target_end]
        for start, end in _token_spans(target):
            word = target[start:end]
            yield Token(word, *decoded.written_span((offset + start, offset + end)), _readings(word))


def _simplify(text: str) -> str:
    """Turn full-width characters into ASCII, and the T of a timestamp into a space. The length stays."""
    if not text.isascii():
        text = text.translate(_FULL_WIDTH_TO_ASCII)
    return _DATE_THEN_TIME.sub(" ", text)


def _token_spans(text: str) -> Iterator[Span]:
    """Yield the span of each id, and of each number outside the ids."""
    position = 0
    for word in _WORD.finditer(text):
        if _ID.search(word[0]) and not _WORD_AND_NUMBER.fullmatch(word[0]):
            yield from (number.span() for number in _NUMBER.finditer(text, position, word.start()))
            yield word.span()
            position = word.end()
    yield from (number.span() for number in _NUMBER.finditer(text, position))


@lru_cache(maxsize=1024)  # Results repeat their numbers.
def _readings(token: str) -> Readings:
    return frozenset(_amounts(token)) or frozenset([token.casefold()])


def _amounts(token: str) -> list[Decimal]:
    """Return a number's value with a decimal point and with a decimal comma, as far as each fits."""
    amounts = []
    if _DECIMAL_POINT.fullmatch(token):
        amounts.append(Decimal(token.replace(",", "")))
    if _DECIMAL_COMMA.fullmatch(token):
        amounts.append(Decimal(token.replace(".", "").replace(",", ".")))
    return amounts


def _compound_readings(match: re.Match[str]) -> Readings:
    if grouped := match["grouped"]:
        return _readings(_GROUP_SEPARATOR.sub("", grouped))
    if chinese := match["chinese"]:
        return frozenset([chinese_value(chinese)])
    if whole := match["whole"]:
        fraction = match["cents"] or match["tenths"] + (match["hundredths"] or "")
        return frozenset([Decimal(f"{whole}.{fraction}")])
    word = match["scale"].casefold()
    scale = SCALES.get(word) or _SHORT_SCALES.get(word, 1)
    return frozenset(amount * scale for amount in _amounts(match["amount"]))


def _list_items(token: str) -> list[Decimal]:
    parts = _DIGITS.findall(token)
    is_list = "." not in token and len(parts) > 1 and all(len(part) == 3 and part[0] != "0" for part in parts)
    is_date = token.count(".") == 2
    return [Decimal(part) for part in parts] if is_list or is_date else []


def _list_number_starts(text: str) -> set[int]:
    """Find the numbering of lists: each mark that may begin one, and what counts on from it."""
    marks = [mark for mark in _LIST_MARK.finditer(text) if not _separates_values(mark)]
    starts: set[int] = set()
    awaited: set[int] = set()
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        number = int(mark["number"])
        is_continued = following is not None and int(following["number"]) == number + 1
        if number in awaited or _begins_list(mark, is_continued):
            starts.add(mark.start("number"))
            awaited.discard(number)
            awaited.add(number + 1)
    return starts


def _separates_values(mark: re.Match[str]) -> bool:
    """Say whether the mark is the comma of a series in a sentence, as in 订单1、2、3."""
    is_inside = mark["line"] is None and mark["clause"] is None
    return is_inside and mark["end"] == "、" and mark.string[mark.end()].isdigit()


def _begins_list(mark: re.Match[str], is_continued: bool) -> bool:
    number = int(mark["number"])
    if mark["line"] is None:
        return number == 1 and (is_continued or bool(mark["label"] or mark["clause"]))
    # "5. Anything else?" answers a question.
    is_answer = number > 1 and mark.start() == 0 and mark["end"] == "." and not mark["label"]
    return is_continued or (number <= _MAX_LONE_ITEM and not is_answer)
