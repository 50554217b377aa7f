"""Compares a suite's tools with a real MCP server's."""

from collections.abc import Iterator, Mapping
from typing import Any

from evaluator._util.json import brief, dump_json
from evaluator.suite.config.tool import Tool
from evaluator.suite.matchers import MISSING, equal

# Groups of JSON Schema keywords.
_ANNOTATIONS = {"title", "description", "examples", "default", "deprecated", "$schema", "$comment", "$id"}
_SCHEMAS_BY_NAME = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_UNORDERED = {"required", "enum", "type", "anyOf", "oneOf", "allOf"}
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
_DATA = {"const", "enum", "dependentRequired"}
_NO_CONSTRAINT: dict[str, Any] = {"properties": {}, "required": [], "additionalProperties": {}}

# What to say when the server gives a hint this value, and the suite the other.
_HINT_MESSAGES = {
    "readOnlyHint": {
        True: "the server says that it only reads, but in the suite it writes.",
        False: 'the server says that it writes. Give it "claims" or "writes: true".',
    },
    "destructiveHint": {
        True: 'the server says that it is destructive. Add "high_risk: true".',
        False: "the server says that it is not destructive, but in the suite it is high_risk.",
    },
}


def find_drift(mocks: Mapping[str, Tool], real: Mapping[str, dict[str, Any]]) -> Iterator[str]:
    """Yield a sentence for each way in which the suite's tools differ from the server's."""
    for name in real:
        if name not in mocks:
            yield f"{name}: missing from the suite."
    for name, tool in mocks.items():
        if name in real:
            for difference in _tool_differences(tool, real[name]):
                yield f"{name}: {difference}"
        elif not (tool.local or tool.function):
            yield f"{name}: extra; the server has no such tool."


def tool_hints(tool: Tool) -> dict[str, bool]:
    """Return MCP's hints for one of the suite's tools."""
    return {"readOnlyHint": not tool.is_write, "destructiveHint": tool.high_risk}


def stated_hints(server_tool: dict[str, Any]) -> dict[str, bool]:
    """Return the hints that a server gives for a tool. MCP's defaults only mean that nothing is known."""
    hints = server_tool.get("annotations") or {}
    if hints.get("readOnlyHint"):
        return {"readOnlyHint": True}
    if hints.get("destructiveHint"):
        return {"readOnlyHint": False, "destructiveHint": True}
    return {name: hints[name] for name in ("readOnlyHint", "destructiveHint") if name in hints}


def is_nominal_bound(key: str, value: Any) -> bool:
    """Whether this is a bound that only means "any number", such as the largest float.

    Generators write them, and a suite's YAML can't hold them.
    """
    return key in _BOUNDS and isinstance(value, int | float) and abs(value) >= 1e100


def _tool_differences(tool: Tool, server_tool: dict[str, Any]) -> Iterator[str]:
    ours = _normalize({"type": "object", **(tool.parameters or {})})
    theirs = _normalize({"type": "object", **(server_tool["inputSchema"] or {})})
    yield from _schema_differences(ours, theirs, "parameters")
    for hint, value in stated_hints(server_tool).items():
        if tool_hints(tool)[hint] != value:
            yield _HINT_MESSAGES[hint][value]


def _schema_differences(ours: Any, theirs: Any, path: str) -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in sorted(ours.keys() | theirs.keys()):
            yield from _schema_differences(ours.get(key, MISSING), theirs.get(key, MISSING), f"{path}.{key}")
    elif ours is MISSING or theirs is MISSING or not equal(ours, theirs, coerce=False):
        yield f"{path} is {_describe(ours)} in the suite, but {_describe(theirs)} on the server."


def _describe(value: Any) -> str:
    return "absent" if value is MISSING else brief(value)


def _normalize(schema: Any) -> Any:
    """Return a schema with only what constrains a value, and in one order."""
    if isinstance(schema, list):
        return [_normalize(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {}
    for key, written in sorted(schema.items()):
        if key in _ANNOTATIONS or key.startswith("x-") or is_nominal_bound(key, written):
            continue
        value = _normalize_keyword(key, written)
        if not _allows_anything(key, value):
            kept[key] = value
    return kept


def _normalize_keyword(key: str, value: Any) -> Any:
    if key in _SCHEMAS_BY_NAME and isinstance(value, dict):
        return {name: {} if value[name] is True else _normalize(value[name]) for name in sorted(value)}
    if key == "type" and isinstance(value, list) and len(value) == 1:
        value = value[0]
    elif key not in _DATA:
        value = _normalize(value)
    if key in _UNORDERED and isinstance(value, list):
        return sorted(value, key=dump_json)
    return value


def _allows_anything(key: str, value: Any) -> bool:
    return value == _NO_CONSTRAINT.get(key, MISSING) or (key == "additionalProperties" and value is True)
