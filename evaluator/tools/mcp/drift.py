"""Compares a suite's tools with a real MCP server's, and converts between the two."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from textwrap import indent
from typing import Any

import yaml

from evaluator._util.json import brief, dump_json
from evaluator.suite.config.tool import Tool
from evaluator.suite.json_schema import schema_errors
from evaluator.suite.matchers import MISSING, equal

# Between a suite's keys and MCP's hints.


def hints_of(tool: Tool) -> dict[str, bool]:
    return {"readOnlyHint": not tool.is_write, "destructiveHint": tool.high_risk}


def stated_hints(listed: dict[str, Any]) -> dict[str, bool]:
    """What a server says of one of its tools. MCP's defaults only mean that nothing is known."""
    hints = listed.get("annotations") or {}
    if hints.get("readOnlyHint"):
        return {"readOnlyHint": True}
    if hints.get("destructiveHint"):
        return {"readOnlyHint": False, "destructiveHint": True}
    return {name: hints[name] for name in ("readOnlyHint", "destructiveHint") if name in hints}


# How a suite's tools differ from a real server's.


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


# A real server's tools as the `tools` of a suite.


_PLAIN_TEXT = re.compile(r"(?!(?:true|false|null)\Z)(?:[^\W\d]|\$)[^\n\x85\u2028\u2029]*", re.IGNORECASE)


class _Dumper(yaml.SafeDumper):
    """Writes scalars so that a suite reads them back as they were."""

    def text(self, value: str) -> yaml.Node:
        style = None if _PLAIN_TEXT.fullmatch(value) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)

    def number(self, value: float) -> yaml.Node:
        digits = format(Decimal(repr(value)), "f")
        return self.represent_scalar(f"tag:yaml.org,2002:{'float' if '.' in digits else 'int'}", digits)

    def mapping(self, value: dict[str, Any]) -> yaml.Node:
        return self.represent_dict({k: each for k, each in value.items() if not is_nominal_bound(k, each)})


_Dumper.add_representer(dict, _Dumper.mapping)
_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(float, _Dumper.number)


def suite_yaml(real: Mapping[str, dict[str, Any]]) -> str:
    if not real:
        return "tools: {}\n"
    return "tools:\n" + "".join(indent(_tool_yaml(name, tool), "  ") for name, tool in real.items())


def _tool_yaml(name: str, tool: dict[str, Any]) -> str:
    keys: dict[str, Any] = {"description": tool.get("description", ""), "parameters": tool["inputSchema"]}
    hints, notes = stated_hints(tool), []
    if any(schema_errors(tool["inputSchema"])):
        del keys["parameters"]
        notes.append("The server's schema is not valid JSON Schema. Write the parameters yourself.")
    if "readOnlyHint" not in hints:
        notes.append('The server does not say whether this writes. If it does, add "claims".')
    elif not hints["readOnlyHint"]:
        keys |= {"high_risk" if hints.get("destructiveHint") else "writes": True, "claims": []}
        notes.append('Fill "claims" with the verbs by which a reply says that this was done.')
    text = yaml.dump({name: keys}, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=100)
    return text + "".join(f"  # {note}\n" for note in notes)
