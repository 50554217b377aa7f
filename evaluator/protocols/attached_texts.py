"""Finds the texts of a request that the model reads and no neutral message holds, such as a file's name."""

from collections.abc import Iterator
from typing import Any

# A predicted output, a stored prompt's variables, and what labels a file, a document or a search result.
_READ_KEYS = frozenset(
    {"prediction", "variables", "promptVariables"}
    | {
        "filename",
        "displayName",
        "display_name",
        "title",
        "context",
        "url",
        "image_url",
        "file_url",
        "fileUri",
    }
)
# The model never reads the first three, and definitions are searched on their own.
_SKIPPED_KEYS = frozenset(("metadata", "requestMetadata", "labels", "tools", "toolConfig", "type"))


def attached_texts(value: Any, is_read: bool = False) -> Iterator[str]:
    """Yield those texts from a request's body, in any protocol."""
    if isinstance(value, dict):
        # A speaker or a document has a name that the user may have given. A tool's isn't data.
        has_given_name = value.get("role") == "user" or "source" in value
        for key, item in value.items():
            if key not in _SKIPPED_KEYS:
                is_name = key == "name" and has_given_name
                yield from attached_texts(item, is_read or is_name or key in _READ_KEYS)
    elif isinstance(value, list):
        for item in value:
            yield from attached_texts(item, is_read)
    elif is_read and isinstance(value, str) and not value.startswith("data:"):
        yield value
