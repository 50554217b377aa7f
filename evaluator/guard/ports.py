"""Who listens on a port of this machine: one of the case's own processes, someone else, or nobody."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from evaluator.processes import descendants

Owner = Literal["own", "foreign", "nobody"]
_LISTENING = "0A"


def owner_of(port: int, *, udp: bool) -> Owner:
    if sys.platform != "linux":
        return _ask_lsof(port)
    sockets = {f"socket:[{inode}]" for inode in _inodes(port, udp)}
    if not sockets:
        return "nobody"
    for pid in descendants():
        with suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    if os.readlink(descriptor) in sockets:  # noqa: PTH115
                        return "own"
    return "foreign"


def _inodes(port: int, udp: bool) -> list[str]:
    found = []
    for table in ("udp", "udp6") if udp else ("tcp", "tcp6"):
        with suppress(OSError), Path("/proc/net", table).open() as lines:
            next(lines)
            for fields in map(str.split, lines):
                if not udp and fields[3] != _LISTENING:
                    break  # Listeners come first, and the rest may be very many.
                if int(fields[1].rpartition(":")[2], 16) == port:
                    found.append(fields[9])
    return found


def _ask_lsof(port: int) -> Owner:
    try:
        asked = subprocess.run(
            ["lsof", "-nt", f"-iTCP:{port}", "-sTCP:LISTEN"], capture_output=True, timeout=5
        )
    except (OSError, subprocess.TimeoutExpired):
        return "foreign"
    holders = {int(pid) for pid in asked.stdout.split()}
    return "own" if holders & descendants() else "foreign" if holders else "nobody"
