"""Server-sent events."""

from typing import Any

from evaluator._util.json import dump_json, json_or_text, utf8

DELTAS = 3


def frame(data: dict[str, Any], event: str = "") -> bytes:
    heading = f"event: {event}\n" if event else ""
    return utf8(f"{heading}data: {dump_json(data)}\n\n")


def events_in(stream: str) -> list[Any]:
    """Each event's data, as JSON where it is that. Gemini writes an error as bare JSON, which counts too."""
    events = []
    for block in stream.replace("\r\n", "\n").split("\n\n"):
        data = [line[5:] for line in block.split("\n") if line.startswith("data:")]
        events.append(json_or_text("\n".join(data) if data else block))
    return events


def pieces(text: str) -> list[str]:
    """A few deltas, so that an agent which keeps only one of them is found out."""
    size = max(1, -(-len(text) // DELTAS))
    return [text[start : start + size] for start in range(0, len(text), size)]
