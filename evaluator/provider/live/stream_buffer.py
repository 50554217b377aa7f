"""Decides which part of an upstream's stream the agent may have yet."""

from collections.abc import Iterable
from typing import Any

from evaluator.provider.api_keys import mask_keys, secret_keys
from evaluator.provider.exchange import Exchange
from evaluator.provider.live.upstreams import Upstream, UpstreamFailed
from evaluator.provider.replay.placeholders import find_deltas

# Ordinary words end in a key's first letters, which give nothing away.
_SHORTEST_PARTIAL_KEY = 4


class StreamBuffer:
    """Releases text as it comes, and holds everything from the first tool call or the ending on.

    The caller sends that rest once the trace has the response. Only complete frames are released, so
    a key that is split across chunks is masked too. Frames that may hold the start of a key wait for
    the next ones, and UpstreamFailed is raised if the key is then completed.
    """

    def __init__(self, exchange: Exchange, upstream: Upstream) -> None:
        self._protocol = exchange.protocol
        self._codec = exchange.request.codec
        self._key_watch = KeyWatch(upstream)
        self._unread = bytearray()
        self._maybe_key = bytearray()
        self._holding = False
        self.released = bytearray()

    def feed(self, chunk: bytes) -> bytes:
        """Add a chunk from the upstream, and return what may be sent to the agent now."""
        already_released = len(self.released)
        searched = len(self._unread)
        self._unread += chunk
        while not self._holding and (end := self._codec.find_frame_end(self._unread, searched)):
            frame = bytes(self._unread[:end])
            masked = mask_keys(frame)
            payload = self._codec.decode_frames(masked)[0]
            self._holding = self._must_hold(frame, payload)
            if not self._holding:
                self._release(masked, payload)
                del self._unread[:end]
                searched = 0
        return bytes(self.released[already_released:])

    def finish(self) -> bytes:
        """Return all that was held back, once the stream has ended."""
        rest = mask_keys(bytes(self._unread))
        self._key_watch.scan(self._codec.decode_frames(rest))
        return bytes(self._maybe_key) + rest

    def _must_hold(self, frame: bytes, payload: Any) -> bool:
        if not isinstance(payload, dict):
            return not self._codec.is_keep_alive(frame)
        return self._protocol.is_error_event(payload) or self._protocol.must_buffer(payload)

    def _release(self, frame: bytes, payload: Any) -> None:
        self._key_watch.scan([payload])
        self._maybe_key += frame
        if not self._key_watch.has_partial_key:
            self.released += self._maybe_key
            self._maybe_key.clear()


class KeyWatch:
    """Finds a real key that an upstream spreads over the events of a stream."""

    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._keys = secret_keys()
        self._partial_keys: dict[str, str] = {}

    @property
    def has_partial_key(self) -> bool:
        """Whether one of the streamed texts now ends in the start of a key."""
        return any(len(partial) >= _SHORTEST_PARTIAL_KEY for partial in self._partial_keys.values())

    def scan(self, events: Iterable[Any]) -> None:
        """Read the next events. Raises UpstreamFailed once a key is complete."""
        if not self._keys:
            return
        for event in events:
            for delta in find_deltas(event):
                text = self._partial_keys.get(delta.text_id, "") + delta.text
                if any(key in text for key in self._keys):
                    raise UpstreamFailed(
                        f"{self._upstream} repeated a real key in its stream, which was stopped there. "
                        "That is not the agent's fault. Check that server, and replace the key"
                    )
                partials = [_partial_key(key, text) for key in self._keys]
                self._partial_keys[delta.text_id] = max(partials, key=len)


def _partial_key(key: str, text: str) -> str:
    """Return the longest end of the text with which the key begins."""
    start = text.find(key[0], -len(key))
    while start >= 0:
        if key.startswith(text[start:]):
            return text[start:]
        start = text.find(key[0], start + 1)
    return ""
