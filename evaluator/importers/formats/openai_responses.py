"""The Responses API's items."""

from dataclasses import replace

from evaluator.importers.formats.common import Json, LoggedMessages, is_flagged, not_understood, requested
from evaluator.importers.formats.openai_chat import read_message
from evaluator.protocols.common import objects_in, text_at
from evaluator.protocols.openai_responses_requests import CALLS, item_type, read_tools
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

_SILENT = ("reasoning", "mcp_list_tools", "mcp_approval_response")
_CLIENT_RUN = {
    "computer_call": "action",
    "local_shell_call": "action",
    "shell_call": "action",
    "apply_patch_call": "operation",
}
_HOSTED = {
    "mcp_call": ("arguments", "output"),
    "web_search_call": ("action", "results"),
    "file_search_call": ("queries", "results"),
    "code_interpreter_call": ("code", "outputs"),
    "image_generation_call": ("revised_prompt", "result"),
}
"""Items that are a call and its result in one, and where each has the two."""
_ARGUMENTS = CALLS | _CLIENT_RUN


def fits(messages: list[Json], request: Json) -> bool:
    parts = (part for message in messages for part in objects_in(message.get("content")))
    return (
        ("input" in request and "messages" not in request)
        or any("role" not in message for message in messages)
        or any(part.get("type") in ("input_text", "output_text") for part in parts)
    )


def read(items: list[Json], request: Json, recording: LoggedMessages) -> tuple[ToolOffer, ...]:
    recording.add_prompt(request.get("instructions"))
    approved = {text_at(item, "approval_request_id") for item in items if item.get("type") == "mcp_call"}
    for item in items:
        kind = item_type(item)
        call_id = item.get("call_id", item.get("id"))
        named = {**item, "name": kind.removesuffix("_call")} if kind not in (*CALLS, "mcp_call") else item
        if kind in _ARGUMENTS:
            _add_call(requested(call_id, named, _ARGUMENTS[kind]), recording)
        elif kind.endswith("_output") and kind.removesuffix("_output") in _ARGUMENTS:
            recording.add_result(call_id, item.get("output"), is_flagged(item))
        elif kind in _HOSTED:
            arguments, result = _HOSTED[kind]
            _add_call(requested(call_id, named, arguments), recording)
            recording.add_result(call_id, item.get("error") or item.get(result), is_flagged(item))
        elif kind == "mcp_approval_request":
            if text_at(item, "id") not in approved:
                _add_call(requested(call_id, item, "arguments"), recording)
        elif kind == "message":
            read_message(item, recording)
        elif kind not in _SILENT:
            raise not_understood("the item", item)
    return read_tools(request.get("tools"))


def _add_call(call: RequestedCall, recording: LoggedMessages) -> None:
    """Each call is an item of its own, and joins the assistant's message before it."""
    read = recording.messages
    before = read.pop() if read and read[-1].role == "assistant" else Message("assistant")
    recording.add(replace(before, calls=(*before.calls, call)))
