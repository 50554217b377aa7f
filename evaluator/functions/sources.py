"""Lists the user's own source files."""

import os
from collections.abc import Iterator
from pathlib import Path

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
