"""A real Responses answer in neutral form. Nothing here refuses its input."""

from typing import Any

from evaluator.conversation import Usage
from evaluator.protocols.base import ModelResponse
from evaluator.protocols.openai_responses.requests import read_messages
from evaluator.protocols.shapes import as_object, count_at, objects_in, text_at

_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_STOPS = {"max_output_tokens": "max_tokens", "content_filter": "refusal"}


def must_buffer(event: dict[str, Any]) -> bool:
    return event.get("type") in _ENDINGS or text_at(event.get("item"), "type").endswith("_call")


def join_stream(events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
    items = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
    last = next((event for event in reversed(events) if event.get("type") in _ENDINGS), None)
    response = as_object(last and last.get("response"))
    return response | {"output": response.get("output") or items}, last is not None


def read_answer(body: dict[str, Any]) -> ModelResponse:
    output, usage = objects_in(body.get("output")), as_object(body.get("usage"))
    said = [message for message in read_messages(output) if message.role == "assistant"]
    calls = tuple(call for message in said for call in message.calls)
    stop = text_at(body.get("incomplete_details"), "reason") or text_at(body, "status") or "completed"
    if any(part.get("type") == "refusal" for item in output for part in objects_in(item.get("content"))):
        stop = "refusal"
    elif stop == "completed":
        stop = "tool_use" if calls else "end_turn"
    counts = Usage(
        count_at(usage, "input_tokens"),
        count_at(usage, "output_tokens"),
        count_at(usage.get("input_tokens_details"), "cached_tokens"),
    )
    return ModelResponse(
        "\n".join(each.text for each in said if each.text), calls, _STOPS.get(stop, stop), counts
    )
