"""What the searches in both languages share: the user's own source files, and the words of their errors."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from evaluator.errors import display_path

NOT_FOUND_HINT = 'Write "function: FILE:NAME", or set the agent\'s "cwd" to the folder of its code.'
_CANDIDATES_LISTED = 10
_NOT_THE_USERS = {"node_modules", "site-packages", "dist-packages", "__pycache__"}
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


def source_files(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Yield the files below a folder, in order. Hidden folders and installed packages are left out."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if _is_own(Path(parent, name)))
        for name in sorted(files):
            if name.endswith(suffixes):
                yield Path(parent, name)


def _is_own(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _NOT_THE_USERS:
        return False
    return not any(os.path.lexists(folder / marker) for marker in _ENVIRONMENT_MARKERS)


def function_label(file: Path | str, name: str, cwd: Path) -> str:
    """Return what to write as a tool's `function` for a name in a file."""
    return f"{os.path.relpath(file, cwd)}:{name}"


def list_candidates(labels: Sequence[str]) -> str:
    """Quote the first few labels, for a message that offers a choice."""
    return " or ".join(f'"{label}"' for label in labels[:_CANDIDATES_LISTED])


def describe_folder(cwd: Path) -> str:
    """Name the folder that was searched, for a message."""
    return f"the agent's folder ({display_path(cwd)})"
