"""Reading untrusted JSON: a value of the wrong shape reads as empty."""

from typing import Any


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_at(holder: Any, key: str) -> str:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, str) else ""


def count_at(holder: Any, key: str) -> int:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if type(value) is int and 0 < value < 10**12 else 0


def content_text(content: Any) -> str:
    """Content given as text, or as parts whose texts are joined by line breaks."""
    if isinstance(content, str):
        return content
    return "\n".join(text for part in objects_in(content) if (text := text_at(part, "text")))
