"""A whole response as the events of its stream."""

from collections.abc import Iterator
from typing import Any

from evaluator.protocols.openai_responses.store import Item
from evaluator.protocols.shapes import objects_in, text_at
from evaluator.protocols.sse import frame, pieces

_Event = tuple[str, dict[str, Any]]
_EMPTY: dict[str, Item] = {"message": {"content": []}, "function_call": {"arguments": ""}}
_BEGUN = {"status": "in_progress", "error": None, "incomplete_details": None}


def response_events(response: dict[str, Any]) -> list[dict[str, Any]]:
    """Any whole response, a real one too, as the events of its stream."""
    return _numbered(list(_events(response)))


def whole_frames(response: dict[str, Any]) -> list[bytes]:
    return _frames(list(_events(response)))


def opening_frames(response: dict[str, Any]) -> list[bytes]:
    """Up to the first piece of content."""
    events = []
    for kind, fields in _events(response):
        if kind.endswith(".done"):
            break
        events.append((kind, fields))
        if kind.endswith(".delta"):
            break
    return _frames(events)


def _numbered(events: list[_Event]) -> list[dict[str, Any]]:
    return [
        {"type": f"response.{kind}", "sequence_number": number, **fields}
        for number, (kind, fields) in enumerate(events)
    ]


def _frames(events: list[_Event]) -> list[bytes]:
    return [frame(event, event["type"]) for event in _numbered(events)]


def _events(response: dict[str, Any]) -> Iterator[_Event]:
    blank: dict[str, Any] = response | _BEGUN | {"output": [], "usage": None}
    yield "created", {"response": blank}
    yield "in_progress", {"response": blank}
    for index, item in enumerate(objects_in(response.get("output"))):
        place = {"item_id": item.get("id"), "output_index": index}
        empty = _EMPTY.get(text_at(item, "type"), {})
        opened = item | {"status": "in_progress"} | empty
        yield "output_item.added", {"output_index": index, "item": opened}
        for number, part in enumerate(objects_in(item.get("content")) if "content" in empty else ()):
            yield from _part_events(place | {"content_index": number}, part)
        if "arguments" in empty:
            yield from _call_events(place, item)
        yield "output_item.done", {"output_index": index, "item": item}
    status = response.get("status", "completed")
    yield status if status in ("completed", "failed") else "incomplete", {"response": response}


def _part_events(place: dict[str, Any], part: dict[str, Any]) -> Iterator[_Event]:
    kind = text_at(part, "type")
    key = "refusal" if kind == "refusal" else "text"
    about = place if kind == "refusal" else place | {"logprobs": []}
    yield "content_part.added", place | {"part": part | {key: ""}}
    for piece in pieces(text_at(part, key)):
        yield f"{kind}.delta", about | {"delta": piece}
    yield f"{kind}.done", about | {key: text_at(part, key)}
    yield "content_part.done", place | {"part": part}


def _call_events(place: dict[str, Any], call: Item) -> Iterator[_Event]:
    for piece in pieces(text_at(call, "arguments")):
        yield "function_call_arguments.delta", place | {"delta": piece}
    yield "function_call_arguments.done", place | {key: text_at(call, key) for key in ("name", "arguments")}
