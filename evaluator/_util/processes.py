"""The machine's process tree, and the signals that ask a process to stop."""

import os
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def parent_pids() -> dict[int, int]:
    """Map the id of every process on the machine to its parent's."""
    if sys.platform != "linux":
        listing = subprocess.run(["ps", "-axo", "pid=,ppid="], capture_output=True).stdout
        return {int(pid): int(parent) for pid, parent in map(bytes.split, listing.splitlines())}
    found = {}
    for name in os.listdir("/proc"):  # noqa: PTH208
        if name.isdigit():
            with suppress(OSError, IndexError):  # The process has just ended.
                stat = Path(f"/proc/{name}/stat").read_bytes()
                # The line is "pid (command) state parent ...", and the command may hold anything.
                after_command = stat.rpartition(b")")[2]
                found[int(name)] = int(after_command.split()[1])
    return found


def descendant_pids() -> set[int]:
    """Return the ids of this process's children, their children, and so on."""
    children = defaultdict(list)
    for pid, parent in parent_pids().items():
        children[parent].append(pid)
    found = set()
    pending = children.pop(os.getpid(), [])
    while pending:
        pid = pending.pop()
        found.add(pid)
        pending += children.pop(pid, [])
    return found
