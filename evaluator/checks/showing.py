"""Whether a reply shows a value to the user: numbers whole and by value, text as a reader takes it in."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from evaluator.checks.moments import DateOrTime, dates_and_times
from evaluator.checks.wording import has_phrase, normalise, unescape
from evaluator.jsontext import as_text
from evaluator.patterns import lazy_pattern
from evaluator.suite.values import as_number

# Normalising would turn the comma of 订单1001，79元 into a decimal one.
_CLAUSE_COMMA = lazy_pattern("(?<![０-９])，|，(?![０-９]{3}(?![０-９]))")
_NUMERAL = lazy_pattern(
    r"((?:(?<![\w.])\.)?\d+(?:[.,']\d+)*)(k(?![a-z])| (?:mil|thousand)\b|[千万亿](?![克米瓦]))?"
)
_SPACED_THOUSANDS = lazy_pattern(r"(?<![\d.,])[1-9]\d{0,2}(?: \d{3}){1,6}(?:[.,]\d+)?(?!\d)")
_POINT_DECIMAL = lazy_pattern(r"(?:[1-9]\d{0,2}(?:[,']\d{3})+|0|[1-9]\d*|)(?:\.\d+)?")
_COMMA_DECIMAL = lazy_pattern(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|(?:0|[1-9]\d*),\d\d?|0,\d+")
_SCALES = {"": 1, **dict.fromkeys(("k", "千", " mil", " thousand"), 1_000), "万": 10_000, "亿": 100_000_000}
_LETTER = "[a-zà-öø-ɏͰ-ӿ]"
_ADDRESS_PART = f"(?:{_LETTER}|[0-9])"
_LONGEST_NUMERAL = 200
_ISO_MOMENT = lazy_pattern(r"(?:\d{4}-\d\d-\d\d[T ]?)?(?:\d\d?:\d\d(?::00)?Z?)?")


def _readings(numeral: str) -> Iterator[Decimal]:
    """1.079 is a little over one in English, and over a thousand in Spanish."""
    if _POINT_DECIMAL.fullmatch(numeral):
        yield Decimal(numeral.replace(",", "").replace("'", ""))
    if _COMMA_DECIMAL.fullmatch(numeral):
        yield Decimal(numeral.replace(".", "").replace(",", "."))


class Shown:
    """What one reply shows."""

    def __init__(self, reply: str) -> None:
        self._text = normalise(_CLAUSE_COMMA.sub(", ", unescape(reply)))

    def lacks(self, value: Any, in_list: bool = False) -> list[Any]:
        """The parts of the value that the reply doesn't show. Null and blank text have none."""
        if isinstance(value, (dict, list, tuple)):
            items = value.values() if isinstance(value, dict) else value
            return [part for item in items for part in self.lacks(item, not isinstance(value, dict))]
        if (number := as_number(value)) is not None:
            if isinstance(value, float):
                number = Decimal(f"{value:.15g}")  # 0.1 + 0.2 is shown as 0.3.
            number = number.copy_abs()
            found = number in self._numbers or (in_list and number in self._list_items)
        else:
            found = value is None or self._has_text(as_text(value)) or self._has_moment(as_text(value))
        return [] if found else [value]

    @cached_property
    def _numerals(self) -> set[tuple[str, str]]:
        """The 30 of 10:30 is no amount."""
        characters = list(self._text)
        for _, (start, end) in self._moments:
            characters[start:end] = ";" * (end - start)
        text = "".join(characters)
        spaced = [(each.replace(" ", ""), "") for each in _SPACED_THOUSANDS.findall(text)]
        return {each for each in [*_NUMERAL.findall(text), *spaced] if len(each[0]) <= _LONGEST_NUMERAL}

    @cached_property
    def _moments(self) -> list[tuple[DateOrTime, tuple[int, int]]]:
        return list(dates_and_times(self._text))

    def _has_moment(self, value: str) -> bool:
        """A date may be shown without its year."""
        shown = {moment for moment, _ in self._moments}
        wanted = [moment for moment, _ in dates_and_times(value)] if _ISO_MOMENT.fullmatch(value) else []
        return bool(wanted) and all(each in shown or (each[0], None, *each[2:]) in shown for each in wanted)

    @cached_property
    def _numbers(self) -> set[Decimal]:
        numbers: set[Decimal] = set()
        for numeral, scale in self._numerals:
            # 1001,1002 is no number, so it is two.
            values = list(_readings(numeral)) or [v for part in numeral.split(",") for v in _readings(part)]
            numbers.update(value * _SCALES[scale] if scale else value for value in values)
        return numbers

    @cached_property
    def _list_items(self) -> set[Decimal]:
        """Where a list is wanted, 101,102 is one."""
        parts = (part for numeral, scale in self._numerals if not scale for part in numeral.split(","))
        return {value for part in parts for value in _readings(part)}

    def _has_text(self, value: str) -> bool:
        phrase = normalise(_CLAUSE_COMMA.sub(", ", value))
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
