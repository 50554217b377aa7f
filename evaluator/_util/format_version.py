"""The version check that every stored file gets when it is read."""

from typing import Any


class NewerFormatError(ValueError):
    """A later release wrote the file. The message has no full stop at its end."""


def check_format_version(data: Any, kind: str, supported: int) -> None:
    """Raise NewerFormatError if the parsed file has a version above `supported`.

    A version that is missing or malformed is damage, which each reader reports in its own way.
    """
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is int and version > supported:
        raise NewerFormatError(
            f"the {kind} has format version {version}, and this release reads {supported}. Upgrade agent-eval"
        )
