"""The JSON values of a file, one at a time. A broken one doesn't take its neighbours with it."""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from evaluator.importers.scanner import Scanner, utf8_chunks
from evaluator.jsontext import MAX_DEPTH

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
        return JsonValue(line, number, fault="it is not a JSON object or list. Mend or remove it")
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
        raise ValueError(f"it is not valid JSON ({what}{place}). Mend or remove it") from None
    except (ValueError, RecursionError):
        raise ValueError("it has a number or a nesting too large to read. Mend or remove it") from None
