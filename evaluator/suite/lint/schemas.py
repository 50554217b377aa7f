"""Warns of keys in a tool's `parameters` that JSON Schema ignores: the tool's own, and misspelt keywords."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from evaluator.errors import Diagnostic
from evaluator.suite.config.base import field_names
from evaluator.suite.config.tool import Tool
from evaluator.suite.json_schema import is_simple
from evaluator.suite.lint.written import before_unquoted, is_json
from evaluator.suite.source import find_source

# Keywords that hold a schema or a list of them, and those that hold schemas by name.
_SUBSCHEMAS = (
    "items",
    "prefixItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "then",
    "else",
)
_NAMED_SUBSCHEMAS = ("properties", "patternProperties", "$defs", "definitions")
_CONSTRAINTS = (
    *("type", "enum", "const", "required", "pattern", "properties", "additionalProperties", "items"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "allOf", "anyOf", "oneOf"),
)
# Other keywords, which are spelt much like a constraint.
_LOOKALIKES = (
    *("prefixItems", "additionalItems", "patternProperties", "unevaluatedProperties", "propertyNames"),
    *("propertyOrdering", "dependentRequired"),
)
# No real schema has these, so they get a warning even where quotes can't excuse them.
_SAFETY_KEYS = ("high_risk", "must_show", "requires", "allowed_when", "claims")
_CONSTRAINT_BY_SPELLING = {"min": "minimum", "max": "maximum", "regex": "pattern", "choices": "enum"} | {
    keyword.lower(): keyword for keyword in _CONSTRAINTS
}


def schema_warnings(tool: Tool) -> Iterator[Diagnostic]:
    """Warn of each key in a tool's schema, at any depth, that has no effect there."""
    if not is_simple(tool.parameters):
        yield from _ignored_keys(tool.parameters)


def _ignored_keys(schema: Any) -> Iterator[Diagnostic]:
    if isinstance(schema, list):
        for item in schema:
            yield from _ignored_keys(item)
    if not isinstance(schema, dict):
        return
    for key, value in schema.items():
        if key in _SUBSCHEMAS:
            yield from _ignored_keys(value)
        elif key in _NAMED_SUBSCHEMAS and isinstance(value, dict):
            yield from _flags_as_properties(value)
            yield from _ignored_keys(list(value.values()))
        elif _is_tool_key(key):
            yield from _misplaced_tool_key(schema, key)
        elif keyword := _meant_constraint(key):
            yield from _warn_unless_quoted(
                schema, key, "is not a keyword of JSON Schema", f'Write "{keyword}"'
            )


def _flags_as_properties(properties: dict[str, Any]) -> Iterator[Diagnostic]:
    """Find `high_risk: true` among the arguments, where `true` is a schema that allows anything."""
    for name, schema in properties.items():
        if isinstance(schema, bool) and _is_tool_key(name):
            yield from _misplaced_tool_key(properties, name)


def _misplaced_tool_key(mapping: dict[str, Any], key: str) -> Iterator[Diagnostic]:
    return _warn_unless_quoted(mapping, key, "is a key of the tool", 'Move it out, beside "parameters"')


def _is_tool_key(key: str) -> bool:
    return key in field_names(Tool) and key not in ("description", "parameters")


def _meant_constraint(key: str) -> str | None:
    if key in _CONSTRAINTS or key in _LOOKALIKES or key.startswith(("$", "x-")):
        return None
    close = get_close_matches(key[:100].lower().replace("_", ""), _CONSTRAINT_BY_SPELLING, n=1, cutoff=0.85)
    return _CONSTRAINT_BY_SPELLING[close[0]] if close else None


def _warn_unless_quoted(mapping: dict[str, Any], key: str, problem: str, fix: str) -> Iterator[Diagnostic]:
    source = find_source(mapping, key)
    message = f'"{key}" {problem}, and does nothing inside "parameters". {fix}.'
    if before_unquoted(f"{key}:", source) is not None:
        yield Diagnostic(source, f"{message} If the real schema has it, put the key in quotes.")
    elif key in _SAFETY_KEYS and is_json(source):
        yield Diagnostic(source, message)
