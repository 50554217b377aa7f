"""Counting results, and saying the numbers."""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

from evaluator.results.model import Result, Status

STATUSES: tuple[Status, ...] = get_args(Status)


def count_statuses(results: Iterable[Result]) -> dict[str, int]:
    """`total`, and then every status."""
    counted = Counter(result.status for result in results)
    return {"total": counted.total(), **{status: counted[status] for status in STATUSES}}


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def percent(rate: float) -> str:
    """Rounded down, so that a rate which misses its threshold never reads as meeting it."""
    return f"{int(round(rate * 10_000, 6)) / 100:g}%"
