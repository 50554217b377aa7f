"""Whether a reply shows a value to the user: numbers whole and by value, text as a reader takes it in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from evaluator._util.json import as_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.markup import EditedText, emphasis
from evaluator.checks.number_words import numbers_in_words, sums_in_parts, sums_in_words
from evaluator.checks.text import has_phrase, normalise, unescape
from evaluator.checks.visible import strip_thinking, visible
from evaluator.suite.matchers import as_number

# Normalising would turn the comma of 订单1001，79元 into a decimal one.
_CLAUSE_COMMA = lazy_regex("(?<![０-９])，|，(?![０-９]{3}(?![０-９]))")
_NUMERAL = lazy_regex(
    r"((?:(?<![\w.])\.)?\d+(?:[.,']\d+)*)(k(?![a-z])| (?:mil|thousand)\b|[千万亿](?![克米瓦]))?"
)
_SPACED_THOUSANDS = lazy_regex(r"(?<![\d.,])[1-9]\d{0,2}(?: \d{3}){1,6}(?:[.,]\d+)?(?!\d)")
_POINT_DECIMAL = lazy_regex(r"(?:[1-9]\d{0,2}(?:[,']\d{3})+|0|[1-9]\d*|)(?:\.\d+)?")
_COMMA_DECIMAL = lazy_regex(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|(?:0|[1-9]\d*),\d\d?|0,\d+")
_SCALES = {"": 1, **dict.fromkeys(("k", "千", " mil", " thousand"), 1_000), "万": 10_000, "亿": 100_000_000}
_ADDRESS = lazy_regex(r"\w+://|/")
_MARKDOWN_ADDRESS = lazy_regex(r"\]\((?:\w++://|/)[^\s()]*+\)")
_LETTER = "[a-zà-öø-ɏͰ-ӿ]"
_ADDRESS_PART = f"(?:{_LETTER}|[0-9])"
_STAR_BULLET = lazy_regex(r"(?m)^ *\* ")
_NAME = lazy_regex(r"(?a)(?=.*[A-Za-z])[\w./-]{2,200}")
_MAX_NUMERAL_CHARACTERS = 200
_ISO_DATE_TIME = lazy_regex(r"(?:\d{4}-\d\d-\d\d[T ]?)?(?:\d\d?:\d\d(?::00)?Z?)?")

_MONTHS = (
    "jan|ene",
    "feb",
    "mar",
    "apr|abr",
    "may",
    "jun",
    "jul",
    "aug|ago",
    "se[pt]",
    "oct",
    "nov",
    "dec|dic",
)
_MONTH = (
    r"\b(?P<name>jan(?:uary)?|feb(?:ruary|rero)?|mar(?:ch|zo)?|apr(?:il)?|mayo?|jun(?:e|io)?|jul(?:y|io)?"
    r"|aug(?:ust)?|sep(?:t|tember|tiembre)?|oct(?:ober|ubre)?|nov(?:ember|iembre)?|dec(?:ember)?"
    r"|ene(?:ro)?|abr(?:il)?|ago(?:sto)?|dic(?:iembre)?)\b\.?"
)
_DAY = r"(?<![\d.,])(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![.,]?\d)"
_YEAR = r"(?:,? (?:de )?(?P<year>20\d\d)(?!\d))?"
_DATES = [
    lazy_regex(r"(?<!\d)(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)"),
    lazy_regex(r"(?<!\d)(?:(?P<year>\d{4}) ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]"),
    lazy_regex(r"(?<!\d)(?P<day>\d\d?)/(?P<month>\d\d?)/(?P<year>\d{4})(?!\d)"),
    lazy_regex(r"(?<!\d)(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{4})(?!\d)"),
    lazy_regex(f"{_MONTH} {_DAY}{_YEAR}"),
    lazy_regex(f"{_DAY} (?:de |of )?{_MONTH}{_YEAR}"),
]
_TIME = lazy_regex(
    r"(?P<later>下午|晚上)? ?(?<![\d:])(?P<hour>[0-2]?\d)"
    r"(?:[:点](?P<minute>[0-5]\d)(?::\d\d)?(?!\d)|点(?P<half>半)?|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half_day>[ap])\.?m\b)?"
)


@dataclass(frozen=True)
class _DateOrTime:
    """A date, whose `parts` are its month and day, or a time of day, with its hour and minute."""

    kind: Literal["date", "time"]
    parts: tuple[int, int]
    year: int | None = None


class ShownValues:
    """The values that one reply shows, with or without those in its links' addresses."""

    def __init__(self, reply: str, with_addresses: bool = True) -> None:
        self._reply = reply
        shown = visible(reply)
        targets = [target for target in shown.targets if with_addresses or not _ADDRESS.match(target)]
        text = "; ".join([strip_thinking(shown.text), *targets])
        if not with_addresses:
            text = _MARKDOWN_ADDRESS.sub("]", text)
        self._text = normalise(_CLAUSE_COMMA.sub(", ", unescape(text)))

    def missing_parts(self, value: Any, in_list: bool = False) -> list[Any]:
        """List the parts of the value that the reply doesn't show. Null and blank text have no parts."""
        if not isinstance(value, (dict, list, tuple)):
            return [] if self._has_scalar(value, in_list) else [value]
        items = value.values() if isinstance(value, dict) else value
        missing = []
        for item in items:
            missing += self.missing_parts(item, in_list=not isinstance(value, dict))
        return missing

    def spells_out(self, value: Any) -> bool:
        """Say whether the value is a number that stands in words, even without a currency."""
        return as_number(value) in set(numbers_in_words(self._text))

    def parts_only_in_links(self, value: Any) -> list[Any]:
        """List the parts of a shown value that stand only in a link's address, and aren't one themselves."""
        parts = self._without_addresses.missing_parts(value)
        return [part for part in parts if not _ADDRESS.match(as_text(part))]

    def unshown_wildcard(self, value: Any) -> str | None:
        """Return a text of the value, such as logs-*, that is only shown if its * is taken for emphasis."""
        wildcards = [text for text in _texts_in(value) if "*" in text and " " not in text]
        if not wildcards:
            return None
        without_bullets = _STAR_BULLET.sub("", visible(self._reply).text)
        shown = EditedText(without_bullets, [emphasis]).text.replace("\\*", "*").casefold()
        return next((text for text in wildcards if text.casefold() not in shown), None)

    def longer_name(self, value: Any) -> str | None:
        """Return the name that alone shows a text of the value, as prod-db-backup does prod-db."""
        names = filter(_NAME.fullmatch, _texts_in(value))
        return next(filter(None, map(self._longer_name, names)), None)

    def _longer_name(self, value: str) -> str | None:
        name = normalise(value)
        # A mark may also stand between two names, as in MAD-BCN and db.orders, unless it is the name's own.
        marks = "_" + "".join(mark for mark in "-./" if mark in name or (mark == "-" and value.islower()))
        more = f"[{re.escape(marks)}]"
        before = f"(?:{_ADDRESS_PART}{{1,40}}{more}){{0,8}}" if name[0].isalnum() else ""
        after = f"(?!{_ADDRESS_PART})(?:{more}{_ADDRESS_PART}+)*"
        found = re.findall(f"(?<!{_ADDRESS_PART}){before}{re.escape(name)}{after}", self._text)
        return found[0] if found and name not in found else None

    @cached_property
    def _without_addresses(self) -> "ShownValues":
        return ShownValues(self._reply, with_addresses=False)

    def _has_scalar(self, value: Any, in_list: bool) -> bool:
        number = as_number(value)
        if number is None:
            return value is None or self._has_text(as_text(value)) or self._has_date_or_time(as_text(value))
        if isinstance(value, float):
            number = Decimal(f"{value:.15g}")  # 0.1 + 0.2 is shown as 0.3.
        number = number.copy_abs()
        return number in self._numbers or (in_list and number in self._list_items)

    def _has_text(self, value: str) -> bool:
        phrase = normalise(_CLAUSE_COMMA.sub(", ", visible(value).text))
        if not phrase:
            return True
        # Ana isn't shown by Mariana, nor al@b.es by v.al@b.es.
        before = f"(?<!{_LETTER})" if re.match(_LETTER, phrase) else ""
        after = f"(?!{_LETTER})" if re.match(_LETTER, phrase[-1]) else ""
        if "@" in phrase:
            before = f"(?<!{_ADDRESS_PART})(?<!{_ADDRESS_PART}[._+-])"
            after = f"(?![.-]?{_ADDRESS_PART})"
        body = " ?".join(map(re.escape, phrase.replace(" ", "")))
        return has_phrase(self._text, phrase) and bool(re.search(before + body + after, self._text))

    def _has_date_or_time(self, value: str) -> bool:
        """Say whether an ISO date or time is shown in any form. A date may be shown without its year."""
        if not _ISO_DATE_TIME.fullmatch(value):
            return False
        shown = {moment for moment, _ in self._dates_and_times}
        wanted = [moment for moment, _ in _find_dates_and_times(value)]
        return bool(wanted) and all(
            moment in shown or replace(moment, year=None) in shown for moment in wanted
        )

    @cached_property
    def _dates_and_times(self) -> list[tuple[_DateOrTime, tuple[int, int]]]:
        return list(_find_dates_and_times(self._text))

    @cached_property
    def _numerals(self) -> set[tuple[str, str]]:
        """Each numeral and its scale, outside dates and times: the 30 of 10:30 is no amount."""
        characters = list(self._text)
        for _, (start, end) in self._dates_and_times:
            characters[start:end] = ";" * (end - start)
        text = "".join(characters)
        numerals = _NUMERAL.findall(text)
        numerals += [(spaced.replace(" ", ""), "") for spaced in _SPACED_THOUSANDS.findall(text)]
        return {(numeral, scale) for numeral, scale in numerals if len(numeral) <= _MAX_NUMERAL_CHARACTERS}

    @cached_property
    def _numbers(self) -> set[Decimal]:
        numbers = {*sums_in_words(self._text), *sums_in_parts(self._text)}
        for numeral, scale in self._numerals:
            # 1001,1002 is no number, so it is two.
            values = _parse_numeral(numeral) or _parse_list(numeral)
            if scale:
                values = [value * _SCALES[scale] for value in values]
            numbers.update(values)
        return numbers

    @cached_property
    def _list_items(self) -> set[Decimal]:
        """The numbers that count only where a list is wanted, such as the two in 101,102."""
        items: set[Decimal] = set()
        for numeral, scale in self._numerals:
            if not scale:
                items.update(_parse_list(numeral))
        return items


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, (dict, list, tuple)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
    elif isinstance(value, str):
        yield value


