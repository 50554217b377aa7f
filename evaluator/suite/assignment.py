"""One-to-one matching, so that a loose entry never takes the only item that a strict one could use."""

from collections import deque
from collections.abc import Sequence


def match_one_to_one(candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """Gives as many entries as can be an item of their own, earlier entries first: {entry: item}.

    `candidates[entry]` lists the items that the entry would accept.
    """
    item_of: dict[int, int] = {}
    owner: dict[int, int] = {}
    for entry in range(len(candidates)):
        reached_from: dict[int, int] = {}
        queue, free = deque([entry]), None
        while queue and free is None:
            asking = queue.popleft()
            for item in candidates[asking]:
                if item not in reached_from:
                    reached_from[item] = asking
                    if item not in owner:
                        free = item
                        break
                    queue.append(owner[item])
        while free is not None:
            taker = owner[free] = reached_from[free]
            item_of[taker], free = free, item_of.get(taker)
    return item_of
