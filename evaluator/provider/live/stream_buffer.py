"""Decides which part of an upstream's stream the agent may have yet."""

import re
from collections.abc import Iterable
from typing import Any

from evaluator.protocols.sse import events_in
from evaluator.provider.api_keys import mask_keys, secret_keys
from evaluator.provider.exchange import Exchange
from evaluator.provider.live.upstreams import Upstream, UpstreamFailed
from evaluator.provider.replay.placeholders import deltas_in

# Finds a real key that an upstream spreads over the events of a stream.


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
                        "That is not the agent's fault. Check that server, and replace the key"
                    )
                self._starts[place, name] = max((_start_of(key, text) for key in self._keys), key=len)


def _start_of(key: str, text: str) -> str:
    """The longest end of the text with which the key begins."""
    at = text.find(key[0], -len(key))
    while at >= 0 and not key.startswith(text[at:]):
        at = text.find(key[0], at + 1)
    return text[at:] if at >= 0 else ""


# Decides which part of an upstream's stream the agent may have yet.


_EVENT_END = re.compile(rb"\r?\n\r?\n")


def _events(data: bytes) -> list[Any]:
    return events_in(data.decode("utf-8-sig", "replace"))


class StreamBuffer:
    """Text passes as it comes. From the first call or ending on, all is held until the trace has the answer.

    Only whole events pass, so a key that is split across chunks is masked too. Events that may be the
    start of a key wait for the next ones. Raises UpstreamFailed if they are.
    """

    def __init__(self, exchange: Exchange, watch: KeyWatch) -> None:
        self._watch = watch
        self._doubtful = bytearray()
        self._protocol = exchange.protocol
        self._unread = bytearray()
        self._holding = False
        self.passed = bytearray()

    def take(self, chunk: bytes) -> bytes:
        """What may be sent now."""
        searched, before = max(len(self._unread) - 3, 0), len(self.passed)
        self._unread += chunk
        while not self._holding and (end := _EVENT_END.search(self._unread, searched)):
            event = bytes(self._unread[: end.end()])
            masked = mask_keys(event)
            data = _events(masked)[0]
            self._holding = self._must_wait(event, data)
            if not self._holding:
                self._watch.read([data])
                self._doubtful += masked
                if not self._watch.is_wary:
                    self.passed += self._doubtful
                    self._doubtful.clear()
                del self._unread[: len(event)]
                searched = 0
        return bytes(self.passed[before:])

    def held(self) -> bytes:
        rest = mask_keys(bytes(self._unread))
        self._watch.read(_events(rest))
        return bytes(self._doubtful) + rest

    def _must_wait(self, event: bytes, data: Any) -> bool:
        if not isinstance(data, dict):
            return b"data:" in event  # Anything else is a comment that keeps the line open.
        return bool(data.get("error")) or data.get("type") == "error" or self._protocol.must_buffer(data)
