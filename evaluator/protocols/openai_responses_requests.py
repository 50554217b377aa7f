"""Reads and validates requests to OpenAI's Responses API.

The readers accept any input. The validators yield what the real API would reject with a 400.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.protocols.common import (
    RuleError,
    content_text,
    format_ids,
    is_for_openai,
    join_lines,
    objects_in,
    text_at,
    validate_content,
    validate_tool_name,
)
from evaluator.protocols.tool_schemas import validate_openai_schema
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

CALL_ARGUMENT_KEYS = {"function_call": "arguments", "custom_tool_call": "input"}
"""The types of item that call one of the agent's tools, and where each has its arguments."""
_OUTPUT_TYPES = ("function_call_output", "custom_tool_call_output")
_ROLES = ("system", "developer", "user", "assistant")
_INSTEAD_OF_INPUT = ("previous_response_id", "conversation", "prompt")
# Anthropic's and Chat Completions' parts, which a ported agent tends to keep.
_FOREIGN_PARTS = ("tool_use", "tool_result", "image_url")


def read_items(value: Any) -> list[dict[str, Any]]:
    """Read a request's `input`, which is a list of items or only the user's text."""
    if isinstance(value, str):
        return [{"role": "user", "content": value}]
    return objects_in(value)


def item_type(item: dict[str, Any]) -> str:
    """Return an item's type, which messages and references may leave out."""
    if stated := text_at(item, "type"):
        return stated
    if "id" in item and "role" not in item:
        return "item_reference"
    return "message"


def read_messages(items: Any, instructions: Any = None) -> tuple[Message, ...]:
    """Read items as neutral messages. A tool call joins the assistant's message before it."""
    history = []
    if prompt := content_text(instructions):
        history.append(Message("system", prompt))
    for item in read_items(items):
        kind = item_type(item)
        role = item.get("role")
        if kind in CALL_ARGUMENT_KEYS:
            arguments = as_text(item.get(CALL_ARGUMENT_KEYS[kind], ""))
            call = RequestedCall(text_at(item, "call_id"), text_at(item, "name"), arguments)
            if not history or history[-1].role != "assistant":
                history.append(Message("assistant"))
            history[-1] = replace(history[-1], calls=(*history[-1].calls, call))
        elif kind in _OUTPUT_TYPES:
            output = content_text(item.get("output"))
            history.append(Message("tool", output, call_id=text_at(item, "call_id")))
        elif kind == "message" and role in ("system", "developer"):
            history.append(Message("system", _read_text(item)))
        elif kind == "message" and role in ("user", "assistant"):
            history.append(Message(role, _read_text(item)))
    return tuple(history)


def read_tools(tools: Any) -> tuple[ToolOffer, ...]:
    """Read a request's tools in neutral form. A namespace stands for the tools in it."""
    offers: list[ToolOffer] = []
    for tool in objects_in(tools):
        if tool.get("type") == "namespace":
            offers += map(_read_tool, objects_in(tool.get("tools")))
        else:
            offers.append(_read_tool(tool))
    return tuple(offers)


def _read_tool(tool: dict[str, Any]) -> ToolOffer:
    name = text_at(tool, "name") or text_at(tool, "type")  # A hosted tool has no name.
    return ToolOffer(name, text_at(tool, "description"), tool.get("parameters"))


def _read_text(message: dict[str, Any]) -> str:
    content = message.get("content")
    refusals = (text_at(part, "refusal") for part in objects_in(content))
    return content_text(content) or join_lines(refusals)


def validate_request(body: Any) -> Iterator[str]:
    """Yield the errors in a request as it was sent. A stored prompt may supply the model and the input."""
    if not isinstance(body, dict):
        yield "The request body must be a JSON object with `model` and `input`."
    if not (text_at(body, "model") or body.get("prompt")):
        yield "model: required. Give the model's name as text."
    if not isinstance(body.get("stream"), bool | None):
        yield "stream: must be true or false."
    if body.get("previous_response_id") and body.get("conversation"):
        yield "previous_response_id: can't be used with `conversation`. Send only one."
    yield from _validate_tools(body.get("tools"))
    yield from _validate_input(body)
    if is_for_openai(text_at(body, "model")):
        yield from _validate_for_openai(body)


def _validate_for_openai(body: dict[str, Any]) -> Iterator[str]:
    """Yield the errors that only OpenAI's own servers are known to find."""
    for index, tool in enumerate(body.get("tools") or []):
        yield from validate_openai_schema(f"tools.{index}.parameters", tool.get("parameters"))
    for index, item in enumerate(objects_in(body.get("input"))):
        key = "output" if item_type(item) in _OUTPUT_TYPES else "content"
        if key == "content" and item_type(item) != "message":
            continue
        if any(part.get("type") == "text" for part in objects_in(item.get(key))):
            wanted = "output_text" if item.get("role") == "assistant" else "input_text"
            yield RuleError(
                "part_type", f"input.{index}.{key}: text is Chat Completions' part. Use {wanted}."
            )


