"""Arguments for a tool, made from its JSON Schema."""

from typing import Any

_MAX_DEPTH = 6
_FORMATS = {
    "date": "2030-01-15",
    "date-time": "2030-01-15T10:00:00Z",
    "time": "10:00:00Z",
    "email": "someone@example.com",
    "uri": "https://example.com/",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}


def made_arguments(schema: Any) -> dict[str, Any]:
    """Only the required ones. A `pattern` is not read, so the result may still break the schema."""
    made = _example(schema, schema, 0) if isinstance(schema, dict) else {}
    return made if isinstance(made, dict) else {}


def ill_typed(schema: Any, args: dict[str, Any]) -> dict[str, Any] | None:
    """With one value that no lenient reader could convert. None if no argument has a type."""
    for name, each in ((schema or {}).get("properties") or {}).items():
        if isinstance(each, dict) and isinstance(kind := each.get("type"), str):
            return {**args, name: True if kind.lower() == "object" else {"wrong": ["type"]}}
    return None


def _example(schema: Any, root: dict[str, Any], depth: int) -> Any:
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return "example"
    if isinstance(reference := schema.get("$ref"), str):
        target: Any = root
        for step in reference.split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        return _example(target, root, depth + 1)
    for key in ("const", "default"):
        if schema.get(key) is not None:
            return schema[key]
    for key in ("examples", "enum", "anyOf", "oneOf", "allOf"):
        if isinstance(choices := schema.get(key), list) and choices:
            return choices[0] if key in ("examples", "enum") else _example(choices[0], root, depth + 1)
    kind = schema.get("type") or ("object" if "properties" in schema else "string")
    match str(kind[0] if isinstance(kind, list) else kind).lower():
        case "object":
            known = schema.get("properties") or {}
            return {name: _example(known.get(name), root, depth + 1) for name in schema.get("required") or ()}
        case "array":
            return [_example(schema.get("items"), root, depth + 1)] * min(int(schema.get("minItems", 1)), 100)
        case "integer" | "number":
            least = max(schema.get("minimum", 1), schema.get("exclusiveMinimum", 0) + 1)
            return min(least, schema.get("maximum", least), schema.get("exclusiveMaximum", least + 1) - 1)
        case "boolean":
            return False
        case "null":
            return None
    text = "example".ljust(min(int(schema.get("minLength", 0)), 1000), "x")[
        : int(schema.get("maxLength", 1000))
    ]
    return _FORMATS.get(schema.get("format", ""), text)
