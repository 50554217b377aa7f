"""Reads the rows that a case's `each` names: a list, or a CSV or JSON Lines file."""

import csv
import io
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from evaluator._util.json import MAX_DEPTH, brief, parse_json, too_deep
from evaluator.errors import Source, display_path, invalid
from evaluator.suite.config.fields import parse_name
from evaluator.suite.model import Row
from evaluator.suite.parser import read_text
from evaluator.suite.source import find_source

MAX_ROWS = 100_000
_CSV_SUFFIXES = (".csv", ".tsv")
_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
_DELIMITERS = ",;\t"

_Records = Iterator[tuple[Any, Source]]


def read_rows(each: Any, source: Source) -> list[Row]:
    """Return the rows of an `each` that was written at `source`. Raises InvalidInput."""
    delimiter = ""
    if isinstance(each, list):
        records: _Records = ((item, find_source(each, index, source)) for index, item in enumerate(each))
    elif isinstance(each, str) and each.lower().endswith(_CSV_SUFFIXES + _JSON_LINES_SUFFIXES):
        path = _existing_file(each, source)
        text = read_text(path)
        source = Source(display_path(path))
        if each.lower().endswith(_CSV_SUFFIXES):
            delimiter = _find_delimiter(text)
            records = _csv_records(text, delimiter, source.file)
        else:
            records = _json_records(text, source.file)
    else:
        message = (
            f'"each" must be a list of mappings, or name a .csv or .jsonl file, but is {brief(each, 60)}.'
        )
        raise invalid(message, source)
    found = list(islice(records, MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise invalid(f"the table has over {MAX_ROWS:,} rows, which is the limit. Split it.", source)
    if not found:
        where = " under the line of column names" if delimiter else ""
        raise invalid(f"the table has no rows, so its case would never run. Add one{where}.", source)
    return _identify(found, delimiter)


def _existing_file(name: str, source: Source) -> Path:
    path = source.folder / name
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise invalid(f'there is no table "{display_path(path)}". Its path is relative to this file.', source)
    return path


def _identify(records: list[tuple[Any, Source]], delimiter: str) -> list[Row]:
    """Give each row its id: its own, or else its number."""
    rows: dict[str, Row] = {}
    for number, (values, source) in enumerate(records, 1):
        if not isinstance(values, dict):
            message = f'row {number} must be a mapping, such as {{"name": 1}}, but is {brief(values, 60)}.'
            raise invalid(message, source)
        try:
            row_id = parse_name(values.get("id", number))
        except ValueError as error:
            raise invalid(f'the "id" of row {number} {error}', source) from None
        if row_id in rows:
            message = (
                f"the row id {brief(row_id, 60)} is repeated (first on line {rows[row_id].source.line}). "
                'Give each row its own, or rename "id" to have the rows numbered.'
            )
            raise invalid(message, source)
        rows[row_id] = Row(row_id, values, source, delimiter)
    return list(rows.values())


def _json_records(text: str, file: str) -> _Records:
    for number, line in enumerate(io.StringIO(text), 1):
        if not line.strip():
            continue
        source = Source(file, number)
        try:
            value = parse_json(line)
        except (ValueError, RecursionError):
            raise invalid(
                "this row is not valid JSON. Write one whole object on each line.", source
            ) from None
        if too_deep(value):
            raise invalid(f"this row is nested over {MAX_DEPTH} levels deep. Flatten it.", source)
        yield value, source


def _find_delimiter(text: str) -> str:
    """Return the delimiter that the first line has most of, outside quotes."""
    first_line = text.lstrip("\n ").partition("\n")[0]
    unquoted = "".join(first_line.split('"')[::2])
    return max(_DELIMITERS, key=unquoted.count)


def _csv_records(text: str, delimiter: str, file: str) -> _Records:
    """Yield the cells of each row by the names in the first. A column with no name is left out."""
    lines = _csv_lines(text, delimiter, file)
    names, header = next(lines, ([], Source(file)))
    if names[:1] == ["sep="]:  # Excel's line that names the delimiter.
        names, header = next(lines, ([], header))
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise invalid(f"the column {brief(name, 60)} is repeated. Rename one.", header)
        seen.add(name)
    for cells, source in lines:
        if any(cells[len(names) :]):
            message = (
                f"this row has {len(cells)} cells, but line {header.line} names {len(names)}. Start the "
                f"file with the names of the columns, and put a cell that holds {brief(delimiter)} in quotes."
            )
            raise invalid(message, source)
        yield {name: cell for name, cell in zip(names, cells, strict=False) if name}, source


def _csv_lines(text: str, delimiter: str, file: str) -> Iterator[tuple[list[str], Source]]:
    """Yield the cells of each row that isn't empty, with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for written in reader:
            cells = [cell.strip() for cell in written]
            if any(cells):
                yield cells, Source(file, line)
            line = reader.line_num + 1
    except csv.Error as error:
        message = f"this row is not valid CSV ({error}). Close each quote, and double one inside a cell."
        raise invalid(message, Source(file, line)) from None
