"""JSON in and out, safe for whatever an agent sends."""

import json
import math
from typing import Any

MAX_DEPTH = 100


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def finite_number(text: str) -> float:
    number = float(text)
    if math.isinf(number):
        raise ValueError(f"the number {text[:20]} is too large")
    return number


_decoder = json.JSONDecoder(parse_constant=_refuse_constant, parse_float=finite_number)
_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def too_deep(value: Any, depth: int = MAX_DEPTH) -> bool:
    level = [value]
    for _ in range(depth + 1):
        level = [each for each in level if isinstance(each, (dict, list))]
        if not level:
            return False
        level = [item for each in level for item in (each.values() if isinstance(each, dict) else each)]
    return True


def parse_json(data: str | bytes, depth: int = MAX_DEPTH) -> Any:
    """Raises ValueError for anything but plain JSON of bounded depth."""
    text = data if isinstance(data, str) else data.decode().removeprefix("\ufeff")
    try:
        value = _decoder.decode(text)
    except RecursionError:
        raise ValueError(f"it is nested over {depth} levels deep") from None
    if text.count("[") + text.count("{") > depth and too_deep(value, depth):
        raise ValueError(f"it is nested over {depth} levels deep")
    return value


def json_or_text(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError:
        return text


def dump_json(value: Any) -> str:
    return _encoder.encode(value)


def utf8(text: str) -> bytes:
    """A lone surrogate becomes a backslash escape, which inside JSON reads back as itself."""
    return text.encode("utf-8", "backslashreplace")


def as_text(value: Any) -> str:
    """Text as it is, anything else as JSON."""
    return value if isinstance(value, str) else dump_json(value)


def shorten(text: str, limit: int = 200) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def brief(value: Any, limit: int = 200) -> str:
    """A value as JSON, short enough for a message."""
    return shorten(dump_json(value), limit)
