"""Naming and writing the files that we make."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path


def slug_of(case_id: str) -> str:
    """Safe in a file's name on every system. Many ids share one, so a name needs a hash beside it."""
    letters = unicodedata.normalize("NFKD", case_id[:200]).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", letters)[:60].strip("-") or "case"


def write_whole(path: Path, data: bytes) -> None:
    """A reader finds the old file or the new one, never a part. Raises OSError."""
    draft = path.with_name(f".{os.urandom(8).hex()}.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
