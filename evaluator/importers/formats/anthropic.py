"""Anthropic's messages, with the tools that its servers run."""

from typing import Any

from evaluator.importers.formats.common import (
    Json,
    LoggedMessages,
    is_flagged,
    parts_of,
    read_usage,
    refuse_unread_keys,
    requested,
    said,
)
from evaluator.importers.formats.openai_chat import read_message
from evaluator.protocols.anthropic_requests import read_tools
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace.messages import Message, ToolOffer

_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")


def _is_call(block: Any) -> bool:
    return text_at(block, "type") in _CALLS


def _is_result(block: Any) -> bool:
    return text_at(block, "type").endswith("tool_result")


def _uses_tools(message: Json) -> bool:
    return any(_is_call(block) or _is_result(block) for block in parts_of(message.get("content")))


def fits(messages: list[Json], request: Json) -> bool:
    if any(map(_uses_tools, messages)):
        return True
    return not any(message.get("tool_calls") for message in messages) and (
        "system" in request
        or any("input_schema" in tool for tool in objects_in(request.get("tools")))
        or any("stop_reason" in message for message in messages)
    )


def read(messages: list[Json], request: Json, recording: LoggedMessages) -> tuple[ToolOffer, ...]:
    recording.add_prompt(request.get("system"))
    for message in messages:
        role, blocks = message.get("role"), parts_of(message.get("content"))
        if role not in ("user", "assistant") or not _uses_tools(message):
            read_message(message, recording)
            continue
        refuse_unread_keys(message)
        if role == "assistant":
            _read_answer(blocks, recording)
            recording.count(read_usage(message))
        else:
            for block in filter(_is_result, blocks):
                _add_result(block, recording)
            if others := [block for block in blocks if not _is_result(block)]:
                recording.add(Message("user", said(others, "user")))
    return read_tools(request.get("tools"))


def _read_answer(blocks: list[Any], recording: LoggedMessages) -> None:
    """A server tool's result stands inside the answer. What follows it is an answer of its own."""
    run: list[Any] = []
    for block in blocks:
        if _is_result(block):
            _add_answer(run, recording)
            _add_result(block, recording)
            run = []
        else:
            run.append(block)
    _add_answer(run, recording)


def _add_answer(blocks: list[Any], recording: LoggedMessages) -> None:
    calls = tuple(requested(block.get("id"), block, "input") for block in blocks if _is_call(block))
    text = said([block for block in blocks if not _is_call(block)], "assistant")
    if text or calls:
        recording.add(Message("assistant", text, calls))


def _add_result(block: Json, recording: LoggedMessages) -> None:
    content = block.get("content")
    by_server = block["type"] != "tool_result"
    crashed = text_at(content, "type").endswith("_error") or bool(as_object(content).get("return_code"))
    recording.add_result(block.get("tool_use_id"), content, is_flagged(block) or (by_server and crashed))
