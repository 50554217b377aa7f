"""Reads an attribute's value, which may be data, JSON text, or a mark that nothing was captured."""

from typing import Any

from evaluator._util.json import as_text, json_or_text
from evaluator.protocols.common import as_object, objects_in

# What instrumentations write in the place of content that they didn't capture.
_PLACEHOLDERS = ("__REDACTED__", "<not specified>", "<not serializable>")


def captured_text(value: Any) -> str | None:
    """Return a value as text, or None if it wasn't captured."""
    if value is None or value in _PLACEHOLDERS:
        return None
    return as_text(value)


def result_text(value: Any) -> str | None:
    """Return a tool's result as text. Blocks of text are joined, and anything else is kept as it is."""
    blocks = decode(value)
    if blocks and isinstance(blocks, list) and all(map(_is_text_block, blocks)):
        return "\n".join(as_text(block["text"]) for block in blocks)
    return captured_text(value)


def looks_like_json(value: Any) -> bool:
    """Say whether this is text that starts as a JSON list or object does."""
    return isinstance(value, str) and value.lstrip().startswith(("[", "{"))


def decode(value: Any) -> Any:
    """Parse text that is a JSON list or object. Return anything else unchanged."""
    if looks_like_json(value):
        return json_or_text(value)
    return value


def indexed_objects(attributes: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Gather `name.0.role` and the like into a list of objects, whose own keys keep their dots."""
    if objects := objects_in(attributes.get(name)):
        return objects
    items: dict[int, dict[str, Any]] = {}
    prefix = name + "."
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, rest = key.removeprefix(prefix).partition(".")
            if index.isdecimal() and len(index) < 10:
                items.setdefault(int(index), {})[rest] = value
    return [items[index] for index in sorted(items)]


def unwrap(fields: dict[str, Any], wrapper: str) -> dict[str, Any]:
    """Lift the fields under `wrapper` to the top, whether it is an object or the start of dotted keys."""
    lifted = {key.removeprefix(wrapper + "."): value for key, value in fields.items()}
    return lifted | as_object(lifted.get(wrapper))


def _is_text_block(block: Any) -> bool:
    return as_object(block).keys() - {"type"} == {"text"}
