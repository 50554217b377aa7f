"""Applies a JSON Patch (RFC 6902), in which AG-UI sends changes to its state."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from evaluator.protocols.common import text_at


def apply_patch(document: Any, operations: list[dict[str, Any]]) -> Any:
    """Change a document in place and return it. An operation that doesn't fit it is skipped."""
    root = {"": document}
    for operation in operations:
        with suppress(LookupError, TypeError, ValueError):
            _apply(root, operation)
    return root.get("")


def _apply(root: dict[str, Any], operation: dict[str, Any]) -> None:
    kind = operation["op"]
    value = operation.get("value")
    if kind in ("move", "copy"):
        source, key = _locate(root, text_at(operation, "from"))
        value = source[key]
        if kind == "move":
            del source[key]
    parent, key = _locate(root, text_at(operation, "path"))
    if kind == "remove":
        del parent[key]
    elif kind in ("add", "move", "copy") and isinstance(parent, list):
        parent.insert(key, deepcopy(value))
    elif kind != "test":
        parent[key] = deepcopy(value)


def _locate(root: dict[str, Any], pointer: str) -> tuple[Any, Any]:
    """Return the container that a JSON Pointer leads into, and the key or index in it."""
    *steps, last = (step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/"))
    parent: Any = root
    for step in steps:
        parent = parent[int(step) if isinstance(parent, list) else step]
    if isinstance(parent, list):
        return parent, len(parent) if last == "-" else int(last)
    return parent, last
