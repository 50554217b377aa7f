"""Names and writes the files that we store, and checks their format version when they are read."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any


def slugify(case_id: str) -> str:
    """Turn an id into text that is safe in a file's name on every system.

    Many ids give the same text, so a name needs a hash beside it.
    """
    letters = unicodedata.normalize("NFKD", case_id[:200]).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", letters)[:60].strip("-") or "case"


def slugify_any_script(case_id: str) -> str:
    """Return a slug that also keeps letters with no ASCII form, such as Chinese."""
    decomposed = unicodedata.normalize("NFKD", case_id[:200]).lower()
    unaccented = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    letters = unicodedata.normalize("NFC", unaccented)
    # 60 letters of three bytes fit a file's name, with a hash. Rarer ones take four, and are left out.
    return re.sub(r"[\W_\U00010000-\U0010ffff]+", "-", letters)[:60].strip("-") or "case"


def write_atomic(path: Path | str, data: bytes) -> None:
    """Write a file so that a reader finds the old one or the new one, never a part. Raises OSError."""
    temporary = os.path.join(os.path.dirname(path), f".{os.urandom(8).hex()}.part")
    try:
        with open(temporary, "xb") as stream:
            stream.write(data)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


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
