"""Decides which part of an upstream's stream the agent may have yet."""

import re
from typing import Any

from evaluator.protocols.sse import events_in
from evaluator.provider.exchange import Exchange
from evaluator.provider.live.key_watch import KeyWatch
from evaluator.provider.real_keys import mask_keys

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
