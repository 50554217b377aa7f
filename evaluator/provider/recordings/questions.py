"""What a model request asked, as plain data: all that a replay matches on, and nothing else."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import Any

from evaluator.conversation import Message
from evaluator.jsontext import json_or_text
from evaluator.protocols.gemini.requests import field
from evaluator.provider.exchange import Exchange

RequestKey = dict[str, Any]
"""`messages` is the history after the system prompt. The other keys are those that the request had."""

# Where the protocols keep what decides an answer's kind, as paths in the body.
_SETTINGS = {
    "tool_choice": ("tool_choice", "function_call", "toolConfig"),
    "parallel_tool_calls": ("parallel_tool_calls",),
    "functions": ("functions",),
    "response_format": (
        "response_format",
        "output_format",
        "output_config.format",
        "text.format",
        "generationConfig.responseJsonSchema",
        "generationConfig.responseSchema",
        "generationConfig.responseMimeType",
    ),
    "choices": ("n", "generationConfig.candidateCount"),
    "stored_prompt": ("prompt", "cachedContent"),
}
_DEFAULTS = (None, "auto", {"type": "auto"}, {"type": "text"}, "text/plain")
_MEDIA = ("image", "image_url", "input_image", "document", "file", "input_file", "input_audio")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")


def request_key(exchange: Exchange, hide: Callable[[Any], Any]) -> RequestKey:
    """`hide` takes secrets and this run's own values out of data."""
    request = exchange.request
    system = list(takewhile(lambda message: message.role == "system", request.messages))
    parts = list(_parts([request.body.get(key) for key in ("messages", "input", "contents")]))
    question = {
        "protocol": exchange.protocol.name,
        "model": request.model,
        "system": "\n".join(message.text for message in system) or None,
        "tools": [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in sorted(request.tools, key=lambda tool: (tool.name, tool.description))
        ]
        or None,
        **{name: _setting(request.body, paths) for name, paths in _SETTINGS.items()},
        "attachments": _digest([hide(part) for part in parts if _is_media(part)]),
        "thinking_blocks": sum(map(_is_thought, parts)) or None,
        "messages": _history(request.messages[len(system) :]),
    }
    return {key: hide(value) for key, value in question.items() if value is not None}


def _setting(body: Any, paths: Sequence[str]) -> Any:
    for path in paths:
        value = body
        for key in path.split("."):
            value = field(value, key)
        if value not in _DEFAULTS:
            return value
    return None


def _parts(value: Any) -> Iterator[dict[str, Any]]:
    """Messages and their content blocks, but nothing in a call's arguments."""
    if isinstance(value, list):
        for item in value:
            yield from _parts(item)
    elif isinstance(value, dict):
        yield {key: item for key, item in value.items() if key != "cache_control"}
        yield from _parts([value.get(key) for key in ("content", "parts", "output")])


def _is_media(part: dict[str, Any]) -> bool:
    return part.get("type") in _MEDIA or bool(field(part, "inlineData") or field(part, "fileData"))


def _is_thought(part: dict[str, Any]) -> bool:
    return part.get("type") in _THOUGHTS or bool(field(part, "thoughtSignature"))


def _digest(media: list[Any]) -> str | None:
    digest = hashlib.sha256(json.dumps(media, sort_keys=True).encode()).hexdigest()[:16]
    return f"{len(media)} with sha256 {digest}" if media else None


def _structured(text: str) -> Any:
    value = json_or_text(text) if text.lstrip()[:1] in ("{", "[") else text
    return value if isinstance(value, (dict, list)) else text


def _history(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """In place of an id, a result has the number of its call in that answer, or 0 if there is none."""
    history: list[dict[str, Any]] = []
    numbers: dict[str, int] = {}
    for are_results, run in groupby(messages, key=lambda message: message.role == "tool"):
        if are_results:
            results = [_result(message, numbers.get(message.call_id, 0)) for message in run]
            history += sorted(results, key=lambda result: result["call"])
            continue
        for message in run:
            numbers |= {call.id: number for number, call in enumerate(message.calls, 1)}
            calls = [{"name": call.name, "arguments": _structured(call.arguments)} for call in message.calls]
            said = {"role": message.role, "text": message.text, "calls": calls}
            history.append({key: value for key, value in said.items() if value})
    return history


def _result(message: Message, call: int) -> dict[str, Any]:
    value = _structured(message.text)
    content = {"text" if isinstance(value, str) else "json": value}
    return {"role": "tool", "call": call, **content, **({"error": True} if message.is_error else {})}
