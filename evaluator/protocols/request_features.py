"""Reads the features of a request that a replay must match, such as its settings and its attachments."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from evaluator.protocols.common import HISTORY_KEYS, get_field, objects_in, text_at

# The settings that decide what kind of response comes: each one's name in a recording, and its paths.
_SETTING_PATHS = {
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
_SETTING_DEFAULTS = (None, "auto", {"type": "auto"}, {"type": "text"}, "text/plain")
_MEDIA_TYPES = ("image", "image_url", "input_image", "document", "file", "input_file", "input_audio")
_THINKING_TYPES = ("thinking", "redacted_thinking", "reasoning")
# Where a message, a call or a part carries reasoning, or the proof that it is unchanged.
_REASONING_KEYS = (
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "extra_content",
    "signature",
    "encrypted_content",
)


@dataclass(frozen=True, slots=True)
class RequestFeatures:
    """What decides a response besides the model, the messages' text and the tools."""

    settings: dict[str, Any]
    """By their name in a recording. A setting that is missing or has its default is None."""
    attachments: list[dict[str, Any]]
    thinking_blocks: int
    returned_reasoning: int = 0
    """How many messages, calls and parts carry reasoning back, as text or under a signature."""


def read_features(body: dict[str, Any]) -> RequestFeatures:
    """Read a request's features under the keys of OpenAI, Anthropic and Gemini alike.

    Compatible servers accept one another's keys. Recordings match on the result, so a protocol
    with other keys overrides `WireProtocol.request_features` and leaves this as it is.
    """
    parts = list(_walk_parts([body.get(key) for key in HISTORY_KEYS]))
    return RequestFeatures(
        settings={name: _read_setting(body, paths) for name, paths in _SETTING_PATHS.items()},
        attachments=[part for part in parts if _is_attachment(part)],
        thinking_blocks=len([part for part in parts if _is_thinking(part)]),
        returned_reasoning=len([part for part in parts if _returns_reasoning(part)]),
    )


def _read_setting(body: dict[str, Any], paths: Iterable[str]) -> Any:
    for path in paths:
        value: Any = body
        for key in path.split("."):
            value = get_field(value, key)
        if value not in _SETTING_DEFAULTS:
            return value
    return None


def _walk_parts(value: Any) -> Iterator[dict[str, Any]]:
    """Yield messages and their content parts, but nothing from a tool call's arguments."""
    if isinstance(value, list):
        for item in value:
            yield from _walk_parts(item)
    elif isinstance(value, dict):
        yield {key: item for key, item in value.items() if key != "cache_control"}
        yield from _walk_parts([value.get(key) for key in ("content", "parts", "output")])


def _is_attachment(part: dict[str, Any]) -> bool:
    if part.get("type") in _MEDIA_TYPES:
        return True
    return bool(get_field(part, "inlineData") or get_field(part, "fileData"))


def _is_thinking(part: dict[str, Any]) -> bool:
    return part.get("type") in _THINKING_TYPES or bool(get_field(part, "thoughtSignature"))


def _returns_reasoning(part: dict[str, Any]) -> bool:
    if part.get("type") == "item_reference":
        return text_at(part, "id").startswith("rs_")
    holders = [part, *objects_in(part.get("tool_calls"))]
    return any(holder.get(key) for holder in holders for key in _REASONING_KEYS)
