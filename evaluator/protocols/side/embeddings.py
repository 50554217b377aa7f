"""Embeddings without a model: the same on every run, and closer for texts that share words."""

import math
from zlib import crc32

from evaluator.jsontext import utf8
from evaluator.patterns import lazy_pattern

# Chinese has no spaces, so each of its characters is a word.
_WORD = lazy_pattern(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def embed(text: str, size: int) -> list[float]:
    """A vector of length 1."""
    vector = [0.0] * size
    for word in _WORD.findall(text.casefold()) or [text]:
        vector[crc32(utf8(word)) % size] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]
