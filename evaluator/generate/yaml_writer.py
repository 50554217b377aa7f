"""Case documents as YAML that people like to read, with comments."""

import re
import textwrap
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import yaml

WIDTH = 110
_PLAIN = re.compile(r"[^\W\d][\w .!/()'=@。，！？-]*(?<! )|\$\w+")
_READ_AS_OTHER = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}


class Commented(dict[str, Any]):
    """A mapping with comments above its keys. A comment on a key that it lacks stands at its end."""

    def __init__(self, *args: Any, **keys: Any) -> None:
        super().__init__(*args, **keys)
        self.comments: dict[str, list[str]] = {}

    def note(self, key: str, comment: str) -> None:
        if comment not in self.comments.setdefault(key, []):
            self.comments[key].append(comment)

    def review(self, key: str, comment: str) -> None:
        self.note(key, f"REVIEW: {comment}")


def to_yaml(document: dict[str, Any]) -> str:
    return "".join(f"{line}\n" for line in _block(document, 0))


def _block(value: Any, depth: int) -> Iterator[str]:
    indent = " " * depth
    if isinstance(value, list):
        for item in value:
            if (line := _one_line(item, depth + 2)) is not None:
                yield f"{indent}- {line}"
                continue
            lines = list(_block(item, depth + 2))
            first = next(at for at, each in enumerate(lines) if not each.lstrip().startswith("#"))
            yield from (each[2:] for each in lines[:first])
            yield f"{indent}- {lines[first][depth + 2 :]}"
            yield from lines[first + 1 :]
        return
    comments = getattr(value, "comments", {})
    for key in {**value, **comments}:
        for comment in comments.get(key, ()):
            text = "".join(each if each.isprintable() else " " for each in comment)
            yield from (f"{indent}# {line}" for line in textwrap.wrap(text, WIDTH - depth - 2))
        if key not in value:
            continue
        head, item = f"{indent}{_flow(key)}:", value[key]
        if _suits_literal_block(item):
            yield f"{head} |-"
            yield from (f"{indent}  {line}" if line else "" for line in item.split("\n"))
        elif (line := _one_line(item, len(head) + 1)) is not None:
            yield f"{head} {line}"
        else:
            yield head
            yield from _block(item, depth + 2)


def _suits_literal_block(value: Any) -> bool:
    if not isinstance(value, str) or "\n" not in value:
        return False
    return value == value.strip() and value.replace("\n", "").isprintable()


def _one_line(value: Any, used: int) -> str | None:
    if not (isinstance(value, (dict, list)) and value):
        return _flow(value)
    lists_mappings = isinstance(value, list) and any(isinstance(item, dict) for item in value)
    if lists_mappings or _has_comments(value):
        return None
    line = _flow(value)
    return line if used + len(line) <= WIDTH else None


def _has_comments(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(getattr(value, "comments", None)) or any(map(_has_comments, value.values()))
    return isinstance(value, list) and any(map(_has_comments, value))


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if not isinstance(value, str):
        return format(Decimal(str(value)), "f")  # Our reader takes 1e-05 for text.
    if _PLAIN.fullmatch(value) and value.lower() not in _READ_AS_OTHER:
        return value
    text = value.encode("utf-8", "replace").decode()  # YAML can't hold a lone surrogate.
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).rstrip("\n")
