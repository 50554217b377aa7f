"""Finding and ending the processes that left their group, as daemons do. Linux only."""

import ctypes
import os
import signal
import sys
from collections.abc import Collection

from evaluator.processes import parents

_PR_SET_CHILD_SUBREAPER = 36
_THIS_THREAD_ONLY = 0x20000000


def adopt_orphans() -> None:
    """From now on a descendant whose parent dies becomes our child, where we can find it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_orphans(sparing: Collection[int] = ()) -> None:
    """Ends our children but those spared, and then the children that they leave to us."""
    while sys.platform == "linux" and _main_thread_has_children():
        orphans = [pid for pid, parent in parents().items() if parent == os.getpid() and pid not in sparing]
        if not [pid for pid in orphans if _end(pid)]:
            return


def _main_thread_has_children() -> bool:
    # Orphans go to the main thread, while agents are started from another: the usual case needs no scan.
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT | _THIS_THREAD_ONLY)
    except ChildProcessError:
        return False
    return True


def _end(pid: int) -> bool:
    try:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    except OSError:
        return False
    return True
