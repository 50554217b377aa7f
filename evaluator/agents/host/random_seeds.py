"""Gives a forked process new seeds for the random generators that libraries made as they were imported.

A generator that was given a fixed seed keeps it, as it would in a fresh interpreter.
"""

from __future__ import annotations

import gc
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# numpy draws 128 bits for a generator that was given no seed. A seed that someone chose is shorter.
_LONGEST_CHOSEN_SEED = 2**96
_standard: dict[int, random.Random] = {}
_of_numpy: dict[int, Any] = {}


@contextmanager
def noting_generators() -> Iterator[None]:
    """Notes the generators that the block seeds from the system."""
    kind: Any = random.Random
    original = kind.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        original(self, a, version)
        if a is None:
            _standard[id(self)] = self
        else:
            _standard.pop(id(self), None)

    kind.seed = seed
    try:
        yield
    finally:
        kind.seed = original
    if base := getattr(sys.modules.get("numpy.random"), "BitGenerator", None):
        _of_numpy.update((id(each), each) for each in gc.get_objects() if issubclass(type(each), base))


def reseed() -> None:
    """Call it after a fork. Python itself reseeds only the functions of `random`."""
    for generator in list(_standard.values()):
        random.Random.seed(generator)
    for bits in _of_numpy.values():
        entropy = getattr(bits._seed_seq, "entropy", None)
        if isinstance(entropy, int) and entropy > _LONGEST_CHOSEN_SEED:
            bits.state = type(bits)().state
    if of_torch := getattr(sys.modules.get("torch"), "default_generator", None):
        of_torch.seed()
