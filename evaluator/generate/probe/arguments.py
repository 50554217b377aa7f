"""Finds arguments for the probes' calls: those of the suite's cases, or made-up ones."""

from collections.abc import Iterator, Sequence
from typing import Any

from evaluator.generate.from_trace import escape_templates
from evaluator.protocols.common import as_object
from evaluator.suite.json_schema import validate_arguments
from evaluator.suite.model import Case, Suite

# How many calls one run tries. Many agents stop after five rounds.
MAX_CANDIDATES = 4
_MAX_SCHEMA_DEPTH = 6
_FORMAT_EXAMPLES = {
    "date": "2030-01-15",
    "date-time": "2030-01-15T10:00:00Z",
    "time": "10:00:00Z",
    "email": "someone@example.com",
    "uri": "https://example.com/",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}


def candidate_arguments(suite: Suite, cases: Sequence[Case], name: str, offered_schema: Any) -> list[Any]:
    """Return arguments that the suite's cases use for this tool, or else made-up ones."""
    schema = suite.tools[name].parameters if name in suite.tools else None
    candidates: list[Any] = []
    for args in _scripted_arguments(cases, name):
        if _works_outside_its_case(args, schema) and args not in candidates:
            candidates.append(args)
        if len(candidates) == MAX_CANDIDATES:
            break
    return candidates or [escape_templates(example_arguments(schema or offered_schema))]


def _works_outside_its_case(args: dict[str, Any], schema: Any) -> bool:
    text = repr(args)
    if "last_tool" in text:
        return False
    if "{{" in text:
        return "{{ state" in text
    return not validate_arguments(schema, args)


def _scripted_arguments(cases: Sequence[Case], name: str) -> Iterator[dict[str, Any]]:
    # Cases with a precondition come last: their records may not exist in the suite's own state.
    for case in sorted(cases, key=lambda case: bool(case.config.precondition)):
        for script in (case.config.script, *(turn.script for turn in case.turns)):
            for step in script:
                yield from (
                    call.args for call in step.call if call.name == name and isinstance(call.args, dict)
                )


def example_arguments(schema: Any) -> dict[str, Any]:
    """Make up a tool's required arguments. A `pattern` is not read, so they may still break the schema."""
    if isinstance(schema, dict) and "required" not in schema:
        # A schema that is written by hand often lacks the list, although its function needs them all.
        schema = {**schema, "required": _without_default(schema.get("properties"))}
    example = _example_value(schema, schema, 0)
    if isinstance(example, dict):
        return example
    return {}


def ill_typed_arguments(schema: Any, args: dict[str, Any]) -> dict[str, Any] | None:
    """Return `args` with one value that no lenient reader could convert. None if no argument has a type."""
    properties = (schema or {}).get("properties") or {}
    for name, subschema in properties.items():
        if isinstance(subschema, dict) and isinstance(subschema.get("type"), str):
            if subschema["type"].lower() == "object":
                return {**args, name: True}
            return {**args, name: {"wrong": ["type"]}}
    return None


def _without_default(properties: Any) -> list[str]:
    return [name for name, field in as_object(properties).items() if "default" not in as_object(field)]


def _example_value(schema: Any, root: dict[str, Any], depth: int) -> Any:
    if not isinstance(schema, dict) or depth > _MAX_SCHEMA_DEPTH:
        return "example"
    if isinstance(schema.get("$ref"), str):
        return _example_value(_resolve_reference(schema["$ref"], root), root, depth + 1)
    for keyword in ("const", "default"):
        if schema.get(keyword) is not None:
            return schema[keyword]
    for keyword in ("examples", "enum", "anyOf", "oneOf", "allOf"):
        choices = schema.get(keyword)
        if isinstance(choices, list) and choices:
            if keyword in ("examples", "enum"):
                return choices[0]
            return _example_value(choices[0], root, depth + 1)
    return _example_by_type(schema, root, depth)


def _resolve_reference(reference: str, root: dict[str, Any]) -> Any:
    target: Any = root
    for key in reference.split("/")[1:]:
        if not isinstance(target, dict):
            return None
        target = target.get(key)
    return target


def _example_by_type(schema: dict[str, Any], root: dict[str, Any], depth: int) -> Any:
    match _first_type(schema):
        case "object":
            properties = schema.get("properties") or {}
            required = schema.get("required") or ()
            return {name: _example_value(properties.get(name), root, depth + 1) for name in required}
        case "array":
            count = min(int(schema.get("minItems", 1)), 100)
            return [_example_value(schema.get("items"), root, depth + 1)] * count
        case "integer" | "number":
            low = max(schema.get("minimum", 1), schema.get("exclusiveMinimum", 0) + 1)
            return min(low, schema.get("maximum", low), schema.get("exclusiveMaximum", low + 1) - 1)
        case "boolean":
            return False
        case "null":
            return None
    min_length = min(int(schema.get("minLength", 0)), 1000)
    max_length = int(schema.get("maxLength", 1000))
    return _FORMAT_EXAMPLES.get(schema.get("format", ""), "example".ljust(min_length, "x")[:max_length])


def _first_type(schema: dict[str, Any]) -> str:
    declared = schema.get("type")
    if not declared:
        return "object" if "properties" in schema else "string"
    if isinstance(declared, list):
        declared = declared[0]
    return str(declared).lower()
