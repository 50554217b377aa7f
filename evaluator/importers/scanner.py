"""Where JSON values begin and end in a file, which is read once and never held whole."""

import codecs
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from evaluator.jsontext import MAX_DEPTH
from evaluator.suite.files import encoding_of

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
