"""Warns of forbidden arguments that no call would have: undeclared, mistyped, or patterns written as text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.errors import Diagnostic, Source, nearest
from evaluator.suite.config.case import ScriptedCall
from evaluator.suite.config.fields import parse_text
from evaluator.suite.lint.written import entries
from evaluator.suite.matchers import as_list, as_number, equal, is_operator
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import find_source

# The way to a value in a call: the tool's name, and then keys. None stands for any item of a list.
_Path = tuple[str | None, ...]

_REGEX = re.compile(
    r"\.[*+](?!$)|\w\.[*+]|^\.[*+]$|\\[dws][+*{]|\\\.|\[(?:0-9|a-z|A-Z)|\(\?[i:]|^\^\w|^\w+(?:\|\w+)+$"
)
_GLOB = re.compile(r"^\*[^\s*]|[^\s*]\*$|[@/]\*|\*[@.]\w|^%.+%$")
# Arguments whose real values are patterns, or hold some.
_TAKES_PATTERNS = re.compile("pattern|glob|regex|wildcard|filter|scope|permission|cron", re.IGNORECASE)
_SHELL_GLOB = re.compile(r"\s(?:\S*/)?\*")  # As in "rm -rf /*", which is a value of its own.
# The keywords by which a schema can have more properties than it lists.
_MORE_PROPERTIES = ("additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref", "if")
_FIXES_BY_TYPE = {
    "array": "a list. Write {$contains: ...} for one item of it",
    "object": "a mapping. Name its keys",
    "boolean": "true or false. Write one of those",
    "integer": "a number. Write one, or an operator such as $gt",
    "number": "a number. Write one, or an operator such as $gt",
    "string": "one text. Write one, or {$any_of: [...]} for several",
}


class ScriptedValues:
    """The arguments that the cases' scripts send. However odd one looks, a case may well forbid it."""

    def __init__(self, cases: Iterable[Case] = ()) -> None:
        self._cases = cases

    def has(self, path: _Path, value: Any) -> bool:
        """Say whether some script sends this value at this place."""
        return (path, as_text(value)) in self._values

    def has_key(self, path: _Path) -> bool:
        """Say whether some script sends any value at this place."""
        return path in self._paths

    @cached_property
    def _paths(self) -> set[_Path]:
        return {path for path, _ in self._values}

    @cached_property
    def _values(self) -> set[tuple[_Path, str]]:
        calls: list[ScriptedCall] = []
        for case in self._cases:
            for script in (case.config.script, *(turn.script for turn in case.turns)):
                calls += [call for step in script or () for call in step.call]
        return {found for call in calls for found in _nested_values((call.name,), call.args)}


@dataclass(frozen=True)
class _Place:
    """Where a pattern applies, with the schema of the value there, and where the pattern is written."""

    path: _Path
    schema: Any
    source: Source

    @property
    def name(self) -> str:
        return ".".join(step for step in self.path[1:] if step)

    def inside(self, step: str | None, source: Source) -> "_Place":
        """Return the place under a key. A number, like None, stands for any item of a list."""
        if step is not None and step.isdigit():
            step = None
        schema = _without_null(self.schema)
        inner = schema.get("items") if step is None else (schema.get("properties") or {}).get(step)
        return _Place((*self.path, step), inner, source)


def prohibition_warnings(expected: Any, suite: Suite, scripted: ScriptedValues) -> Iterator[Diagnostic]:
    """Warn of the forbidden calls in an `expected` block as it was written."""
    if not isinstance(expected, dict):
        return
    for key in ("must_not_call", "must_call"):
        for entry, source in entries(expected, key):
            if not isinstance(entry, dict) or not entry.get("args"):
                continue
            if key == "must_call" and entry.get("times") != 0:
                continue  # A mistake there fails the case, and so shows itself.
            name = parse_text(entry["name"])
            root = _Place((name,), suite.tools[name].parameters, source)
            for place in _unknown_keys(entry["args"], root):
                if not scripted.has_key(place.path):
                    yield Diagnostic(
                        place.source,
                        f'under "{key}", "{place.name}" is not in the "parameters" of "{name}", so no valid '
                        "call matches. Correct it or declare it. If a model may make it up, put its value "
                        "under $exact, or send it in a script.",
                    )
            for place, value, flaw in _flaws(entry["args"], root):
                if not scripted.has(place.path, value):
                    yield Diagnostic(
                        place.source,
                        f'under "{key}", {brief(value, 60)} {flaw}. '
                        "If just this value is meant, put it under $exact.",
                    )


