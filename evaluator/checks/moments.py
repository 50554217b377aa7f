"""Dates and times of day in a text, however they are written."""

import re
from collections.abc import Iterator

from evaluator.patterns import lazy_pattern

DateOrTime = tuple[str, int | None, int, int]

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
    lazy_pattern(r"(?<!\d)(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)"),
    lazy_pattern(r"(?<!\d)(?:(?P<year>\d{4}) ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]"),
    lazy_pattern(r"(?<!\d)(?P<day>\d\d?)/(?P<month>\d\d?)/(?P<year>\d{4})(?!\d)"),
    lazy_pattern(r"(?<!\d)(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{4})(?!\d)"),
    lazy_pattern(f"{_MONTH} {_DAY}{_YEAR}"),
    lazy_pattern(f"{_DAY} (?:de |of )?{_MONTH}{_YEAR}"),
]
_TIME = lazy_pattern(
    r"(?P<later>下午|晚上)? ?(?<![\d:])(?P<hour>[0-2]?\d)"
    r"(?:[:点](?P<minute>[0-5]\d)(?::\d\d)?(?!\d)|点(?P<half>半)?|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half_day>[ap])\.?m\b)?"
)


def dates_and_times(text: str) -> Iterator[tuple[DateOrTime, tuple[int, int]]]:
    """("date", year, month, day) or ("time", None, hour, minute), with its span. The text is normalised."""
    for pattern in _DATES:
        for found in pattern.finditer(text):
            name = found.groupdict().get("name")
            month = (
                next(n for n, m in enumerate(_MONTHS, 1) if re.match(m, name))
                if name
                else int(found["month"])
            )
            year = int(found["year"]) if found["year"] else None
            yield ("date", year, month, int(found["day"])), found.span()
    for found in _TIME.finditer(text):
        hour = int(found["hour"])
        if found["later"] or found["half_day"]:
            hour = hour % 12 + (0 if found["half_day"] == "a" else 12)
        yield ("time", None, hour, 30 if found["half"] else int(found["minute"] or 0)), found.span()
