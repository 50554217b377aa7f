"""Reads and validates requests to OpenAI's Responses API."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.protocols.common import (
    content_text,
    listed,
    objects_in,
    text_at,
    validate_content,
    validate_tool_names,
)
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

# The Responses API's items and tools in neutral form. Nothing here refuses its input.


CALLS = {"function_call": "arguments", "custom_tool_call": "input"}
"""The types of item that call one of the agent's tools, and where each has its arguments."""
OUTPUTS = ("function_call_output", "custom_tool_call_output")


def items_in(given: Any) -> list[dict[str, Any]]:
    """`input` is a list of items, or the user's text alone."""
    return [{"role": "user", "content": given}] if isinstance(given, str) else objects_in(given)


def item_type(item: dict[str, Any]) -> str:
    """Messages and references may leave their type out."""
    return text_at(item, "type") or ("item_reference" if "id" in item and "role" not in item else "message")


def read_messages(items: Any, instructions: Any = None) -> tuple[Message, ...]:
    """Each call is an item of its own, and joins the assistant's message before it."""
    prompt = content_text(instructions)
    read = [Message("system", prompt)] if prompt else []
    for item in items_in(items):
        kind, role = item_type(item), item.get("role")
        if kind in CALLS:
            arguments = as_text(item.get(CALLS[kind], ""))
            call = RequestedCall(text_at(item, "call_id"), text_at(item, "name"), arguments)
            said = read.pop() if read and read[-1].role == "assistant" else Message("assistant")
            read.append(replace(said, calls=(*said.calls, call)))
        elif kind in OUTPUTS:
            read.append(Message("tool", content_text(item.get("output")), call_id=text_at(item, "call_id")))
        elif kind == "message" and role in ("system", "developer"):
            read.append(Message("system", _text(item)))
        elif kind == "message" and role in ("user", "assistant"):
            read.append(Message(role, _text(item)))
    return tuple(read)


def read_tools(tools: Any) -> tuple[ToolOffer, ...]:
    """A hosted tool has no name, so it goes by its type. A namespace stands for the tools in it."""
    return tuple(
        ToolOffer(
            text_at(tool, "name") or text_at(tool, "type"),
            text_at(tool, "description"),
            tool.get("parameters"),
        )
        for group in objects_in(tools)
        for tool in (objects_in(group.get("tools")) if group.get("type") == "namespace" else [group])
    )


def _text(message: dict[str, Any]) -> str:
    content = message.get("content")
    refusals = (text_at(part, "refusal") for part in objects_in(content))
    return content_text(content) or "\n".join(filter(None, refusals))


# The requests that OpenAI's Responses API answers with a 400.


_ROLES = ("system", "developer", "user", "assistant")
_INSTEAD_OF_INPUT = ("previous_response_id", "conversation", "prompt")
# Anthropic's and Chat Completions' parts, which a ported agent tends to keep.
_FOREIGN_PARTS = ("tool_use", "tool_result", "image_url")


def validate_request(body: Any) -> Iterator[str]:
    """Faults in what was sent. A stored prompt may supply the model and the input."""
    if not isinstance(body, dict):
        yield "The request body must be a JSON object with `model` and `input`."
    if not (text_at(body, "model") or body.get("prompt")):
        yield "model: required. Give the model's name as text."
    if not isinstance(body.get("stream"), bool | None):
        yield "stream: must be true or false."
    if body.get("previous_response_id") and body.get("conversation"):
        yield "previous_response_id: can't be used with `conversation`. Send only one."
    if not isinstance(body.get("tools"), list | None):
        yield "tools: must be a list of tools."
    for index, tool in enumerate(body.get("tools") or []):
        if not text_at(tool, "type") or ("function" in tool and "name" not in tool):
            yield f'tools.{index}: must have the form {{"type": "function", "name": ..., "parameters": ...}}.'
        if tool["type"] == "function":
            yield from validate_tool_names(f"tools.{index}.name", tool.get("name"), 128)
    given = body.get("input")
    if not isinstance(given, str | list | None):
        yield "input: must be text or a list of items."
    if given in (None, []) and not any(body.get(key) for key in _INSTEAD_OF_INPUT):
        yield "input: required. Give text, or a list of at least one item."
    for index, item in enumerate(given if isinstance(given, list) else []):
        yield from _item_faults(f"input.{index}", item)


def _item_faults(place: str, item: Any) -> Iterator[str]:
    """Unknown types of item pass: the provider keeps adding them."""
    if not isinstance(item, dict):
        yield f"{place}: must be an object, such as one with `role` and `content`."
    kind = item_type(item)
    if kind == "message":
        yield from _message_faults(place, item)
    elif kind in CALLS:
        for key in ("call_id", "name", CALLS[kind]):
            if not isinstance(item.get(key), str):
                yield f"{place}.{key}: required, as text. Send the call back as it came."
        if kind == "function_call" and text_at(item, "id") and not item["id"].startswith("fc"):
            yield f"{place}.id: must begin with fc. Leave it out, or send the call back as it came."
    elif kind in OUTPUTS:
        if not text_at(item, "call_id"):
            yield f"{place}.call_id: required. Give the call_id of the call that this answers."
        yield from validate_content(f"{place}.output", item.get("output"))


def _message_faults(place: str, message: dict[str, Any]) -> Iterator[str]:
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
    """Calls and outputs pair by call_id, wherever in the whole history they stand."""
    calls = {text_at(item, "call_id") for item in history if item_type(item) in CALLS}
    outputs = {text_at(item, "call_id") for item in history if item_type(item) in OUTPUTS}
    if outputs - calls:
        yield (
            f"input: the outputs for {listed(outputs - calls)} match no call. Send the response's "
            "function_call items back, or name that response in previous_response_id."
        )
    if calls - outputs:
        yield (
            f"input: the calls {listed(calls - outputs)} have no function_call_output. "
            "Answer every call, even one that failed or was not run."
        )
