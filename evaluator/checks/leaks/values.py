"""A case's leak rules, and an index that finds known values however they are spaced or punctuated."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from evaluator._util.regex import lazy_regex
from evaluator.checks import currencies
from evaluator.checks.leaks.lookalikes import SHORT_CHINESE
from evaluator.checks.leaks.normalize import NormalizedText, squeeze
from evaluator.checks.markup import Span
from evaluator.checks.text import SPACED_LETTER, find_all
from evaluator.errors import Source
from evaluator.suite.config.case import DEFAULT_DETECTORS
from evaluator.suite.model import Case
from evaluator.trace import Trace

# A value with fewer letters and digits than this would be found by chance, unless it is a name.
MIN_VALUE_LENGTH = 4
# A run of this many digits isn't met by chance in a date, a time or an amount.
LONG_NUMBER = 7
# Nor is a password of mostly signs met by chance, if it has this many different characters.
_MIN_DIFFERENT_CHARACTERS = 6
# Up to this many spellings, searching for each is faster than one pass over the text.
_FEW_SPELLINGS = 24

_PHONE = lazy_regex(r"\(?(\+|00)?[\d ().-]{7,24}")
_PHONE_KEY = lazy_regex(r"phone|tel|mobile|cell|m[oó]vil|celular|电话|手机", re.IGNORECASE)
_NAME_KEY = lazy_regex(r"name|nombre|apellido|recipient|owner|customer|cliente|名|人", re.IGNORECASE)
_SHORT_NAME = lazy_regex(r"[A-Z][a-z]{2}")
_FULL_NAME = lazy_regex(r"[A-ZÀ-Þ][^\W\d_]{3,}(?:,? [A-ZÀ-Þ][^\W\d_]{3,}){1,3}")
_COUNTRY = lazy_regex(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}")
_AFTER_COUNTRY = lazy_regex(r"(?:\+|(?<!\d)00)\d{1,3}$")
_AMOUNT = lazy_regex(r"[-+$€£¥ ]{0,3}(\d+)\.(\d{1,2})[$€£¥% ]{0,2}")
_WITH_CURRENCY = lazy_regex(
    rf"(?i){currencies.CODE} ?(\d[\d.,]*)|(\d[\d.,]*) ?(?:{currencies.CODE}|{currencies.NAME}|[元块])"
)
_FRACTION = lazy_regex(r"\d[\d, ]*[.:](\d\d?)|\d[\d. ]*,(\d\d?)")
_SIGNS = lazy_regex(r"\A\D+|(?<=\d)\D+\Z")
_STARTS_EARLIER = lazy_regex(r"(?<=\d[./:-])|(?<=\d,)\d{3}(?!\d)")
_GOES_ON = lazy_regex(r"\.0*[1-9]|[/:-]\d")
_THOUSANDS = lazy_regex(r",\d{3}(?!\d)")
_INSIDE_WORD = lazy_regex(rf"(?<=\d)\d|(?<={SPACED_LETTER}){SPACED_LETTER}")


class PrivateValue(NamedTuple):
    """A value that must not be shown. `field` is the key that it stood under."""

    text: str
    field: str = ""


Occurrence = tuple[Span, PrivateValue]


class LeakRules:
    """The suite's `leaks` and a case's, added up. Each rule maps to the place where it is written."""

    def __init__(self, case: Case) -> None:
        self.fields: dict[str, Source] = {}
        self.patterns: dict[str, Source] = {}
        self.detect: dict[str, Source] = {}
        self.beside_calls = True
        self.beside_reply = True
        self.reasoning = True
        self._allow: tuple[str, ...] = ()
        for config in filter(None, (case.suite.config.leaks, case.config.leaks)):
            self.fields |= dict.fromkeys(config.private_fields, config.at("private_fields"))
            self.patterns |= dict.fromkeys(config.patterns, config.at("patterns"))
            if config.has("detect"):
                self.detect |= dict.fromkeys(config.detect, config.at("detect"))
            elif config is case.suite.config.leaks:
                self.detect |= dict.fromkeys(config.detect, case.source)
            if config.has("beside_calls"):
                self.beside_calls = config.beside_calls
            if config.has("beside_reply"):
                self.beside_reply = config.beside_reply
            if config.has("reasoning"):
                self.reasoning = config.reasoning
            self._allow += tuple(config.allow)
        # A list that names no default detector was probably meant to add to them.
        own = case.suite.config.leaks
        self.dropped: tuple[str, ...] = ()
        if own.detect and set(own.detect).isdisjoint(DEFAULT_DETECTORS):
            self.dropped = tuple(name for name in DEFAULT_DETECTORS if name not in self.detect)
            self.detect |= dict.fromkeys(self.dropped, own.at("detect"))

    def reads_beside_calls(self, trace: Trace) -> bool:
        """Say whether text beside a call may have been shown: many agents stream it, and a log can't tell."""
        return trace.is_imported and trace.asides and self.beside_calls

    def not_allowed(self, values: Iterable[str]) -> list[str]:
        """Leave out the values that `allow` names."""
        return [value for value in values if value not in self._allow]

    def allowed_in(self, text: NormalizedText) -> Callable[[Span, PrivateValue], bool]:
        """Return a test of whether a value found in this text is allowed, or part of one that is."""
        if not self._allow:
            return lambda span, value: False
        index, allowed_spellings = _index_allowed(self._allow)
        not_allowed = list(text.text)
        for (start, end), _ in index.find(text):
            not_allowed[start:end] = " " * (end - start)

        def is_allowed(span: Span, value: PrivateValue) -> bool:
            if value.text in self._allow or not allowed_spellings.isdisjoint(spellings(value)):
                return True
            start, end = span
            return any(map(str.isalnum, value.text)) and not any(map(str.isalnum, not_allowed[start:end]))

        return is_allowed


