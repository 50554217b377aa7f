"""Reads and validates requests to Anthropic's Messages API.

The readers accept any input. The validators yield what the real API would reject with a 400.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.protocols.common import (
    THINKING_MODES,
    RuleError,
    as_object,
    content_text,
    format_ids,
    is_for_other_server,
    objects_in,
    text_at,
    validate_content,
    validate_envelope,
    validate_tool_name,
)
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

_WAIT_TOOL = "wait_20261101"
_BlocksByPlace = dict[str, dict[str, Any]]
"""Content blocks in order, by their place in the request."""


@dataclass(slots=True)
class SentQuirks:
    """Records what we sent that a request may not normally hold, so that an agent may send it back."""

    non_object_calls: set[str] = field(default_factory=set)
    paused_calls: set[str] = field(default_factory=set)
    empty_response: bool = False
    thinking_by_call: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The thinking block that came before each call, which an agent may be required to send back."""


def read_messages(messages: Any, system: Any = None) -> tuple[Message, ...]:
    """Read a request's system prompt and messages in neutral form."""
    history = []
    if prompt := content_text(system):
        history.append(Message("system", prompt))
    for message in objects_in(messages):
        role = message.get("role")
        content = message.get("content")
        if role == "assistant":
            blocks = objects_in(content)
            calls = tuple(_read_call(block) for block in blocks if block.get("type") == "tool_use")
            history.append(Message("assistant", content_text(content), calls))
        elif role == "system":
            history.append(Message("system", content_text(content)))
        elif role == "user":
            history += _read_user_message(content)
    return tuple(history)


def read_tools(tools: Any) -> tuple[ToolOffer, ...]:
    """Read a request's tools in neutral form. A server-side toolset has no name, so its type is used."""
    return tuple(
        ToolOffer(
            text_at(tool, "name") or text_at(tool, "type"),
            text_at(tool, "description"),
            tool.get("input_schema"),
        )
        for tool in objects_in(tools)
    )


def _is_error_result(result: dict[str, Any]) -> bool:
    return result.get("is_error") is True or result.get("status") == "failed"


def _read_call(block: dict[str, Any]) -> RequestedCall:
    return RequestedCall(text_at(block, "id"), text_at(block, "name"), as_text(block.get("input", {})))


def _read_user_message(content: Any) -> list[Message]:
    """Read a user message as its tool results, followed by a user message if it holds anything else."""
    blocks = objects_in(content)
    results = [
        Message(
            "tool",
            content_text(block.get("content")),
            call_id=text_at(block, "tool_use_id"),
            is_error=_is_error_result(block),
        )
        for block in blocks
        if block.get("type") == "tool_result"
    ]
    if results and len(results) == len(blocks):
        return results
    return [*results, Message("user", content_text(content))]


def validate_request(body: Any, quirks: SentQuirks) -> Iterator[str]:
    """Yield the errors in a request."""
    yield from validate_envelope(body, ("user", "assistant", "system"))
    if type(body.get("max_tokens")) is not int or body["max_tokens"] < 0:
        yield "max_tokens: required. Give a whole number, such as 1024."
    if body.get("system") is not None:
        yield from validate_content("system", body["system"])
    tools = body.get("tools") or []
    messages = body["messages"]
    yield from _validate_tools(tools)
    if not is_for_other_server(body["model"]):
        yield from _validate_for_claude(messages, tools)
    can_wait = any(text_at(tool, "type") == _WAIT_TOOL for tool in tools)
    for index, message in enumerate(messages):
        role = message["role"]
        if role == "system":
            continue
        place = f"messages.{index}.content"
        content = message.get("content")
        yield from validate_content(place, content)
        may_be_empty = role == "assistant" and (quirks.empty_response or index == len(messages) - 1)
        if not content and not may_be_empty:
            yield RuleError("empty_content", f"{place}: is empty. Leave the message out, or give it content.")
        for number, block in enumerate(objects_in(content)):
            yield from _validate_block(f"{place}.{number}", role, block, quirks, can_wait)
    yield from _validate_pairing(messages, quirks)
    if not is_for_other_server(body["model"]):
        yield from _validate_thinking(messages, text_at(body.get("thinking"), "type"), quirks)


