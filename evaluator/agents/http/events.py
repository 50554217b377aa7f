"""Splits a streamed body into events: server-sent events, JSON lines, or Vercel's older data stream."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluator._util.json import as_text, json_or_text, utf8
from evaluator.protocols.common import objects_in, text_at
from evaluator.protocols.stream_codecs import ServerSentEvents, decode_text

_SSE = ServerSentEvents()
_DONE = "[DONE]"
# A line of a server-sent event. One with no name before its colon is a comment.
_FIELD = re.compile(r"(data|event|id|retry|)(?:: ?(.*))?")
_DATA_STREAM_LINE = re.compile(r"([0-9a-k]):(.*)")
# A text, an error or a step's start. Other lines, such as "1:30", may be ordinary text.
_DATA_STREAM_MARKS = ('0:"', '3:"', "f:{")


@dataclass(frozen=True, slots=True)
class Event:
    """One event. `data` is its `text` as JSON, if it is that. `name` is its `event:` line or its prefix."""

    data: Any
    text: str = ""
    name: str = ""

    @property
    def is_broken(self) -> bool:
        """Whether it starts as a JSON object, but isn't one."""
        return isinstance(self.data, str) and self.text.lstrip().startswith('{"')


@dataclass(frozen=True)
class Stream:
    """The events of an answer. It `is_done` if it had `[DONE]`, which isn't among them.

    They include what a standard client drops: lines that are no field, of which `stray_line` is the first,
    and the `late_events` after `[DONE]`.
    """

    events: list[Event]
    is_done: bool = False
    is_data_stream: bool = False
    comments: tuple[str, ...] = ()
    stray_line: str = ""
    late_events: tuple[Event, ...] = ()

    @property
    def objects(self) -> list[dict[str, Any]]:
        """The events that are JSON objects."""
        return objects_in([event.data for event in self.events])

    def whole_text(self) -> str:
        """Return all that a client could read from it, with the pieces of each streamed field also joined."""
        pieces: dict[tuple[str, ...], list[str]] = {}
        for event in self.events:
            kind = (event.name, text_at(event.data, "type"))
            for path, text in _texts(event.data, kind):
                pieces.setdefault(path, []).append(text)
        joined = ["".join(texts) for texts in pieces.values() if len(texts) > 1]
        return as_text([*(event.data for event in self.events), *joined, *self.comments])


def split_stream(content: bytes, media_type: str) -> Stream | None:
    """Return the events of a body, or None if it is plain text. Services often give the wrong media type."""
    text = decode_text(content).replace("\r\n", "\n").replace("\r", "\n")
    lines = [line for line in text.split("\n") if line.strip()]
    if not lines:
        return None
    comments: tuple[str, ...] = ()
    stray_line = ""
    if _is_sse(text, lines, media_type):
        comments = tuple(line for line in lines if line.startswith(":"))
        stray_line = next((line for line in lines if not _FIELD.fullmatch(line)), "")
        keeps_spaces = any(map(_has_text_after_colon, lines))
        frames = _SSE.split_frames(utf8(text))
        events = [event for frame in frames for event in _read_frame(frame.decode(), keeps_spaces)]
    elif _is_data_stream(lines):
        return Stream([_event(line[2:], line[0]) for line in lines], is_data_stream=True)
    elif _is_json_lines(lines):
        events = [_event(line) for line in lines]
    else:
        return None
    kept = [event for event in events if event.text.strip() != _DONE]
    end = next((index for index, event in enumerate(events) if event.text.strip() == _DONE), len(events))
    return Stream(
        kept,
        is_done=end < len(events),
        comments=comments,
        stray_line=stray_line,
        late_events=tuple(kept[end:]),
    )


def _texts(data: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each text in an event's data, with the keys that lead to it."""
    if isinstance(data, str):
        yield path, data
    elif isinstance(data, dict):
        for key, item in data.items():
            yield from _texts(item, (*path, key))
    elif isinstance(data, list):
        for item in data:
            yield from _texts(item, path)


def _event(text: str, name: str = "") -> Event:
    return Event(json_or_text(text), text, name)


def _is_object(line: str) -> bool:
    return line.lstrip().startswith("{") and isinstance(json_or_text(line), dict)


def _is_sse(text: str, lines: list[str], media_type: str) -> bool:
    if not _FIELD.fullmatch(lines[0]):
        return False
    if _SSE.is_streamed(media_type):
        return True
    data = [line.removeprefix("data:") for line in lines if line.startswith("data:")]
    has_only_fields = all(_FIELD.fullmatch(line) for line in lines)
    return bool(data) and (any(map(_is_object, data)) or (has_only_fields and text.endswith("\n\n")))


def _has_text_after_colon(line: str) -> bool:
    """Whether a piece of text follows `data:` directly, as Spring writes it. A space is then the text's."""
    value = line.removeprefix("data:")
    return line.startswith("data:") and value[:1] not in ("", " ", "{") and value != _DONE


def _is_data_stream(lines: list[str]) -> bool:
    has_prefixes = all(_DATA_STREAM_LINE.fullmatch(line) for line in lines)
    return has_prefixes and any(line.startswith(_DATA_STREAM_MARKS) for line in lines)


def _is_json_lines(lines: list[str]) -> bool:
    """Whether each line is a JSON object. The last may have been cut, or be the closing mark."""
    *earlier, last = lines
    if not earlier:
        return _is_object(last)
    return all(map(_is_object, earlier)) and (last.lstrip().startswith("{") or last.strip() == _DONE)


def _read_frame(frame: str, keeps_spaces: bool) -> list[Event]:
    """Read the events of one frame, which has more than one only if the service left out blank lines."""
    name = ""
    data: list[str] = []
    for line in filter(None, frame.split("\n")):
        field = _FIELD.fullmatch(line)
        if field is None:
            data.append(line)  # A bare error, or text whose line break wasn't escaped.
        elif field[1] == "data":
            data.append(line.removeprefix("data").removeprefix(":") if keeps_spaces else field[2] or "")
        elif field[1] == "event":
            name = (field[2] or "").strip()
    if len(data) > 1 and all(_is_object(line) or line == _DONE for line in data):
        return [_event(line, name) for line in data]
    if data or name:
        return [_event("\n".join(data), name)]
    return []
