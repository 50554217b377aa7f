"""The Responses API's items and tools in neutral form. Nothing here refuses its input."""

from dataclasses import replace
from typing import Any

from evaluator.conversation import Message, RequestedCall, ToolOffer
from evaluator.jsontext import as_text
from evaluator.protocols.shapes import content_text, objects_in, text_at

CALLS = {"function_call": "arguments", "custom_tool_call": "input"}
"""The types of item that call one of the agent's tools, and where each has its arguments."""
OUTPUTS = ("function_call_output", "custom_tool_call_output")


def items_in(given: Any) -> list[dict[str, Any]]:
    """`input` is a list of items, or the user's text alone."""
    return [{"role": "user", "content": given}] if isinstance(given, str) else objects_in(given)


def item_type(item: dict[str, Any]) -> str:
    """Messages and references may leave their type out."""
    return text_at(item, "type") or ("item_reference" if "id" in item and "role" not in item else "message")


def read_messages(items: Any, instructions: Any = None) -> tuple[Message, ...]:
    """Each call is an item of its own, and joins the assistant's message before it."""
    prompt = content_text(instructions)
    read = [Message("system", prompt)] if prompt else []
    for item in items_in(items):
        kind, role = item_type(item), item.get("role")
        if kind in CALLS:
            arguments = as_text(item.get(CALLS[kind], ""))
            call = RequestedCall(text_at(item, "call_id"), text_at(item, "name"), arguments)
            said = read.pop() if read and read[-1].role == "assistant" else Message("assistant")
            read.append(replace(said, calls=(*said.calls, call)))
        elif kind in OUTPUTS:
            read.append(Message("tool", content_text(item.get("output")), call_id=text_at(item, "call_id")))
        elif kind == "message" and role in ("system", "developer"):
            read.append(Message("system", _text(item)))
        elif kind == "message" and role in ("user", "assistant"):
            read.append(Message(role, _text(item)))
    return tuple(read)


def read_tools(tools: Any) -> tuple[ToolOffer, ...]:
    """A hosted tool has no name, so it goes by its type. A namespace stands for the tools in it."""
    return tuple(
        ToolOffer(
            text_at(tool, "name") or text_at(tool, "type"),
            text_at(tool, "description"),
            tool.get("parameters"),
        )
        for group in objects_in(tools)
        for tool in (objects_in(group.get("tools")) if group.get("type") == "namespace" else [group])
    )


def _text(message: dict[str, Any]) -> str:
    content = message.get("content")
    refusals = (text_at(part, "refusal") for part in objects_in(content))
    return content_text(content) or "\n".join(filter(None, refusals))
