"""Writes readable YAML with comments, which PyYAML's own writer can't do."""

import re
import textwrap
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import yaml

_WIDTH = 110
_SHORT = 30
_PLAIN_TEXT = re.compile(r"[^\W\d][\w .!/()'=@。，！？-]*(?<! )|\$\w+")
# Without quotes, some YAML readers take these for a boolean or null.
_RESERVED_WORDS = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}


class CommentedDict(dict[str, Any]):
    """A mapping with comments above its keys. A comment for a missing key is written at the end."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.comments: dict[str, list[str]] = {}
        self.remarks: dict[str, str] = {}

    def note(self, key: str, comment: str) -> None:
        """Add a comment above the key, unless it is there already."""
        comments = self.comments.setdefault(key, [])
        if comment not in comments:
            comments.append(comment)

    def remark(self, key: str, comment: str) -> None:
        """Set the short comment at the end of the key's line."""
        self.remarks[key] = comment

    def review(self, key: str, comment: str) -> None:
        """Add a "REVIEW:" comment, which asks the user to check the key."""
        self.note(key, f"REVIEW: {comment}")


def to_yaml(document: dict[str, Any]) -> str:
    """Return the document as YAML. A short value without comments stays on one line."""
    return "".join(f"{line}\n" for line in _mapping_lines(document, 0))


def _block_lines(value: dict[str, Any] | list[Any], depth: int) -> Iterator[str]:
    if isinstance(value, list):
        return _list_lines(value, depth)
    return _mapping_lines(value, depth)


def _mapping_lines(mapping: dict[str, Any], depth: int) -> Iterator[str]:
    comments = mapping.comments if isinstance(mapping, CommentedDict) else {}
    remarks = mapping.remarks if isinstance(mapping, CommentedDict) else {}
    for key in {**mapping, **comments}:
        for comment in comments.get(key, ()):
            yield from _comment_lines(comment, depth)
        if key in mapping:
            first, *rest = _entry_lines(key, mapping[key], depth)
            yield f"{first}  # {_printable(remarks[key])}" if key in remarks else first
            yield from rest


def _printable(comment: str) -> str:
    return "".join(char if char.isprintable() else " " for char in comment)


def _comment_lines(comment: str, depth: int) -> Iterator[str]:
    for line in textwrap.wrap(_printable(comment), _WIDTH - depth - 2):
        yield f"{' ' * depth}# {line}"


def _entry_lines(key: str, value: Any, depth: int) -> Iterator[str]:
    indent = " " * depth
    head = f"{indent}{_flow_style(key)}:"
    if _fits_literal_block(value):
        yield f"{head} |-"
        for text in value.split("\n"):
            yield f"{indent}  {text}" if text else ""
    elif (line := _one_line(value, len(head) + 1)) is not None:
        yield f"{head} {line}"
    elif isinstance(value, list) and all(isinstance(item, str) and len(item) <= _SHORT for item in value):
        yield head
        yield from _wrapped_list(value, depth + 2)
    else:
        yield head
        yield from _block_lines(value, depth + 2)


def _wrapped_list(items: list[str], depth: int) -> Iterator[str]:
    """Write a long list of short texts in flow style, on as few lines as it needs."""
    first, *rest = map(_scalar, items)
    line = f"{' ' * depth}[{first}"
    for item in rest:
        if len(f"{line}, {item},") > _WIDTH:
            yield f"{line},"
            line = f"{' ' * depth} {item}"
        else:
            line += f", {item}"
    yield f"{line}]"


def _list_lines(items: list[Any], depth: int) -> Iterator[str]:
    indent = " " * depth
    for item in items:
        one_line = _one_line(item, depth + 2)
        if one_line is not None:
            yield f"{indent}- {one_line}"
            continue
        # The dash goes on the item's first line of data. Comments above that line align with the dash.
        lines = _block_lines(item, depth + 2)
        for line in lines:
            if not line.lstrip().startswith("#"):
                yield f"{indent}- {line[depth + 2 :]}"
                break
            yield line[2:]
        yield from lines


def _fits_literal_block(value: Any) -> bool:
    """True for text of several lines that a `|-` block holds unchanged."""
    if not isinstance(value, str) or "\n" not in value:
        return False
    return value == value.strip() and value.replace("\n", "").isprintable()


def _one_line(value: Any, column: int) -> str | None:
    """Return the value as one line that starts at `column`, or None if it needs a block."""
    if not (isinstance(value, (dict, list)) and value):
        return _flow_style(value)
    is_list_of_mappings = isinstance(value, list) and any(isinstance(item, dict) for item in value)
    if is_list_of_mappings or _has_comments(value):
        return None
    line = _flow_style(value)
    if column + len(line) > _WIDTH:
        return None
    return line


def _has_comments(value: Any) -> bool:
    if isinstance(value, CommentedDict) and (value.comments or value.remarks):
        return True
    if isinstance(value, dict):
        return any(map(_has_comments, value.values()))
    return isinstance(value, list) and any(map(_has_comments, value))


def _flow_style(value: Any) -> str:
    if isinstance(value, dict):
        entries = (f"{_flow_style(key)}: {_flow_style(item)}" for key, item in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow_style, value)) + "]"
    return _scalar(value)


def _scalar(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return format(Decimal(str(value)), "f")  # Our reader takes 1e-05 for text.
    if _PLAIN_TEXT.fullmatch(value) and value.lower() not in _RESERVED_WORDS:
        return value
    text = value.encode("utf-8", "replace").decode()  # YAML can't hold a lone surrogate.
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).rstrip("\n")
