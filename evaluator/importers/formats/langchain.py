"""Reads LangChain's messages, as `model_dump`, `messages_to_dict`, `dumpd` and JavaScript write them."""

from typing import Any

from evaluator.importers.formats import anthropic, openai_chat
from evaluator.importers.formats.answers import AnswerWriter
from evaluator.importers.formats.common import (
    Json,
    MessageLog,
    as_parts,
    has_error_flag,
    read_call,
    read_text,
    read_usage,
    refuse_unread_keys,
)
from evaluator.importers.formats.openai_responses import HOSTED_CALLS
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace.messages import ToolOffer

# By a message's `type`, or by its class's name without "Message".
_ROLES = {
    "human": "user",
    "ai": "assistant",
    "system": "system",
    "tool": "tool",
    "function": "function",
    "chat": "",
    "generic": "",
}
# Blocks that repeat one of the message's `tool_calls`.
_CALL_BLOCKS = ("tool_use", "tool_call", "function_call", "custom_tool_call", "invalid_tool_call")
_SERVER_CALL_BLOCKS = ("server_tool_call", "server_tool_use", "mcp_tool_use")


def is_item(data: Json) -> bool:
    """Say whether this is one of LangChain's messages."""
    if "role" in data and data["role"] not in ("human", "ai"):
        extras = as_object(data.get("additional_kwargs"))
        return bool(extras.get("tool_calls") or extras.get("function_call"))
    return _kind(data) in _ROLES and ("content" in _fields(data) or "kwargs" in data)


def matches(messages: list[Json], _request: Json) -> bool:
    """Say whether the conversation is in this format."""
    return any(map(is_item, messages))


def read(messages: list[Json], request: Json, log: MessageLog) -> tuple[ToolOffer, ...]:
    """Add the messages to the log, and return the tools that were offered."""
    log.add_system_prompt(request.get("system"))
    for message in map(as_chat_message, messages):
        if message.get("role") == "assistant":
            _read_answer(message, log)
        elif message.get("role") == "tool" and "tool_call_id" in message:
            name = text_at(message, "name")
            log.add_named_result(
                message["tool_call_id"], name, message.get("content"), has_error_flag(message)
            )
        else:
            openai_chat.read_message(message, log)
    return openai_chat.read_offered_tools(request)


def as_chat_message(data: Json) -> Json:
    """Give a LangChain message a `role` and all its `tool_calls`. Return any other message unchanged."""
    if not is_item(data):
        return data
    fields = dict(_fields(data))
    extras = as_object(fields.pop("additional_kwargs", None))
    fields.pop("type", None)
    fields.pop("tool_call_chunks", None)
    fields["role"] = _ROLES.get(_kind(data)) or fields.get("role")
    # A call whose arguments are not JSON is listed apart. `additional_kwargs` repeats both lists.
    calls = [*as_parts(fields.get("tool_calls")), *as_parts(fields.pop("invalid_tool_calls", None))]
    fields["tool_calls"] = calls or extras.get("tool_calls")
    if not fields["tool_calls"]:
        fields["function_call"] = extras.get("function_call")
    content = fields.get("content")
    fields["content"] = content or extras.get("refusal") or content  # Empty content differs from none.
    return fields


def _kind(data: Json) -> str:
    path = data.get("id")
    if "kwargs" in data and isinstance(path, list) and path:
        name = str(path[-1])
    else:
        name = text_at(data, "type") or text_at(data, "role")
    return name.removesuffix("Chunk").removesuffix("Message").lower()


def _fields(data: Json) -> Json:
    if "content" in data:
        return data
    return as_object(data.get("kwargs") or data.get("data"))


def _read_answer(message: Json, log: MessageLog) -> None:
    refuse_unread_keys(message, openai_chat.CALL_KEYS)
    calls = openai_chat.read_calls(message)
    blocks = as_parts(message.get("content"))
    if calls:
        listed = {call.id for call in calls}
        blocks = [block for block in blocks if not _repeats_call(block, listed)]
    answer = AnswerWriter(log)
    if any("citations" in block for block in objects_in(blocks)):
        blocks = _join_cited_texts(blocks)
    for block in blocks:
        _read_block(block, answer)
    for call in calls:
        answer.add_call(call)
    answer.flush()
    log.set_usage(read_usage(message))


def _repeats_call(block: Any, listed_ids: set[str]) -> bool:
    call_id = text_at(block, "call_id") or text_at(block, "id")
    return text_at(block, "type") in _CALL_BLOCKS and call_id in listed_ids


def _join_cited_texts(blocks: list[Any]) -> list[Any]:
    """Join neighbouring texts, since citations cut a sentence into several blocks."""
    joined: list[Any] = []
    for block in blocks:
        if text_at(block, "type") != "text":
            joined.append(block)
        elif joined and isinstance(joined[-1], str):
            joined[-1] += text_at(block, "text")
        else:
            joined.append(text_at(block, "text"))
    return joined


def _read_block(block: Any, answer: AnswerWriter) -> None:
    """Add a block, which is in LangChain's own form or in its provider's."""
    kind = text_at(block, "type")
    if kind in _SERVER_CALL_BLOCKS or kind in ("tool_use", "tool_call"):
        answer.add_call(read_call(block.get("id"), block, "args" if "args" in block else "input"))
    elif kind.endswith("_tool_result"):
        call_id = block.get("tool_call_id") or block.get("tool_use_id")
        answer.add_result(call_id, "", block.get("output", block.get("content")), anthropic.has_failed(block))
    elif kind in HOSTED_CALLS:
        arguments_key, result_key = HOSTED_CALLS[kind]
        named = {"name": kind.removesuffix("_call")} | block
        answer.add_call(read_call(block.get("id"), named, arguments_key))
        result = block.get("error") or block.get(result_key)
        answer.add_result(block.get("id"), "", result, has_error_flag(block))
    else:
        answer.add_text(read_text([block], "assistant"))
