"""What an agent still has running after its reply, and how its processes show that on Linux."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# The state of a listening socket in /proc/net/tcp.
_TCP_LISTEN = "0A"
# A process's state in /proc/PID/stat: gone or a zombie; running or waiting for the disk.
_ENDED_STATES = ("", "Z")
_BUSY_STATES = ("R", "D")
# Where the kernel parks a process that reads a pipe, or waits for its child.
_IDLE_CHANNELS = ("pipe_read", "pipe_wait", "do_wait")
# Ports, ids and temporary names, by which two starts of one program differ.
_VARYING_TEXT = re.compile(r"[0-9a-f]{4,}")


@dataclass(frozen=True)
class Work:
    """A piece of work that is expected to end, after a pause of `delay` seconds if that is known.

    A `daemon` is one that the agent's own exit would not wait for, so it may be meant to stay.
    """

    name: str
    delay: float = 0.0
    daemon: bool = False


@dataclass(frozen=True)
class Background:
    """What an agent that has replied still has running, at one moment.

    `may_act` is false only if nothing is left that could make a call. `is_computing` says that a thread
    is on a processor, or waits for one.
    """

    may_act: bool = False
    work: tuple[Work, ...] = ()
    is_computing: bool = False


def own_children() -> set[int]:
    """Return the children of this process's main thread, which is where adopted orphans go."""
    pid = os.getpid()
    return set(map(int, read_proc(f"/proc/{pid}/task/{pid}/children").split()))


def process_work(pids: Iterable[int]) -> tuple[Work, ...]:
    """Describe those of these processes that have not ended."""
    work = []
    for pid in pids:
        if _state(f"/proc/{pid}") not in _ENDED_STATES:
            command = _VARYING_TEXT.sub("", read_proc(f"/proc/{pid}/cmdline"))
            work.append(Work(command, daemon=True))
    return tuple(work)


def is_computing(pid: int, except_thread: int = 0) -> bool:
    """Say whether any thread of a process or of its descendants is ready to run."""
    threads = [thread for thread in thread_folders(pid) if not thread.endswith(f"/{except_thread}")]
    return any(_state(thread) in _BUSY_STATES for thread in threads)


def waits_for_input(pid: int) -> bool:
    """Say whether every thread of a process and of its descendants reads a pipe or waits for a child."""
    threads = thread_folders(pid)
    return bool(threads) and all(read_proc(f"{thread}/wchan").endswith(_IDLE_CHANNELS) for thread in threads)


def listening_port(pid: int) -> int | None:
    """Return a TCP port on which a process or one of its descendants listens."""
    open_files = set()
    for thread in thread_folders(pid):
        with suppress(OSError):
            open_files |= {str(link.readlink()) for link in Path(f"{thread}/fd").iterdir()}
    for table in ("tcp", "tcp6"):
        for line in read_proc(f"/proc/{pid}/net/{table}").splitlines()[1:]:
            fields = line.split()
            local_address, state, inode = fields[1], fields[3], fields[9]
            if state == _TCP_LISTEN and f"socket:[{inode}]" in open_files:
                return int(local_address.rpartition(":")[2], 16)
    return None


def thread_folders(pid: int) -> list[str]:
    """Return the folders in /proc of the threads of a process and of its descendants."""
    found: list[str] = []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            found.append(str(thread))
            for child in read_proc(f"{thread}/children").split():
                found += thread_folders(int(child))
    return found


def _state(folder: str) -> str:
    # The line is "pid (command) state ...", and the command may hold anything.
    return read_proc(f"{folder}/stat").rpartition(") ")[2][:1]


def read_proc(path: str) -> str:
    """Return a file of /proc, or nothing if its process has ended or the system has no such file."""
    try:
        # Each turn calls this, and pathlib is several times slower.
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read().decode(errors="replace")
    except OSError:
        return ""
