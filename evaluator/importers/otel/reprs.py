"""Reads the objects of Python's SDKs where a log holds their `repr` in the place of JSON. Nothing is run."""

import ast
import re
import warnings
from typing import Any

from evaluator.trace.result_values import MAX_PYTHON_CHARACTERS, python_literal

# An SDK's class for a call, a message or a part of one.
_CLASS = (
    r"(?:\w{0,40}(?:ToolCall|ToolUse|FunctionCall|Message|Block)\w{0,20}"
    r"|(?:Model)?Response\w{0,40}|ChatCompletion)"
)
_OBJECT = re.compile(rf"\s*\[?{_CLASS}\(\w+=")
# `str` of one of LangChain's messages: its fields, with spaces between them.
_FIELDS = re.compile(r"""content=['"\[]""")
# A quote may stay open, so that no text is scanned twice.
_QUOTED = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""
_QUOTED_OR_GAP = re.compile(rf"{_QUOTED}|(?P<gap>(?<!,) (?=\w+=))")
# An enum is printed as <Role.USER: 'user'>, which is not valid Python.
_QUOTED_OR_ENUM = re.compile(rf"{_QUOTED}|<[\w.]+: (?P<value>'\w*'|\d+)>")
_CALL_DICTS = re.compile(r"\s*\[?\{'.{0,400}'(?:function|arguments|args)': ")


def is_printed(text: str) -> bool:
    """Say whether a text starts as a printed call or message does."""
    return bool(_OBJECT.match(text) or _FIELDS.match(text) or _CALL_DICTS.match(text))


def parse_printed(text: str) -> Any:
    """Return printed objects as data, with each class's name under `class`. Return None if it is broken."""
    if len(text) > MAX_PYTHON_CHARACTERS:
        return None
    source = _QUOTED_OR_ENUM.sub(lambda match: match["value"] or match[0], text.strip())
    if _FIELDS.match(source):
        arguments = _QUOTED_OR_GAP.sub(lambda match: ", " if match["gap"] else match[0], source)
        source = f"Message({arguments})"
    try:
        with warnings.catch_warnings(action="ignore"):
            return _as_data(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _as_data(node: ast.expr) -> Any:
    if isinstance(node, ast.Call):
        fields = {keyword.arg: _as_data(keyword.value) for keyword in node.keywords if keyword.arg}
        return fields | {"class": ast.unparse(node.func)}
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return {str(_as_data(key)): _as_data(item) for key, item in pairs if key}
    if isinstance(node, (ast.List, ast.Tuple)):
        return [_as_data(item) for item in node.elts]
    return python_literal(node)