def _validate_for_claude(messages: list[dict[str, Any]], tools: list[dict[str, Any]]) -> Iterator[str]:
    """Yield the errors that only Anthropic's own servers are known to find."""
    if messages[0]["role"] == "system" and messages[0].get("content"):
        yield RuleError(
            "system_message",
            "messages.0: can't have the role system. Put the prompt in the request's `system`.",
        )
    for index, tool in enumerate(tools):
        for key in ("anyOf", "oneOf", "allOf"):
            if key in as_object(tool.get("input_schema")):
                yield RuleError(
                    "tool_schema",
                    f"tools.{index}.input_schema: can't have {key} at its top. Move it into a property.",
                )


def _validate_thinking(messages: list[dict[str, Any]], mode: str, quirks: SentQuirks) -> Iterator[str]:
    """Check that the open tool loop sends our thinking back unchanged. Only mode `enabled` requires it."""
    answers: list[_BlocksByPlace] = []
    for role, blocks in _group_turns(messages):
        if role == "assistant":
            answers.append(blocks)
        elif any(block["type"] != "tool_result" for block in blocks.values()):
            answers.clear()
    if not answers or mode not in THINKING_MODES:
        return
    if mode == "enabled" and _sent_thinking(answers[0], quirks):
        place, first = next(iter(answers[0].items()))
        if first["type"] not in ("thinking", "redacted_thinking"):
            yield RuleError(
                "reasoning",
                f"{place}: with thinking enabled, the answer that began this tool loop must start with "
                "its thinking block. Send the assistant's content back as it came.",
            )
    if sent := _sent_thinking(answers[-1], quirks):
        returned = {place: block for place, block in answers[-1].items() if block["type"] == "thinking"}
        if returned and not any(_is_intact(block, sent) for block in returned.values()):
            yield RuleError(
                "reasoning",
                f"{next(iter(returned))}: the thinking block was changed. "
                "Send it back as it came, with its signature.",
            )


def _sent_thinking(answer: _BlocksByPlace, quirks: SentQuirks) -> dict[str, Any] | None:
    call_ids = [block["id"] for block in answer.values() if block["type"] == "tool_use"]
    return quirks.thinking_by_call.get(call_ids[0]) if call_ids else None


def _is_intact(block: dict[str, Any], sent: dict[str, Any]) -> bool:
    """Whether a thinking block is as we sent it. Where its text was omitted, only the signature counts."""
    return block.get("signature") == sent["signature"] and sent["thinking"] in ("", block.get("thinking"))


def _validate_block(
    place: str, role: str, block: dict[str, Any], quirks: SentQuirks, can_wait: bool
) -> Iterator[str]:
    if block["type"] == "text" and not block["text"]:
        yield RuleError("empty_content", f"{place}: a text block must not be empty. Leave the block out.")
    elif block["type"] == "tool_use":
        yield from _validate_call(place, role, block, quirks)
    elif block["type"] == "tool_result":
        yield from _validate_result(place, role, block, can_wait)


def _validate_tools(tools: list[Any]) -> Iterator[str]:
    names: set[str] = set()
    for index, tool in enumerate(tools):
        if not isinstance(tool, dict) or tool.get("type") == "function":
            yield f"tools.{index}: must be an object with `name`, `description` and `input_schema`."
        if tool.get("type") not in (None, "custom"):
            continue
        yield from validate_tool_name(f"tools.{index}.name", tool.get("name"), 128)
        if tool["name"] in names:
            yield f"tools.{index}.name: {brief(tool['name'])} is used twice. Give each tool its own name."
        names.add(tool["name"])
        if not isinstance(tool.get("input_schema"), dict):
            yield f'tools.{index}.input_schema: required. Give a JSON Schema, such as {{"type": "object"}}.'


