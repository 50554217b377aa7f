"""Bipartite matching, so that a loose pattern never takes the only item that a strict one could use.

Items are placed in slots. An item is given as its candidates: the slots that would accept it.
Items with the same candidates are interchangeable and are only counted, so a slot with room for a
thousand costs no more for each item than a slot with room for one.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

# How many ways to share calls among entries whose `times` overlap are tried. Past it, they count as unmet.
MAX_CHOICES = 2_000

Candidates = tuple[int, ...]


@dataclass(frozen=True)
class Quota:
    """How many items one slot wants.

    It needs `minimum` items of its own, and has room for `slack` more. `accepts` judges its final count.
    """

    minimum: int
    slack: int
    accepts: Callable[[int], bool]


@dataclass(frozen=True)
class _Move:
    """An item of `group` goes into a slot. It leaves `origin`, which is None for the new item."""

    group: int
    origin: int | None


class Matching:
    """Places as many items as fit, earlier ones first. `unplaced` has the indexes of the rest."""

    def __init__(self, items: Sequence[Candidates], capacities: Sequence[int]) -> None:
        self._groups = list(dict.fromkeys(items))
        self._free = list(capacities)
        self._held: list[Counter[int]] = [Counter() for _ in capacities]
        self._placed: dict[int, list[int]] = defaultdict(list)
        self.unplaced: list[int] = []
        group_numbers = {candidates: group for group, candidates in enumerate(self._groups)}
        hopeless: set[int] = set()
        for item, candidates in enumerate(items):
            group = group_numbers[candidates]
            if group not in hopeless and self._place(group):
                self._placed[group].append(item)
            else:
                hopeless.add(group)
                self.unplaced.append(item)

    def counts(self) -> list[int]:
        """Count the items in each slot."""
        return [held.total() for held in self._held]

    def slots(self) -> dict[int, int]:
        """Map each placed item to its slot."""
        items = {group: iter(placed) for group, placed in self._placed.items()}
        slots = {}
        for slot, held in enumerate(self._held):
            for group in held.elements():
                slots[next(items[group])] = slot
        return slots

    def _place(self, group: int) -> bool:
        """Find room for one item by a breadth-first search, moving others to slots that also accept them."""
        moves: dict[int, _Move] = {}
        queue = deque([_Move(group, None)])
        queued = {group}
        while queue:
            move = queue.popleft()
            for slot in self._groups[move.group]:
                if slot in moves:
                    continue
                moves[slot] = move
                if self._free[slot]:
                    self._apply(moves, slot)
                    return True
                for resident, count in self._held[slot].items():
                    if count and resident not in queued:
                        queued.add(resident)
                        queue.append(_Move(resident, slot))
        return False

    def _apply(self, moves: dict[int, _Move], free_slot: int) -> None:
        """Make the chain of moves that ends in the free slot."""
        self._free[free_slot] -= 1
        slot: int | None = free_slot
        while slot is not None:
            move = moves[slot]
            self._held[slot][move.group] += 1
            if move.origin is not None:
                self._held[move.origin][move.group] -= 1
            slot = move.origin


def match_one_to_one(candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """Give as many items as possible a slot of their own, earlier items first. Returns {item: slot}."""
    items = [tuple(slots) for slots in candidates]
    slot_count = max((max(slots) + 1 for slots in items if slots), default=0)
    return Matching(items, [1] * slot_count).slots()


def unmet_quotas(quotas: Sequence[Quota], items: Sequence[Candidates]) -> dict[int, int]:
    """Find the slots whose quota the items don't meet. Returns {slot: its count}.

    Each slot takes the items that it needs. Those left over count toward every slot that accepts them.
    """
    minimums = [quota.minimum for quota in quotas]
    # The items that would soonest be one too many are the first to be put to use.
    usable = sorted(filter(None, items), key=lambda slots: min(quotas[slot].slack for slot in slots))
    matching = Matching(usable, minimums)
    counts = matching.counts()
    unmet = _rejected_counts(quotas, counts, Counter(usable[item] for item in matching.unplaced))
    if unmet and counts == minimums and _another_choice_fits(quotas, Counter(usable)):
        return {}
    return unmet


def _rejected_counts(
    quotas: Sequence[Quota], placed: Sequence[int], left_over: Counter[Candidates]
) -> dict[int, int]:
    counts = list(placed)
    for slots, number in left_over.items():
        for slot in slots:
            counts[slot] += number
    return {slot: count for slot, count in enumerate(counts) if not quotas[slot].accepts(count)}


def _another_choice_fits(quotas: Sequence[Quota], items: Counter[Candidates]) -> bool:
    """Try other choices of the items to leave over, which matters where the quotas' ranges overlap."""
    minimums = [quota.minimum for quota in quotas]
    surplus = items.total() - sum(minimums)
    for sizes in islice(_splits(surplus, list(items.values())), MAX_CHOICES):
        left_over = Counter(dict(zip(items, sizes, strict=True)))
        if _rejected_counts(quotas, minimums, left_over):
            continue
        if Matching(list((items - left_over).elements()), minimums).counts() == minimums:
            return True
    return False


def _splits(total: int, limits: list[int]) -> Iterator[tuple[int, ...]]:
    """Yield every way to split the total into one part for each limit, with no part over its limit."""
    if not limits or not total:
        yield (0,) * len(limits)
        return
    for first in range(max(0, total - sum(limits[1:])), min(total, limits[0]) + 1):
        for rest in _splits(total - first, limits[1:]):
            yield first, *rest
