"""Amazon's binary event stream, in which Bedrock sends its streamed responses."""

import struct
from abc import abstractmethod
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any, ClassVar
from zlib import crc32

from evaluator._util.json import dump_json, utf8
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.protocols.stream_codecs import Event, StreamCodec, decode_json, decode_text

# A frame is this prelude, its headers, its payload, and a checksum of all that.
_PRELUDE = struct.Struct(">III")  # The frame's length, the headers' length, and a checksum of those two.
_CHECKSUM = struct.Struct(">I")
_VALUE_LENGTH = struct.Struct(">H")
_STRING = 7
# By the type of a header's value. The others, bytes and strings, start with their length.
_FIXED_VALUE_LENGTHS = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}


def is_exception(name: str) -> bool:
    """Whether a frame of this name reports an error."""
    return name.endswith("Exception")


class EventStream(StreamCodec):
    """Writes and reads frames that carry a name and a JSON payload. A subclass maps those to events."""

    media_type: ClassVar[str] = "application/vnd.amazon.eventstream"

    @abstractmethod
    def pack(self, event: Event, *, broken: bool = False) -> tuple[str, bytes]:
        """Return the name and the payload of an event's frame. If `broken`, the event's JSON is cut short."""

    @abstractmethod
    def unpack(self, name: str, payload: dict[str, Any]) -> Any:
        """Return the event that a frame carries."""

    def encode(self, events: Sequence[Event]) -> bytes:
        return b"".join(_write_frame(*self.pack(event)) for event in events)

    def encode_cut(self, events: Sequence[Event]) -> bytes:
        return self.encode(events)

    def encode_failed(self, events: Sequence[Event], error: Event) -> bytes:
        return self.encode([*events, error])

    def encode_malformed(self, events: Sequence[Event]) -> bytes:
        return self.encode(events[:-1]) + _write_frame(*self.pack(events[-1], broken=True))

    def decode(self, body: bytes) -> list[Event]:
        return objects_in(self.decode_frames(body))

    def is_streamed(self, media_type: str) -> bool:
        return "eventstream" in media_type

    def find_frame_end(self, data: bytearray, searched: int) -> int | None:
        return _find_frame_end(data, 0)

    def decode_frames(self, data: bytes) -> list[Any]:
        events = []
        start = 0
        while end := _find_frame_end(data, start):
            name, payload = _read_frame(data[start:end])
            events.append(self.unpack(name, payload) if isinstance(payload, dict) else "")
            start = end
        return [*events, decode_text(data[start:])]

    def is_keep_alive(self, frame: bytes) -> bool:
        return False


class NamedEvents(EventStream):
    """ConverseStream's frames. An event is the payload under the frame's name, as the SDKs show it."""

    def pack(self, event: Event, *, broken: bool = False) -> tuple[str, bytes]:
        name = next(iter(event), "")
        return name, _write_json(event.get(name), broken)

    def unpack(self, name: str, payload: dict[str, Any]) -> Any:
        payload.pop("p", None)  # Padding, which hides the length of a token.
        return {name: payload}


class Chunks(EventStream):
    """InvokeModel's frames, each of which holds one of Anthropic's events in Base64."""

    def pack(self, event: Event, *, broken: bool = False) -> tuple[str, bytes]:
        error = event.get("error")
        if is_exception(name := text_at(error, "type")):
            return name, _write_json({"message": text_at(error, "message")}, broken)
        return "chunk", utf8(dump_json({"bytes": b64encode(_write_json(event, broken)).decode()}))

    def unpack(self, name: str, payload: dict[str, Any]) -> Any:
        if is_exception(name):
            return {"type": "error", "error": {"type": name, "message": text_at(payload, "message")}}
        try:
            return decode_json(b64decode(text_at(payload, "bytes")))
        except ValueError:
            return ""


def _write_json(value: Any, broken: bool) -> bytes:
    data = utf8(dump_json(value))
    return data[:-2] if broken else data


def _write_frame(name: str, payload: bytes) -> bytes:
    kind = "exception" if is_exception(name) else "event"
    fields = {f":{kind}-type": name, ":content-type": "application/json", ":message-type": kind}
    headers = b"".join(_write_header(utf8(key), utf8(value)) for key, value in fields.items())
    lengths = (_PRELUDE.size + len(headers) + len(payload) + _CHECKSUM.size, len(headers))
    frame = _PRELUDE.pack(*lengths, crc32(struct.pack(">II", *lengths))) + headers + payload
    return frame + _CHECKSUM.pack(crc32(frame))


def _write_header(name: bytes, value: bytes) -> bytes:
    return bytes([len(name), *name, _STRING]) + _VALUE_LENGTH.pack(len(value)) + value


def _find_frame_end(data: bytes | bytearray, start: int) -> int | None:
    """Return where the frame at `start` ends, if it is complete and its checksums hold."""
    if len(data) - start < _PRELUDE.size:
        return None
    length, headers_length, checksum = _PRELUDE.unpack_from(data, start)
    end = start + length
    if end > len(data) or length < _PRELUDE.size + headers_length + _CHECKSUM.size:
        return None
    payload_end = end - _CHECKSUM.size
    is_prelude_intact = checksum == crc32(data[start : start + _PRELUDE.size - _CHECKSUM.size])
    is_frame_intact = _CHECKSUM.unpack_from(data, payload_end)[0] == crc32(data[start:payload_end])
    return end if is_prelude_intact and is_frame_intact else None


def _read_frame(frame: bytes) -> tuple[str, Any]:
    """Return a complete frame's name, and its payload as JSON or else as text."""
    headers_end = _PRELUDE.size + _PRELUDE.unpack_from(frame)[1]
    headers = _read_headers(frame[_PRELUDE.size : headers_end])
    payload = decode_json(frame[headers_end : -_CHECKSUM.size])
    if headers.get(":message-type", "event") == "event":
        return headers.get(":event-type", ""), payload
    name = headers.get(":exception-type", "")
    error = as_object(payload) or {"message": headers.get(":error-message", "")}
    return name if is_exception(name) else "internalServerException", error


def _read_headers(data: bytes) -> dict[str, str]:
    headers = {}
    position = 0
    while position < len(data):
        name_length = data[position]
        type_at = position + 1 + name_length
        if type_at >= len(data):
            break
        name = decode_text(data[position + 1 : type_at])
        position = type_at + 1
        length = _FIXED_VALUE_LENGTHS.get(data[type_at])
        if length is None:
            length = int.from_bytes(data[position : position + _VALUE_LENGTH.size])
            position += _VALUE_LENGTH.size
        headers[name] = decode_text(data[position : position + length])
        position += length
    return headers