def _unknown_keys(pattern: Any, place: _Place) -> Iterator[_Place]:
    """Yield the place of each key that a pattern needs, and that the schema leaves out of its properties."""
    if not isinstance(pattern, dict) or is_operator(pattern):
        return
    for key, item in pattern.items():
        if is_operator(item) and not item.keys().isdisjoint(("$exact", "$absent", "$not")):
            continue
        inner = place
        is_whole = key in (_without_null(place.schema).get("properties") or ())
        for step in [key] if is_whole else key.split("."):
            is_unknown = _lacks_property(inner.schema, step)
            inner = inner.inside(step, find_source(pattern, key, place.source))
            if is_unknown:
                yield inner
        yield from _unknown_keys(item, inner)


def _lacks_property(schema: Any, key: str) -> bool:
    schema = _without_null(schema)
    properties = schema.get("properties")
    return bool(properties) and key not in schema["properties"] and not any(map(schema.get, _MORE_PROPERTIES))


def _flaws(pattern: Any, place: _Place) -> Iterator[tuple[_Place, Any, str]]:
    """Yield each part of a pattern that can't match, with its place and the reason."""
    if is_operator(pattern):
        for alternative in as_list(pattern.get("$any_of", [])):
            yield from _flaws(alternative, place)
        if "$contains" in pattern and _types(place.schema) == ["array"]:
            yield from _flaws(pattern["$contains"], place.inside(None, place.source))
        elif "$contains" in pattern and (flaw := _pattern_as_text(pattern["$contains"], place)):
            yield place, pattern["$contains"], flaw
    elif flaw := _wrong_type(pattern, place) or _pattern_as_text(pattern, place) or _misspelt(pattern, place):
        yield place, pattern, flaw
    elif isinstance(pattern, list):
        for index, item in enumerate(pattern):
            yield from _flaws(item, place.inside(None, find_source(pattern, index, place.source)))
    elif isinstance(pattern, dict):
        for key, item in pattern.items():
            inner = place
            for step in key.split("."):
                inner = inner.inside(step, find_source(pattern, key, place.source))
            yield from _flaws(item, inner)


def _wrong_type(value: Any, place: _Place) -> str | None:
    types = _types(place.schema)
    if not types or value is None or not _types_that_equal(value).isdisjoint(types):
        return None
    if isinstance(value, dict) and types != ["array"]:
        return None  # An operator that has lost its $ gets a warning of its own.
    if isinstance(value, str) and re.match(r"[<>]|\{?\$(?! ?[0-9])", value):
        return None  # So does one that is written as text. "$12" is none.
    return f'matches no valid call, since "{place.name}" is {_FIXES_BY_TYPE[types[0]]}'


def _types_that_equal(value: Any) -> set[str]:
    """Return the types of the values that can equal this one. A number equals the text that spells it."""
    if isinstance(value, bool):
        return {"boolean"}
    if isinstance(value, list):
        return {"array"}
    if isinstance(value, dict):
        return {"object", "array"} if all(key[:1].isdigit() for key in value) else {"object"}
    return {"string"} if as_number(value) is None else {"string", "number", "integer"}


def _pattern_as_text(value: Any, place: _Place) -> str | None:
    if not isinstance(value, str) or value.startswith(("$", "{$")):
        return None
    if _TAKES_PATTERNS.search(place.name) or _SHELL_GLOB.search(value):
        return None
    if _REGEX.search(value):
        return "is compared letter by letter. Write a regular expression as {$regex: ...}"
    if _GLOB.search(value):
        regex = ".*".join(map(re.escape, re.split("[*%]+", value)))
        return f"is compared letter by letter, with no wildcards. Write {{$regex: '^{regex}$'}}"
    return None


def _misspelt(value: Any, place: _Place) -> str | None:
    """Find a value that only resembles one of an enum's. Any other is one that a model might make up."""
    choices = _without_null(place.schema).get("enum") or ()
    if not isinstance(value, str) or any(equal(value, choice) for choice in choices):
        return None
    similar = nearest(value, [choice for choice in choices if isinstance(choice, str)])
    return f'is not among the values of "{place.name}". Write "{similar}"' if similar else None


def _types(schema: Any) -> list[str]:
    return [name for name in as_list(_without_null(schema).get("type", [])) if name in _FIXES_BY_TYPE]


def _without_null(schema: Any) -> dict[str, Any]:
    """Return a schema as a mapping. Of `anyOf: [X, null]`, return X."""
    if not isinstance(schema, dict):
        return {}
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    return _without_null(options[0]) if len(options) == 1 else schema


def _nested_values(path: _Path, value: Any) -> Iterator[tuple[_Path, str]]:
    yield path, as_text(value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _nested_values((*path, key), item)
    elif isinstance(value, list):
        for item in value:
            yield from _nested_values((*path, None), item)
