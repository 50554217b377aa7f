"""Stream codecs, which turn a protocol's events into bytes and back. Most use server-sent events."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, ClassVar

from evaluator._util.json import dump_json, json_or_text, utf8
from evaluator.protocols.common import objects_in, text_at

Event = dict[str, Any]
"""One event of a stream, in its protocol's own JSON form. A frame is the bytes that carry one event."""

_DELTAS_PER_TEXT = 3
_FRAME_END = re.compile(rb"\r?\n\r?\n")
_AFTER_FRAME = re.compile(rb"(?<=\n\n)|(?<=\n\r\n)")


class StreamCodec(ABC):
    """Writes and reads the body of a streamed response. A protocol names one in each `ParsedRequest`."""

    media_type: ClassVar[str]

    @abstractmethod
    def encode(self, events: Sequence[Event]) -> bytes:
        """Write a stream that reaches its end."""

    @abstractmethod
    def encode_cut(self, events: Sequence[Event]) -> bytes:
        """Write a stream that stops after these events, without its ending."""

    @abstractmethod
    def encode_failed(self, events: Sequence[Event], error: Event) -> bytes:
        """Write a stream in which the provider reports an error after these events."""

    @abstractmethod
    def encode_malformed(self, events: Sequence[Event]) -> bytes:
        """Write a stream whose last event is broken JSON.

        A real event is truncated, because a client may skip an event of a type that it doesn't know.
        """

    @abstractmethod
    def decode(self, body: bytes) -> list[Event]:
        """Read the events of a whole body, skipping anything else. Never raises."""

    @abstractmethod
    def is_streamed(self, media_type: str) -> bool:
        """Whether an upstream's response of this media type can be read frame by frame as it arrives."""

    @abstractmethod
    def find_frame_end(self, data: bytearray, searched: int) -> int | None:
        """Return where the first frame ends, if it is complete. The first `searched` bytes hold no end."""

    @abstractmethod
    def decode_frames(self, data: bytes) -> list[Any]:
        """Return what each frame holds: JSON, or else text. The last item is the unfinished rest."""

    @abstractmethod
    def is_keep_alive(self, frame: bytes) -> bool:
        """Whether a frame that holds no event only keeps the connection open."""


@dataclass(frozen=True, kw_only=True)
class ServerSentEvents(StreamCodec):
    """The `text/event-stream` format, with the ways in which providers differ."""

    media_type: ClassVar[str] = "text/event-stream"

    named: bool = False
    """Whether each frame repeats its event's `type` in an `event:` line."""
    terminator: bytes = b""
    """What follows the last event of a complete stream."""
    bare_errors: bool = False
    """Whether an error is written as plain JSON, outside any frame."""

    def encode(self, events: Sequence[Event]) -> bytes:
        return self.encode_cut(events) + self.terminator

    def encode_cut(self, events: Sequence[Event]) -> bytes:
        return b"".join(self.encode_frame(event) for event in events)

    def encode_failed(self, events: Sequence[Event], error: Event) -> bytes:
        if self.bare_errors:
            return self.encode_cut(events) + utf8(dump_json(error) + "\n")
        return self.encode_cut([*events, error])

    def encode_malformed(self, events: Sequence[Event]) -> bytes:
        return _break_json(self.encode_cut(events).rstrip()) + b"\n\n"

    def encode_frame(self, event: Event) -> bytes:
        """Write one event."""
        frame = f"data: {dump_json(event)}\n\n"
        if self.named and (name := text_at(event, "type")):
            frame = f"event: {name}\n{frame}"
        return utf8(frame)

    def decode(self, body: bytes) -> list[Event]:
        # An upstream may send one JSON array, whichever form it was asked for.
        array = decode_json(body)
        return objects_in(array if isinstance(array, list) else self.decode_frames(body))

    def is_streamed(self, media_type: str) -> bool:
        return "event-stream" in media_type

    def find_frame_end(self, data: bytearray, searched: int) -> int | None:
        # A frame's end is up to four bytes long, so it may begin in the part that was searched.
        match = _FRAME_END.search(data, max(searched - 3, 0))
        return match.end() if match else None

    def decode_frames(self, data: bytes) -> list[Any]:
        payloads = []
        for frame in decode_text(data).replace("\r\n", "\n").split("\n\n"):
            lines = [line.removeprefix("data:") for line in frame.split("\n") if line.startswith("data:")]
            # A frame without data lines may be a bare error.
            payloads.append(json_or_text("\n".join(lines) if lines else frame))
        return payloads

    def is_keep_alive(self, frame: bytes) -> bool:
        return b"data:" not in frame

    def split_frames(self, data: bytes) -> list[bytes]:
        """Split bytes into frames, which join to the same bytes again."""
        return [frame for frame in _AFTER_FRAME.split(data) if frame]


class JsonArray(ServerSentEvents):
    """Writes a stream as one JSON array. Reading is inherited, since it accepts an array too."""

    media_type: ClassVar[str] = "application/json"

    def encode(self, events: Sequence[Event]) -> bytes:
        return self.encode_cut(events) + b"]"

    def encode_cut(self, events: Sequence[Event]) -> bytes:
        return utf8("[" + ",\r\n".join(dump_json(event) for event in events))

    def encode_failed(self, events: Sequence[Event], error: Event) -> bytes:
        return self.encode([*events, error])

    def encode_malformed(self, events: Sequence[Event]) -> bytes:
        return _break_json(self.encode_cut(events)) + b"]"


def decode_text(body: bytes) -> str:
    """Decode a response's body as UTF-8, dropping a byte order mark and replacing bad bytes."""
    return body.decode("utf-8-sig", "replace")


def decode_json(body: bytes) -> Any:
    """Parse a response's body as JSON, or return its text if it is not JSON."""
    return json_or_text(decode_text(body))


def split_text(text: str) -> list[str]:
    """Split a text into a few deltas, so that an agent which keeps only one of them is found out."""
    size = max(1, math.ceil(len(text) / _DELTAS_PER_TEXT))
    return [text[start : start + size] for start in range(0, len(text), size)]


def interleave(runs: Sequence[Sequence[Event]]) -> list[Event]:
    """Merge the events of parallel calls by taking one of each in turn. Each call keeps its own order."""
    return [event for turn in zip_longest(*runs) for event in turn if event is not None]


def _break_json(data: bytes) -> bytes:
    return data[:-2]
