"""Reads the JSON values of a file one at a time.

The scanner is written by hand because a log may be larger than memory, and because one broken value must
not make its neighbours unreadable. A JSON parser stops at the first error. So the scanner only finds where
each value ends, and `json` parses it.
"""

import codecs
import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

from evaluator._util.json import MAX_DEPTH
from evaluator.suite.parser import detect_encoding

MAX_BYTES = 50 * 1024 * 1024
TOO_LARGE = "it is over the limit of 50 MB. Shorten its tool results, or split it"
CHUNK_BYTES = 1 << 18
# How much of a list is looked at, to decide whether it is one conversation or many.
_PEEK_BYTES = 1 << 20
_PEEK_ITEMS = 20
_LOOK_BEHIND_BYTES = 64

_IN_STRING = rb'(?:[^"\\\n]++|\\.)*+'
_STRING_REST = re.compile(_IN_STRING)
# Skips whole strings, and stops at a run of brackets or at a string that doesn't end.
_NEXT_MARK = re.compile(
    rb'(?:[^"\[\]{}]++|"' + _IN_STRING + rb'")*+(?:(?P<open>[\[{]+)|(?P<close>[\]}]+)|(?P<quote>"))?'
)
# Joining files leaves byte order marks between values.
_GAP = re.compile(rb"[\s,\xef\xbb\xbf]*")
_INDENT = re.compile(rb"[ \t]*")
_IDENTIFYING_KEY = re.compile(rb'"(?:(?P<of_message>role|call_id)|messages|contents|events)"\s*:')
_OPENS_BLOCK = re.compile(rb"[^\n]{0,1000}[\[{,] *\n")

# A decoding error handler that leaves a byte which is invalid in UTF-8 too.
_KEEP_INVALID = "agent-eval-bad-bytes"
codecs.register_error(_KEEP_INVALID, lambda error: ("\udcff", getattr(error, "end", 0)))

# Python's own logs hold NaN and Infinity. They are kept as text, since our traces are plain JSON.
_DECODER = json.JSONDecoder(
    parse_constant=str,
    parse_float=lambda text: text if math.isinf(float(text)) else float(text),
    strict=False,
)

StandsAlone = Callable[[Any], bool | None]
"""Says whether a list's item is a value of its own (True) or a part of the list (False). None if unclear."""


@dataclass(frozen=True, slots=True)
class JsonValue:
    """One value of a file, or the `error` that keeps it from being read.

    `number` is its line, or its position in a list that is written on one line.
    """

    line: int
    number: int
    data: Any = None
    size: int = 0
    error: str | None = None
    too_large: bool = False


def read_values(file: BinaryIO, stands_alone: StandsAlone) -> Iterator[JsonValue]:
    """Yield a file's top-level values. A list whose items stand alone is yielded item by item."""
    scanner = Scanner(_utf8_chunks(file))
    while first := scanner.next_byte():
        if first == b"[" and _is_collection(scanner, stands_alone):
            yield from _read_items(scanner)
        else:
            yield _read_value(scanner, scanner.line, in_list=False)


class Extent(NamedTuple):
    """Where a value ends, and how deeply it nests. One that isn't `closed` is cut short or malformed."""

    end: int
    closed: bool
    depth: int


@dataclass(slots=True)
class _Progress:
    """How far the scan of one value has come."""

    offset: int
    depth: int = 0
    max_depth: int = 0
    in_string: bool = False

    def unclosed_at(self, end: int) -> Extent:
        return Extent(end, closed=False, depth=self.max_depth)


