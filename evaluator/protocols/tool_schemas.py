"""Finds what providers refuse in the JSON Schema of a tool's parameters."""

from collections.abc import Iterator
from typing import Any

from evaluator.protocols.common import RuleError, as_object, get_field


def walk_schema(place: str, schema: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield a schema and each one inside it, with its place. A property's name is never taken for a key."""
    if not isinstance(schema, dict):
        return
    yield place, schema
    for key in ("properties", "$defs"):
        for name, inner in as_object(schema.get(key)).items():
            yield from walk_schema(f"{place}.{key}.{name}", inner)
    yield from walk_schema(f"{place}.items", schema.get("items"))
    for key in ("anyOf", "oneOf", "allOf"):
        if isinstance(choices := get_field(schema, key), list):
            for index, inner in enumerate(choices):
                yield from walk_schema(f"{place}.{key}.{index}", inner)


def validate_openai_schema(place: str, schema: Any) -> Iterator[str]:
    """Yield the errors in the parameters of a tool that is offered to OpenAI."""
    for inner_place, inner in walk_schema(place, schema):
        if isinstance(inner.get("properties"), list):
            yield RuleError(
                "tool_schema",
                f"{inner_place}.properties: must be an object, not a list. Write an empty one as {{}}, "
                "which in PHP is new stdClass().",
            )
