"""Finds a real key that an upstream spreads over the events of a stream."""

from collections.abc import Iterable
from typing import Any

from evaluator.provider.live.upstreams import Upstream, UpstreamFailed
from evaluator.provider.real_keys import secret_keys
from evaluator.provider.recordings.placeholders import deltas_in

# Ordinary words end in a key's first letters, which give nothing away.
_SHORTEST_HELD = 4


class KeyWatch:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._keys = secret_keys()
        self._starts: dict[tuple[str, str], str] = {}

    @property
    def is_wary(self) -> bool:
        """Whether one of the streamed texts now ends in the start of a key."""
        return any(len(start) >= _SHORTEST_HELD for start in self._starts.values())

    def read(self, events: Iterable[Any]) -> None:
        """Raises UpstreamFailed once a key is whole."""
        for event in events if self._keys else ():
            for place, holder, name in deltas_in(event, "", streamed=False):
                text = self._starts.get((place, name), "") + holder[name]
                if any(key in text for key in self._keys):
                    raise UpstreamFailed(
                        f"{self._upstream} repeated a real key in its stream, which was stopped there. "
                        "That is no fault of the agent. Check that server, and replace the key"
                    )
                self._starts[place, name] = max((_start_of(key, text) for key in self._keys), key=len)


def _start_of(key: str, text: str) -> str:
    """The longest end of the text with which the key begins."""
    at = text.find(key[0], -len(key))
    while at >= 0 and not key.startswith(text[at:]):
        at = text.find(key[0], at + 1)
    return text[at:] if at >= 0 else ""
