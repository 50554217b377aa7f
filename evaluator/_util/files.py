"""Names and writes the files that we make."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path


def slugify(case_id: str) -> str:
    """Turn an id into text that is safe in a file's name on every system.

    Many ids give the same text, so a name needs a hash beside it.
    """
    letters = unicodedata.normalize("NFKD", case_id[:200]).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", letters)[:60].strip("-") or "case"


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
