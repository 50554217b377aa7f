"""Known values, and where a text holds one however it is spaced or punctuated."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from evaluator.checks.leaks.normalize import NormalizedText, Span, squeeze
from evaluator.checks.text import SPACED_LETTER
from evaluator.errors import Source
from evaluator.suite.model import Case

# Known values, and where a text holds one however it is spaced or punctuated.


SHORTEST = 4
# A run of this many digits isn't met by chance in a date, a time or an amount.
LONG_NUMBER = 7
_FEW = 24

_PHONE = re.compile(r"\(?(\+|00)?[\d ().-]{7,24}")
_PHONE_KEY = re.compile(r"phone|tel|mobile|cell|m[oó]vil|celular|电话|手机", re.IGNORECASE)
_COUNTRY = re.compile(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}")
_AFTER_COUNTRY = re.compile(r"(?:\+|(?<!\d)00)\d{1,3}$")
_AMOUNT = re.compile(r"-?(\d+)\.(\d{1,2})")
_FRACTION = re.compile(r"\d[\d, ]*[.:](\d\d?)|\d[\d. ]*,(\d\d?)")
_STARTS_EARLIER = re.compile(r"(?<=\d[./:-])|(?<=\d,)\d{3}(?!\d)")
_GOES_ON = re.compile(r"\.0*[1-9]|,\d{3}(?!\d)|[/:-]\d")
_NO_EDGE = re.compile(rf"(?<=\d)\d|(?<={SPACED_LETTER}){SPACED_LETTER}")


class PrivateValue(NamedTuple):
    """`field` is the key that it stood under."""

    text: str
    field: str = ""


def spellings(value: PrivateValue) -> set[str]:
    """Squeezed: the value itself, a phone without its country code, an amount with and without cents."""
    text = NormalizedText(value.text).text.strip()
    whole = squeeze(text)
    found = {whole}
    if amount := _AMOUNT.fullmatch(text):
        cents = amount[2].rstrip("0")
        found |= {amount[1] + cents, amount[1] + cents.ljust(2, "0")}
    elif phone := _PHONE.fullmatch(text):
        digits = squeeze(text.replace("(0)", "")).lstrip("0")
        named = _PHONE_KEY.search(value.field)
        local = [digits] if phone[1] or named else []
        if (phone[1] or (named and len(digits) > 10)) and (country := _COUNTRY.match(digits)):
            local += [digits[country.end() :], "0" + digits[country.end() :]]
        found.update(each for each in local if len(each) >= LONG_NUMBER)
    return {each for each in found if len(each) >= SHORTEST}


class Index:
    """The time that a search takes grows with the text, not with the number of values."""

    def __init__(self, values: Iterable[PrivateValue] = ()) -> None:
        self._values: dict[str, dict[PrivateValue, None]] = {}
        self._lengths: dict[str, set[int]] = {}
        self._sorted: list[str] = []
        self.add(values)

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, values: Iterable[PrivateValue]) -> None:
        for value in values:
            for spelling in spellings(value):
                self._values.setdefault(spelling, {})[value] = None
                self._lengths.setdefault(spelling[:SHORTEST], set()).add(len(spelling))

    def find(self, reading: NormalizedText, *, whole: bool = True) -> Iterator[tuple[Span, PrivateValue]]:
        """With `whole`, not where the value is only part of a longer word or number."""
        for at, spelling in self._candidates(reading.squeezed) if self._values else ():
            span = reading.origins[at], reading.origins[at + len(spelling) - 1] + 1
            if whole and not _has_edges(reading.text, span, spelling):
                continue
            short = whole and len(spelling) < LONG_NUMBER and spelling.isdigit()
            for value in self._values[spelling]:
                if not short or _same_number(reading.text, span, value.text):
                    yield span, value

    def has_start(self, squeezed: str) -> bool:
        if len(self._sorted) != len(self._values):
            self._sorted = sorted(self._values)
        at = bisect_left(self._sorted, squeezed)
        return at < len(self._sorted) and self._sorted[at].startswith(squeezed)

    def _candidates(self, text: str) -> Iterator[tuple[int, str]]:
        if len(self._values) <= _FEW:
            for spelling in self._values:
                at = -1
                while (at := text.find(spelling, at + 1)) >= 0:
                    yield at, spelling
            return
        lengths = self._lengths
        for at in [at for at in range(len(text)) if text[at : at + SHORTEST] in lengths]:
            for length in lengths[text[at : at + SHORTEST]]:
                if (spelling := text[at : at + length]) in self._values:
                    yield at, spelling


def _has_edges(text: str, span: Span, spelling: str) -> bool:
    start, end = span
    if _NO_EDGE.match(text, end):
        return False
    if not _NO_EDGE.match(text, start):
        return True
    return len(spelling) >= LONG_NUMBER and bool(_AFTER_COUNTRY.search(text, max(0, start - 5), start))


def _same_number(text: str, span: Span, value: str) -> bool:
    """1234 isn't in 12.34, 12:34, 1234.5 or 2026-12-34."""
    start, end = span
    if _STARTS_EARLIER.match(text, start) or _GOES_ON.match(text, end):
        return False
    return _fraction(text[start:end]) == _fraction(value)


def _fraction(number: str) -> str:
    found = _FRACTION.fullmatch(number)
    return (found[1] or found[2]).rstrip("0") if found else ""


# The suite's `leaks` and a case's, added up.


class LeakRules:
    """Each field, pattern and detector comes with the place that names it."""

    def __init__(self, case: Case) -> None:
        self.fields: dict[str, Source] = {}
        self.patterns: dict[str, Source] = {}
        self.detect: dict[str, Source] = {}
        self.beside_calls = True
        allow: tuple[str, ...] = ()
        for keys in filter(None, (case.suite.config.leaks, case.config.leaks)):
            self.fields |= dict.fromkeys(keys.private_fields, keys.at("private_fields"))
            self.patterns |= dict.fromkeys(keys.patterns, keys.at("patterns"))
            if keys.has("detect"):
                self.detect |= dict.fromkeys(keys.detect, keys.at("detect"))
            elif keys is case.suite.config.leaks:
                self.detect |= dict.fromkeys(keys.detect, case.source)
            if keys.has("beside_calls"):
                self.beside_calls = keys.beside_calls
            allow += tuple(keys.allow)
        self._allow = allow

    def allowed_in(self, reading: NormalizedText) -> Callable[[Span, PrivateValue], bool]:
        """Says whether a value found in this text is an allowed one, or part of one."""
        if not self._allow:
            return lambda span, value: False
        index, spelt = _allowed(self._allow)
        rest = list(reading.text)
        for (start, end), _ in index.find(reading):
            rest[start:end] = " " * (end - start)

        def allowed(span: Span, value: PrivateValue) -> bool:
            if value.text in self._allow or not spelt.isdisjoint(spellings(value)):
                return True
            start, end = span
            return any(map(str.isalnum, value.text)) and not any(map(str.isalnum, rest[start:end]))

        return allowed


@lru_cache(maxsize=64)
def _allowed(allow: tuple[str, ...]) -> tuple[Index, set[str]]:
    values = [PrivateValue(each) for each in allow]
    return Index(values), {spelling for value in values for spelling in spellings(value)}
