"""Chat Completions' messages, as OpenAI and the servers that follow it write them."""

from typing import Any

from evaluator.importers.formats.common import (
    Json,
    LoggedMessages,
    is_flagged,
    not_understood,
    parts_of,
    read_usage,
    refuse_unread_keys,
    requested,
    said,
)
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.protocols.openai_chat_requests import read_tools
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

_CALLS = ("tool_calls", "function_call")


def fits(_messages: list[Json], _request: Json) -> bool:
    """It is the plainest form, so it takes what no other does."""
    return True


def read(messages: list[Json], request: Json, recording: LoggedMessages) -> tuple[ToolOffer, ...]:
    recording.add_prompt(request.get("system"))
    for message in messages:
        read_message(message, recording)
    tools = objects_in(request.get("tools")) + objects_in(request.get("functions"))
    return read_tools([{"function": tool} if "name" in tool else tool for tool in tools])


def read_message(message: Json, recording: LoggedMessages) -> None:
    role, content = message.get("role"), message.get("content")
    if role == "assistant":
        spoken = text_at(message.get("audio"), "transcript") or text_at(message, "refusal")
        refuse_unread_keys({**message, "content": content or spoken}, _CALLS)
        recording.add(Message("assistant", said(content, role) or spoken, _calls(message)))
        recording.count(read_usage(message))
    elif role == "user":
        refuse_unread_keys(message)
        recording.add(Message("user", said(content, role)))
    elif role in ("system", "developer"):
        recording.add_prompt(content)
    elif role in ("tool", "function"):
        refuse_unread_keys(message)
        # The older `function_call` has no id, so its name pairs it with its result.
        call_id = message.get("tool_call_id", message.get("name") if role == "function" else None)
        if content is None and isinstance(message.get("error"), (str, dict)):
            content = message["error"] or None
        recording.add_result(call_id, content, is_flagged(message))
    else:
        raise not_understood("the message", message)


def _calls(message: Json) -> tuple[RequestedCall, ...]:
    calls = [_call(as_object(call).get("id"), call) for call in parts_of(message.get("tool_calls") or None)]
    if older := message.get("function_call"):
        call = _call(text_at(older, "name"), older)
        calls += [] if any(each.name == call.name for each in calls) else [call]
    return tuple(calls)


def _call(call_id: Any, call: Any) -> RequestedCall:
    if not isinstance(call, dict):
        raise not_understood("the call", call)
    details = as_object(call.get("function") or call.get("custom")) or call
    key = next((key for key in ("arguments", "input", "args") if key in details), "arguments")
    return requested(call_id, details, key)
