"""Reads the items of OpenAI's Responses API."""

from dataclasses import replace

from evaluator.importers.formats.common import Json, MessageLog, has_error_flag, read_call, unknown_content
from evaluator.importers.formats.openai_chat import read_message
from evaluator.protocols.common import objects_in, text_at
from evaluator.protocols.openai_responses_requests import CALL_ARGUMENT_KEYS, item_type, read_tools
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

_IGNORED_TYPES = ("reasoning", "mcp_list_tools", "mcp_approval_response")
# Calls that the client runs, and the key of their arguments.
_CLIENT_CALLS = CALL_ARGUMENT_KEYS | {
    "computer_call": "action",
    "local_shell_call": "action",
    "shell_call": "action",
    "apply_patch_call": "operation",
}
# Calls that the provider runs, and the keys of their arguments and their result. One item holds both.
HOSTED_CALLS = {
    "mcp_call": ("arguments", "output"),
    "web_search_call": ("action", "results"),
    "file_search_call": ("queries", "results"),
    "code_interpreter_call": ("code", "outputs"),
    "image_generation_call": ("revised_prompt", "result"),
}


def is_item(data: Json) -> bool:
    """Say whether this is a call, a result or reasoning. Such items have no role."""
    kind = text_at(data, "type")
    if kind == "reasoning":
        return "summary" in data
    return kind.endswith(("_call", "_call_output")) and ("call_id" in data or "id" in data)


def matches(messages: list[Json], request: Json) -> bool:
    """Say whether the conversation is in this format."""
    if "input" in request and "messages" not in request:
        return True
    return any("role" not in message or _has_responses_text(message) for message in messages)


def read(items: list[Json], request: Json, log: MessageLog) -> tuple[ToolOffer, ...]:
    """Add the items to the log as messages, and return the tools that were offered."""
    log.add_system_prompt(request.get("instructions"))
    approved = {text_at(item, "approval_request_id") for item in items if item.get("type") == "mcp_call"}
    for item in items:
        _read_item(item, approved, log)
    return read_tools(request.get("tools"))


def _has_responses_text(message: Json) -> bool:
    parts = objects_in(message.get("content"))
    return any(part.get("type") in ("input_text", "output_text") for part in parts)


def _read_item(item: Json, approved: set[str], log: MessageLog) -> None:
    """Add one item. `approved` holds the ids of the approval requests whose call is an item too."""
    kind = item_type(item)
    call_id = item.get("call_id", item.get("id"))
    if kind in _CLIENT_CALLS:
        _add_call(read_call(call_id, _with_name(item, kind), _CLIENT_CALLS[kind]), log)
    elif kind.endswith("_output") and kind.removesuffix("_output") in _CLIENT_CALLS:
        log.add_result(call_id, item.get("output"), has_error_flag(item))
    elif kind in HOSTED_CALLS:
        arguments_key, result_key = HOSTED_CALLS[kind]
        _add_call(read_call(call_id, _with_name(item, kind), arguments_key), log)
        log.add_result(call_id, item.get("error") or item.get(result_key), has_error_flag(item))
    elif kind == "mcp_approval_request":
        if text_at(item, "id") not in approved:
            _add_call(read_call(call_id, item, "arguments"), log)
    elif kind == "message":
        read_message(item, log)
    elif kind not in _IGNORED_TYPES:
        raise unknown_content("the item", item)


def _with_name(item: Json, kind: str) -> Json:
    """Name a built-in tool's call after its type, since it has no name of its own."""
    if kind in CALL_ARGUMENT_KEYS or kind == "mcp_call":
        return item
    return {**item, "name": kind.removesuffix("_call")}


def _add_call(call: RequestedCall, log: MessageLog) -> None:
    """Add a call to the assistant's message before it, or to a new one."""
    if not log.messages or log.messages[-1].role != "assistant":
        log.add(Message("assistant"))
    last = log.messages[-1]
    log.messages[-1] = replace(last, calls=(*last.calls, call))
