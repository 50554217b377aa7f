"""How a suite's tools differ from a real server's."""

from collections.abc import Iterator, Mapping
from typing import Any

from evaluator.jsontext import brief, dump_json
from evaluator.suite.keys.tool import Tool
from evaluator.suite.values import MISSING, equal
from evaluator.tools.mcp.hints import hints_of, stated_hints

_NOTES = {"title", "description", "examples", "default", "deprecated", "$schema", "$comment", "$id"}
_SCHEMAS_BY_NAME = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_UNORDERED = {"required", "enum", "type", "anyOf", "oneOf", "allOf"}
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
_DATA = {"const", "enum", "dependentRequired"}
_NO_CONSTRAINT: dict[str, Any] = {"properties": {}, "required": [], "additionalProperties": {}}
_HINT_CURES = {
    ("readOnlyHint", True): "the server says that it only reads, but in the suite it writes.",
    ("readOnlyHint", False): 'the server says that it writes. Give it "claims" or "writes: true".',
    ("destructiveHint", True): 'the server says that it is destructive. Add "high_risk: true".',
    (
        "destructiveHint",
        False,
    ): "the server says that it is not destructive, but in the suite it is high_risk.",
}


def differences(mocks: Mapping[str, Tool], real: Mapping[str, dict[str, Any]]) -> Iterator[str]:
    yield from (f"{name}: missing from the suite." for name in real if name not in mocks)
    for name, tool in mocks.items():
        if name not in real:
            if not tool.local:
                yield f"{name}: extra; the server has no such tool."
            continue
        ours, theirs = ({"type": "object", **(s or {})} for s in (tool.parameters, real[name]["inputSchema"]))
        for line in _compare(_constraints(ours), _constraints(theirs), "parameters"):
            yield f"{name}: {line}"
        for hint, value in stated_hints(real[name]).items():
            if hints_of(tool)[hint] != value:
                yield f"{name}: {_HINT_CURES[hint, value]}"


def is_nominal_bound(key: str, value: Any) -> bool:
    """Such as the largest float, which generators write for "any number" and a suite's YAML can't hold."""
    return key in _BOUNDS and isinstance(value, int | float) and abs(value) >= 1e100


def _constraints(schema: Any) -> Any:
    """A schema without its notes, and in one order."""
    if isinstance(schema, list):
        return [_constraints(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {}
    for key, value in sorted(schema.items()):
        if key in _NOTES or key.startswith("x-") or is_nominal_bound(key, value):
            continue
        if key in _SCHEMAS_BY_NAME and isinstance(value, dict):
            value = {name: {} if value[name] is True else _constraints(value[name]) for name in sorted(value)}
        elif key == "type" and isinstance(value, list) and len(value) == 1:
            value = value[0]
        elif key not in _DATA:
            value = _constraints(value)
        if value == _NO_CONSTRAINT.get(key, MISSING) or (key == "additionalProperties" and value is True):
            continue
        kept[key] = sorted(value, key=dump_json) if key in _UNORDERED and isinstance(value, list) else value
    return kept


def _compare(ours: Any, theirs: Any, path: str) -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in sorted(ours.keys() | theirs.keys()):
            yield from _compare(ours.get(key, MISSING), theirs.get(key, MISSING), f"{path}.{key}")
    elif ours is MISSING or theirs is MISSING or not equal(ours, theirs, coerce=False):
        here, there = ("absent" if value is MISSING else brief(value) for value in (ours, theirs))
        yield f"{path} is {here} in the suite, but {there} on the server."
