"""How values compare and are looked up: `1001` equals `"1001"` and `1001.0`, but `true` is not `1`."""

import enum
import re
import unicodedata
from decimal import Decimal
from typing import Any

_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,100})?")


class Missing(enum.Enum):
    MISSING = "missing"


MISSING = Missing.MISSING


def as_number(value: Any) -> Decimal | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, int):
        return Decimal(value)
    if isinstance(value, float):
        return Decimal(float.__repr__(value))
    return Decimal(value) if isinstance(value, str) and _DECIMAL.fullmatch(value) else None


def composed(text: str) -> str:
    """An accent is the same whether it was saved as part of its letter or, as macOS may, after it."""
    return unicodedata.normalize("NFC", text)


def equal(left: Any, right: Any, *, coerce: bool = True) -> bool:
    """Whole values. Without `coerce`, text never equals a number, nor other characters."""
    if isinstance(left, str) and isinstance(right, str):
        return left == right or (coerce and composed(left) == composed(right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(equal(left[k], right[k], coerce=coerce) for k in left)
    if isinstance(left, (list, tuple)) and isinstance(right, (list, tuple)):
        pairs = zip(left, right, strict=False)
        return len(left) == len(right) and all(equal(a, b, coerce=coerce) for a, b in pairs)
    if not coerce and (isinstance(left, str) or isinstance(right, str)):
        return False
    number = as_number(left)
    return left is right if number is None else number == as_number(right)


def as_key(value: Any) -> str:
    """Keys are text, so `1001` and `1001.0` both name the key `"1001"`."""
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_index(items: Any, key: Any) -> int | None:
    number = as_number(key)
    if number is None or number != int(number) or not -len(items) <= number < len(items):
        return None
    return int(number) % len(items)


def child(container: Any, key: Any) -> Any:
    """The value under a key or at an index, or MISSING."""
    if isinstance(container, dict):
        return container.get(key if isinstance(key, str) else as_key(key), MISSING)
    if isinstance(container, (list, tuple, str)) and (index := as_index(container, key)) is not None:
        return container[index]
    return MISSING


def split_path(container: Any, path: str) -> list[str]:
    """A dotted path's steps. A key that itself holds dots, such as an address, is one step if it exists."""
    parts, steps = path.split("."), []
    while parts:
        length = 1
        if isinstance(container, dict):
            length = next((n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in container), 1)
        steps.append(".".join(parts[:length]))
        container, parts = child(container, steps[-1]), parts[length:]
    return steps


def at_path(container: Any, path: str) -> Any:
    """The value at a dotted path, or MISSING."""
    for step in split_path(container, path):
        container = MISSING if isinstance(container, str) else child(container, step)
    return container
