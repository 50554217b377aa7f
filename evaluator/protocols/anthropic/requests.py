"""Anthropic's messages and tools in neutral form. Nothing here refuses its input."""

from typing import Any

from evaluator.conversation import Message, RequestedCall, ToolOffer
from evaluator.jsontext import as_text
from evaluator.protocols.shapes import content_text, objects_in, text_at


def read_messages(messages: Any, system: Any = None) -> tuple[Message, ...]:
    prompt = content_text(system)
    read = [Message("system", prompt)] if prompt else []
    for message in objects_in(messages):
        role, content = message.get("role"), message.get("content")
        if role == "assistant":
            calls = tuple(_read_call(each) for each in objects_in(content) if each.get("type") == "tool_use")
            read.append(Message("assistant", content_text(content), calls))
        elif role == "system":
            read.append(Message("system", content_text(content)))
        elif role == "user":
            read += _read_user(content)
    return tuple(read)


def read_tools(tools: Any) -> tuple[ToolOffer, ...]:
    """A server-side toolset has no name, so it goes by its type."""
    return tuple(
        ToolOffer(
            text_at(tool, "name") or text_at(tool, "type"),
            text_at(tool, "description"),
            tool.get("input_schema"),
        )
        for tool in objects_in(tools)
    )


def is_failure(result: dict[str, Any]) -> bool:
    return result.get("is_error") is True or result.get("status") == "failed"


def _read_call(block: dict[str, Any]) -> RequestedCall:
    return RequestedCall(text_at(block, "id"), text_at(block, "name"), as_text(block.get("input", {})))


def _read_user(content: Any) -> list[Message]:
    blocks = objects_in(content)
    read = [
        Message(
            "tool",
            content_text(block.get("content")),
            call_id=text_at(block, "tool_use_id"),
            is_error=is_failure(block),
        )
        for block in blocks
        if block.get("type") == "tool_result"
    ]
    if not read or len(read) < len(blocks):
        read.append(Message("user", content_text(content)))
    return read
