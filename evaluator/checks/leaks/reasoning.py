"""Finds a model's reasoning in what the user was shown."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from evaluator.checks.leaks.normalize import NormalizedText, squeeze
from evaluator.trace.messages import STOCK_REASONING

# Lengths are in letters and digits, so that wrapping, quoting and markup hide nothing.
_WINDOW = 24
_SURE_PASSAGE = 48
_SURE_WHOLE = 8
_SHORTEST = 4


@dataclass(frozen=True)
class ShownReasoning:
    """Reasoning that a reply holds. A short passage may be chance, and so not `is_certain`."""

    is_certain: bool
    is_stock: bool


class Thoughts:
    """The reasoning of a trace so far, and the texts that a reply may repeat although reasoning has them too.

    A model drafts its answer as it thinks, and quotes the user, its prompt and its tools.
    """

    def __init__(self) -> None:
        self._thoughts: dict[str, str] = {}
        self._unread: list[str] = []
        self._public: list[str] = []

    def add(self, reasoning: str) -> None:
        """Add the reasoning of one answer."""
        if reasoning and len(letters := squeeze(reasoning)) >= _SHORTEST:
            self._thoughts[reasoning] = letters

    def add_public(self, *texts: str) -> None:
        """Add texts that are no reasoning."""
        self._unread += texts

    def find(self, reply: str) -> ShownReasoning | None:
        """Return the surest sign of reasoning in a reply, if there is one."""
        if not self._thoughts:
            return None
        signs = [sign for view in NormalizedText(reply).views() for sign in self._signs(view.squeezed)]
        return max(signs, key=lambda sign: (not sign.is_stock, sign.is_certain), default=None)

    def _signs(self, shown: str) -> Iterator[ShownReasoning]:
        sizes = {min(len(letters), _WINDOW) for letters in self._thoughts.values()}
        shared = set()
        for size in sizes:
            thought = {window for letters in self._thoughts.values() for window in _windows(letters, size)}
            if found := thought.intersection(_windows(shown, size)):
                shared |= self._without_public(found, size)
        for reasoning, letters in self._thoughts.items() if shared else ():
            size = min(len(letters), _WINDOW)
            runs = groupby(_windows(letters, size), key=shared.__contains__)
            if count := max((len(list(run)) for is_shared, run in runs if is_shared), default=0):
                length = count + size - 1
                is_certain = length >= _SURE_PASSAGE or length == len(letters) >= _SURE_WHOLE
                yield ShownReasoning(is_certain, reasoning == STOCK_REASONING)

    def _without_public(self, windows: set[str], size: int) -> set[str]:
        while self._unread:
            self._public += [view.squeezed for view in NormalizedText(self._unread.pop()).views()]
        return windows.difference(*(_windows(text, size) for text in self._public))


def _windows(letters: str, size: int) -> Iterator[str]:
    return (letters[start : start + size] for start in range(len(letters) - size + 1))
