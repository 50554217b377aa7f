"""Gives a forked process new seeds for the random generators that libraries made as they were imported.

A generator that was given a fixed seed keeps it, as it would in a fresh interpreter. The hash seed can't be
changed after a fork, so the cases of one worker order a set of strings alike.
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
_standard_generators: dict[int, random.Random] = {}
_numpy_generators: dict[int, Any] = {}


@contextmanager
def track_generators() -> Iterator[None]:
    """Remember the generators that the block seeds from the system."""
    random_class: Any = random.Random
    original = random_class.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        original(self, a, version)
        if a is None:
            _standard_generators[id(self)] = self
        else:
            _standard_generators.pop(id(self), None)

    random_class.seed = seed
    try:
        yield
    finally:
        random_class.seed = original
    if base := getattr(sys.modules.get("numpy.random"), "BitGenerator", None):
        for candidate in gc.get_objects():
            if issubclass(type(candidate), base):
                _numpy_generators[id(candidate)] = candidate


def reseed() -> None:
    """Reseed the remembered generators after a fork. Python itself reseeds only the functions of `random`."""
    for generator in list(_standard_generators.values()):
        random.Random.seed(generator)
    for bits in _numpy_generators.values():
        entropy = getattr(bits._seed_seq, "entropy", None)
        if isinstance(entropy, int) and entropy > _LONGEST_CHOSEN_SEED:
            bits.state = type(bits)().state
    if torch_generator := getattr(sys.modules.get("torch"), "default_generator", None):
        torch_generator.seed()
