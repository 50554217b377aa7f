"""A worker must not outlive a main process that was killed."""

import multiprocessing
import os
import shutil
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

from evaluator.processes import descendants

_SECONDS_BETWEEN_LOOKS = 0.5


def end_with_parent(scratch: Path | None = None) -> None:
    """From a thread, since a handler may hold the main one."""

    def watch() -> None:
        while not _is_orphan():
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        clear_up_if_orphan(scratch)

    threading.Thread(target=watch, daemon=True).start()


def clear_up_if_orphan(scratch: Path | None) -> None:
    """Ends this process and all that it started, if nobody is left to do so."""
    if not _is_orphan():
        return
    killed: set[int] = set()
    while left := descendants() - killed:
        for pid in left:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        killed |= left
        if not Path("/proc").exists():
            break  # Each look starts a `ps`, which it then finds.
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _is_orphan() -> bool:
    return os.getppid() != getattr(multiprocessing.parent_process(), "pid", None)
