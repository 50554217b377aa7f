"""Finds out whether an agent waits for its stdin, from the system calls of its threads on Linux."""

import asyncio
import os
import platform
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from evaluator.agents.background import is_computing, read_proc, thread_folders

# The system calls that can wait for a descriptor, by their numbers on each kind of processor.
_CALLS = {
    "x86_64": {
        "read": (0, 19),
        "poll": (7,),
        "ppoll": (271,),
        "select": (23, 270),
        "epoll": (232, 281),
    },
    "aarch64": {"read": (63, 65), "ppoll": (73,), "select": (72,), "epoll": (22,)},
}
_CALL_NAMES = {
    str(number): name for name, numbers in _CALLS.get(platform.machine(), {}).items() for number in numbers
}
_POLL_ENTRY = struct.Struct("ihh")
_MAX_DESCRIPTORS = 1024
_NO_TIME_LIMIT = 0xFFFFFFFF  # -1 as a C int.
# So many empty reads in so many seconds suggest a loop that ignores the end of its input.
_SPIN_READS = 200
_SPIN_SECONDS = 0.25


class StdinState(Enum):
    """What an agent is doing about its stdin."""

    READING = auto()
    """Its main thread can't go on without input."""
    LISTENING = auto()
    """An event loop would take input, and has no timer or child process that could wake it."""
    MAYBE_LISTENING = auto()
    """It would take input, but something else may wake it first. Also the state where /proc can't tell."""
    COMPUTING = auto()
    """One of its threads is running."""
    ELSEWHERE = auto()
    """It sleeps, or waits for something else."""


def stdin_state(pid: int, pipe_inode: int) -> StdinState:
    """Return the state of a process and its descendants, whose stdin is the pipe with this inode."""
    threads = thread_folders(pid)
    calls = {thread: read_proc(f"{thread}/syscall").split() for thread in threads}
    if not (_CALL_NAMES and any(calls.values())):
        return StdinState.COMPUTING if is_computing(pid) else StdinState.MAYBE_LISTENING
    state = StdinState.ELSEWHERE
    for thread, call in calls.items():
        name = _CALL_NAMES.get(call[0]) if call else None
        if name is None:
            continue
        arguments = [int(word, 16) for word in call[1:]]
        if not any(_is_pipe(thread, number, pipe_inode) for number in _descriptors(thread, name, arguments)):
            continue
        state = _waiting_state(thread, name, arguments, threads)
        if state is StdinState.READING:
            return state
    return StdinState.COMPUTING if ["running"] in calls.values() else state


def _waiting_state(thread: str, call: str, arguments: list[int], threads: list[str]) -> StdinState:
    """Return the state of an agent with a thread that waits for stdin, by what else could wake it."""
    process = _process_of(thread)
    is_main_thread = thread.endswith(f"/{process}")
    if not is_main_thread or _has_time_limit(call, arguments):
        return StdinState.MAYBE_LISTENING
    with_descendants = set(map(_process_of, thread_folders(process)))
    others = set(map(_process_of, threads)) - with_descendants
    parents = {_process_of(folder) for folder in threads if read_proc(f"{folder}/children").strip()}
    # Each process above it has children. One that has none is its neighbour in a pipeline.
    if others - parents:
        return StdinState.MAYBE_LISTENING
    waits_only_for_stdin = call != "epoll" and len(list(_descriptors(thread, call, arguments))) == 1
    if waits_only_for_stdin:
        return StdinState.READING
    return StdinState.LISTENING if with_descendants == {process} else StdinState.MAYBE_LISTENING


def _process_of(thread: str) -> int:
    """Return the PID in a thread's folder, /proc/PID/task/TID."""
    return int(thread.split("/")[2])


def _has_time_limit(call: str, arguments: list[int]) -> bool:
    if call in ("poll", "epoll"):
        milliseconds = arguments[2 if call == "poll" else 3]
        return milliseconds & _NO_TIME_LIMIT != _NO_TIME_LIMIT
    if call in ("ppoll", "select"):
        pointer = arguments[2 if call == "ppoll" else 4]
        return pointer != 0
    return False


def _descriptors(thread: str, call: str, arguments: list[int]) -> Iterator[int]:
    """Yield the descriptors that a system call waits for."""
    if call == "read":
        yield arguments[0]
    elif call == "epoll":
        listing = read_proc(f"{thread}/fdinfo/{arguments[0]}")
        yield from map(int, re.findall(r"^tfd: +(\d+)", listing, re.MULTILINE))
    elif call == "select":
        count = min(arguments[0], _MAX_DESCRIPTORS)
        bits = int.from_bytes(_memory(thread, arguments[1], (count + 7) // 8), "little")
        yield from (number for number in range(count) if bits >> number & 1)
    else:
        size = min(arguments[1], _MAX_DESCRIPTORS) * _POLL_ENTRY.size
        yield from (entry[0] for entry in _POLL_ENTRY.iter_unpack(_memory(thread, arguments[0], size)))


def _memory(thread: str, address: int, size: int) -> bytes:
    """Read the list of descriptors that a thread gave to `select` or `poll`."""
    with suppress(OSError, OverflowError), Path(f"{thread}/mem").open("rb", buffering=0) as memory:
        data = os.pread(memory.fileno(), size, address)
        if len(data) == size:
            return data
    return b""


def _is_pipe(thread: str, descriptor: int, inode: int) -> bool:
    try:
        return str(Path(f"{thread}/fd/{descriptor}").readlink()) == f"pipe:[{inode}]"
    except OSError:
        return False


async def spins_on_end_of_input(pid: int, pipe_inode: int) -> bool:
    """Say whether an agent keeps reading a stdin that has ended.

    Many reads that bring nothing only suggest it. The proof is that it blocks once the pipe has a writer.
    """
    before = {thread: _read_counts(thread) for thread in thread_folders(pid)}
    await asyncio.sleep(_SPIN_SECONDS)
    for thread, (reads, size) in before.items():
        reads_now, size_now = _read_counts(thread)
        reads_in_vain = reads_now - reads >= _SPIN_READS and size_now == size
        if not (reads_in_vain and _is_pipe(thread, 0, pipe_inode)):
            continue
        with suppress(OSError), Path(f"{thread}/fd/0").open("wb", buffering=0):
            await asyncio.sleep(_SPIN_SECONDS)
            call = read_proc(f"{thread}/syscall").split()
            return len(call) > 1 and _CALL_NAMES.get(call[0]) == "read" and call[1] == "0x0"
    return False


def _read_counts(thread: str) -> tuple[int, int]:
    """Return how many reads a thread has made, and how many bytes they brought."""
    counts = dict(line.split(": ") for line in read_proc(f"{thread}/io").splitlines())
    return int(counts.get("syscr", 0)), int(counts.get("rchar", 0))
