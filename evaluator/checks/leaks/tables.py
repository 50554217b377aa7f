"""Finds keys and values outside mappings: in tables, pairs, XML, URLs' queries and under headings."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from operator import methodcaller
from typing import Any
from urllib.parse import parse_qsl

from evaluator._util.regex import lazy_regex
from evaluator.checks.leaks.lookalikes import SHORT_CHINESE

Cell = tuple[str, Any]
"""A key and its value."""

_PAIR_NAMES = ("name", "key", "field", "label", "Name", "Key")
_HEADERS = ("columns", "headers", "header", "fields")
_BODIES = ("rows", "data", "values", "records")
_ELEMENT = r"<(?:\w++:)?([\w.-]++)(?:\s[^<>]*+)?>(?:<!\[CDATA\[([^<\]]*+)\]\]>|([^<>]++))</"
_COLUMN_TYPE = r"(?i)[a-z ]{3,20}(?:\(\d|(?<=[et])(?:32|64)\b)"
_QUERY = r"(?:(?<=\?)|(?<!\S)(?=[\w.-]++=[^\s&]*+&))[\w.-]++=[^\s\"'<>#)]*+"
_HEADING = lazy_regex(r"([ -]*+)\**([\w ]{1,40})\**[:：]\** *(?:[|>]-?)?")
_ITEM_START = lazy_regex(r"^[\s*-]*+(?:[\w ]{1,40}: )?")
_LONE_VALUE = lazy_regex(r"[\d\s()+.-]+|[^\s:]+")
_MAX_BLOCK_LINES = 50
_DIGIT_OR_AT = lazy_regex(r"[\d@]")


def reads_as_value(text: str) -> bool:
    """Say whether a text is a number, an address or a name, and not a remark such as "field required"."""
    return bool(_DIGIT_OR_AT.search(text) or text.istitle() or SHORT_CHINESE.fullmatch(text))


def cells_in_mapping(data: dict[Any, Any]) -> Iterator[Cell]:
    """Read a name beside its value, or columns beside their rows."""
    if "value" in data or "Value" in data:
        value = data.get("value", data.get("Value"))
        yield from ((data[key], value) for key in _PAIR_NAMES if isinstance(data.get(key), str))
    header = next((data[key] for key in _HEADERS if isinstance(data.get(key), list)), None)
    if header:
        names = [column.get("name") if isinstance(column, dict) else column for column in header]
        for rows in (data[key] for key in _BODIES if isinstance(data.get(key), list)):
            yield from _under_header(names, rows)


def may_hold_cells(data: dict[Any, Any]) -> bool:
    """Check quickly whether `cells_in_mapping` could find any."""
    return not data.keys().isdisjoint(("value", "Value", *_HEADERS))


def cells_in_rows(rows: Sequence[Any]) -> Iterator[Cell]:
    """Read a list of rows: the first is their header, or each is a name and its value."""
    header = rows[0]
    if not isinstance(header, (list, tuple)):
        return
    cells = list(_under_header(header, rows[1:]))
    if len(header) == 2:
        pairs = [row for row in rows if isinstance(row, (list, tuple)) and len(row) == 2]
        yield from ((key, item) for key, item in pairs if isinstance(key, str) and _has_digit_or_at(item))
        if not str(header[0]).islower():
            # Under "Name | Ana" comes the next pair's name, such as "Phone".
            cells = [(key, item) for key, item in cells if key != header[0] or _has_digit_or_at(item)]
    yield from ((key, item) for key, item in cells if not isinstance(item, str) or reads_as_value(item))


def cells_in_text(text: str) -> Iterator[Cell]:
    """Read XML, queries, blocks as in YAML, and tables in CSV, Markdown, HTML or spaced columns."""
    for query in re.findall(_QUERY, text) if "=" in text else ():
        yield from ((key, item) for key, item in parse_qsl(query) if reads_as_value(item))
    if "</" in text:
        for tag, escaped, plain in re.findall(_ELEMENT, text):
            if value := (escaped or plain).strip():
                yield tag, value
        if "</tr>" in text:
            marked = re.sub(r"</t[dh]>", "|", " ".join(text.split())).replace("</tr>", "\n")
            text = re.sub(r"<[^<>]*+>", "", marked)
    if "\n" not in text:
        return
    lines = [line for line in text.splitlines() if re.search(r"\w", line)]  # Leaves out lines such as ----.
    yield from _under_headings(lines)
    for delimiter in "|│\t;,":
        if delimiter in text:
            for width, rows in groupby((_split(line, delimiter) for line in lines), key=len):
                if width > 1 and len(table := list(rows)) > 1:
                    yield from cells_in_rows(table)
    if "  " in text:
        yield from _in_spaced_columns(lines)


def _under_headings(lines: list[str]) -> Iterator[Cell]:
    """Read what stands under a line such as "phone:": a list, an indented block, or one lone value."""
    for index, line in enumerate(lines):
        if heading := _HEADING.fullmatch(line.rstrip()):
            following = lines[index + 1 : index + 1 + _MAX_BLOCK_LINES]
            indent = " " * len(heading[1])
            block = list(takewhile(methodcaller("startswith", (f"{indent} ", f"{indent}- ")), following))
            items = [_ITEM_START.sub("", item).strip(" '\"") for item in block]
            items = items or list(filter(_LONE_VALUE.fullmatch, following[:1]))
            yield from ((heading[2], item) for item in items if reads_as_value(item))


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter in "|│":
        return [cell.strip(" *`") for cell in line.strip().strip(delimiter).split(delimiter)]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return []


def _in_spaced_columns(lines: list[str]) -> Iterator[Cell]:
    """Read a table as pandas prints it. Its header has no cell above the index."""
    header: list[str] = []
    for line in lines:
        row = re.split(r" {2,}", line.strip())
        if len(row) == 2:
            yield from cells_in_rows([row])
        if len(row) > 1 and header and len(row) - len(header) in (0, 1):
            yield from cells_in_rows([header, row[-len(header) :]])
        else:
            header = line.split()


def _under_header(header: Sequence[Any], rows: Sequence[Any]) -> Iterator[Cell]:
    for row in rows:
        if isinstance(row, (list, tuple)) and len(row) == len(header):
            yield from ((key, item) for key, item in zip(header, row, strict=True) if isinstance(key, str))


def _has_digit_or_at(value: Any) -> bool:
    """Say whether a value has a digit or an @. A column's type, such as varchar(20), doesn't count."""
    text = str(value) if isinstance(value, (str, int, float)) else ""
    return bool(_DIGIT_OR_AT.search(text)) and not re.match(_COLUMN_TYPE, text)
