"""The JSON values of a file, one at a time. A broken one doesn't take its neighbours with it."""

import codecs
import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

from evaluator._util.json import MAX_DEPTH
from evaluator.suite.parser import encoding_of

# Where JSON values begin and end in a file, which is read once and never held whole.


CHUNK = 1 << 18
_IN_STRING = rb'(?:[^"\\\n]++|\\.)*+'
_STRING_REST = re.compile(_IN_STRING)
_NEXT_MARK = re.compile(rb'(?:[^"\[\]{}]++|"' + _IN_STRING + rb'")*+(?:([\[{]+)|([\]}]+)|("))?')
# Joining files leaves byte order marks between values.
_GAP = re.compile(rb"[\s,\xef\xbb\xbf]*")
_INDENT = re.compile(rb"[ \t]*")
_BAD_BYTES = "agent-eval-bad-bytes"
codecs.register_error(_BAD_BYTES, lambda error: ("\udcff", getattr(error, "end", 0)))


def utf8_chunks(file: BinaryIO) -> Iterator[bytes]:
    """With plain line ends. What was invalid in the file's encoding is invalid in UTF-8."""
    data = file.read(max(CHUNK, 4))
    encoding = encoding_of(data[:4])
    decoder = None if encoding == "utf-8-sig" else codecs.getincrementaldecoder(encoding)(_BAD_BYTES)
    after_return = False
    while data:
        following = file.read(CHUNK)
        if decoder:
            data = decoder.decode(data, not following).encode("utf-8", "surrogateescape")
        if data:
            whole, data = data, data.removeprefix(b"\n") if after_return else data
            after_return = whole.endswith(b"\r")
        if data:
            yield data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
        data = following


class Extent(NamedTuple):
    """How far a value goes. One that isn't `closed` is cut short or malformed."""

    end: int
    closed: bool
    depth: int


class Scanner:
    """`held` starts at the first byte that wasn't dropped. That is on `line`, after `column` bytes."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self.held = bytearray()
        self.line = 1
        self.column = 0
        self.dropped = 0

    def _fill(self) -> bool:
        chunk = next(self._chunks, b"")
        self.held += chunk
        return bool(chunk)

    def drop(self, count: int) -> None:
        last = self.held.rfind(b"\n", 0, count)
        self.line += self.held.count(b"\n", 0, last + 1)
        self.column = self.column + count if last < 0 else count - last - 1
        self.dropped += count
        del self.held[:count]

    def _past(self, pattern: re.Pattern[bytes], at: int) -> int:
        match = pattern.match(self.held, at)
        return match.end() if match else at

    def past_gap(self, at: int) -> int:
        while (at := self._past(_GAP, at)) == len(self.held) and self._fill():
            pass
        return at

    def next_byte(self) -> bytes:
        """Drops what stands between values. Empty at the end of the file."""
        while True:
            self.drop(self._past(_GAP, 0))
            if self.held or not self._fill():
                return bytes(self.held[:1])

    def drop_line(self) -> None:
        while (end := self.held.find(b"\n")) < 0:
            self.drop(len(self.held))
            if not self._fill():
                return
        self.drop(end + 1)

    def drop_block(self, column: int) -> None:
        """Drops lines while they belong to an indented value that began at `column`."""
        while True:
            while (indent := self._past(_INDENT, 0)) == len(self.held) and self._fill():
                pass
            first = bytes(self.held[indent : indent + 1])
            closes = indent == column and first in b"]}"
            if not first or not (indent > column or closes or first == b"\n"):
                return
            if closes:
                self.drop(indent + 1)
                return
            self.drop_line()

    def measure(self, start: int, limit: int, *, drop_excess: bool) -> Extent:
        """The list or object at `start`. Past `limit`, it gives up, or goes on and drops what it has seen."""
        held, at, depth, deepest, in_string, over = self.held, start, 0, 0, False, False
        while True:
            if in_string:
                at = self._past(_STRING_REST, at)
                if held[at : at + 1] == b'"':
                    at, in_string = at + 1, False
                    continue
                if b"\n" in held[at : at + 2]:
                    return Extent(at, False, deepest)
            elif (mark := _NEXT_MARK.match(held, at)) and mark.lastindex:
                begin, at = mark.span(mark.lastindex)
                if mark.lastindex == 1:
                    if depth and held[begin - 1] == ord("\n") and self._starts_anew(begin):
                        return Extent(begin, False, deepest)
                    # Lines that all stay open would each be followed to the end of the file.
                    if depth > MAX_DEPTH and held.find(b"\n", max(mark.start() - 1, 0), begin) >= 0:
                        return Extent(begin, False, deepest)
                    depth += at - begin
                    deepest = max(deepest, depth)
                elif mark.lastindex == 2:
                    if at - begin >= depth:
                        return Extent(begin + depth, True, deepest)
                    depth -= at - begin
                else:
                    in_string = True
                continue
            else:
                at = len(held)
            over = over or at > limit
            if over and not drop_excess:
                return Extent(at, False, deepest)
            if over and at > 64:
                self.drop(at - 64)
                at = 64
            if not self._fill():
                return Extent(len(held), False, deepest)

    def _starts_anew(self, at: int) -> bool:
        """Whether a bracket at the start of a line can't belong to the value that is open."""
        return bytes(self.held[max(at - 64, 0) : at]).rstrip()[-1:] not in b"[,:"


