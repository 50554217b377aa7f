"""Finding and ending the processes that left their group, as daemons do. Linux only."""

import ctypes
import os
import signal
import sys
from collections.abc import Collection

from evaluator.processes import STOP_SIGNALS, parents

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_THIS_THREAD_ONLY = 0x20000000


def continue_in_new_process() -> None:
    """Forks, and returns only in the new process, which has none of the children that `exec` left to us.

    The old process passes on stop signals, and exits with the new one's code.
    """
    if sys.platform != "linux":
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    pid = os.fork()
    if pid == 0:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        os.setsid()  # Or Ctrl-C would arrive twice.
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return
    os.close(1)  # Its reader may be waiting for the new process to close it.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda heard, _: os.kill(pid, heard))
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)  # Unreaped, it can still be signalled.
    assert ended
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    os.waitpid(pid, 0)
    os._exit(ended.si_status if ended.si_code == os.CLD_EXITED else 128 + ended.si_status)


def adopt_orphans() -> None:
    """From now on a descendant whose parent dies becomes our child, where we can find it.

    Only for a process that we forked: any other may have children that aren't ours to end.
    """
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
