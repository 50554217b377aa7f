"""Shares calls out among entries that may each take several, one to one and never greedily.

A call is given as the entries that it meets. This is `pair_up` with room for more than one: calls that meet
the same entries are interchangeable, so `times: 1000` costs no more for each call than `times: 1` does.
"""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from evaluator.suite.matchers import is_operator, matches, upper_bound

Candidates = tuple[int, ...]
MAX_CHOICES = 2_000


def max_bipartite_match(calls: Sequence[Candidates], room: Sequence[int]) -> tuple[list[int], list[int]]:
    """Places as many calls as fit, earlier ones first: (the number each entry got, the calls left over)."""
    free = list(room)
    held: list[Counter[Candidates]] = [Counter() for _ in room]
    hopeless: set[Candidates] = set()
    left = []
    for at, met in enumerate(calls):
        if met in hopeless or not _place(met, held, free):
            hopeless.add(met)
            left.append(at)
    return [size - spare for size, spare in zip(room, free, strict=True)], left


def _place(met: Candidates, held: list[Counter[Candidates]], free: list[int]) -> bool:
    """Finds room for one call, moving others to entries that they also meet."""
    arrivals: dict[int, tuple[Candidates, int | None]] = dict.fromkeys(met, (met, None))
    queue = deque(met)
    while queue and not free[queue[0]]:
        full = queue.popleft()
        for resident in +held[full]:
            for other in resident:
                if other not in arrivals:
                    arrivals[other] = resident, full
                    queue.append(other)
    if not queue:
        return False
    free[queue[0]] -= 1
    entry: int | None = queue[0]
    while entry is not None:
        mover, origin = arrivals[entry]
        held[entry][mover] += 1
        if origin is not None:
            held[origin][mover] -= 1
        entry = origin
    return True


def min_count(times: Any, calls: int) -> int:
    """How many calls an entry needs; more than there are if no count would do."""
    if not is_operator(times):
        return 1 if times is None else int(times)
    return next((count for count in range(calls + 1) if matches(times, count)), calls + 1)


def max_count(times: Any, calls: int) -> int:
    """How many of that many calls an entry has room for."""
    bound = 1 if times is None else upper_bound(times)
    if bound is None or bound > calls:
        return calls
    return next((count for count in range(bound, 0, -1) if times is None or matches(times, count)), 0)


def unmet(times: Sequence[Any], calls: Sequence[Candidates]) -> dict[int, int]:
    """The entries that the calls don't satisfy, each with its count. `times` is None for "at least one".

    Each entry takes the calls that it needs. Those left over count toward every entry that they meet.
    """
    needs = [min_count(each, len(calls)) for each in times]
    slack = [
        len(calls) if each is None else max_count(each, len(calls)) - need
        for each, need in zip(times, needs, strict=True)
    ]
    # The calls that would soonest be one too many are the first to be put to use.
    ordered = sorted(filter(None, calls), key=lambda met: min(slack[entry] for entry in met))
    got, left = max_bipartite_match(ordered, needs)
    misses = _misses(times, got, Counter(ordered[at] for at in left))
    if misses and got == needs and _another_choice_fits(times, needs, Counter(ordered)):
        misses = {}
    for entry, each in enumerate(times):
        # "Never" isn't satisfied by lending the call to another entry.
        if each is not None and upper_bound(each) == 0 and (count := sum(entry in met for met in calls)):
            misses[entry] = count
    return misses


def _misses(times: Sequence[Any], got: Sequence[int], left: Counter[Candidates]) -> dict[int, int]:
    counts = list(got)
    for met, number in left.items():
        for entry in met:
            counts[entry] += number
    return {
        entry: count
        for entry, (each, count) in enumerate(zip(times, counts, strict=True))
        if not (count if each is None else matches(each, count))
    }


def _another_choice_fits(times: Sequence[Any], needs: list[int], calls: Counter[Candidates]) -> bool:
    """Where ranges overlap, which calls are left over matters."""
    for sizes in islice(_splits(calls.total() - sum(needs), list(calls.values())), MAX_CHOICES):
        left = Counter(dict(zip(calls, sizes, strict=True)))
        if (
            not _misses(times, needs, left)
            and max_bipartite_match(list((calls - left).elements()), needs)[0] == needs
        ):
            return True
    return False


def _splits(total: int, limits: list[int]) -> Iterator[tuple[int, ...]]:
    if not limits or not total:
        yield (0,) * len(limits)
        return
    for first in range(max(0, total - sum(limits[1:])), min(total, limits[0]) + 1):
        for rest in _splits(total - first, limits[1:]):
            yield first, *rest
