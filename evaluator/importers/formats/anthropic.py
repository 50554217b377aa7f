"""Reads Anthropic's messages, with the tools that its servers run."""

from typing import Any

from evaluator.importers.formats.common import (
    Json,
    MessageLog,
    as_parts,
    has_error_flag,
    read_call,
    read_text,
    read_usage,
    refuse_unread_keys,
)
from evaluator.importers.formats.openai_chat import read_message
from evaluator.protocols.anthropic_requests import read_tools
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace.messages import Message, ToolOffer

_CALL_TYPES = ("tool_use", "server_tool_use", "mcp_tool_use")


def matches(messages: list[Json], request: Json) -> bool:
    """Say whether the conversation is in this format."""
    if any(map(_uses_tools, messages)):
        return True
    if any(message.get("tool_calls") for message in messages):
        return False
    return (
        "system" in request
        or any("input_schema" in tool for tool in objects_in(request.get("tools")))
        or any("stop_reason" in message for message in messages)
    )


def read(messages: list[Json], request: Json, log: MessageLog) -> tuple[ToolOffer, ...]:
    """Add the messages to the log, and return the tools that were offered."""
    log.add_system_prompt(request.get("system"))
    for message in messages:
        role = message.get("role")
        if role not in ("user", "assistant") or not _uses_tools(message):
            read_message(message, log)
            continue
        refuse_unread_keys(message)
        blocks = as_parts(message.get("content"))
        if role == "assistant":
            _read_assistant_blocks(blocks, log)
            log.set_usage(read_usage(message))
        else:
            _read_user_blocks(blocks, log)
    return read_tools(request.get("tools"))


def _is_call(block: Any) -> bool:
    return text_at(block, "type") in _CALL_TYPES


def _is_result(block: Any) -> bool:
    return text_at(block, "type").endswith("tool_result")


def _uses_tools(message: Json) -> bool:
    return any(_is_call(block) or _is_result(block) for block in as_parts(message.get("content")))


def _read_user_blocks(blocks: list[Any], log: MessageLog) -> None:
    for block in filter(_is_result, blocks):
        _add_result(block, log)
    others = [block for block in blocks if not _is_result(block)]
    if others:
        log.add(Message("user", read_text(others, "user")))


def _read_assistant_blocks(blocks: list[Any], log: MessageLog) -> None:
    """Add an assistant's message. A server tool's result stands inside it, and splits it in two."""
    pending: list[Any] = []
    for block in blocks:
        if _is_result(block):
            _add_answer(pending, log)
            _add_result(block, log)
            pending = []
        else:
            pending.append(block)
    _add_answer(pending, log)


def _add_answer(blocks: list[Any], log: MessageLog) -> None:
    calls = tuple(read_call(block.get("id"), block, "input") for block in blocks if _is_call(block))
    text = read_text([block for block in blocks if not _is_call(block)], "assistant")
    if text or calls:
        log.add(Message("assistant", text, calls))


def _add_result(block: Json, log: MessageLog) -> None:
    log.add_result(block.get("tool_use_id"), block.get("content"), has_failed(block))


def has_failed(result: Json) -> bool:
    """Say whether a result's block is marked as a failure. A server's tool marks it in the content."""
    content = result.get("content")
    by_server = result["type"] != "tool_result"
    crashed = text_at(content, "type").endswith("_error") or bool(as_object(content).get("return_code"))
    return has_error_flag(result) or (by_server and crashed)