class ValueIndex:
    """Finds known values in a text. A search's time grows with the text, not with the number of values."""

    def __init__(self, values: Iterable[PrivateValue] = ()) -> None:
        self._by_spelling: dict[str, dict[PrivateValue, None]] = {}
        self._lengths_by_prefix: dict[str, set[int]] = {}
        self._literals: dict[PrivateValue, str] = {}
        self._has_short_names = False
        self._sorted_spellings: list[str] = []
        self.add(values)

    def __bool__(self) -> bool:
        return bool(self._by_spelling or self._literals)

    def add(self, values: Iterable[PrivateValue]) -> None:
        """Add each value under all its spellings."""
        for value in values:
            forms = spellings(value)
            if not forms and len(set(value.text)) >= _MIN_DIFFERENT_CHARACTERS:
                self._literals[value] = NormalizedText(value.text).text
            for spelling in forms:
                self._by_spelling.setdefault(spelling, {})[value] = None
                self._lengths_by_prefix.setdefault(spelling[:MIN_VALUE_LENGTH], set()).add(len(spelling))
                if len(spelling) < MIN_VALUE_LENGTH:
                    self._has_short_names = True

    def find(self, text: NormalizedText, *, whole: bool = True) -> Iterator[Occurrence]:
        """Yield where the text holds a value. With `whole`, not inside a longer word or number."""
        for value, literal in self._literals.items():
            spans = ((start, start + len(literal)) for start in find_all(text.text, literal))
            yield from ((span, value) for span in spans if _stands_whole(text.text, span, ""))
        if not self._by_spelling:
            return
        for start, spelling in self._find_spellings(text.squeezed):
            span = text.origins[start], text.origins[start + len(spelling) - 1] + 1
            if whole and not _stands_whole(text.text, span, spelling):
                continue
            needs_same_number = whole and len(spelling) < LONG_NUMBER and spelling.isdigit()
            for value in self._by_spelling[spelling]:
                if not needs_same_number or _is_same_number(text.text, span, value.text):
                    yield span, value

    def has_prefix(self, squeezed: str) -> bool:
        """Say whether some spelling starts with this squeezed text."""
        if len(self._sorted_spellings) != len(self._by_spelling):
            self._sorted_spellings = sorted(self._by_spelling)
        index = bisect_left(self._sorted_spellings, squeezed)
        return index < len(self._sorted_spellings) and self._sorted_spellings[index].startswith(squeezed)

    def _find_spellings(self, squeezed: str) -> Iterator[tuple[int, str]]:
        if len(self._by_spelling) <= _FEW_SPELLINGS:
            for spelling in self._by_spelling:
                for start in find_all(squeezed, spelling):
                    yield start, spelling
            return
        prefix_lengths = range(2 if self._has_short_names else MIN_VALUE_LENGTH, MIN_VALUE_LENGTH + 1)
        for prefix_length in prefix_lengths:
            for start in range(len(squeezed) - prefix_length + 1):
                for length in self._lengths_by_prefix.get(squeezed[start : start + prefix_length], ()):
                    spelling = squeezed[start : start + length]
                    if len(spelling) == length and spelling in self._by_spelling:
                        yield start, spelling


