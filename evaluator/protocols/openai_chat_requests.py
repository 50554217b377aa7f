"""Reads and validates requests to OpenAI's Chat Completions API.

The readers accept any input. The validators yield what the real API would reject with a 400.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.protocols.common import (
    RuleError,
    as_object,
    content_text,
    format_ids,
    is_for_openai,
    is_for_other_server,
    join_lines,
    objects_in,
    text_at,
    validate_content,
    validate_envelope,
    validate_tool_name,
)
from evaluator.protocols.tool_schemas import validate_openai_schema
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_INSTEAD_OF_CONTENT = ("tool_calls", "refusal", "function_call", "audio")
_ARGUMENTS_KEY = {"function": "arguments", "custom": "input"}
# Anthropic's blocks, which an agent ported from it tends to keep.
_FOREIGN_PARTS = ("tool_use", "tool_result")
# The names on DeepSeek's own API. Other hosts of its models add a prefix or a tag, or use capitals.
_DEEPSEEK_MODEL = re.compile(r"deepseek-(?!r1|v3|coder)[a-z0-9.-]+")


def read_model(body: dict[str, Any]) -> str:
    """Read the model's name. OpenRouter takes a list of `models` in its place, and tries the first."""
    models = body.get("models")
    if "model" not in body and isinstance(models, list) and models and isinstance(models[0], str):
        return models[0]
    return text_at(body, "model")


def turns_thinking_on(body: dict[str, Any]) -> bool:
    """Whether a compatible server would send reasoning. OpenAI's own models show none on this API."""
    model = read_model(body)
    if mode := text_at(body.get("thinking"), "type"):
        return mode != "disabled"
    template_options = as_object(body.get("chat_template_kwargs"))
    if True in (body.get("enable_thinking"), template_options.get("enable_thinking")):
        return True
    if options := as_object(body.get("reasoning")):
        is_off = options.get("enabled") is False or options.get("effort") == "none"
        return not is_off and not options.get("exclude")
    has_effort = text_at(body, "reasoning_effort") not in ("", "none")
    return model == "deepseek-reasoner" or (has_effort and is_for_other_server(model))


def read_messages(messages: Any) -> tuple[Message, ...]:
    """Read a request's messages in neutral form.

    A call in the legacy_call `function_call` form has no id, so its name pairs it with its result.
    """
    history = []
    for message in objects_in(messages):
        role = message.get("role")
        text = content_text(message.get("content"))
        if role == "assistant":
            history.append(Message("assistant", text or _read_refusal(message), _read_calls(message)))
        elif role in ("system", "developer"):
            history.append(Message("system", text))
        elif role == "user":
            history.append(Message("user", text))
        elif role == "tool":
            history.append(Message("tool", text, call_id=text_at(message, "tool_call_id")))
        elif role == "function":
            history.append(Message("tool", text, call_id=text_at(message, "name")))
    return tuple(history)


def read_tools(tools: Any) -> tuple[ToolOffer, ...]:
    """Read a request's tools in neutral form."""
    return tuple(
        ToolOffer(text_at(tool, "name"), text_at(tool, "description"), tool.get("parameters"))
        for tool in map(_unwrap, objects_in(tools))
    )


def _unwrap(tool_or_call: dict[str, Any]) -> dict[str, Any]:
    """Return the object inside a tool's or a call's wrapper."""
    return as_object(tool_or_call.get("function") or tool_or_call.get("custom"))


def _read_refusal(message: dict[str, Any]) -> str:
    holders = [message, *objects_in(message.get("content"))]
    return join_lines(text_at(holder, "refusal") for holder in holders)


def _read_calls(message: dict[str, Any]) -> tuple[RequestedCall, ...]:
    calls = [(text_at(call, "id"), _unwrap(call)) for call in objects_in(message.get("tool_calls"))]
    if legacy_call := as_object(message.get("function_call")):
        calls.append((text_at(legacy_call, "name"), legacy_call))
    return tuple(
        RequestedCall(call_id, text_at(call, "name"), as_text(call.get("arguments", call.get("input", ""))))
        for call_id, call in calls
    )


def validate_request(body: Any, sent_empty_response: bool, reasoned_calls: Collection[str]) -> Iterator[str]:
    """Yield the errors in a request. If we sent an empty response, it may come back without content.

    `reasoned_calls` are the ids of the calls that we sent with reasoning.
    """
    model = read_model(as_object(body))
    yield from validate_envelope(body | {"model": model} if model else body, _ROLES)
    for index, tool in enumerate(body.get("tools") or []):
        yield from _validate_tool(f"tools.{index}", tool, model)
    if is_for_openai(model) and body.get("tools") is None:
        for key in ("tool_choice", "parallel_tool_calls"):
            if body.get(key) not in (None, "none"):
                yield RuleError("tool_choice", f"{key}: needs `tools`. Leave it out when there are none.")
    for index, message in enumerate(body["messages"]):
        yield from _validate_message(f"messages.{index}", message, sent_empty_response)
    yield from _validate_pairing(body["messages"])
    if _needs_reasoning_back(body, model):
        yield from _validate_reasoning(body["messages"], reasoned_calls)


