"""Chat Completions' messages and tools in neutral form. Nothing here refuses its input."""

from typing import Any

from evaluator.conversation import Message, RequestedCall, ToolOffer
from evaluator.jsontext import as_text
from evaluator.protocols.shapes import as_object, content_text, objects_in, text_at


def read_messages(messages: Any) -> tuple[Message, ...]:
    """A call in the older `function_call` form has no id, so its name pairs it with its result."""
    read = []
    for message in objects_in(messages):
        role, text = message.get("role"), content_text(message.get("content"))
        if role == "assistant":
            read.append(Message("assistant", text or _refusal(message), _read_calls(message)))
        elif role in ("system", "developer"):
            read.append(Message("system", text))
        elif role == "user":
            read.append(Message("user", text))
        elif role in ("tool", "function"):
            call_id = text_at(message, "tool_call_id" if role == "tool" else "name")
            read.append(Message("tool", text, call_id=call_id))
    return tuple(read)


def read_tools(tools: Any) -> tuple[ToolOffer, ...]:
    return tuple(
        ToolOffer(text_at(tool, "name"), text_at(tool, "description"), tool.get("parameters"))
        for tool in map(_details, objects_in(tools))
    )


def _details(tool_or_call: dict[str, Any]) -> dict[str, Any]:
    return as_object(tool_or_call.get("function") or tool_or_call.get("custom"))


def _refusal(message: dict[str, Any]) -> str:
    holders = [message, *objects_in(message.get("content"))]
    return "\n".join(text for holder in holders if (text := text_at(holder, "refusal")))


def _read_calls(message: dict[str, Any]) -> tuple[RequestedCall, ...]:
    calls = [(text_at(call, "id"), _details(call)) for call in objects_in(message.get("tool_calls"))]
    if older := as_object(message.get("function_call")):
        calls.append((text_at(older, "name"), older))
    return tuple(
        RequestedCall(call_id, text_at(call, "name"), as_text(call.get("arguments", call.get("input", ""))))
        for call_id, call in calls
    )
