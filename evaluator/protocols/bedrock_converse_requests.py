"""Reads and validates requests to Bedrock's Converse API.

The readers accept any input. The validators yield what the real API would reject with a 400.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from evaluator._util.json import as_text, brief, dump_json
from evaluator.protocols.common import (
    THINKING_MODES,
    RuleError,
    as_object,
    format_ids,
    join_lines,
    objects_in,
    text_at,
    validate_tool_name,
)
from evaluator.protocols.request_features import RequestFeatures
from evaluator.trace.messages import Message, RequestedCall, ToolOffer

_ROLES = ("user", "assistant", "system")
_MEDIA_KEYS = ("image", "document", "video", "audio")


@dataclass(slots=True)
class SentBlocks:
    """Records the blocks that we sent, which decide what a later request may or must send back."""

    non_object_calls: set[str] = field(default_factory=set)
    reasoning_by_call: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The `reasoningText` that came before each call, if its request had turned thinking on."""


def read_messages(messages: Any, system: Any = None) -> tuple[Message, ...]:
    """Read a request's system prompt and messages in neutral form."""
    history = []
    if prompt := _read_text(system):
        history.append(Message("system", prompt))
    for message in objects_in(messages):
        role = message.get("role")
        content = message.get("content")
        if role == "assistant":
            history.append(Message("assistant", _read_text(content), _read_calls(content)))
        elif role == "system":
            history.append(Message("system", _read_text(content)))
        elif role == "user":
            history += _read_user_message(content)
    return tuple(history)


def read_tools(tool_config: Any) -> tuple[ToolOffer, ...]:
    """Read a request's tools in neutral form. One that Bedrock runs itself has only a name."""
    tools = as_object(tool_config).get("tools")
    return tuple(
        ToolOffer(
            text_at(spec, "name"),
            text_at(spec, "description"),
            as_object(spec.get("inputSchema")).get("json"),
        )
        for spec in _values_under("toolSpec", tools) + _values_under("systemTool", tools)
    )


def read_reasoning(content: Any) -> list[dict[str, Any]]:
    """Return the `reasoningText` objects among a message's blocks."""
    return _values_under("reasoningText", _values_under("reasoningContent", content))


def turns_thinking_on(body: dict[str, Any]) -> bool:
    """Whether a request asks for reasoning. Each family of models has its own field for that."""
    fields = as_object(body.get("additionalModelRequestFields"))
    settings = (fields.get(key) for key in ("thinking", "reasoning_config", "reasoningConfig"))
    return any(text_at(setting, "type") in THINKING_MODES for setting in settings)


def read_features(body: dict[str, Any]) -> RequestFeatures:
    """Read what a replay must match besides the model, the messages' text and the tools."""
    blocks = _content_blocks(objects_in(body.get("messages")))
    blocks += _content_blocks(_values_under("toolResult", blocks))
    choice = as_object(body.get("toolConfig")).get("toolChoice")
    return RequestFeatures(
        settings={
            "tool_choice": None if choice == {"auto": {}} else choice,
            "response_format": as_object(body.get("outputConfig")).get("textFormat"),
            "stored_prompt": body.get("promptVariables"),
        },
        attachments=[block for block in blocks if any(key in block for key in _MEDIA_KEYS)],
        thinking_blocks=len(_values_under("reasoningContent", blocks)),
    )


def _values_under(key: str, blocks: Any) -> list[dict[str, Any]]:
    """Return what the blocks of one kind hold. A block's only key is its kind."""
    return objects_in([block.get(key) for block in objects_in(blocks)])