def _validate_call(place: str, role: str, block: dict[str, Any], quirks: SentQuirks) -> Iterator[str]:
    if role != "assistant":
        yield f"{place}: a tool_use block belongs in an assistant message."
    for key in ("id", "name"):
        if not text_at(block, key):
            yield f"{place}.{key}: required. Send the tool_use block back as it came."
    if not isinstance(block.get("input"), dict) and block["id"] not in quirks.non_object_calls:
        yield f"{place}.input: must be an object. Send the tool_use block back as it came."


def _validate_result(place: str, role: str, block: dict[str, Any], can_wait: bool) -> Iterator[str]:
    if role != "user":
        yield f"{place}: a tool_result block belongs in a user message."
    if not text_at(block, "tool_use_id"):
        yield f"{place}.tool_use_id: required. Give the id of the tool_use block that this answers."
    if block.get("content") is not None:
        yield from validate_content(f"{place}.content", block["content"])
    status = block.get("status")
    is_error = block.get("is_error")
    if not isinstance(is_error, bool | None):
        yield f"{place}.is_error: must be true or false."
    if status not in (None, "running", "completed", "failed"):
        yield f"{place}.status: must be running, completed or failed."
    if status is not None and is_error is not None:
        yield f"{place}: has both status and is_error. Send only one."
    if status == "running" and not can_wait:
        yield f"{place}.status: running needs the {_WAIT_TOOL} tool. Add it to `tools`."
    if _is_error_result(block) and not block.get("content"):
        yield f"{place}.content: must not be empty when the result is an error. Say what went wrong."


def _group_turns(messages: list[dict[str, Any]]) -> Iterator[tuple[str, _BlocksByPlace]]:
    """Yield each turn's role and blocks. The provider joins neighbouring messages of one role."""
    indexes = [index for index, message in enumerate(messages) if message["role"] != "system"]
    for role, turn in groupby(indexes, key=lambda index: messages[index]["role"]):
        blocks: _BlocksByPlace = {}
        for index in turn:
            place = f"messages.{index}.content"
            content = messages[index]["content"]
            if isinstance(content, str):
                blocks[place] = {"type": "text"}
            else:
                blocks |= {f"{place}.{number}": block for number, block in enumerate(content)}
        yield role, blocks


def _validate_pairing(messages: list[dict[str, Any]], quirks: SentQuirks) -> Iterator[str]:
    """Check that the turn after each tool call holds its result, and that each result has a call."""
    seen: set[str] = set()
    running: set[str] = set()
    pending: dict[str, str] = {}  # The place of each call that has no result yet, by its id.
    for role, blocks in _group_turns(messages):
        if role == "user":
            yield from _pair_results(blocks, pending, running)
            yield from _validate_none_pending(pending, quirks)
            pending.clear()
            continue
        for place, block in blocks.items():
            if block["type"] == "tool_use":
                if block["id"] in seen:
                    yield f"{place}: the tool_use id {brief(block['id'])} is used twice. Send each call once."
                seen.add(block["id"])
                pending[block["id"]] = place
    yield from _validate_none_pending(pending, quirks)


def _pair_results(blocks: _BlocksByPlace, pending: dict[str, str], running: set[str]) -> Iterator[str]:
    """Check one user turn's results. Removes their calls from `pending`, and updates `running`."""
    after_other_content = False
    for place, block in blocks.items():
        if block["type"] != "tool_result":
            after_other_content = True
            continue
        call_id = block["tool_use_id"]
        if call_id in pending:
            if after_other_content:
                yield f"{place}: tool_result blocks must come first. Move other content after them."
            del pending[call_id]
        elif call_id not in running:
            yield (
                f"{place}: the tool_result for {brief(call_id)} matches no unanswered tool_use in the "
                "previous message. Send the assistant's message back, then one result for each of its ids."
            )
        if block.get("status") == "running":
            running.add(call_id)
        else:
            running.discard(call_id)


def _validate_none_pending(pending: dict[str, str], quirks: SentQuirks) -> Iterator[str]:
    if missing := [call_id for call_id in pending if call_id not in quirks.paused_calls]:
        yield (
            f"{pending[missing[0]]}: the tool_use ids {format_ids(missing)} have no tool_result. "
            "Answer every call in the very next user message, even one that failed or was not run."
        )
