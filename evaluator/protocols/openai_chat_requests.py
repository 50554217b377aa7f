"""Reads and validates requests to OpenAI's Chat Completions API."""

from collections.abc import Iterator
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.protocols.common import (
    as_object,
    content_text,
    listed,
    objects_in,
    text_at,
    validate_content,
    validate_envelope,
    validate_tool_names,
)
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

# Chat Completions' messages and tools in neutral form. Nothing here refuses its input.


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


# The requests that OpenAI's Chat Completions API answers with a 400.


_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_INSTEAD_OF_CONTENT = ("tool_calls", "refusal", "function_call", "audio")
_ARGUMENTS_KEY = {"function": "arguments", "custom": "input"}
# Anthropic's blocks, which an agent ported from it tends to keep.
_FOREIGN_PARTS = ("tool_use", "tool_result")


def validate_request(body: Any, sent_empty_answer: bool) -> Iterator[str]:
    """An agent that was sent an empty answer isn't blamed for sending it back without content."""
    yield from validate_envelope(body, _ROLES)
    for index, tool in enumerate(body.get("tools") or []):
        yield from _wrapper_faults(f"tools.{index}", tool)
        if tool["type"] == "function":
            yield from validate_tool_names(f"tools.{index}.function.name", tool["function"].get("name"), 64)
    for index, message in enumerate(body["messages"]):
        yield from _message_faults(f"messages.{index}", message, sent_empty_answer)
    yield from _pairing_faults(body["messages"])


def _wrapper_faults(place: str, tool_or_call: Any) -> Iterator[str]:
    kind = text_at(tool_or_call, "type")
    if kind not in _ARGUMENTS_KEY or not isinstance(tool_or_call.get(kind), dict):
        yield f'{place}: must have the form {{"type": "function", "function": {{"name": ...}}}}.'


def _message_faults(place: str, message: dict[str, Any], sent_empty_answer: bool) -> Iterator[str]:
    role, content = message["role"], message.get("content")
    if role == "assistant" and message.get("tool_calls") is not None:
        yield from _call_faults(f"{place}.tool_calls", message["tool_calls"])
    if role == "tool" and not text_at(message, "tool_call_id"):
        yield f"{place}.tool_call_id: required. Give the id of the call that this answers."
    if role == "assistant" and content is None:
        if not (sent_empty_answer or any(message.get(key) for key in _INSTEAD_OF_CONTENT)):
            yield f"{place}: an assistant message needs content, tool_calls or refusal. Send it as it came."
    elif role != "function" or content is not None:
        yield from validate_content(f"{place}.content", content)
    if isinstance(content, list) and any(part["type"] in _FOREIGN_PARTS for part in content):
        yield f"{place}.content: holds Anthropic's tool blocks. Use tool_calls and messages with role tool."


def _call_faults(place: str, calls: Any) -> Iterator[str]:
    if not isinstance(calls, list) or not calls:
        yield f"{place}: must be a list of at least one call. Leave the key out when there is none."
    seen: set[str] = set()
    for index, call in enumerate(calls):
        yield from _wrapper_faults(f"{place}.{index}", call)
        if not text_at(call, "id"):
            yield f"{place}.{index}.id: required. Send the call back as it came."
        if call["id"] in seen:
            yield f"{place}.{index}.id: {brief(call['id'])} is used twice. Send each call once."
        seen.add(call["id"])
        kind = call["type"]
        for key in ("name", _ARGUMENTS_KEY[kind]):
            if not isinstance(call[kind].get(key), str):
                yield f"{place}.{index}.{kind}.{key}: required, as text. Send the call back as it came."


def _pairing_faults(messages: list[dict[str, Any]]) -> Iterator[str]:
    waiting: set[str] = set()
    asked_at = 0
    for index, message in enumerate(messages):
        if message["role"] == "tool":
            call_id = message["tool_call_id"]
            if call_id not in waiting:
                yield (
                    f"messages.{index}: the tool message for {brief(call_id)} matches no unanswered call "
                    "before it. Send the assistant's tool_calls back, then one tool message for each id."
                )
            waiting.discard(call_id)
        elif waiting:
            break
        elif message["role"] == "assistant":
            waiting, asked_at = {call["id"] for call in message.get("tool_calls") or []}, index
    if waiting:
        yield (
            f"messages.{asked_at}: the tool_calls ids {listed(waiting)} have no tool message. "
            "Answer every call straight after this message, even one that failed or was not run."
        )
