"""Server-sent events."""

from typing import Any

from evaluator.jsontext import dump_json, utf8

DELTAS = 3


def frame(data: dict[str, Any], event: str = "") -> bytes:
    heading = f"event: {event}\n" if event else ""
    return utf8(f"{heading}data: {dump_json(data)}\n\n")


def pieces(text: str) -> list[str]:
    """A few deltas, so that an agent which keeps only one of them is found out."""
    size = max(1, -(-len(text) // DELTAS))
    return [text[start : start + size] for start in range(0, len(text), size)]
