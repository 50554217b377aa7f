"""The machine's process tree, and the signals that ask a process to stop."""

import os
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def parents() -> dict[int, int]:
    """Every process's parent."""
    if sys.platform != "linux":
        listing = subprocess.run(["ps", "-axo", "pid=,ppid="], capture_output=True).stdout
        return {int(pid): int(parent) for pid, parent in map(bytes.split, listing.splitlines())}
    found = {}
    for name in os.listdir("/proc"):  # noqa: PTH208
        if name.isdigit():
            with suppress(OSError, IndexError):
                found[int(name)] = int(Path(f"/proc/{name}/stat").read_bytes().rpartition(b")")[2].split()[1])
    return found


def descendants() -> set[int]:
    children = defaultdict(list)
    for pid, parent in parents().items():
        children[parent].append(pid)
    found = list(children.pop(os.getpid(), ()))
    for pid in found:
        found += children.pop(pid, ())
    return set(found)
