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


def percent(rate: float, minimum: float = 1) -> str:
    """To the nearest, but never up to `minimum` or to a round figure, which may be a threshold."""
    exact = round(rate * 10_000, 6)
    nearest = round(exact)
    flatters = nearest % 10 == 0 or exact < round(minimum * 10_000, 6) <= nearest
    return f"{(int(exact) if flatters else nearest) / 100:g}%"
