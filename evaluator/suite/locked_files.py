"""Hashes the files that a lock holds beside its cases, such as a prompt, and says how they have changed."""

import codecs
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from evaluator.errors import Diagnostic, Source, display_path, invalid


def hash_files(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    """Return each file's hash, by its path from `folder`. Raises InvalidInput."""
    return {Path(os.path.relpath(file, folder)).as_posix(): hash_file(file) for file in files}


def file_differences(folder: Path, hashes: Mapping[str, str]) -> Iterator[Diagnostic]:
    """Yield an error for each file that is gone or has changed. Raises InvalidInput."""
    for name, locked in hashes.items():
        file = locate_file(folder, name)
        if not file.is_file():
            yield Diagnostic(Source(display_path(file)), "this file was removed after the suite was frozen.")
        elif hash_file(file) != locked:
            yield Diagnostic(Source(display_path(file)), "this file has changed since the suite was frozen.")


def locate_file(folder: Path, name: str) -> Path:
    """Return the file that a lock in `folder` has under this name."""
    return Path(os.path.normpath(folder / name))


def hash_file(file: Path) -> str:
    """Return a file's hash, whatever its line endings. Raises InvalidInput."""
    source = Source(display_path(file))
    if not file.is_file():
        raise invalid(
            "there is no such file to lock. Name PATH first, and then files after --include.", source
        )
    try:
        data = file.read_bytes()
    except OSError as error:
        raise invalid(f"this file can't be read ({error.strerror}). Make it readable.", source) from None
    # Git and editors change these from one machine to the next.
    content = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return hashlib.sha256(content).hexdigest()[:32]
