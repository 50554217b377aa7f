"""Reads the messages of Bedrock's Converse API, which Strands keeps too."""

from typing import Any

from evaluator._util.json import as_text
from evaluator.importers.formats import openai_chat
from evaluator.importers.formats.answers import AnswerWriter
from evaluator.importers.formats.common import (
    Json,
    MessageLog,
    as_parts,
    has_error_flag,
    read_call,
    read_text,
    refuse_unread_keys,
)
from evaluator.protocols.bedrock_converse_requests import read_tools
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace.messages import Message, ToolOffer

# A block has no `type`. Its one key says what it is.
_IGNORED_KEYS = {"reasoningContent", "cachePoint", "image", "document", "video", "audio", "searchResult"}
_OWN_KEYS = {"toolUse", "toolResult", "guardContent", "citationsContent", *_IGNORED_KEYS}


def matches(messages: list[Json], request: Json) -> bool:
    """Say whether the conversation is in this format."""
    turns = (message for message in messages if message.get("role") != "tool")
    blocks = (block for message in turns for block in objects_in(message.get("content")))
    return "toolConfig" in request or any(
        "type" not in block and block.keys() & _OWN_KEYS for block in blocks
    )


def read(messages: list[Json], request: Json, log: MessageLog) -> tuple[ToolOffer, ...]:
    """Add the messages to the log, and return the tools that were offered."""
    log.add_system_prompt(request.get("system"))
    for message in messages:
        role = message.get("role")
        if role not in ("user", "assistant") or message.get("tool_calls"):
            openai_chat.read_message(message, log)
            continue
        refuse_unread_keys(message)
        answer = AnswerWriter(log)
        user_texts = []
        blocks = as_parts(message.get("content"))
        for block in blocks:
            fields = as_object(block)
            if result := as_object(fields.get("toolResult")):
                answer.add_result(result.get("toolUseId"), "", result_content(result), has_error_flag(result))
            elif role == "user":
                user_texts.append(_block_text(block, role))
            elif call := as_object(fields.get("toolUse")):
                answer.add_call(read_call(call.get("toolUseId"), call, "input"))
            else:
                answer.add_text(_block_text(block, role))
        answer.flush()
        # An image alone is a user's turn. Beside tool results, only words make one.
        has_no_results = len(user_texts) == len(blocks)
        if any(user_texts) or (user_texts and has_no_results):
            log.add(Message("user", "\n".join(filter(None, user_texts))))
    return read_tools(request.get("toolConfig"))


def result_content(result: Json) -> str | None:
    """Return the text of a `toolResult`, or None if it wasn't recorded."""
    if result.get("content") is None:
        return None
    texts = []
    for block in as_parts(result["content"]):
        fields = as_object(block)
        texts.append(as_text(fields.get("json", fields.get("text", block))))
    return "\n".join(texts)


def _block_text(block: Any, role: str) -> str:
    fields = as_object(block)
    if fields and fields.keys() <= _IGNORED_KEYS:
        return ""
    if "guardContent" in fields:
        return text_at(as_object(fields["guardContent"]).get("text"), "text")
    if "citationsContent" in fields:
        return read_text(as_object(fields["citationsContent"]).get("content"), role)
    return read_text([block], role)
