"""Made-up arguments that fit a tool's parameters, as far as types and choices go."""

from typing import Any

_SAMPLES = {"integer": 1, "number": 1, "boolean": True, "null": None}
_DEEPEST = 8


def sample_args(parameters: dict[str, Any] | None) -> Any:
    return _sample({"type": "object", **(parameters or {})}, parameters or {}, 0)


def _sample(schema: Any, whole: dict[str, Any], depth: int) -> Any:
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return None
    if "$ref" in schema:
        target: Any = whole
        for step in schema["$ref"].split("/")[1:]:
            target = target.get(step) if isinstance(target, dict) else None
        return _sample(target, whole, depth + 1)
    if "const" in schema or schema.get("enum"):
        return schema["const"] if "const" in schema else schema["enum"][0]
    choices = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
    if choices and "properties" not in schema:
        return _sample(choices[0], whole, depth + 1)
    kind = schema.get("type", "string")
    kind = kind[0] if isinstance(kind, list) else kind
    if kind == "object":
        known = schema.get("properties", {})
        return {name: _sample(known.get(name, {}), whole, depth + 1) for name in schema.get("required", ())}
    if kind == "array":
        return [_sample(schema.get("items", {}), whole, depth + 1)] if schema.get("minItems") else []
    return schema.get("minimum", _SAMPLES.get(kind, "example"))
