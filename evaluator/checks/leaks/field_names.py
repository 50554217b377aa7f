"""Matches the names in `private_fields` against the keys and paths of some data."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from evaluator._util.json import json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.leaks.tables import Cell, cells_in_mapping, cells_in_rows, cells_in_text, may_hold_cells
from evaluator.checks.reprs import read_repr

KeyPath = tuple[str | int, ...]
"""Keys, and the indexes of lists."""

# In the text of a path, these come before each key and each index.
_KEY = "\x00"
_INDEX = "\x01"
_BRACKETS = lazy_regex(r"\[(\*|\d*)\]")
_BETWEEN_WORDS = lazy_regex(r"(?<=[A-Za-z])[-_ ](?=[A-Za-z])|(?<=[a-z])(?=[A-Z])")
_WRITTEN_KEY = lazy_regex(r"""["']([^"'\n]{1,80})["']\s*:|(?<!\w)(\w{1,80}+)[:：=]""")


class FieldNames:
    """Names of private fields. Each is a key in any letter case, or the end of a dotted path of keys.

    A path passes through lists, or picks from one with an index. `*` stands for any key, index or letters.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._keys = {name.lower(): name for name in names}
        self._patterns: list[tuple[str, re.Pattern[str], str | None]] = []
        self.last_keys: set[str] = set()
        """JSON that has a private field holds one of these texts, which makes for a quick first test."""
        for name in self._keys.values():
            steps = split_name(name)
            self.last_keys.add("" if steps[-1].isdigit() else max(steps[-1].split("*"), key=len))
            if steps != [name.lower()] or "*" in name:
                last_key = None if "*" in steps[-1] or steps[-1].isdigit() else steps[-1]
                self._patterns.append((name, _compile(steps), last_key))

    def at(self, path: KeyPath) -> str | None:
        """Return the first name that the path ends in, if any."""
        name = self._keys.get(str(path[-1]).lower()) if isinstance(path[-1], str) else None
        if name or not self._patterns:
            return name
        return next(self.all_at(path), None)

    def all_at(self, path: KeyPath) -> Iterator[str]:
        """Yield each name that the path ends in."""
        key = str(path[-1]).lower()
        if key in self._keys and isinstance(path[-1], str):
            yield self._keys[key]
        for name, pattern, last_key in self._patterns:
            if (last_key is None or key.endswith(last_key)) and pattern.search(_path_text(path)):
                yield name

    def covering(self, path: KeyPath) -> str | None:
        """Return the name of the outermost private field on the path, if any."""
        names = (self.at(path[: end + 1]) for end in range(len(path)))
        return next(filter(None, names), None)


def split_name(name: str) -> list[str]:
    """Split a field's name into steps in lower case. A `*` at the end adds nothing to its parent."""
    dotted = _BRACKETS.sub(lambda index: f".{index[1] or '*'}", name.lower().removeprefix("$."))
    steps = [step for step in dotted.split(".") if step] or [name]
    while len(steps) > 1 and steps[-1] == "*":
        steps.pop()
    return steps


def in_other_styles(names: Collection[str]) -> dict[str, str]:
    """Map each other way to join a name's words, such as birthdate for birth_date, to that name."""
    declared = {name.lower() for name in names}
    styles = {_BETWEEN_WORDS.sub(joiner, name).lower(): name for name in names for joiner in ("", *"_- ")}
    return {spelling: name for spelling, name in styles.items() if spelling not in declared}


def may_hold_keys(text: str) -> bool:
    """Check quickly whether a text could hold data: JSON, a repr, values after labels, a table or XML."""
    return ":" in text or "=" in text or "：" in text or "\n" in text or "</" in text or text.startswith("[")


def walk_paths(data: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield the path and value of everything in the data, and in the data inside its texts."""
    if isinstance(data, str) and may_hold_keys(data):
        text = data
        data = json_or_text(text)
        if data is text:
            data = read_repr(text.strip()) or text
        if data is text:
            yield from (((quoted or bare,), None) for quoted, bare in _WRITTEN_KEY.findall(text))
        elif isinstance(data, str):
            yield from walk_paths(data, path)
    yield from (((*path, key), None) for key, _ in _cells(data))
    children: Iterable[tuple[str | int, Any]] = ()
    if isinstance(data, dict):
        children = ((str(key), item) for key, item in data.items())
    elif isinstance(data, (list, tuple)):
        children = enumerate(data)
    for step, item in children:
        yield (*path, step), item
        yield from walk_paths(item, (*path, step))


def _cells(data: Any) -> Iterable[Cell]:
    if isinstance(data, dict):
        return cells_in_mapping(data) if may_hold_cells(data) else ()
    if isinstance(data, (list, tuple)):
        return cells_in_rows(data) if data else ()
    return cells_in_text(data) if isinstance(data, str) and may_hold_keys(data) else ()


def _path_text(path: KeyPath) -> str:
    return "".join(f"{_KEY if isinstance(step, str) else _INDEX}{step}" for step in path).lower()


def _compile(steps: list[str]) -> re.Pattern[str]:
    patterns = []
    for step in steps:
        # A dot may also stand inside a key, such as an address.
        start = f"[.{_KEY}{_INDEX}]" if step == "*" or step.isdigit() else f"[.{_KEY}]"
        patterns.append(start + f"[^{_KEY}{_INDEX}]*".join(map(re.escape, step.split("*"))))
    return re.compile(rf"(?:{_INDEX}\d+)*".join(patterns) + r"\Z")