class Scanner:
    """Finds where JSON values begin and end in a stream of UTF-8, which it reads once.

    `buffer` starts at the first byte that wasn't dropped. That byte is on `line`, after `column` bytes.
    """

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self.buffer = bytearray()
        self.line = 1
        self.column = 0
        self.dropped = 0

    def next_byte(self) -> bytes:
        """Drop what stands between values, and return the next value's first byte. Empty at the end."""
        while True:
            self.drop(self._skip(_GAP, 0))
            if self.buffer or not self._fill():
                return bytes(self.buffer[:1])

    def skip_gap(self, offset: int) -> int:
        """Return the offset of the next value, without dropping anything."""
        while True:
            offset = self._skip(_GAP, offset)
            if offset < len(self.buffer) or not self._fill():
                return offset

    def drop(self, count: int) -> None:
        """Drop bytes from the start of the buffer."""
        last_newline = self.buffer.rfind(b"\n", 0, count)
        if last_newline < 0:
            self.column += count
        else:
            self.line += self.buffer.count(b"\n", 0, last_newline + 1)
            self.column = count - last_newline - 1
        self.dropped += count
        del self.buffer[:count]

    def drop_line(self) -> None:
        """Drop the rest of the current line."""
        while (end := self.buffer.find(b"\n")) < 0:
            self.drop(len(self.buffer))
            if not self._fill():
                return
        self.drop(end + 1)

    def drop_block(self, column: int) -> None:
        """Drop the lines that belong to an indented value which began at `column`."""
        while True:
            indent = self._skip(_INDENT, 0)
            if indent == len(self.buffer) and self._fill():
                continue
            first = bytes(self.buffer[indent : indent + 1])
            if not first:
                return
            if indent == column and first in b"]}":
                self.drop(indent + 1)
                return
            if indent <= column and first != b"\n":
                return
            self.drop_line()

    def measure(self, start: int, limit: int, *, drop_excess: bool) -> Extent:
        """Find the end of the list or object at `start`.

        Past `limit` it gives up, or with `drop_excess` it goes on and drops what it has seen.
        """
        progress = _Progress(start)
        over_limit = False
        while True:
            extent = self._scan_buffer(progress)
            if extent is not None:
                return extent
            over_limit = over_limit or progress.offset > limit
            if over_limit and not drop_excess:
                return progress.unclosed_at(progress.offset)
            if over_limit and progress.offset > _LOOK_BEHIND_BYTES:
                self.drop(progress.offset - _LOOK_BEHIND_BYTES)
                progress.offset = _LOOK_BEHIND_BYTES
            if not self._fill():
                return progress.unclosed_at(len(self.buffer))

    def _scan_buffer(self, progress: _Progress) -> Extent | None:
        """Scan on to the value's end. Return None if the buffer ends first."""
        buffer = self.buffer
        while True:
            if progress.in_string:
                progress.offset = self._skip(_STRING_REST, progress.offset)
                following = buffer[progress.offset : progress.offset + 2]
                if following.startswith(b'"'):
                    progress.offset += 1
                    progress.in_string = False
                elif b"\n" in following:
                    return progress.unclosed_at(progress.offset)
                else:
                    return None
            mark = _NEXT_MARK.match(buffer, progress.offset)
            if not mark or not mark.lastgroup:
                progress.offset = len(buffer)
                return None
            begin, progress.offset = mark.span(mark.lastgroup)
            count = progress.offset - begin
            if mark.lastgroup == "quote":
                progress.in_string = True
            elif mark.lastgroup == "open":
                if self._starts_another_value(begin, mark.start(), progress.depth):
                    return progress.unclosed_at(begin)
                progress.depth += count
                progress.max_depth = max(progress.max_depth, progress.depth)
            elif count >= progress.depth:
                return Extent(begin + progress.depth, closed=True, depth=progress.max_depth)
            else:
                progress.depth -= count

    def _starts_another_value(self, bracket: int, previous_mark: int, depth: int) -> bool:
        """Say whether the opening bracket at this offset can't belong to the value that is open."""
        buffer = self.buffer
        if depth and buffer[bracket - 1] == ord("\n"):
            before = bytes(buffer[max(bracket - _LOOK_BEHIND_BYTES, 0) : bracket]).rstrip()
            if before and not before.endswith((b"[", b",", b":")):
                return True
        # Otherwise, lines that all stay open would each be followed to the end of the file.
        return depth > MAX_DEPTH and buffer.find(b"\n", max(previous_mark - 1, 0), bracket) >= 0

    def _fill(self) -> bool:
        """Read another chunk. Return False at the end of the file."""
        chunk = next(self._chunks, b"")
        self.buffer += chunk
        return bool(chunk)

    def _skip(self, pattern: re.Pattern[bytes], offset: int) -> int:
        match = pattern.match(self.buffer, offset)
        return match.end() if match else offset


def _utf8_chunks(file: BinaryIO) -> Iterator[bytes]:
    """Yield a file as UTF-8 with plain line ends. What was invalid in its encoding stays invalid."""
    data = file.read(max(CHUNK_BYTES, 4))
    encoding = detect_encoding(data[:4])
    decoder = None
    if encoding != "utf-8-sig":
        decoder = codecs.getincrementaldecoder(encoding)(_KEEP_INVALID)
    after_return = False
    while data:
        following = file.read(CHUNK_BYTES)
        if decoder:
            data = decoder.decode(data, not following).encode("utf-8", "surrogateescape")
        if data:
            # A CR LF may be split between two chunks.
            if after_return:
                data = data.removeprefix(b"\n")
            after_return = data.endswith(b"\r")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if data:
            yield data
        data = following


