"""The ways of writing messages that we read.

To add one, write a module with `matches` and `read`, add a line to `_FORMATS`, and name it to users in
`KNOWN_FORMATS`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evaluator.importers.formats import (
    adk,
    anthropic,
    bedrock_converse,
    gemini,
    langchain,
    openai_chat,
    openai_responses,
    pydantic_ai,
    vercel_ai,
)
from evaluator.importers.formats.common import Json, MessageLog
from evaluator.trace.messages import ToolOffer


@dataclass(frozen=True)
class MessageFormat:
    """One way of writing messages.

    `matches` and `read` are given the messages and the request around them. `read` adds the messages to the
    log, and returns the tools that were offered. `is_item` recognises a message that has no usual `role`.
    """

    name: str
    matches: Callable[[list[Json], Json], bool]
    read: Callable[[list[Json], Json, MessageLog], tuple[ToolOffer, ...]]
    is_item: Callable[[Json], bool] | None = None


# The first that matches is used, and the last matches anything.
_FORMATS = (
    MessageFormat("adk", adk.matches, adk.read, adk.is_item),
    MessageFormat("pydantic-ai", pydantic_ai.matches, pydantic_ai.read, pydantic_ai.is_item),
    MessageFormat("langchain", langchain.matches, langchain.read, langchain.is_item),
    MessageFormat("vercel-ai", vercel_ai.matches, vercel_ai.read),
    MessageFormat("gemini", gemini.matches, gemini.read),
    MessageFormat("bedrock-converse", bedrock_converse.matches, bedrock_converse.read),
    MessageFormat(
        "openai-responses", openai_responses.matches, openai_responses.read, openai_responses.is_item
    ),
    MessageFormat("anthropic", anthropic.matches, anthropic.read),
    MessageFormat("openai-chat", openai_chat.matches, openai_chat.read),
)
_ROLES = ("system", "developer", "user", "assistant", "tool", "function", "model")


def detect_format(messages: list[Json], request: Json) -> MessageFormat:
    """Return the format that a conversation is written in."""
    return next(candidate for candidate in _FORMATS if candidate.matches(messages, request))


def is_message(data: Any) -> bool:
    """Say whether this is a single message, in any known format."""
    if not isinstance(data, dict) or "messages" in data:
        return False
    if data.get("role") in _ROLES:
        return True
    return any(log_format.is_item(data) for log_format in _FORMATS if log_format.is_item)
