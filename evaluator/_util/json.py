"""Parses and writes JSON, safely for whatever an agent sends."""

import json
import math
from typing import Any

MAX_DEPTH = 100


def _reject_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def finite_number(text: str) -> float:
    """Parse a JSON number as a float. Raises ValueError if it would be infinite."""
    number = float(text)
    if math.isinf(number):
        raise ValueError(f"the number {text[:20]} is too large")
    return number


_decoder = json.JSONDecoder(parse_constant=_reject_constant, parse_float=finite_number)
_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def parse_json(data: str | bytes, depth: int = MAX_DEPTH) -> Any:
    """Parse standard JSON that is nested at most `depth` levels. Raises ValueError for anything else."""
    text = data if isinstance(data, str) else data.decode().removeprefix("\ufeff")
    try:
        value = _decoder.decode(text)
    except RecursionError:
        raise ValueError(f"it is nested over {depth} levels deep") from None
    # Counting brackets is much quicker than walking the value, and rules out most texts.
    if text.count("[") + text.count("{") > depth and too_deep(value, depth):
        raise ValueError(f"it is nested over {depth} levels deep")
    return value


def too_deep(value: Any, depth: int = MAX_DEPTH) -> bool:
    """Return whether lists and mappings are nested more than `depth` levels. It doesn't recurse."""
    level = [value]
    for _ in range(depth + 1):
        containers = [item for item in level if isinstance(item, (dict, list))]
        if not containers:
            return False
        level = []
        for container in containers:
            level.extend(container.values() if isinstance(container, dict) else container)
    return True


def json_or_text(text: str) -> Any:
    """Return the parsed value if the text is JSON, and otherwise the text."""
    try:
        return parse_json(text)
    except ValueError:
        return text


def dump_json(value: Any) -> str:
    """Return a value as JSON on one line, with its non-ASCII characters as they are."""
    return _encoder.encode(value)


def utf8(text: str) -> bytes:
    """Encode text as UTF-8. A lone surrogate becomes an escape, which inside JSON reads back as itself."""
    return text.encode("utf-8", "backslashreplace")


def as_text(value: Any) -> str:
    """Return text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else dump_json(value)


def shorten(text: str, limit: int = 200) -> str:
    """Cut text to at most `limit` characters, ending with an ellipsis if it was cut."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def brief(value: Any, limit: int = 200) -> str:
    """Return a value as JSON that is short enough for a message."""
    return shorten(dump_json(value), limit)


def reports_error(value: Any) -> bool:
    """Say whether the value under a key such as "error" reports one. Logs write "no error" in many ways."""
    return bool(value) and str(value).lower() not in ("none", "null", "false", "0")
