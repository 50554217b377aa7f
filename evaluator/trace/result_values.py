"""Turns the text of a tool's result into data."""

import ast
import warnings
from typing import Any

from evaluator._util.json import as_text, dump_json, json_or_text, parse_json
from evaluator._util.regex import lazy_regex

# A longer Python literal is read as plain text.
MAX_PYTHON_CHARACTERS = 65_536
# A dict, or a list of data. "[cleared]" is text.
_PYTHON_START = lazy_regex(r"""\s*(?:\{|\[\s*(?:[-\d'"{\[(]|(?:None|True|False)\b))""")


def parse_result_value(text: str) -> Any:
    """Parse JSON. Logs also hold structures that were encoded twice, or saved with Python's str()."""
    value = json_or_text(text)
    if not isinstance(value, str):
        return value
    inner = json_or_text(value) if value.lstrip().startswith(("{", "[")) else value
    if isinstance(inner, str) and _PYTHON_START.match(inner) and len(inner) <= MAX_PYTHON_CHARACTERS:
        return _parse_python(inner.strip()) or value
    return inner


def _parse_python(text: str) -> Any:
    """Read a dict or a list in Python's syntax, or return None. The text is parsed, and never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval").body
        return parse_json(dump_json(python_literal(tree))) if isinstance(tree, (ast.Dict, ast.List)) else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def python_literal(node: ast.expr) -> Any:
    """Convert a node to JSON data. What JSON can't hold, such as Decimal('4'), stays as text."""
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return {as_text(python_literal(key)): python_literal(item) for key, item in pairs if key}
    if isinstance(node, (ast.List, ast.Tuple)):
        return [python_literal(item) for item in node.elts]
    if isinstance(node, ast.Constant) and isinstance(node.value, (str, int, float, type(None))):
        return node.value
    return json_or_text(ast.unparse(node))
