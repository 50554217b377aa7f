"""Reads and validates requests to Anthropic's Messages API."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.protocols.common import (
    content_text,
    listed,
    objects_in,
    text_at,
    validate_content,
    validate_envelope,
    validate_tool_names,
)
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

# Anthropic's messages and tools in neutral form. Nothing here refuses its input.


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


# The requests that Anthropic's Messages API answers with a 400.


_WAIT_TOOL = "wait_20261101"
_Blocks = list[tuple[str, dict[str, Any]]]


@dataclass(slots=True)
class SentQuirks:
    """What we sent that a request may not normally hold. An agent isn't blamed for sending it back."""

    non_object_calls: set[str] = field(default_factory=set)
    paused_calls: set[str] = field(default_factory=set)
    empty_answer: bool = False


def validate_request(body: Any, sent: SentQuirks) -> Iterator[str]:
    yield from validate_envelope(body, ("user", "assistant", "system"))
    if type(body.get("max_tokens")) is not int or body["max_tokens"] < 0:
        yield "max_tokens: required. Give a whole number, such as 1024."
    if body.get("system") is not None:
        yield from validate_content("system", body["system"])
    tools, messages = body.get("tools") or [], body["messages"]
    yield from _tool_faults(tools)
    can_wait = any(text_at(tool, "type") == _WAIT_TOOL for tool in tools)
    for index, message in enumerate(messages):
        place, role, content = f"messages.{index}.content", message["role"], message.get("content")
        if role == "system":
            continue
        yield from validate_content(place, content)
        if not content and not (role == "assistant" and (sent.empty_answer or index == len(messages) - 1)):
            yield f"{place}: is empty. Leave the message out, or give it content."
        for number, block in enumerate(objects_in(content)):
            if block["type"] == "text" and not block["text"]:
                yield f"{place}.{number}: a text block must not be empty. Leave the block out."
            elif block["type"] == "tool_use":
                yield from _call_faults(f"{place}.{number}", role, block, sent)
            elif block["type"] == "tool_result":
                yield from _result_faults(f"{place}.{number}", role, block, can_wait)
    yield from _pairing_faults(messages, sent)


def _tool_faults(tools: list[Any]) -> Iterator[str]:
    names: set[str] = set()
    for index, tool in enumerate(tools):
        if not isinstance(tool, dict) or tool.get("type") == "function":
            yield f"tools.{index}: must be an object with `name`, `description` and `input_schema`."
        if tool.get("type") not in (None, "custom"):
            continue
        yield from validate_tool_names(f"tools.{index}.name", tool.get("name"), 128)
        if tool["name"] in names:
            yield f"tools.{index}.name: {brief(tool['name'])} is used twice. Give each tool its own name."
        names.add(tool["name"])
        if not isinstance(tool.get("input_schema"), dict):
            yield f'tools.{index}.input_schema: required. Give a JSON Schema, such as {{"type": "object"}}.'


def _call_faults(place: str, role: str, block: dict[str, Any], sent: SentQuirks) -> Iterator[str]:
    if role != "assistant":
        yield f"{place}: a tool_use block belongs in an assistant message."
    for key in ("id", "name"):
        if not text_at(block, key):
            yield f"{place}.{key}: required. Send the tool_use block back as it came."
    if not isinstance(block.get("input"), dict) and block["id"] not in sent.non_object_calls:
        yield f"{place}.input: must be an object. Send the tool_use block back as it came."


def _result_faults(place: str, role: str, block: dict[str, Any], can_wait: bool) -> Iterator[str]:
    if role != "user":
        yield f"{place}: a tool_result block belongs in a user message."
    if not text_at(block, "tool_use_id"):
        yield f"{place}.tool_use_id: required. Give the id of the tool_use block that this answers."
    if block.get("content") is not None:
        yield from validate_content(f"{place}.content", block["content"])
    status, is_error = block.get("status"), block.get("is_error")
    if not isinstance(is_error, bool | None):
        yield f"{place}.is_error: must be true or false."
    if status not in (None, "running", "completed", "failed"):
        yield f"{place}.status: must be running, completed or failed."
    if status is not None and is_error is not None:
        yield f"{place}: has both status and is_error. Send only one."
    if status == "running" and not can_wait:
        yield f"{place}.status: running needs the {_WAIT_TOOL} tool. Add it to `tools`."
    if is_failure(block) and not block.get("content"):
        yield f"{place}.content: must not be empty when the result is an error. Say what went wrong."


def _turns(messages: list[dict[str, Any]]) -> Iterator[tuple[str, _Blocks]]:
    """The provider joins neighbouring messages of one role into one turn."""
    spoken = [(index, message) for index, message in enumerate(messages) if message["role"] != "system"]
    for role, run in groupby(spoken, key=lambda each: each[1]["role"]):
        blocks: _Blocks = []
        for index, message in run:
            place, content = f"messages.{index}.content", message["content"]
            if isinstance(content, str):
                blocks.append((place, {"type": "text"}))
            else:
                blocks += [(f"{place}.{number}", block) for number, block in enumerate(content)]
        yield role, blocks


def _pairing_faults(messages: list[dict[str, Any]], sent: SentQuirks) -> Iterator[str]:
    seen: set[str] = set()
    running: set[str] = set()
    waiting: dict[str, str] = {}
    for role, blocks in _turns(messages):
        if role == "user":
            yield from _answer_faults(blocks, waiting, running)
            yield from _unanswered_faults(waiting, sent)
            waiting.clear()
            continue
        for place, block in blocks:
            if block["type"] == "tool_use":
                if block["id"] in seen:
                    yield f"{place}: the tool_use id {brief(block['id'])} is used twice. Send each call once."
                seen.add(block["id"])
                waiting[block["id"]] = place
    yield from _unanswered_faults(waiting, sent)


def _answer_faults(blocks: _Blocks, waiting: dict[str, str], running: set[str]) -> Iterator[str]:
    """Takes the calls that one user turn answers out of `waiting`, and keeps `running` up to date."""
    after_other_content = False
    for place, block in blocks:
        if block["type"] != "tool_result":
            after_other_content = True
            continue
        call_id = block["tool_use_id"]
        if call_id in waiting:
            if after_other_content:
                yield f"{place}: tool_result blocks must come first. Move other content after them."
            del waiting[call_id]
        elif call_id not in running:
            yield (
                f"{place}: the tool_result for {brief(call_id)} matches no unanswered tool_use in the "
                "previous message. Send the assistant's message back, then one result for each of its ids."
            )
        if block.get("status") == "running":
            running.add(call_id)
        else:
            running.discard(call_id)


def _unanswered_faults(waiting: dict[str, str], sent: SentQuirks) -> Iterator[str]:
    if missing := [call_id for call_id in waiting if call_id not in sent.paused_calls]:
        yield (
            f"{waiting[missing[0]]}: the tool_use ids {listed(missing)} have no tool_result. "
            "Answer every call in the very next user message, even one that failed or was not run."
        )
