"""What a model request asked, as plain data: all that a replay matches on, and nothing else."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby, takewhile
from typing import Any

from evaluator._util.json import json_or_text, shorten
from evaluator.protocols.gemini_requests import field
from evaluator.provider.exchange import Exchange
from evaluator.provider.replay.placeholders import with_texts
from evaluator.trace.messages import Message

# What a model request asked, as plain data: all that a replay matches on, and nothing else.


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


# Whether two questions are the same, and where they differ.


Entries = tuple[tuple[str, str], ...]
"""A question's parts, each as its label and the text that is compared."""

_LOOPBACK_PORT = re.compile(r"(?:(?<=127\.0\.0\.1:)|(?<=localhost:))[0-9]+")
_SETS = ("required", "enum")
_MOST_LINES, _CONTEXT, _LINE_WIDTH = 6, 40, 140


class Matcher:
    def __init__(self, ignore: Sequence[str]) -> None:
        self._patterns = [*(re.compile(each, re.MULTILINE) for each in ignore), _LOOPBACK_PORT]
        self._blank = cache(self._blanked)

    def entries(self, question: RequestKey) -> Entries:
        settings = sorted(question.keys() - {"tools", "messages"})
        tools = (
            (f"tool {tool.get('name')}", self._text(_in_order(tool))) for tool in question.get("tools", ())
        )
        return (
            *((key, self._text(_in_order(question[key]))) for key in settings),
            *sorted(tools),
            *(entry for message in question["messages"] for entry in self._message(message)),
        )

    def _message(self, message: dict[str, Any]) -> Iterator[tuple[str, str]]:
        label = f"{message['role']} message"
        if message["role"] == "tool":
            label = f"{'failed ' if message.get('error') else ''}result of call {message.get('call')}"
        yield label, self._text(message.get("json", message.get("text", "")))
        for call in message.get("calls", ()):
            yield f"call of {call['name']}", self._text(call["arguments"])

    def _text(self, value: Any) -> str:
        """A pattern applies to each text in the data, and then to the data as JSON."""
        if isinstance(value, str):
            return self._blank(value)
        plain = with_texts(value, lambda text, key: self._blank(text) if key else text)
        return self._blank(json.dumps(plain, ensure_ascii=False, sort_keys=True))

    def _blanked(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub("", text)
        return text


def _in_order(schema: Any, key: str = "") -> Any:
    """Lists that a schema uses as sets are often made from one, in any order."""
    if isinstance(schema, dict):
        return {name: _in_order(item, name) for name, item in schema.items()}
    if isinstance(schema, list):
        return sorted(schema, key=repr) if key in _SETS else [_in_order(item) for item in schema]
    return schema


def distance(recorded: Entries, asked: Entries) -> int:
    return len(set(recorded) ^ set(asked))


def difference(recorded: Entries, asked: Entries) -> str:
    """A few lines: `-` is the recording, and `+` this run."""
    before, after = (
        [(label, line) for label, text in entries for line in text.split("\n")]
        for entries in (recorded, asked)
    )
    lines: list[str] = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        old, new = (before[start:end], after[new_start:new_end]) if kind != "equal" else ([], [])
        for index in range(max(len(old), len(new))):
            pair = [(sign, *side[index]) for sign, side in (("-", old), ("+", new)) if index < len(side)]
            same = _shared_start(pair[0][2], pair[1][2]) if len(pair) == 2 else 0
            skip = max(same - _CONTEXT, 0)
            lines += [
                f"{sign} {label}: {'…' * bool(skip)}{_visible(shorten(text[skip:], _LINE_WIDTH))}"
                for sign, label, text in pair
            ]
    more = [f"and {len(lines) - _MOST_LINES} more lines"] if len(lines) > _MOST_LINES else []
    return "\n".join(lines[:_MOST_LINES] + more)


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def _visible(text: str) -> str:
    return text if text and text == text.strip() else json.dumps(text, ensure_ascii=False)