def _is_collection(scanner: Scanner, stands_alone: StandsAlone) -> bool:
    """Say whether the list at the start of the buffer holds values that stand alone."""
    buffer = scanner.buffer
    offset = 1
    for _ in range(_PEEK_ITEMS):
        offset = scanner.skip_gap(offset)
        if buffer.startswith(b"null", offset):
            offset += 4
            continue
        if not buffer.startswith((b"[", b"{"), offset):
            return False
        end = scanner.measure(offset, _PEEK_BYTES, drop_excess=False).end
        try:
            verdict = stands_alone(_DECODER.decode(buffer[offset:end].decode(errors="replace")))
        except (ValueError, RecursionError):
            # The item is broken or too long. It stands alone unless it looks like a single message.
            key = _IDENTIFYING_KEY.search(buffer, offset, end)
            return key is not None and (buffer.startswith(b"[", offset) or not key["of_message"])
        if verdict is not None:
            return verdict
        offset = end
    return False


def _read_items(scanner: Scanner) -> Iterator[JsonValue]:
    """Yield the items of the list at the start of the buffer."""
    first_line = scanner.line

    def number_at(position: int) -> int:
        return position if scanner.line == first_line else scanner.line

    scanner.drop(1)
    count = 0
    last_was_broken = False
    while (first := scanner.next_byte()) not in (b"]", b""):
        count += 1
        if scanner.buffer.startswith(b"null"):
            scanner.drop(4)
            yield JsonValue(scanner.line, number_at(count))
        else:
            item = _read_value(scanner, number_at(count), in_list=True)
            last_was_broken = bool(item.error)
            yield item
    if first:
        scanner.drop(1)
    elif not last_was_broken:
        error = (
            f"the list that opens on line {first_line} never closes, so the file is cut short. "
            "Export it again"
        )
        yield JsonValue(scanner.line, number_at(count + 1), error=error)


def _read_value(scanner: Scanner, number: int, *, in_list: bool) -> JsonValue:
    """Read and drop the value at the start of the buffer."""
    line = scanner.line
    if not scanner.buffer.startswith((b"[", b"{")):
        scanner.drop_line()
        return JsonValue(line, number, error="it is not a JSON object or list. Fix or remove it")
    dropped_before = scanner.dropped
    extent = scanner.measure(0, MAX_BYTES, drop_excess=True)
    if scanner.dropped > dropped_before or extent.end > MAX_BYTES:
        scanner.drop(extent.end)
        return JsonValue(line, number, error=TOO_LARGE, too_large=True)
    try:
        data = _parse(scanner.buffer[: extent.end], extent.depth, line)
    except ValueError as error:
        _drop_broken_value(scanner, extent, in_list=in_list)
        return JsonValue(line, number, error=str(error))
    scanner.drop(extent.end)
    return JsonValue(line, number, data, extent.end)


def _drop_broken_value(scanner: Scanner, extent: Extent, *, in_list: bool) -> None:
    """Drop no more than what surely belongs to the value.

    The lines after a line that is cut short look like its continuation, so they must be read again.
    """
    if extent.closed and in_list and scanner.buffer.find(b"\n", 0, extent.end) < 0:
        scanner.drop(extent.end)
        return
    column = scanner.column if in_list else 0
    is_block = bool(_OPENS_BLOCK.match(scanner.buffer))
    scanner.drop_line()
    if is_block:
        scanner.drop_block(column)


def _parse(data: bytearray, depth: int, line: int) -> Any:
    """Parse one value. Raises ValueError with a message for the user."""
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested over {MAX_DEPTH} levels deep. Flatten or remove that value")
    try:
        return _DECODER.decode(data.decode())
    except UnicodeDecodeError as error:
        line += data.count(b"\n", 0, error.start)
        raise ValueError(f"line {line} has bytes that are not text. Save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        if error.lineno > 1:
            reason += f" on line {line + error.lineno - 1}"
        raise ValueError(f"it is not valid JSON ({reason}). Fix or remove it") from None
    except (ValueError, RecursionError):
        raise ValueError("it has a number or a nesting too large to read. Fix or remove it") from None