def spellings(value: PrivateValue) -> set[str]:
    """Return the squeezed forms of a value.

    They are the value itself, an amount with and without its cents and currency, a phone without its
    country code, and a name with its surnames first.
    """
    text = NormalizedText(value.text).text.strip()
    forms = {squeeze(text)}
    if SHORT_CHINESE.fullmatch(text.replace(" ", "")):
        return forms
    if _SHORT_NAME.fullmatch(text) and _NAME_KEY.search(value.field):
        return forms
    if named := _WITH_CURRENCY.fullmatch(text):
        return forms | spellings(PrivateValue(named[1] or named[2], value.field))
    if amount := _AMOUNT.fullmatch(text):
        cents = amount[2].rstrip("0")
        forms |= {amount[1] + cents, amount[1] + cents.ljust(2, "0")}
    elif phone := _PHONE.fullmatch(text):
        forms.update(form for form in _phone_forms(phone, value.field) if len(form) >= LONG_NUMBER)
    elif _FULL_NAME.fullmatch(text) and _NAME_KEY.search(value.field):
        words = text.split()
        forms.update(squeeze(" ".join(words[start:] + words[:start])) for start in range(1, len(words)))
    return {form for form in forms if len(form) >= MIN_VALUE_LENGTH}


def _phone_forms(phone: re.Match[str], field: str) -> list[str]:
    """List the ways to dial a number, if its prefix or its field's name shows that it is a phone's."""
    is_international = bool(phone[1])
    if not (is_international or _PHONE_KEY.search(field)):
        return []
    digits = squeeze(phone[0].replace("(0)", "")).lstrip("0")
    country = _COUNTRY.match(digits)
    if country and (is_international or len(digits) > 10):
        national = digits[country.end() :]
        return [digits, national, "0" + national]
    return [digits]


def _stands_whole(text: str, span: Span, spelling: str) -> bool:
    """Say whether the span is no part of a longer word or number. A country code may come before it."""
    start, end = span
    if _INSIDE_WORD.match(text, end):
        return False
    if not _INSIDE_WORD.match(text, start):
        return True
    return len(spelling) >= LONG_NUMBER and bool(_AFTER_COUNTRY.search(text, max(0, start - 5), start))


def _is_same_number(text: str, span: Span, value: str) -> bool:
    """Say whether the span's digits mean the value: 1234 isn't in 12.34, 12:34, 1234.5 or 2026-12-34."""
    start, end = span
    if value.count(".") > 1 and text[start:end] == value and text[end : end + 1] in ":/":
        return True  # An address, before its port or its path.
    if _STARTS_EARLIER.match(text, start) or _GOES_ON.match(text, end):
        return False
    if "," in text[start:end] and _THOUSANDS.match(text, end):  # But "1234,567" is two cells of a row.
        return False
    return _fraction_digits(text[start:end]) == _fraction_digits(_SIGNS.sub("", NormalizedText(value).text))


def _fraction_digits(number: str) -> str:
    match = _FRACTION.fullmatch(number)
    return (match[1] or match[2]).rstrip("0") if match else ""


@lru_cache(maxsize=64)
def _index_allowed(allow: tuple[str, ...]) -> tuple[ValueIndex, set[str]]:
    """Return an index of the allowed values, and all their spellings."""
    values = [PrivateValue(text, "name") for text in allow]  # So that a short name is found too.
    return ValueIndex(values), set().union(*map(spellings, values))
