"""Reduces a model request to what a replay matches on, and compares two such keys."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby, takewhile, zip_longest
from typing import Any, NamedTuple

from evaluator._util.json import json_or_text, shorten
from evaluator.provider.exchange import Exchange
from evaluator.provider.replay.placeholders import map_texts
from evaluator.trace.messages import Message, ToolOffer

RequestKey = dict[str, Any]
"""A request as plain data. `messages` is the history after the system prompt. Unset keys are left out."""

_LOOPBACK_PORT = re.compile(r"(?:(?<=127\.0\.0\.1:)|(?<=localhost:))[0-9]+")
# A schema uses these lists as sets. They are often made from one, so their order varies.
_UNORDERED_KEYS = ("required", "enum")
_MAX_DIFF_LINES = 6
_MAX_DIFF_WIDTH = 140
_DIFF_CONTEXT = 40


class Entry(NamedTuple):
    """One part of a request key: its label in a diff, and the text that is compared."""

    label: str
    text: str


Entries = tuple[Entry, ...]


def build_request_key(exchange: Exchange, hide: Callable[[Any], Any]) -> RequestKey:
    """Build a request's key. `hide` takes secrets and this run's own values out of data."""
    request = exchange.request
    system = list(takewhile(lambda message: message.role == "system", request.messages))
    features = exchange.protocol.request_features(request)
    key = {
        "protocol": exchange.protocol.name,
        "model": request.model,
        "system": "\n".join(message.text for message in system) or None,
        "tools": _describe_tools(request.tools) or None,
        **features.settings,
        "attachments": _digest([hide(attachment) for attachment in features.attachments]),
        "thinking_blocks": features.thinking_blocks or None,
        "returned_reasoning": features.returned_reasoning or None,
        "messages": _describe_history(request.messages[len(system) :]),
    }
    return {name: hide(value) for name, value in key.items() if value is not None}


def adapt_to_recording(key: RequestKey, recorded: Sequence[RequestKey]) -> RequestKey:
    """Return a key without the fields that the recorded keys lack, since an older release wrote them."""
    key = dict(key)
    if not any("returned_reasoning" in other for other in recorded):
        key.pop("returned_reasoning", None)
    if recorded and not any(other["model"] for other in recorded):  # The model was given in `models`.
        key["model"] = ""
    return key


def _describe_tools(tools: Sequence[ToolOffer]) -> list[dict[str, Any]]:
    return [
        {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        for tool in sorted(tools, key=lambda tool: (tool.name, tool.description))
    ]


def _digest(attachments: list[Any]) -> str | None:
    if not attachments:
        return None
    digest = hashlib.sha256(json.dumps(attachments, sort_keys=True).encode()).hexdigest()[:16]
    return f"{len(attachments)} with sha256 {digest}"


def _describe_history(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Describe messages without ids. A result has its call's number in that response, or 0 if it has none."""
    history: list[dict[str, Any]] = []
    call_numbers: dict[str, int] = {}
    for are_results, group in groupby(messages, key=lambda message: message.role == "tool"):
        if are_results:
            results = [_describe_result(message, call_numbers.get(message.call_id, 0)) for message in group]
            history += sorted(results, key=lambda result: result["call"])
            continue
        for message in group:
            call_numbers |= {call.id: number for number, call in enumerate(message.calls, 1)}
            history.append(_describe_message(message))
    return history


def _describe_message(message: Message) -> dict[str, Any]:
    calls = [{"name": call.name, "arguments": _parse_container(call.arguments)} for call in message.calls]
    fields = {"role": message.role, "text": message.text, "calls": calls}
    return {name: value for name, value in fields.items() if value}


def _describe_result(message: Message, call_number: int) -> dict[str, Any]:
    result: dict[str, Any] = {"role": "tool", "call": call_number}
    value = _parse_container(message.text)
    result["text" if isinstance(value, str) else "json"] = value
    if message.is_error:
        result["error"] = True
    return result


def _parse_container(text: str) -> Any:
    """Parse a JSON object or list. Any other text stays as it is."""
    if text.lstrip().startswith(("{", "[")):
        return json_or_text(text)
    return text


