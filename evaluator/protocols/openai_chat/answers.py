"""A real Chat Completions answer in neutral form. Only the first choice is read, and nothing is refused."""

from typing import Any

from evaluator.conversation import Usage
from evaluator.protocols.base import ModelResponse
from evaluator.protocols.openai_chat.requests import read_messages
from evaluator.protocols.shapes import as_object, count_at, objects_in, text_at

_STOPS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}


def _first_choice(body: dict[str, Any]) -> dict[str, Any]:
    return next((each for each in objects_in(body.get("choices")) if not each.get("index")), {})


def must_buffer(event: dict[str, Any]) -> bool:
    choice = _first_choice(event)
    return bool(choice.get("finish_reason") or as_object(choice.get("delta")).get("tool_calls"))


def join_stream(events: list[dict[str, Any]]) -> tuple[dict[str, Any], bool]:
    choices = [_first_choice(event) for event in events]
    deltas = [as_object(choice.get("delta")) for choice in choices]
    message: dict[str, Any] = {"role": "assistant"}
    for key in ("content", "refusal"):
        message[key] = "".join(text_at(delta, key) for delta in deltas) or None
    for key in ("reasoning", "reasoning_content"):
        if thought := "".join(text_at(delta, key) for delta in deltas):
            message[key] = thought
    calls: list[dict[str, Any]] = []
    open_calls: dict[int, dict[str, Any]] = {}
    for part in (part for delta in deltas for part in objects_in(delta.get("tool_calls"))):
        index, call_id = count_at(part, "index"), text_at(part, "id")
        # Some compatible servers give every call the index 0, or none.
        if index not in open_calls or call_id not in ("", open_calls[index]["id"]):
            open_calls[index] = {"id": call_id, "type": "function", "function": {"name": "", "arguments": ""}}
            calls.append(open_calls[index])
        function = open_calls[index]["function"]
        function["name"] = function["name"] or text_at(part.get("function"), "name")
        function["arguments"] += text_at(part.get("function"), "arguments")
    reason = next((text for choice in choices if (text := text_at(choice, "finish_reason"))), None)
    usage = next((event["usage"] for event in reversed(events) if event.get("usage")), None)
    choice = {
        "index": 0,
        "message": message | ({"tool_calls": calls} if calls else {}),
        "finish_reason": reason,
    }
    heading = events[0] if events else {}
    return heading | {"object": "chat.completion", "choices": [choice], "usage": usage}, reason is not None


def read_answer(body: dict[str, Any]) -> ModelResponse:
    choice, usage = _first_choice(body), as_object(body.get("usage"))
    message = as_object(choice.get("message"))
    (said,) = read_messages([message | {"role": "assistant"}])
    reason = text_at(choice, "finish_reason") or "stop"
    stop = "refusal" if message.get("refusal") else _STOPS.get(reason, reason)
    counts = Usage(
        count_at(usage, "prompt_tokens"),
        count_at(usage, "completion_tokens"),
        count_at(usage.get("prompt_tokens_details"), "cached_tokens"),
    )
    return ModelResponse(
        said.text, said.calls, "tool_use" if said.calls and stop == "end_turn" else stop, counts
    )