def _content_blocks(holders: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [block for holder in holders for block in objects_in(holder.get("content"))]


def _read_text(content: Any) -> str:
    return join_lines(map(_read_block_text, objects_in(content)))


def _read_block_text(block: dict[str, Any]) -> str:
    if "json" in block:
        return dump_json(block["json"])
    if "guardContent" in block:
        return text_at(as_object(block["guardContent"]).get("text"), "text")
    holder = as_object(block.get("citationsContent") or block.get("searchResult"))
    parts = [block, *objects_in(holder.get("content"))]
    return "".join(text_at(part, "text") for part in parts)


def _read_calls(content: Any) -> tuple[RequestedCall, ...]:
    return tuple(
        RequestedCall(text_at(use, "toolUseId"), text_at(use, "name"), as_text(use.get("input", {})))
        for use in _values_under("toolUse", content)
        if use.get("type") != "server_tool_use"
    )


def _read_user_message(content: Any) -> list[Message]:
    """Read a user message as its tool results, followed by a user message if it holds anything else."""
    results = [
        Message(
            "tool",
            _read_text(result.get("content")),
            call_id=text_at(result, "toolUseId"),
            is_error=result.get("status") == "error",
        )
        for result in _values_under("toolResult", content)
    ]
    if results and all("toolResult" in block or "cachePoint" in block for block in objects_in(content)):
        return results
    return [*results, Message("user", _read_text(content))]


def validate_request(body: Any, model: str, sent: SentBlocks) -> Iterator[str]:
    """Yield the errors in a request."""
    if not isinstance(body, dict):
        yield "The request body must be a JSON object with `messages`."
    messages = body.get("messages") or []
    is_stored_prompt = ":prompt/" in model  # It brings its own messages and tools.
    if not isinstance(messages, list) or not (messages or is_stored_prompt):
        yield "messages: required. Give a list of at least one message."
    if body.get("system") is not None:
        yield from _validate_blocks("system", body["system"])
    if body.get("toolConfig") is not None:
        yield from _validate_tools(as_object(body["toolConfig"]).get("tools"))
    for index, message in enumerate(messages):
        if text_at(message, "role") not in _ROLES:
            yield f"messages.{index}.role: required. Use one of {', '.join(_ROLES)}."
        yield from _validate_blocks(f"messages.{index}.content", message.get("content"))
        for number, block in enumerate(message["content"]):
            place = f"messages.{index}.content.{number}"
            if "toolUse" in block:
                yield from _validate_call(f"{place}.toolUse", message["role"], block["toolUse"], sent)
            elif "toolResult" in block:
                yield from _validate_result(f"{place}.toolResult", block["toolResult"])
            else:
                continue
            if body.get("toolConfig") is None and not is_stored_prompt:
                yield f"toolConfig: required, since {place} is a tool block. Always send the tools."
    yield from _validate_pairing(messages)
    # Only Anthropic's models are known to insist, and only in this mode.
    if text_at(as_object(body.get("additionalModelRequestFields")).get("thinking"), "type") == "enabled":
        yield from _validate_reasoning(messages, sent)


def _validate_blocks(place: str, blocks: Any) -> Iterator[str]:
    if not isinstance(blocks, list):
        yield f'{place}: must be a list of blocks, such as [{{"text": "Hello"}}], not {brief(blocks, 60)}.'
    for index, block in enumerate(blocks):
        if not isinstance(block, dict) or len(block) != 1:
            yield f'{place}.{index}: a block has exactly one key and no `type`, as in {{"text": "Hello"}}.'
        if not isinstance(block.get("text", ""), str):
            yield f"{place}.{index}.text: must be text. Send data as JSON text."


def _validate_tools(tools: Any) -> Iterator[str]:
    if not isinstance(tools, list) or not tools:
        yield "toolConfig.tools: must be a list of at least one tool. Without tools, leave toolConfig out."
    for index, tool in enumerate(tools):
        place = f"toolConfig.tools.{index}"
        if not isinstance(tool, dict) or len(tool) != 1:
            yield f"{place}: must be an object with one key, such as `toolSpec`."
        if "toolSpec" in tool:
            spec = as_object(tool["toolSpec"])
            yield from validate_tool_name(f"{place}.toolSpec.name", spec.get("name"), 64)
            if not isinstance(as_object(spec.get("inputSchema")).get("json"), dict):
                yield f"{place}.toolSpec.inputSchema: required. Give a JSON Schema under `json`."


def _validate_call(place: str, role: str, use: Any, sent: SentBlocks) -> Iterator[str]:
    if role != "assistant":
        yield f"{place}: belongs in an assistant message."
    for key in ("toolUseId", "name"):
        if not text_at(use, key):
            yield f"{place}.{key}: required. Send the toolUse block back as it came."
    if not isinstance(use.get("input"), dict) and use["toolUseId"] not in sent.non_object_calls:
        yield f"{place}.input: must be an object. In a stream, join its pieces and parse them as JSON."


def _validate_result(place: str, result: Any) -> Iterator[str]:
    if not text_at(result, "toolUseId"):
        yield f"{place}.toolUseId: required. Give the id of the toolUse block that this answers."
    yield from _validate_blocks(f"{place}.content", result.get("content"))
    if result.get("status") not in (None, "success", "error"):
        yield f"{place}.status: must be success or error."


def _validate_pairing(messages: list[dict[str, Any]]) -> Iterator[str]:
    """Check that the user message after some calls holds one result for each, and no other."""
    pending: list[str] = []
    for index, message in enumerate(messages):
        if message["role"] == "assistant":
            pending += [call.id for call in _read_calls(message["content"])]
        elif message["role"] == "user":
            for result in _values_under("toolResult", message["content"]):
                if result["toolUseId"] not in pending:
                    yield (
                        f"messages.{index}.content: the toolResult for {brief(result['toolUseId'])} matches "
                        "no unanswered toolUse in the previous message. Send the assistant's message back, "
                        "then one result for each of its ids."
                    )
                pending.remove(result["toolUseId"])
            if pending:
                break
    if pending:
        yield (
            f"messages.{index}.content: the toolUse ids {format_ids(pending)} have no toolResult. Answer all "
            "the calls together in the very next user message, even one that failed or was not run."
        )


def _validate_reasoning(messages: list[dict[str, Any]], sent: SentBlocks) -> Iterator[str]:
    """Check that the calls which the request answers come back with their signed reasoning."""
    if len(messages) < 2:
        return
    content = messages[-2]["content"]
    for call in _read_calls(content):
        reasoning = sent.reasoning_by_call.get(call.id)
        if reasoning and reasoning not in read_reasoning(content):
            yield RuleError(
                "reasoning",
                f"messages.{len(messages) - 2}.content: lacks the reasoningContent that came with "
                f"{brief(call.id)}. Send that block back unchanged, with its signature.",
            )
