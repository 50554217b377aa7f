"""A provider's form of a tool's parameters, as JSON Schema."""

from typing import Any

from evaluator.suite.parameters import schema_errors

_BY_NAME = ("properties", "$defs", "definitions", "patternProperties")
_NESTED = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not")
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
_GEMINI_ONLY = ("propertyOrdering", "nullable")
_RESPELT = {"defs": "$defs", "ref": "$ref"}


def json_schema(offered: Any) -> dict[str, Any] | None:
    """None if a suite would refuse it."""
    if not isinstance(offered, dict):
        return None
    schema: dict[str, Any] = _standard(offered)
    return None if any(schema_errors(schema)) else schema


def _standard(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_standard(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    made: dict[str, Any] = {}
    for written, value in schema.items():
        first, *rest = written.split("_")
        key = _RESPELT.get(written) or first + "".join(map(str.capitalize, rest))
        key = key if key in (*_BY_NAME, *_NESTED, *_COUNTS, *_GEMINI_ONLY, "$ref") else written
        if key in _GEMINI_ONLY or key == "title" or (value is None and key not in ("default", "const")):
            continue
        if key in _BY_NAME and isinstance(value, dict):
            made[key] = {name: _standard(each) for name, each in value.items()}
        elif key in _NESTED:
            made[key] = _standard(value)
        elif key in _COUNTS and isinstance(value, str) and value.isdecimal():
            made[key] = int(value)
        elif key == "$ref" and isinstance(value, str):
            made[key] = value.replace("#/defs/", "#/$defs/")
        elif key == "type" and isinstance(value, str):
            if value != "TYPE_UNSPECIFIED":
                made[key] = [value.lower(), "null"] if schema.get("nullable") else value.lower()
        else:
            made[key] = value
    return made
