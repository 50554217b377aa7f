"""Reads data as programs print it: a Python dict or repr, a JavaScript object, or lines of JSON."""

import re
from collections.abc import Iterator
from typing import Any

from evaluator._util.json import MAX_DEPTH, json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.checks.markup import EditedText, escapes

_CALL = r"[A-Za-z_][\w.]{0,80}+\((?=\w++=|b?['\"]|[\[{])"
_FIELDS = rf"""\w++=(?:['"\[]|{_CALL}|\S++ \w++=)"""  # How Pydantic prints a model.
_START = lazy_regex(rf"""(?:[\[(]\s*+){{0,9}}(?:b?['"]|\{{\s*+(?:['"]|\w++:)|{_CALL}|{_FIELDS})""")
_TOKEN = lazy_regex(
    r"""b?(?P<quote>['"])(?P<text>(?:(?!(?P=quote))[^\\\n]|\\.)*+)(?P=quote)"""
    r"|(?P<open>(?:[A-Za-z_][\w.]*+)?[(\[{])|(?P<close>[)\]}])|(?P<key>[:=])|[\s,]++"
    r"""|(?P<word><[^<>]*+>|[^\s,:=()\[\]{}'"]++)|(?P<stray>.)"""
)
_CONSTANTS = {"None": None, "undefined": None, "True": True, "False": False}


class _NotData(Exception):
    """The text only starts like data."""


def read_repr(text: str) -> Any:
    """Return the data that the whole text spells, or None if it is anything else.

    An object becomes a mapping of its fields. Nothing is evaluated.
    """
    if not _START.match(text):
        return None
    try:
        data = _read_items(_TOKEN.finditer(text), depth=0)
    except _NotData:
        return None
    return data[0] if isinstance(data, list) and len(data) == 1 else data


def _read_items(tokens: Iterator[re.Match[str]], depth: int) -> Any:
    """Read up to the closing bracket. Items without a key are numbered if others have one."""
    items: list[tuple[str | None, Any]] = []
    key = None
    for token in tokens:
        kind = token.lastgroup
        if kind == "close" and depth:
            return _collect(items)
        if kind == "key" and items and items[-1][0] is None:
            key = str(items.pop()[1])
        elif kind:
            items.append((key, _read_value(token, tokens, depth)))
            key = None
    is_prose = any(key is None and not isinstance(value, (dict, list)) for key, value in items)
    if depth or (is_prose and len(items) > 1):
        raise _NotData
    return _collect(items)


def _read_value(token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> Any:
    if token["quote"]:
        parts = token["text"].split("\\\\")
        return "\\".join(EditedText(part, [escapes]).text for part in parts)
    if word := token["word"]:
        return _CONSTANTS[word] if word in _CONSTANTS else json_or_text(word)
    if token["open"] and depth < MAX_DEPTH:
        return _read_items(tokens, depth + 1)
    raise _NotData


def _collect(items: list[tuple[str | None, Any]]) -> Any:
    if all(key is None for key, _ in items):
        return [value for _, value in items]
    mapping: dict[str, Any] = {}
    for index, (key, value) in enumerate(items):
        mapping[str(index) if key is None or key in mapping else key] = value
    return mapping
