"""Reads Chat Completions' messages, as OpenAI and compatible servers write them."""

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
    unknown_content,
)
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.protocols.openai_chat_requests import read_tools
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

CALL_KEYS = ("tool_calls", "function_call")


def matches(_messages: list[Json], _request: Json) -> bool:
    """Accept any conversation. This is the plainest format, so it takes what no other does."""
    return True


def read(messages: list[Json], request: Json, log: MessageLog) -> tuple[ToolOffer, ...]:
    """Add the messages to the log, and return the tools that were offered."""
    log.add_system_prompt(request.get("system"))
    for message in messages:
        read_message(message, log)
    return read_offered_tools(request)


def read_offered_tools(request: Json) -> tuple[ToolOffer, ...]:
    """Return the tools of a request, with or without their `function` wrappers."""
    tools = objects_in(request.get("tools")) + objects_in(request.get("functions"))
    return read_tools([{"function": tool} if "name" in tool else tool for tool in tools])


def read_message(message: Json, log: MessageLog) -> None:
    """Add one message to the log. Other formats use this for their plain messages."""
    role = message.get("role")
    content = message.get("content")
    if role == "assistant":
        other_text = text_at(message.get("audio"), "transcript") or text_at(message, "refusal")
        refuse_unread_keys({**message, "content": content or other_text}, CALL_KEYS)
        log.add(Message("assistant", read_text(content, role) or other_text, read_calls(message)))
        log.set_usage(read_usage(message))
    elif role == "user":
        refuse_unread_keys(message)
        log.add(Message("user", read_text(content, role)))
    elif role in ("system", "developer"):
        log.add_system_prompt(content)
    elif role in ("tool", "function"):
        refuse_unread_keys(message)
        _read_result(message, log)
    else:
        raise unknown_content("the message", message)


def _read_result(message: Json, log: MessageLog) -> None:
    call_id = message.get("tool_call_id")
    if message["role"] == "function" and "tool_call_id" not in message:
        # The legacy `function_call` has no id, so its name pairs it with its result.
        call_id = message.get("name")
    content = message.get("content")
    if content is None and isinstance(message.get("error"), (str, dict)):
        content = message["error"] or None
    log.add_result(call_id, content, has_error_flag(message))


def read_calls(message: Json) -> tuple[RequestedCall, ...]:
    """Return the calls that a message lists beside its content."""
    listed = as_parts(message.get("tool_calls") or None)
    calls = [_read_call(as_object(call).get("id"), call) for call in listed]
    if function_call := message.get("function_call"):
        legacy = _read_call(text_at(function_call, "name"), function_call)
        if all(call.name != legacy.name for call in calls):
            calls.append(legacy)
    return tuple(calls)


def _read_call(call_id: Any, call: Any) -> RequestedCall:
    if not isinstance(call, dict):
        raise unknown_content("the call", call)
    details = as_object(call.get("function") or call.get("custom")) or call
    arguments_key = next((key for key in ("arguments", "input", "args") if key in details), "arguments")
    return read_call(call_id, details, arguments_key)
