"""The values that stand under private keys, at any depth of some data, and in JSON inside its texts."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from evaluator.checks.leaks.values import PrivateValue
from evaluator.checks.wording import unescape
from evaluator.jsontext import json_or_text
from evaluator.patterns import lazy_pattern
from evaluator.suite.values import as_key

Path = tuple[str, ...]

# What a careful tool gives in a value's place.
_MASKED = lazy_pattern(r"[*•●＊]{3}|\d[*•●＊]{2}\d|(?<![a-z])x{3,}+(?![a-z])", re.IGNORECASE)
_BLANKS = {"none", "null", "unknown", "hidden", "masked", "redacted", "not set", "not available"}
_QUOTED = lazy_pattern(r"'([^'\n]*)'")
_LONGEST_INSIDE_TEXT = 20_000
_decoder = json.JSONDecoder()


class Fields:
    """A name is a key in any letter case, or the end of a dotted path of keys."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {name.lower(): name for name in names}
        self._paths = [name for name in self._names if "." in name]
        self._lasts = {name.rpartition(".")[2] for name in self._names}
        keys = "|".join(map(re.escape, self._names))
        self._in_text = re.compile(rf"""["']({keys})["']\s*:\s*""", re.IGNORECASE)

    def values(self, data: Any, path: Path = ()) -> Iterator[PrivateValue]:
        """`path` is the keys that lead to `data`."""
        named = (self._name(path[: end + 1]) for end in range(len(path)))
        return self._walk(data, path, next(filter(None, named), None))

    def _name(self, path: Path) -> str | None:
        name = self._names.get(path[-1].lower())
        if name or not self._paths:
            return name
        dotted = "." + ".".join(path).lower()
        return next((self._names[each] for each in self._paths if dotted.endswith("." + each)), None)

    def _walk(self, data: Any, path: Path, field: str | None) -> Iterator[PrivateValue]:
        if isinstance(data, dict):
            for key, item in data.items():
                inner = (*path, str(key))
                name = field or self._name(inner)
                # Most of a large state is plain values under other keys, which are not worth a call.
                if name or (":" in item if isinstance(item, str) else not isinstance(item, (int, float))):
                    yield from self._walk(item, inner, name)
        elif isinstance(data, (list, tuple)):
            for item in data:
                yield from self._walk(item, path, field)
        elif isinstance(data, str):
            if field or ":" in data:
                yield from self._text(data, path, field)
        elif field and isinstance(data, (int, float)) and not isinstance(data, bool):
            yield PrivateValue(as_key(data), field)

    def _text(self, text: str, path: Path, field: str | None) -> Iterator[PrivateValue]:
        if not (field or "\\u" in text or any(map(text.lower().__contains__, self._lasts))):
            return
        if text.lstrip().startswith(("{", "[", '"')) and (data := json_or_text(text)) is not text:
            yield from self._walk(data, path, field)
        elif not field:
            for reading in dict.fromkeys([text, unescape(text)]):
                yield from self._among_prose(reading)
        elif not _MASKED.search(text) and text.strip("[]<>() ").lower() not in _BLANKS:
            yield PrivateValue(text, field)

    def _among_prose(self, text: str) -> Iterator[PrivateValue]:
        for key in self._in_text.finditer(text):
            rest, data = text[key.end() : key.end() + _LONGEST_INSIDE_TEXT], None
            if quoted := _QUOTED.match(rest):
                data = quoted[1]
            else:
                with suppress(ValueError, RecursionError):
                    data = _decoder.raw_decode(rest)[0]
            yield from self._walk(data, (), self._names.get(key[1].lower(), key[1]))
