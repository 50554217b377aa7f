"""What the wire protocols share: reading untrusted JSON, request validation, error bodies, token counts."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from evaluator._util.json import brief
from evaluator.protocols.base import InvalidRequest, ParsedRequest
from evaluator.trace.messages import Message

# Reading untrusted JSON: a value of the wrong shape reads as empty.


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_at(holder: Any, key: str) -> str:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, str) else ""


def count_at(holder: Any, key: str) -> int:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if type(value) is int and 0 < value < 10**12 else 0


def content_text(content: Any) -> str:
    """Content given as text, or as parts whose texts are joined by line breaks."""
    if isinstance(content, str):
        return content
    return "\n".join(text for part in objects_in(content) if (text := text_at(part, "text")))


# Request rules that providers share. Each yields faults, worded as place, trouble and cure.


_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]+")


def validated(request: ParsedRequest, faults: Iterator[str]) -> ParsedRequest:
    """Stops at the first fault, so a rule may rely on the rules before it."""
    fault = next(faults, None)
    if fault is not None:
        raise InvalidRequest(fault, request)
    return request


def validate_envelope(body: Any, roles: tuple[str, ...]) -> Iterator[str]:
    if not isinstance(body, dict):
        yield "The request body must be a JSON object with `model` and `messages`."
    if not text_at(body, "model"):
        yield "model: required. Give the model's name as text."
    if not isinstance(body.get("stream"), bool | None):
        yield "stream: must be true or false."
    if not isinstance(body.get("tools"), list | None):
        yield "tools: must be a list of tools."
    messages = body.get("messages")
    if not isinstance(messages, list) or not messages:
        yield "messages: required. Give a list of at least one message."
    for index, message in enumerate(messages):
        if not isinstance(message, dict):
            yield f"messages.{index}: must be an object with `role` and `content`."
        if message.get("role") not in roles:
            role = brief(message.get("role"))
            yield f"messages.{index}.role: {role} is not a role here. Use one of {', '.join(roles)}."


def validate_content(place: str, content: Any) -> Iterator[str]:
    """Unknown types of part pass: providers keep adding them."""
    if isinstance(content, str):
        return
    if not isinstance(content, list):
        yield f"{place}: must be text or a list of parts, not {brief(content, 60)}. Send data as JSON text."
    for index, part in enumerate(content):
        if not text_at(part, "type"):
            yield f"{place}.{index}: a part must be an object with a `type`. Send data as JSON text."
        if part["type"] == "text" and not isinstance(part.get("text"), str):
            yield f"{place}.{index}.text: required, as text."


def validate_tool_names(place: str, name: Any, limit: int) -> Iterator[str]:
    if not (isinstance(name, str) and len(name) <= limit and _TOOL_NAME.fullmatch(name)):
        yield f"{place}: {brief(name)} is not a tool name. Use 1 to {limit} ASCII letters, digits, _ or -."


def listed(call_ids: Iterable[str]) -> str:
    return brief(sorted(call_ids))


# What an error body says when nobody gave it a message.


_MESSAGES = {
    400: "The request is not valid.",
    401: "The API key is not valid.",
    402: "The account has no credit left.",
    403: "The API key may not use this resource.",
    404: "The resource was not found.",
    408: "The request timed out.",
    409: "The request conflicts with another one.",
    413: "The request is too large.",
    422: "The request could not be processed.",
    429: "The rate limit was exceeded. Try again later.",
    500: "The server had an internal error.",
    502: "The gateway got a bad answer.",
    503: "The service is unavailable. Try again later.",
    504: "The gateway timed out.",
    529: "The service is overloaded. Try again later.",
}


def status_message(status: int) -> str:
    return _MESSAGES.get(status, f"The request failed with status {status}.")


# Token counts without a tokenizer.


_CHARACTERS_A_TOKEN = 4


def tokens_in(characters: int) -> int:
    return characters // _CHARACTERS_A_TOKEN + 1


def input_tokens(messages: Iterable[Message]) -> int:
    return tokens_in(sum(len(message.text) for message in messages))


# What OpenAI's APIs share.


DEFAULT_REFUSAL = "I can't help with that request."
# A fixed time keeps answers the same on every run.
CREATED = 1_700_000_000

_ERROR_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


def openai_error(status: int, message: str | None = None, code: str | None = None) -> dict[str, Any]:
    client_error = "rate_limit_error" if status == 429 else "invalid_request_error"
    return {
        "error": {
            "message": message or status_message(status),
            "type": "server_error" if status >= 500 else client_error,
            "param": None,
            "code": code or _ERROR_CODES.get(status),
        }
    }