# The JSON values of a file, one at a time. A broken one doesn't take its neighbours with it.


MAX_BYTES = 50 * 1024 * 1024
TOO_LARGE = "it is over the limit of 50 MB. Shorten its tool results, or split it"
_PEEK_BYTES, _PEEK_ITEMS = 1 << 20, 20
_TELLING_KEY = re.compile(rb'"(?:(role|call_id)|messages|contents|events)"\s*:')
_OPENS_BLOCK = re.compile(rb"[^\n]{0,1000}[\[{,] *\n")
# Python's own logs hold NaN and Infinity. They are kept as text, since our traces are plain JSON.
_decoder = json.JSONDecoder(
    parse_constant=str,
    parse_float=lambda text: text if math.isinf(float(text)) else float(text),
    strict=False,
)
StandsAlone = Callable[[Any], bool | None]
"""Whether a list's item is a value of its own (True) or a part of the list (False). None if it can't say."""


@dataclass(frozen=True, slots=True)
class JsonValue:
    """`number` is its line, or its place in a list that is written on one line."""

    line: int
    number: int
    data: Any = None
    size: int = 0
    fault: str | None = None


def values(file: BinaryIO, stands_alone: StandsAlone) -> Iterator[JsonValue]:
    scanner = Scanner(utf8_chunks(file))
    while first := scanner.next_byte():
        if first == b"[" and _is_collection(scanner, stands_alone):
            yield from _items(scanner)
        else:
            yield _take(scanner, scanner.line, in_list=False)


def _is_collection(scanner: Scanner, stands_alone: StandsAlone) -> bool:
    at, held = 1, scanner.held
    for _ in range(_PEEK_ITEMS):
        at = scanner.past_gap(at)
        if held[at : at + 4] == b"null":
            at += 4
            continue
        if bytes(held[at : at + 1]) not in (b"[", b"{"):
            return False
        end = scanner.measure(at, _PEEK_BYTES, drop_excess=False).end
        try:
            verdict = stands_alone(_decoder.decode(held[at:end].decode(errors="replace")))
        except (ValueError, RecursionError):
            key = _TELLING_KEY.search(held, at, end)
            return bool(key and (held[at] == ord("[") or not key[1]))
        if verdict is not None:
            return verdict
        at = end
    return False


def _items(scanner: Scanner) -> Iterator[JsonValue]:
    opened, place = scanner.line, 0
    scanner.drop(1)
    last = None
    while (first := scanner.next_byte()) not in (b"]", b""):
        place += 1
        number = place if scanner.line == opened else scanner.line
        if first == b"n" and scanner.held.startswith(b"null"):
            scanner.drop(4)
            yield JsonValue(scanner.line, number)
        else:
            yield (last := _take(scanner, number, in_list=True))
    if first:
        scanner.drop(1)
    elif not (last and last.fault):
        fault = (
            f"the list that opens on line {opened} never closes, so the file is cut short. Export it again"
        )
        yield JsonValue(scanner.line, place + 1 if scanner.line == opened else scanner.line, fault=fault)


def _take(scanner: Scanner, number: int, *, in_list: bool) -> JsonValue:
    line, column, dropped, held = scanner.line, scanner.column, scanner.dropped, scanner.held
    if held[0] not in b"[{":
        scanner.drop_line()
        return JsonValue(line, number, fault="it is not a JSON object or list. Fix or remove it")
    end, closed, depth = scanner.measure(0, MAX_BYTES, drop_excess=True)
    if scanner.dropped > dropped or end > MAX_BYTES:
        scanner.drop(end)
        return JsonValue(line, number, fault=TOO_LARGE)
    try:
        data = _parse(held[:end], depth, line)
    except ValueError as error:
        fault = str(error)
    else:
        scanner.drop(end)
        return JsonValue(line, number, data, end)
    if closed and in_list and held.find(b"\n", 0, end) < 0:
        scanner.drop(end)
    else:
        # The lines after a cut one look like its continuation, so they are read again.
        is_block = bool(_OPENS_BLOCK.match(held))
        scanner.drop_line()
        if is_block:
            scanner.drop_block(column if in_list else 0)
    return JsonValue(line, number, fault=fault)


def _parse(data: bytearray, depth: int, line: int) -> Any:
    """Raises ValueError with a sentence."""
    if depth > MAX_DEPTH:
        raise ValueError(f"it is nested over {MAX_DEPTH} levels deep. Flatten or remove that value")
    try:
        return _decoder.decode(data.decode())
    except UnicodeDecodeError as error:
        line += data.count(b"\n", 0, error.start)
        raise ValueError(f"line {line} has bytes that are not text. Save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        what = error.msg.removesuffix(" at").removesuffix(" starting")
        place = f" on line {line + error.lineno - 1}" if error.lineno > 1 else ""
        raise ValueError(f"it is not valid JSON ({what}{place}). Fix or remove it") from None
    except (ValueError, RecursionError):
        raise ValueError("it has a number or a nesting too large to read. Fix or remove it") from None