class Matcher:
    """Turns request keys into entries that are equal if the requests match.

    Text that one of the `ignore` patterns finds is left out, and so are loopback ports.
    """

    def __init__(self, ignore: Sequence[str]) -> None:
        self._patterns = [*(re.compile(pattern, re.MULTILINE) for pattern in ignore), _LOOPBACK_PORT]
        # Each request repeats the history, and a user's pattern may be slow.
        self._strip_ignored = cache(self._apply_patterns)

    def entries(self, key: RequestKey) -> Entries:
        """Return a key's entries: its settings, then its tools, then its messages."""
        settings = sorted(key.keys() - {"tools", "messages"})
        entries = [Entry(name, self._comparable(_sort_sets(key[name]))) for name in settings]
        entries += sorted(
            Entry(f"tool {tool.get('name')}", self._comparable(_sort_sets(tool)))
            for tool in key.get("tools", ())
        )
        for message in key["messages"]:
            entries += self._message_entries(message)
        return tuple(entries)

    def _message_entries(self, message: dict[str, Any]) -> Iterator[Entry]:
        if message["role"] != "tool":
            label = f"{message['role']} message"
        elif message.get("error"):
            label = f"failed result of call {message.get('call')}"
        else:
            label = f"result of call {message.get('call')}"
        yield Entry(label, self._comparable(message.get("json", message.get("text", ""))))
        for call in message.get("calls", ()):
            yield Entry(f"call of {call['name']}", self._comparable(call["arguments"]))

    def _comparable(self, value: Any) -> str:
        """Return a value as text. The patterns apply to each text in it, and then to its JSON."""
        if isinstance(value, str):
            return self._strip_ignored(value)
        stripped = map_texts(value, lambda text, key: self._strip_ignored(text) if key else text)
        return self._strip_ignored(json.dumps(stripped, ensure_ascii=False, sort_keys=True))

    def _apply_patterns(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub("", text)
        return text


def _sort_sets(schema: Any, key: str = "") -> Any:
    if isinstance(schema, dict):
        return {name: _sort_sets(item, name) for name, item in schema.items()}
    if not isinstance(schema, list):
        return schema
    if key in _UNORDERED_KEYS:
        return sorted(schema, key=repr)
    return [_sort_sets(item) for item in schema]


def count_differences(recorded: Entries, actual: Entries) -> int:
    """Count the entries that only one of the two has."""
    return len(set(recorded) ^ set(actual))


def format_diff(recorded: Entries, actual: Entries) -> str:
    """Show in a few lines where two requests differ: `-` is the recording, and `+` this run."""
    before = _split_lines(recorded)
    after = _split_lines(actual)
    lines: list[str] = []
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(
        None, before, after
    ).get_opcodes():
        if operation != "equal":
            for old, new in zip_longest(before[old_start:old_end], after[new_start:new_end]):
                lines += _format_change(old, new)
    if len(lines) > _MAX_DIFF_LINES:
        lines[_MAX_DIFF_LINES:] = [f"and {len(lines) - _MAX_DIFF_LINES} more lines"]
    return "\n".join(lines)


def _split_lines(entries: Entries) -> list[Entry]:
    return [Entry(entry.label, line) for entry in entries for line in entry.text.split("\n")]


def _format_change(old: Entry | None, new: Entry | None) -> Iterator[str]:
    """Yield a removed line, an added line, or both. A long start that both share is left out."""
    skipped = 0
    if old and new:
        skipped = max(_common_prefix_length(old.text, new.text) - _DIFF_CONTEXT, 0)
    ellipsis = "…" if skipped else ""
    for sign, entry in (("-", old), ("+", new)):
        if entry:
            text = shorten(entry.text[skipped:], _MAX_DIFF_WIDTH)
            yield f"{sign} {entry.label}: {ellipsis}{_quote_if_unclear(text)}"


def _common_prefix_length(first: str, second: str) -> int:
    shorter = min(len(first), len(second))
    return next((index for index in range(shorter) if first[index] != second[index]), shorter)


def _quote_if_unclear(text: str) -> str:
    """Quote a text that is empty, or begins or ends with white space."""
    if text and text == text.strip():
        return text
    return json.dumps(text, ensure_ascii=False)
