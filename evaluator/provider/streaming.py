"""Decides which part of an upstream's stream the agent may have yet."""

import re

from evaluator.protocols.sse import events_in
from evaluator.provider.exchange import Exchange
from evaluator.provider.real_keys import without_keys

_EVENT_END = re.compile(rb"\r?\n\r?\n")


class Sluice:
    """Text passes as it comes. From the first call or ending on, all is held until the trace has the answer.

    Only whole events pass, so a key that is split across chunks is masked too.
    """

    def __init__(self, exchange: Exchange) -> None:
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
            self._holding = self._must_wait(event)
            if not self._holding:
                self.passed += without_keys(event)
                del self._unread[: len(event)]
                searched = 0
        return bytes(self.passed[before:])

    def held(self) -> bytes:
        return without_keys(bytes(self._unread))

    def _must_wait(self, event: bytes) -> bool:
        data = events_in(event.decode("utf-8-sig", "replace"))[0]
        if not isinstance(data, dict):
            return b"data:" in event  # Anything else is a comment that keeps the line open.
        return bool(data.get("error")) or data.get("type") == "error" or self._protocol.is_decisive(data)