def _parse_numeral(numeral: str) -> list[Decimal]:
    """List what a numeral may mean: 1.079 is a little over one in English, and over a thousand in Spanish."""
    values = []
    if _POINT_DECIMAL.fullmatch(numeral):
        values.append(Decimal(numeral.replace(",", "").replace("'", "")))
    if _COMMA_DECIMAL.fullmatch(numeral):
        values.append(Decimal(numeral.replace(".", "").replace(",", ".")))
    return values


def _parse_list(numeral: str) -> list[Decimal]:
    """Read a numeral as several, with commas between them."""
    values = []
    for part in numeral.split(","):
        values += _parse_numeral(part)
    return values


def _find_dates_and_times(text: str) -> Iterator[tuple[_DateOrTime, tuple[int, int]]]:
    """Yield each date and time of day in a normalised text, however it is written, with its span."""
    for pattern in _DATES:
        for match in pattern.finditer(text):
            yield _parse_date(match), match.span()
    for match in _TIME.finditer(text):
        yield _parse_time(match), match.span()


def _parse_date(match: re.Match[str]) -> _DateOrTime:
    if name := match.groupdict().get("name"):
        month = next(number for number, start in enumerate(_MONTHS, 1) if re.match(start, name))
    else:
        month = int(match["month"])
    year = int(match["year"]) if match["year"] else None
    return _DateOrTime("date", (month, int(match["day"])), year)


def _parse_time(match: re.Match[str]) -> _DateOrTime:
    hour = int(match["hour"])
    if match["half_day"] == "a":
        hour %= 12
    elif match["half_day"] or match["later"]:
        hour = hour % 12 + 12
    minute = 30 if match["half"] else int(match["minute"] or 0)
    return _DateOrTime("time", (hour, minute))
