"""Reads the plain values in a tool's result or arguments, whatever their envelope or notation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evaluator._util.json import as_text
from evaluator._util.regex import lazy_regex
from evaluator.trace.result_values import parse_result_value

# The keys under which clients, MCP and the mock itself put a result.
ENVELOPE_KEYS = frozenset(
    {"content", "data", "output", "response", "result", "results", "structuredContent", "text", "value"}
)
SUCCESS_FLAGS = frozenset({"ok", "success", "done"})
BLANK_WORDS = frozenset({"", "null", "none", "undefined", "nil", "<nil>"})
_SUCCESS_STATUSES = frozenset({"ok", "success", "succeeded", "successful", "200"})
_WORD = lazy_regex(r"[\u3400-\u9fff]+|[^\W\u3400-\u9fff]+(?:[-.@][^\W\u3400-\u9fff]+)*")
_MAX_DEPTH = 200

Field = tuple[str, str]


@dataclass(frozen=True)
class Contents:
    """The plain values in some data, in lower case, each with the key that it is under.

    Envelopes, their flags and blank values are left out. `says_success` is whether such a flag said that
    all went well. `has_list` and `has_blank` are whether the data has a list, and a blank value, anywhere.
    """

    fields: frozenset[Field]
    says_success: bool
    has_list: bool
    has_blank: bool

    @classmethod
    def of(cls, data: Any) -> "Contents":
        """Read data, or text that may hold it as JSON or in Python's notation."""
        fields = set()
        says_success = False
        has_list = False
        has_blank = False
        for key, value in _walk("", data, 0):
            if isinstance(value, list):
                has_list = True
                continue
            text = _as_plain_text(value)
            if text in BLANK_WORDS or value == {}:
                has_blank = True
            elif (key in SUCCESS_FLAGS and value is True) or (key == "status" and text in _SUCCESS_STATUSES):
                says_success = True
            elif not _is_envelope_flag(key, value):
                fields.add((key, text))
        return cls(frozenset(fields), says_success, has_list, has_blank)

    @cached_property
    def values(self) -> frozenset[str]:
        """The values, without their keys."""
        return frozenset(value for _, value in self.fields)

    @cached_property
    def terms(self) -> frozenset[str]:
        """The values, and the words, numbers and ids in them."""
        return self.values.union(*map(_WORD.findall, self.values))


def _walk(key: str, data: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """Yield each list, plain value and empty mapping with its key. Data inside text is opened too."""
    if isinstance(data, str) and data.lstrip().startswith(("{", "[", '"')):
        data = parse_result_value(data)
    if depth > _MAX_DEPTH:
        return
    if isinstance(data, dict) and data:
        for name, item in data.items():
            yield from _walk(key if name in ENVELOPE_KEYS else str(name), item, depth + 1)
    elif isinstance(data, (list, tuple)):
        if not (data and all(map(_is_text_block, data))):
            yield key, []
        for item in data:
            yield from _walk(key, item["text"] if _is_text_block(item) else item, depth + 1)
    else:
        yield key, data


def _is_text_block(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") == "text" and "text" in item


def _is_envelope_flag(key: str, value: Any) -> bool:
    return key in ("isError", "is_error", "error") and value is False


def _as_plain_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = as_text(value) if isinstance(value, bool) else str(value)
    return text.strip().casefold()
