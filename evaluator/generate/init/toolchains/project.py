"""The agent's place in its repository, the files around it, and what is made of them."""

import json
import os
import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(kw_only=True)
class Toolchain:
    """The workflow's steps before the action, and the action's inputs that install things."""

    steps: list[dict[str, Any]] = field(default_factory=list)
    python_version: str | None = None
    packages: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    host_reason: str | None = None


@dataclass(frozen=True)
class Project:
    """An agent that `program`, one of the command's `words`, starts in the current folder."""

    program: str
    words: list[str]
    suite: Path
    root: Path

    def upwards(self, start: Path) -> list[Path]:
        """Return the folder and its parents, as far as they are in the repository."""
        return [folder for folder in (start, *start.parents) if folder.is_relative_to(self.root)]

    def nearest(self, *names: str) -> Path | None:
        """Return the folder nearest to the agent's code that has one of these files."""
        folders = (folder for start in (*self._named_folders(), Path.cwd()) for folder in self.upwards(start))
        return next((folder for folder in folders if any((folder / name).is_file() for name in names)), None)

    def path(self, path: Path) -> str:
        """Return the path from the repository's root, as a word for the shell."""
        return shlex.quote(str(path.relative_to(self.root)))

    def enter(self, folder: Path) -> list[str]:
        """Return the commands that lead from the repository's root to the folder."""
        return [] if folder == self.root else [f"cd {self.path(folder)}"]

    def _named_folders(self) -> Iterator[Path]:
        """Yield the folders that the command names, and those of its scripts and modules."""
        for word in self.words:
            name = word.rpartition("=")[2].partition(":")[0]
            module = name.replace(".", "/")
            for path in (name, f"{module}.py", f"{module}/__main__.py"):
                # Path.exists raises for a name that is too long.
                if os.path.exists(path) and "node_modules" not in path:  # noqa: PTH110
                    yield Path(os.path.normpath(Path(path).absolute()))
                    break


def read_text(file: Path) -> str:
    """Return the file's text, or none if it can't be read."""
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def read_data(file: Path) -> Any:
    """Return the data in a TOML or JSON file. A broken file has none: its own tool will say why."""
    try:
        return (tomllib.loads if file.suffix == ".toml" else json.loads)(read_text(file))
    except ValueError:
        return None


def table(data: Any, *keys: str) -> dict[str, Any]:
    """Return the mapping under these keys, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}
