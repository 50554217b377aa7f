"""Whether two questions are the same, and where they differ."""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import Any

from evaluator.jsontext import shorten
from evaluator.provider.recordings.placeholders import with_texts
from evaluator.provider.recordings.questions import RequestKey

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
