"""Naming and writing the files that we make."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path


def slugify(case_id: str) -> str:
    """Safe in a file's name on every system. Many ids share one, so a name needs a hash beside it."""
    letters = unicodedata.normalize("NFKD", case_id[:200]).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", letters)[:60].strip("-") or "case"


def write_atomic(path: Path | str, data: bytes) -> None:
    """A reader finds the old file or the new one, never a part. Raises OSError."""
    folder, slash, _ = str(path).rpartition("/")
    draft = f"{folder}{slash}.{os.urandom(8).hex()}.part"
    try:
        with open(draft, "xb") as stream:
            stream.write(data)
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise
