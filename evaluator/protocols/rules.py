"""Request rules that providers share. Each yields faults, worded as place, trouble and cure."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from evaluator.jsontext import brief
from evaluator.protocols.base import InvalidRequest, ParsedRequest
from evaluator.protocols.shapes import text_at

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
