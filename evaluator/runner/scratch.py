"""A worker's scratch folder. Its paths stay the same from case to case, for agents that outlive one."""

import os
import secrets
import shlex
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from evaluator.agents.base import WORKDIR_VARIABLE

WORK_FOLDER = "work"


class ScratchDir:
    """A new folder in `parent`, with the turn's file, the agent's work folder and a folder for its PATH."""

    def __init__(self, parent: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        self.turn_file = self.folder / "turn.json"
        self._work_folder = self.folder / WORK_FOLDER
        self.variables = {
            "AGENT_EVAL_TURN": str(self.turn_file),
            WORKDIR_VARIABLE: str(self._work_folder),
        }
        # MCP clients pass on little but PATH, so that is how `agent-eval mcp` is found, and finds its case.
        self.bin_folder = self.folder / "bin"
        self.bin_folder.mkdir()
        _write_launcher(self.bin_folder / "agent-eval")
        self._base_url = ""
        self._fresh_status: tuple[int, ...] | None = None

    def prepare(self, base_url: str) -> None:
        """Make the folder ready for a case that is served at this URL."""
        if base_url != self._base_url:
            self._base_url = base_url
            overwrite(self.bin_folder / "agent-eval.url", base_url.encode())
        if self._fresh_status is None:
            self._work_folder.mkdir()
            self._fresh_status = _status(self._work_folder)

    def clear(self) -> None:
        """Remove the work folder after a case, unless it is untouched: replacing it slows a short case."""
        with suppress(OSError):
            if _status(self._work_folder) == self._fresh_status and not any(self._work_folder.iterdir()):
                return
        self._fresh_status = None
        # Renamed first, so that what can't be removed is still out of the next case's way.
        with suppress(FileNotFoundError):
            old = self._work_folder.rename(self.folder / f"old-{secrets.token_hex(8)}")
            shutil.rmtree(old, ignore_errors=True)


def overwrite(path: Path, data: bytes) -> None:
    """Write a file in place, so that an agent that keeps it open, or mounts it, sees the new content."""
    if path.is_symlink() or not (path.is_file() and os.access(path, os.W_OK)):
        path.unlink(missing_ok=True)  # An agent has changed it.
        path.touch()
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()


def _status(folder: Path) -> tuple[int, ...]:
    """Return what changes when a folder is replaced or altered."""
    status = folder.lstat()
    return status.st_ino, status.st_mode, status.st_ctime_ns


def _write_launcher(file: Path) -> None:
    """Write a script that runs this very installation of agent-eval."""
    import_path = Path(__file__).parents[2]
    program = f"import sys; sys.path.append({str(import_path)!r}); from evaluator.cli import main; main()"
    command = shlex.join([sys.executable, "-I", "-c", program])
    file.write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
    file.chmod(0o755)