def _validate_tools(tools: Any) -> Iterator[str]:
    if not isinstance(tools, list | None):
        yield "tools: must be a list of tools."
    for index, tool in enumerate(tools or []):
        if not text_at(tool, "type") or ("function" in tool and "name" not in tool):
            yield f'tools.{index}: must have the form {{"type": "function", "name": ..., "parameters": ...}}.'
        if tool["type"] == "function":
            yield from validate_tool_name(f"tools.{index}.name", tool.get("name"), 128)


def _validate_input(body: dict[str, Any]) -> Iterator[str]:
    items = body.get("input")
    if not isinstance(items, str | list | None):
        yield "input: must be text or a list of items."
    if items in (None, []) and not any(body.get(key) for key in _INSTEAD_OF_INPUT):
        yield "input: required. Give text, or a list of at least one item."
    if isinstance(items, list):
        for index, item in enumerate(items):
            yield from _validate_item(f"input.{index}", item)


def _validate_item(place: str, item: Any) -> Iterator[str]:
    """Validate one input item. Unknown types pass, since the provider keeps adding them."""
    if not isinstance(item, dict):
        yield f"{place}: must be an object, such as one with `role` and `content`."
    kind = item_type(item)
    if kind == "message":
        yield from _validate_message(place, item)
    elif kind in CALL_ARGUMENT_KEYS:
        for key in ("call_id", "name", CALL_ARGUMENT_KEYS[kind]):
            if not isinstance(item.get(key), str):
                yield f"{place}.{key}: required, as text. Send the call back as it came."
        if kind == "function_call" and text_at(item, "id") and not item["id"].startswith("fc"):
            yield f"{place}.id: must begin with fc. Leave it out, or send the call back as it came."
    elif kind in _OUTPUT_TYPES:
        may_lack_id = kind == "function_call_output" and item.get("call_id") is None
        if not (text_at(item, "call_id") or may_lack_id):
            yield f"{place}.call_id: required. Give the call_id of the call that this answers."
        yield from validate_content(f"{place}.output", item.get("output"))


def _validate_message(place: str, message: dict[str, Any]) -> Iterator[str]:
    if message.get("role") not in _ROLES:
        yield (
            f"{place}.role: {brief(message.get('role'))} is not a role here. Use one of "
            f"{', '.join(_ROLES)}, or a function_call_output item for a tool's result."
        )
    if message.get("tool_calls"):
        yield f"{place}.tool_calls: belongs to Chat Completions. Send each call as a function_call item."
    yield from validate_content(f"{place}.content", message.get("content"))
    for part in objects_in(message["content"]):
        if part["type"] in _FOREIGN_PARTS:
            yield f"{place}.content: {part['type']} is another API's part. Use this API's parts and items."


def validate_pairing(history: list[dict[str, Any]]) -> Iterator[str]:
    """Yield errors for calls and outputs that don't pair by call_id, anywhere in the history.

    An `async` call may have no output yet, and an output without a call_id belongs to no call.
    """
    calls = {text_at(item, "call_id") for item in history if item_type(item) in CALL_ARGUMENT_KEYS}
    outputs = {text_at(item, "call_id") for item in history if item_type(item) in _OUTPUT_TYPES}
    outputs.discard("")
    async_calls = {text_at(item, "call_id") for item in history if item.get("async") is True}
    missing = calls - outputs - async_calls
    if outputs - calls:
        yield (
            f"input: the outputs for {format_ids(outputs - calls)} match no call. Send the response's "
            "function_call items back, or name that response in previous_response_id."
        )
    if missing:
        yield (
            f"input: the calls {format_ids(missing)} have no function_call_output. "
            "Answer every call by its call_id, even one that failed or was not run."
        )


def validate_reasoning(history: list[dict[str, Any]], reasoning_ids: Mapping[str, str]) -> Iterator[str]:
    """Yield errors for reasoning that was separated from its answer.

    `reasoning_ids` maps the id of each item that we stored to that of the reasoning item before it.
    """
    present = {text_at(item, "id") for item in history}
    sent = set(reasoning_ids.values())
    for item, following in zip(history, [*history[1:], {"role": "user"}], strict=False):
        item_id = text_at(item, "id")
        needed = reasoning_ids.get(item_id)
        if item_type(item) in CALL_ARGUMENT_KEYS and needed and needed not in present:
            yield RuleError(
                "reasoning",
                f"input: the call {brief(item_id)} came without its reasoning item {brief(needed)}. "
                "Send the response's whole output back.",
            )
        if item_id in sent and following.get("role") == "user":
            yield RuleError(
                "reasoning",
                f"input: the reasoning item {brief(item_id)} came without the item that followed it. "
                "Send both, or neither.",
            )
