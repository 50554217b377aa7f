"""Turns a response of OpenAI's Responses API into the events of its stream."""

from collections.abc import Iterator
from itertools import chain, groupby
from typing import Any

from evaluator.protocols.common import objects_in, text_at
from evaluator.protocols.openai_responses_store import Item
from evaluator.protocols.stream_codecs import Event, interleave, split_text


def build_events(body: dict[str, Any], *, interleaved: bool = False) -> list[Event]:
    """Build the stream of a scripted or a recorded response. `interleaved` mixes parallel calls' events."""
    events = _stream_events(body, interleaved=interleaved)
    return [{"type": event["type"], "sequence_number": number} | event for number, event in enumerate(events)]


def _event(name: str, **fields: Any) -> Event:
    return {"type": f"response.{name}", **fields}


def _stream_events(body: dict[str, Any], *, interleaved: bool) -> Iterator[Event]:
    """Yield a response's events without their sequence numbers."""
    unfinished: dict[str, Any] = {"error": None, "incomplete_details": None, "output": [], "usage": None}
    opening = body | {"status": "in_progress"} | unfinished
    yield _event("created", response=opening)
    yield _event("in_progress", response=opening)
    items = enumerate(objects_in(body.get("output")))
    for are_calls, group in groupby(items, key=lambda pair: "call_id" in pair[1]):
        runs = [list(_item_events(index, item)) for index, item in group]
        yield from interleave(runs) if interleaved and are_calls else chain.from_iterable(runs)
    status = body.get("status", "completed")
    if status not in ("completed", "failed"):
        status = "incomplete"
    yield _event(status, response=body)


def _item_events(index: int, item: Item) -> Iterator[Event]:
    position = {"item_id": item.get("id"), "output_index": index}
    opening = item | {"status": "in_progress"}
    content_events: list[Event] = []
    if item.get("type") == "message":
        opening["content"] = []
        for number, part in enumerate(objects_in(item.get("content"))):
            content_events += _part_events(position | {"content_index": number}, part)
    elif item.get("type") == "function_call":
        opening["arguments"] = ""
        content_events += _argument_events(position, item)
    elif item.get("type") == "custom_tool_call":
        opening["input"] = ""
        content_events += _input_events(position, text_at(item, "input"))
    elif item.get("type") == "reasoning":
        opening = item | {"summary": []}
        for number, part in enumerate(objects_in(item.get("summary"))):
            content_events += _summary_events(position | {"summary_index": number}, part)
    yield _event("output_item.added", output_index=index, item=opening)
    yield from content_events
    yield _event("output_item.done", output_index=index, item=item)


def _part_events(position: dict[str, Any], part: dict[str, Any]) -> Iterator[Event]:
    part_type = text_at(part, "type")
    if part_type == "refusal":
        key = "refusal"
        text_fields = position
    else:
        key = "text"
        text_fields = position | {"logprobs": []}
    text = text_at(part, key)
    yield _event("content_part.added", **position, part=part | {key: ""})
    for piece in split_text(text):
        yield _event(f"{part_type}.delta", **text_fields, delta=piece)
    yield _event(f"{part_type}.done", **text_fields) | {key: text}
    yield _event("content_part.done", **position, part=part)


def _argument_events(position: dict[str, Any], call: Item) -> Iterator[Event]:
    arguments = text_at(call, "arguments")
    for piece in split_text(arguments):
        yield _event("function_call_arguments.delta", **position, delta=piece)
    summary = {"name": text_at(call, "name"), "arguments": arguments}
    yield _event("function_call_arguments.done", **position) | summary


def _input_events(position: dict[str, Any], text: str) -> Iterator[Event]:
    for piece in split_text(text):
        yield _event("custom_tool_call_input.delta", **position, delta=piece)
    yield _event("custom_tool_call_input.done", **position, input=text)


def _summary_events(position: dict[str, Any], part: dict[str, Any]) -> Iterator[Event]:
    text = text_at(part, "text")
    yield _event("reasoning_summary_part.added", **position, part=part | {"text": ""})
    for piece in split_text(text):
        yield _event("reasoning_summary_text.delta", **position, delta=piece)
    yield _event("reasoning_summary_text.done", **position, text=text)
    yield _event("reasoning_summary_part.done", **position, part=part)
