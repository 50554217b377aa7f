"""Finds out how a value was written in its file, which parsing forgets.

Quotes are how a user says that a doubtful key or text is meant as it stands. They change no lock's hash.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from evaluator.errors import InvalidInput, Source
from evaluator.suite.parser import read_text
from evaluator.suite.source import find_source

_JSON_START = re.compile(r'[\s\[]*(?:\{\s*"|[{\[]\s*$)')


def entries(mapping: dict[str, Any], key: str) -> Iterator[tuple[Any, Source]]:
    """Yield each item of the list under a key, or the lone item, with the place where it was written."""
    if key not in mapping:
        return
    value = mapping[key]
    source = find_source(mapping, key)
    if not isinstance(value, list):
        yield value, source
        return
    for index, item in enumerate(value):
        yield item, find_source(value, index, source)


def before_unquoted(text: str, source: Source) -> str | None:
    """Return what is before a text on its line, or None if it isn't written there without quotes."""
    lines = _lines(source.file)
    if not 1 <= source.line <= len(lines):
        return None
    line = lines[source.line - 1]
    start = line.find(text)
    while start >= 0:
        if not (start and re.match(r"""[\w'"]""", line[start - 1])):
            return line[:start]
        start = line.find(text, start + 1)
    return None


def is_json(source: Source) -> bool:
    """Say whether a file is JSON, under any name. Its quotes say nothing, since every key needs them."""
    first_line = next((line for line in _lines(source.file) if line.strip()), "")
    return source.file.lower().endswith(".json") or bool(_JSON_START.match(first_line))


def forget_lines() -> None:
    """Drop the files that were read, since they may change before the next load."""
    _lines.cache_clear()


@lru_cache(maxsize=4)
def _lines(file: str) -> list[str]:
    if file.lower().endswith(".json"):  # It quotes everything.
        return []
    try:
        return re.split("[\n\x85\u2028\u2029]", read_text(Path(file)))  # As YAML counts lines.
    except InvalidInput:
        return []
