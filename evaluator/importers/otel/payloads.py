"""Reads messages from a raw input or output: a provider's request or response, or a function's own values."""

import re
from typing import Any

from evaluator.importers.formats import is_message
from evaluator.importers.otel.messages import read_messages
from evaluator.importers.otel.parts import UNREAD, SpanMessage, is_call_or_result, is_part, unread
from evaluator.importers.otel.reprs import is_printed, parse_printed
from evaluator.importers.otel.values import decode
from evaluator.protocols.common import as_object, objects_in

SEVERAL_CHOICES = SpanMessage(UNREAD, "a response has several choices, of which only the first was read")

# Where an object keeps what was asked, and what was answered. The first that is filled counts.
_INPUT_KEYS = (
    *("messages", "contents", "input", "prompt", "prompts", "kwargs", "inputs", "args"),
    *("task", "question", "query", "message", "user_input", "user_message", "new_message", "text"),
)
_OUTPUT_KEYS = (
    *("messages", "message", "output", "outputs", "final_output", "final_answer", "answer", "reply"),
    *("response", "result", "completion", "content", "text", "raw"),
)
_CHOICE_KEYS = ("choices", "candidates", "generations")
_CALL_KEYS = ("tool_calls", "toolCalls")
# What Pydantic AI returns when it pauses. It only repeats the model's calls.
_DEFERRED_KEYS = {"calls", "approvals"}
_DATA_START = re.compile(r"""\s*(?:\{\s*["']|\[\s*[\[{"'])""")
_MAX_DEPTH = 8


def read_payload(raw: Any, role: str, depth: int = 0) -> list[SpanMessage]:
    """Read an input (`role` is "user") or an output ("assistant"). Raises UnreadableLog.

    The readers below return None for a shape that they don't know, which becomes an UNREAD message here.
    """
    value = decode(raw)
    if not value or not isinstance(value, (str, list, dict)):
        return []
    messages = None
    if isinstance(value, str):
        messages = _read_text(value, role, depth)
    elif depth < _MAX_DEPTH and isinstance(value, list):
        messages = _read_list(value, role, depth)
    elif depth < _MAX_DEPTH and isinstance(value, dict):
        messages = _read_object(value, role, depth)
    if messages is None:
        return [unread("the input" if role == "user" else "the output", value)]
    return messages


def _read_text(text: str, role: str, depth: int) -> list[SpanMessage] | None:
    if is_printed(text) and "choices" in (response := as_object(parse_printed(text))):
        return read_payload(response, role, depth + 1)
    if _DATA_START.match(text) and not is_printed(text):
        return None  # It is cut short, or is Python's own data.
    return read_messages({"content": text}, role)


def _read_list(items: list[Any], role: str, depth: int) -> list[SpanMessage] | None:
    objects = objects_in(items)
    if len(objects) == len(items):
        if any(map(_is_any_message, objects)):
            return read_messages(items, role)
        if any(is_part(item) or is_call_or_result(item) for item in objects):
            return read_messages({"content": items}, role)
    if len(items) == 1:
        return read_payload(items[0], role, depth + 1)
    if all(isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) for item in items):
        return read_messages([{"role": name, "content": text} for name, text in items], role)
    return None


def _is_any_message(item: dict[str, Any]) -> bool:
    return "role" in item or "role" in as_object(item.get("message")) or is_message(item)


def _read_object(fields: dict[str, Any], role: str, depth: int) -> list[SpanMessage] | None:
    if "role" in fields or is_message(fields):
        return read_messages(fields, role)
    if role == "user":
        key = next((key for key in _INPUT_KEYS if fields.get(key)), "")
        prompt = fields.get("system") or fields.get("instructions")
        system = read_messages({"content": prompt}, "system") if prompt else []
        if not key:
            return None
        return system + read_payload(fields[key], role, depth + 1)
    if fields.keys() >= _DEFERRED_KEYS:
        return []
    for key in _CHOICE_KEYS:
        if fields.get(key) and isinstance(fields[key], list):
            return _read_choices(fields[key], depth)
    for key in _CALL_KEYS:
        if fields.get(key):
            text = fields.get("content") or fields.get("text")
            return read_messages({"content": text, "tool_calls": fields[key]}, role)
    if key := next((key for key in _OUTPUT_KEYS if fields.get(key)), ""):
        return read_payload(fields[key], role, depth + 1)
    is_empty = not any(fields.values()) or fields.keys() & {*_OUTPUT_KEYS, *_CHOICE_KEYS}
    return [] if is_empty else None


def _read_choices(choices: list[Any], depth: int) -> list[SpanMessage]:
    if isinstance(choices[0], list):  # LangChain has a list of them for each prompt.
        choices = choices[0]
    first = read_payload(choices[0], "assistant", depth + 1) if choices else []
    return [*first, SEVERAL_CHOICES] if len(choices) > 1 else first
