"""Decides what a CSV cell means as a whole value, since CSV has no types.

It is read as YAML reads a value without quotes, unless the suite shows that its place holds text.
"""

import re
from contextlib import suppress
from typing import Any

from evaluator._util.json import brief, parse_json
from evaluator.suite.matchers import OPERATORS, value_at_path
from evaluator.suite.parser import resolve_plain_scalar

_DECIMAL_COMMA = re.compile(r"-?(?:0,[0-9]+|[1-9][0-9]*,(?:[0-9]{1,2}|[0-9]{4,}))")
_GROUPED_DIGITS = re.compile(r"-?[1-9][0-9]{0,2}(?:[,. \xa0\u202f][0-9]{3})+(?:[.,][0-9]+)?")
# What a spreadsheet makes of a long number. Its last digits are lost.
_ROUNDED = re.compile(r"-?[0-9](?:[.,][0-9]+)?E[+-][0-9]{2,3}")
_JSON_TYPES = {str: "string", list: "array", dict: "object"}


class Shape:
    """What is known of the data at a place in a case. This base class knows nothing."""

    def types(self) -> set[str]:
        """Return the JSON types that the place may hold, or none if that is unknown."""
        return set()

    def below(self, key: str | int) -> "Shape":
        """Return the shape under a key, a dotted path, an index or an operator."""
        if key == "$absent":
            return Shape()
        return self if key in OPERATORS else self._child(key)

    def _child(self, key: str | int) -> "Shape":
        return self


class ExampleShape(Shape):
    """A place that has a value already, as in the suite's state."""

    def __init__(self, example: Any) -> None:
        self._example = example

    def types(self) -> set[str]:
        return {name for kind, name in _JSON_TYPES.items() if isinstance(self._example, kind)}

    def _child(self, key: str | int) -> Shape:
        if isinstance(key, str):
            return ExampleShape(value_at_path(self._example, key))
        if isinstance(self._example, list):
            return ExampleShape(next(iter(self._example), None))
        return self  # One of an operator's alternatives.


class SchemaShape(Shape):
    """A place in a tool's arguments. `root` is the tool's whole schema."""

    def __init__(self, schema: Any, root: Any) -> None:
        self._root = root
        options = [schema]
        if isinstance(schema, dict):
            options += [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
        resolved = (_follow_reference(option, root) for option in options)
        self._options = [option for option in resolved if isinstance(option, dict)]

    def types(self) -> set[str]:
        types: set[str] = set()
        for option in self._options:
            declared = option.get("type", [])
            types.update([declared] if isinstance(declared, str) else declared)
            if "enum" in option and all(isinstance(value, str) for value in option["enum"]):
                types.add("string")
        return types - {"null"}

    def _child(self, key: str | int) -> Shape:
        first, _, rest = str(key).partition(".")
        for option in self._options:
            if key in option.get("properties", ()):
                return SchemaShape(option["properties"][key], self._root)
            if first in option.get("properties", ()):
                return SchemaShape(option["properties"][first], self._root).below(rest)
            if first.isdecimal() and "items" in option:
                item = SchemaShape(option["items"], self._root)
                return item.below(rest) if rest else item
        return self if isinstance(key, int) else Shape()


def _follow_reference(schema: Any, root: Any) -> Any:
    reference = schema.get("$ref") if isinstance(schema, dict) else None
    if isinstance(reference, str):
        return value_at_path(root, reference.removeprefix("#/").replace("/", "."))
    return schema


def read_setting(cell: str) -> Any:
    """Return a cell as the value of one of our own keys, which take text, numbers, true and false."""
    value = resolve_plain_scalar(cell)
    return cell if value is None else value


def read_output(cell: str) -> Any:
    """Return a cell as an exact reply: its JSON value if it has one, so that spacing doesn't count."""
    with suppress(ValueError, RecursionError):
        value = parse_json(cell.lower() if cell in ("TRUE", "FALSE") else cell)
        if not isinstance(value, str):
            return value
    return cell


def read_datum(cell: str, shape: Shape, delimiter: str) -> Any:
    """Return a cell as data, such as an argument. Raises ValueError if it could mean two things."""
    types = shape.types()
    if types == {"string"}:
        return cell
    if types & {"array", "object"} and cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return parse_json(cell)
    has_decimal_comma = delimiter == ";"
    if has_decimal_comma and _DECIMAL_COMMA.fullmatch(cell):
        return resolve_plain_scalar(cell.replace(",", "."))
    value = None if cell == "null" else read_setting(cell)
    is_plain = not isinstance(value, str) and not has_decimal_comma
    if not is_plain and any(form.fullmatch(cell) for form in (_GROUPED_DIGITS, _DECIMAL_COMMA, _ROUNDED)):
        raise ValueError(
            f"{brief(cell, 60)} can be read in more than one way. Write a number in plain digits, as in 1250 "
            'or 79.5. For text, give the argument "type: string", or use a .jsonl table.'
        )
    return value