def _validate_tool(place: str, tool: Any, model: str) -> Iterator[str]:
    kind = text_at(tool, "type")
    if kind and kind not in _ARGUMENTS_KEY:
        # Compatible servers run tools of their own, such as openrouter:web_search.
        if is_for_openai(model) and not kind.startswith("openrouter:"):
            yield from (RuleError("tool_type", error) for error in _validate_wrapper(place, tool))
        return
    yield from _validate_wrapper(place, tool)
    if kind == "function":
        yield from validate_tool_name(f"{place}.function.name", tool["function"].get("name"), 64)
        if is_for_openai(model):
            parameters = tool["function"].get("parameters")
            yield from validate_openai_schema(f"{place}.function.parameters", parameters)


def _needs_reasoning_back(body: dict[str, Any], model: str) -> bool:
    """Whether the request is for DeepSeek's thinking mode. `enable_thinking` is another host's switch."""
    is_off = text_at(body.get("thinking"), "type") == "disabled"
    return bool(_DEEPSEEK_MODEL.fullmatch(model)) and not is_off and "enable_thinking" not in body


def _validate_reasoning(messages: list[dict[str, Any]], reasoned_calls: Collection[str]) -> Iterator[str]:
    """Check that each message of calls since the user last wrote has kept its reasoning."""
    for index, message in reversed(list(enumerate(messages))):
        if message["role"] == "user":
            return
        had_reasoning = any(call.id in reasoned_calls for call in _read_calls(message))
        if had_reasoning and not isinstance(message.get("reasoning_content"), str):
            yield RuleError(
                "reasoning",
                f"messages.{index}.reasoning_content: DeepSeek requires it beside tool_calls in thinking "
                "mode. Send the assistant's message back as it came.",
            )


def _validate_wrapper(place: str, tool_or_call: Any) -> Iterator[str]:
    kind = text_at(tool_or_call, "type")
    if kind not in _ARGUMENTS_KEY or not isinstance(tool_or_call.get(kind), dict):
        yield f'{place}: must have the form {{"type": "function", "function": {{"name": ...}}}}.'


def _validate_message(place: str, message: dict[str, Any], sent_empty_response: bool) -> Iterator[str]:
    role = message["role"]
    content = message.get("content")
    if role == "assistant" and message.get("tool_calls") is not None:
        yield from _validate_calls(f"{place}.tool_calls", message["tool_calls"])
    if role == "tool" and not text_at(message, "tool_call_id"):
        yield f"{place}.tool_call_id: required. Give the id of the call that this answers."
    if role == "assistant" and content is None:
        if not (sent_empty_response or any(message.get(key) for key in _INSTEAD_OF_CONTENT)):
            yield f"{place}: an assistant message needs content, tool_calls or refusal. Send it as it came."
    elif role != "function" or content is not None:
        yield from validate_content(f"{place}.content", content)
    if isinstance(content, list) and any(part["type"] in _FOREIGN_PARTS for part in content):
        yield f"{place}.content: holds Anthropic's tool blocks. Use tool_calls and messages with role tool."


def _validate_calls(place: str, calls: Any) -> Iterator[str]:
    if not isinstance(calls, list) or not calls:
        yield f"{place}: must be a list of at least one call. Leave the key out when there is none."
    seen: set[str] = set()
    for index, call in enumerate(calls):
        yield from _validate_wrapper(f"{place}.{index}", call)
        if not text_at(call, "id"):
            yield f"{place}.{index}.id: required. Send the call back as it came."
        if call["id"] in seen:
            yield f"{place}.{index}.id: {brief(call['id'])} is used twice. Send each call once."
        seen.add(call["id"])
        kind = call["type"]
        for key in ("name", _ARGUMENTS_KEY[kind]):
            if not isinstance(call[kind].get(key), str):
                yield f"{place}.{index}.{kind}.{key}: required, as text. Send the call back as it came."


def _validate_pairing(messages: list[dict[str, Any]]) -> Iterator[str]:
    """Check that each tool call is followed at once by its result, and each result has a call."""
    pending: set[str] = set()
    calls_index = 0
    for index, message in enumerate(messages):
        if message["role"] == "tool":
            call_id = message["tool_call_id"]
            if call_id not in pending:
                yield (
                    f"messages.{index}: the tool message for {brief(call_id)} matches no unanswered call "
                    "before it. Send the assistant's tool_calls back, then one tool message for each id."
                )
            pending.discard(call_id)
        elif pending:
            break
        elif message["role"] == "assistant":
            pending = {call["id"] for call in message.get("tool_calls") or []}
            calls_index = index
    if pending:
        yield (
            f"messages.{calls_index}: the tool_calls ids {format_ids(pending)} have no tool message. "
            "Answer every call straight after this message, even one that failed or was not run."
        )
