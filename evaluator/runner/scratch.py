"""A worker's scratch folder. Its paths stay the same from case to case, for agents that outlive one."""

import os
import shlex
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


def _marks(folder: Path) -> tuple[int, ...]:
    status = os.lstat(folder)
    return status.st_ino, status.st_mode, status.st_ctime_ns


def overwrite(path: str, data: bytes) -> None:
    """In place: making or emptying a file costs a file system far more."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK
    try:
        file = os.open(path, flags, 0o644)
    except OSError:  # An agent has changed it.
        Path(path).unlink(missing_ok=True)
        file = os.open(path, flags, 0o644)
    try:
        written = 0
        while written < len(data):
            written += os.write(file, data[written:])
        os.ftruncate(file, written)
    finally:
        os.close(file)


class ScratchDir:
    def __init__(self, scratch: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.programs = self.folder / "bin"
        self._work = self.folder / "work"
        self.files = {
            "AGENT_EVAL_TURN": str(self.folder / "turn.json"),
            "AGENT_EVAL_WORKDIR": str(self._work),
        }
        # MCP clients pass on little but PATH, so that is how `agent-eval mcp` is found, and finds its case.
        self.programs.mkdir()
        package = Path(__file__).parents[2]
        start = f"import sys; sys.path.append({str(package)!r}); from evaluator.cli import main; main()"
        shim = self.programs / "agent-eval"
        shim.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-I", "-c", start])} "$@"\n', "utf-8")
        shim.chmod(0o755)
        self._url = ""
        self._fresh: tuple[int, ...] | None = None

    def prepare(self, base_url: str) -> None:
        if base_url != self._url:
            self._url = base_url
            overwrite(f"{self.programs}/agent-eval.url", base_url.encode())
        if self._fresh is None:
            self._work.mkdir()
            self._fresh = _marks(self._work)

    def clear(self) -> None:
        with suppress(OSError):
            # Removing a folder is slow, and most agents never touch theirs.
            if _marks(self._work) == self._fresh and not os.listdir(self._work):
                return
        self._fresh = None
        if self._work.is_symlink() or self._work.exists():
            # Moved first, so that what can't be removed is still out of the next case's way.
            aside = tempfile.mkdtemp(dir=self.folder)
            self._work.replace(aside if self._work.is_dir() and not self._work.is_symlink() else f"{aside}/x")
            shutil.rmtree(aside, ignore_errors=True)
