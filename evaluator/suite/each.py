"""Turns a case that has `each` into one document a row, with each `{{ row.NAME }}` filled in."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from evaluator._util.json import as_text, brief
from evaluator.errors import Diagnostic, InvalidInput, Source, invalid, suggest
from evaluator.suite.case_builder import case_id
from evaluator.suite.cells import ExampleShape, SchemaShape, Shape, read_datum, read_output, read_setting
from evaluator.suite.config.fields import split_command
from evaluator.suite.matchers import MISSING, value_at_path
from evaluator.suite.model import Row, Suite
from evaluator.suite.source import LocatedDict, LocatedList, TypedNumber, find_source
from evaluator.suite.tables import read_rows

_PLACEHOLDER = re.compile(r"""\{\{\s*row(?:\.(?P<name>[^{}|]+?)|\[(["'])(?P<quoted>[^{}]+?)\2\])\s*\}\}""")
_OTHER_USE_OF_ROW = re.compile(r"\{\{[^{}]*?(?<![\w.'\"])rows?\s*[.\[}]", re.IGNORECASE)
_OPENING_BRACE = re.compile(r"\{(?=\{|\Z)")

# The keys whose values are rendered again while the case runs, at any depth.
_RENDERED_KEYS = ("script", "background", "context")
# The keys that hold the user's own data, in which no key is one of ours.
_DATA_KEYS = ("args", "json", "input", "user", "resume", "output", "output_matches")
_STATE_KEYS = ("precondition", "final_state")
# A CSV cell that is the whole value of one of these is text, whatever it looks like.
_TEXT_KEYS = ("case", "id", "input", "user", "say", "think", "message", "argument", "$regex")
_COMMAND_KEYS = ("setup", "teardown", "verify")
# What an item of these lists is.
_ITEM_KEYS = {"turns": "user", **dict.fromkeys(_COMMAND_KEYS, "argument")}
# An empty cell leaves these out, so that a column can mark some of the rows.
_OPTIONAL_KEYS = ("skip", "xfail", "tags")


@dataclass(frozen=True)
class _Place:
    """Where in a case a value is. `key` is the nearest above it, and `shape` is None outside data."""

    source: Source
    key: str = ""
    shape: Shape | None = None
    syntax: Literal["text", "template", "expression"] = "text"


def expand_rows(
    document: LocatedDict, suite: Suite | None, errors: list[Diagnostic]
) -> Iterator[tuple[LocatedDict, Row]]:
    """Yield the document of each row's case. The first mistake is added to `errors`, and ends it.

    Its `each` holds only its own row, so that the case's hash covers every cell.
    """
    source = find_source(document, "each")
    template = LocatedDict(source=document.source)
    for key, value in document.items():
        if key != "each":
            template.put(key, value, find_source(document, key))
    try:
        rows = read_rows(document["each"], source)
        varying: set[int] = set()
        if not _find_placeholders(template, source, varying):
            message = "every row would give the same case. Write {{ row.NAME }} where a column's value goes."
            raise invalid(message, source)
        names = tuple(filter(None, (case_id(template), _as_text(template.get("case", "")))))
        for row in rows:
            filled = _Filler(row, suite, varying).fill(template, _Place(document.source))
            _finish(filled, template, row, source)
            yield filled, replace(row, case_names=names)
    except InvalidInput as error:
        errors += error.errors


def _finish(filled: LocatedDict, template: LocatedDict, row: Row, source: Source) -> None:
    """Give a row's case its id and title, and leave out the optional keys that the row leaves empty."""
    for key in _OPTIONAL_KEYS:
        if filled.get(key) in ("", None) and template.get(key):
            del filled[key]
    name = case_id(filled)
    if name and isinstance(filled.get("id", name), (str, int, float)):  # Any other is left to validation.
        filled.put("id", f"{name}[{row.id}]", find_source(filled, "id", filled.source))
    title = filled.get("case")
    if title == template.get("case") and isinstance(title, (str, int, float)):
        filled["case"] = f"{_as_text(title)}[{row.id}]"
    filled.put("each", [row.values], source)


def _find_placeholders(value: Any, source: Source, varying: set[int]) -> bool:
    """Say whether a value holds a placeholder, and add the id of each part that does to `varying`.

    Raises InvalidInput for any other use of `row`, which would be left as it is.
    """
    if isinstance(value, str):
        rest, count = _PLACEHOLDER.subn("", value)
        if _OTHER_USE_OF_ROW.search(rest):
            message = (
                f"{brief(value, 80)} can't be filled in. Write {{{{ row.NAME }}}} with nothing else in its "
                "braces, and give a computed value a column of its own."
            )
            raise invalid(message, source)
        found = [bool(count)]
    elif isinstance(value, dict):
        found = [
            _find_placeholders(part, find_source(value, key, source), varying)
            for key, item in value.items()
            for part in (key, item)
        ]
    elif isinstance(value, list):
        found = [
            _find_placeholders(item, find_source(value, index, source), varying)
            for index, item in enumerate(value)
        ]
    else:
        return False
    if any(found):
        varying.add(id(value))
    return any(found)


class _Filler:
    """Fills one row into a case. What has no placeholder is shared with the other rows, and not copied."""

    def __init__(self, row: Row, suite: Suite | None, varying: set[int]) -> None:
        self._row = row
        self._suite = suite
        self._varying = varying

    def fill(self, value: Any, place: _Place) -> Any:
        """Return the value with the row filled in. Raises InvalidInput."""
        if id(value) not in self._varying:
            return value
        if isinstance(value, dict):
            return self._fill_mapping(value, place)
        if isinstance(value, list):
            return self._fill_list(value, place)
        if whole := _PLACEHOLDER.fullmatch(value):
            return self._whole_value(whole, place)
        if place.shape is None and place.key in _COMMAND_KEYS:
            with suppress(ValueError):  # Validation says what is wrong with the line.
                # Split first, so that a cell stays one argument.
                return [self._fill_text(word, place) for word in split_command(value)]
        return self._fill_text(value, place)

    def _fill_mapping(self, mapping: dict[str, Any], place: _Place) -> LocatedDict:
        filled = LocatedDict(source=getattr(mapping, "source", place.source))
        for written_key, item in mapping.items():
            source = find_source(mapping, written_key, place.source)
            key = written_key
            if id(key) in self._varying:
                key = self._fill_text(key, replace(place, source=source))
            if key in filled:
                raise self._error(f"the key {brief(key, 60)} is repeated. Change the cell.", source)
            if id(item) in self._varying:
                item = self.fill(item, self._place_under(key, mapping, place, source))
            filled.put(key, item, source)
        return filled

    def _fill_list(self, items: list[Any], place: _Place) -> LocatedList:
        filled = LocatedList(source=getattr(items, "source", place.source))
        key = "" if place.shape else _ITEM_KEYS.get(place.key, place.key)
        for index, item in enumerate(items):
            source = find_source(items, index, place.source)
            shape = place.shape and place.shape.below(index)
            filled.put(self.fill(item, _Place(source, key, shape, place.syntax)), source)
        return filled

    def _place_under(self, key: str, mapping: dict[str, Any], place: _Place, source: Source) -> _Place:
        if place.shape is not None:
            return _Place(source, key if key == "$regex" else "", place.shape.below(key), place.syntax)
        syntax = "template" if key in _RENDERED_KEYS else place.syntax
        if key == "when":
            syntax = "expression"
        return _Place(source, key, self._shape_of(key, mapping, place), syntax)

    def _shape_of(self, key: str, mapping: dict[str, Any], place: _Place) -> Shape | None:
        """Return what the suite shows of the data under one of our keys, or None if that holds no data."""
        suite = self._suite
        if suite and key in _STATE_KEYS:
            return ExampleShape(suite.state)
        if suite and key == "context":
            return ExampleShape(suite.defaults.get("context"))
        if suite and key == "args":
            name = self._fill_text(_as_text(mapping.get("name")), place)
            if (tool := suite.tools.get(name)) and tool.parameters:
                return SchemaShape(tool.parameters, tool.parameters)
        if key in ("args", "json", "output_matches"):
            return ExampleShape({})  # A cell may hold the whole object.
        return Shape() if key in (*_DATA_KEYS, *_STATE_KEYS, "context") else None

    def _whole_value(self, placeholder: re.Match[str], place: _Place) -> Any:
        value = self._cell(placeholder, place)
        if self._row.delimiter and place.key not in _TEXT_KEYS:
            if place.shape is None:
                value = read_setting(value)
            elif place.key == "output":
                value = read_output(value)
            else:
                try:
                    value = read_datum(value, place.shape, self._row.delimiter)
                except ValueError as error:
                    raise self._error(str(error), place.source) from None
        return _escape_templates(value) if place.syntax == "template" else value

    def _fill_text(self, text: str, place: _Place) -> str:
        def cell_text(placeholder: re.Match[str]) -> str:
            cell = _as_text(self._cell(placeholder, place))
            if place.syntax == "text":
                return cell
            before = text[: placeholder.start()]
            if place.syntax == "expression" or before.count("{{") > before.count("}}"):
                return re.sub(r"""['"\\]""", r"\\\g<0>", cell)  # It stands between the expression's quotes.
            return str(_escape_templates(cell))

        return _PLACEHOLDER.sub(cell_text, text)

    def _cell(self, placeholder: re.Match[str], place: _Place) -> Any:
        name = placeholder["name"] or placeholder["quoted"]
        values = self._row.values
        value = values[name] if name in values else value_at_path(values, name)
        if value is MISSING:
            raise self._error(f"there is no column {brief(name, 60)}. {suggest(name, values)}", place.source)
        return value

    def _error(self, message: str, source: Source) -> InvalidInput:
        return InvalidInput([self._row.locate(Diagnostic(source, message))])


def _as_text(value: Any) -> str:
    return value.text if isinstance(value, TypedNumber) else as_text(value)


def _escape_templates(value: Any) -> Any:
    """Return the template that renders as this value."""
    if isinstance(value, dict):
        return {_escape_templates(key): _escape_templates(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_escape_templates(item) for item in value]
    return _OPENING_BRACE.sub("{{ '{' }}", value) if isinstance(value, str) else value
