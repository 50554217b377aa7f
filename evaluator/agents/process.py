"""Starts, reads and ends the processes of agents and hooks."""

import asyncio
import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from evaluator._util.processes import STOP_SIGNALS, parents
from evaluator.agents.environment import inherited_environment

# A running process, heard through pipes that never block the event loop.


MAX_OUTPUT_BYTES = 10 * 1024 * 1024
_STDERR_KEPT = 16 * 1024


class ChildProcess:
    """Owns the three descriptors. Whoever started the process calls `exited`."""

    def __init__(self, pid: int, stdin: int, stdout: int, stderr: int) -> None:
        self.pid = pid
        self.exit_code: int | None = None
        self.stdout = bytearray()
        self._stderr = bytearray()
        self._heard = 0
        self._killed = False
        self._loop = asyncio.get_running_loop()
        self._news = asyncio.Event()
        self._stdin: int | None = stdin
        self._unsent = memoryview(b"")
        self._last_input = False
        self._outputs = {stdout: self.stdout, stderr: self._stderr}
        for descriptor in (stdin, stdout, stderr):
            os.set_blocking(descriptor, False)
        for descriptor in self._outputs:
            self._loop.add_reader(descriptor, self._read, descriptor)

    @property
    def output_exceeded(self) -> bool:
        return self._heard > MAX_OUTPUT_BYTES

    @property
    def usable(self) -> bool:
        return self.exit_code is None and not (self._killed or self.output_exceeded)

    def exited(self, code: int) -> None:
        # What it wrote is in the pipes by now. A daemon may hold them open, so their end isn't awaited.
        self.drain()
        self.exit_code = code
        self._news.set()

    def drain(self) -> None:
        for descriptor in list(self._outputs):
            while self._read(descriptor):
                pass

    async def until(self, done: Callable[[], object] = bool) -> None:
        """Waits for `done`, an exit or a flood."""
        while not (done() or self.exit_code is not None or self.output_exceeded):
            self._news.clear()
            await self._news.wait()

    async def gone(self) -> None:
        while self.exit_code is None:
            self._news.clear()
            await self._news.wait()

    def take_stdout(self, length: int | None = None) -> str:
        text = self.stdout[:length].decode("utf-8-sig", "replace")
        del self.stdout[:length]
        self._heard = len(self.stdout)
        return text

    @property
    def stderr_so_far(self) -> str:
        """Its end, which is where the reason is."""
        return self._stderr.decode("utf-8", "replace")

    def take_stderr(self) -> str:
        text = self.stderr_so_far
        self._stderr.clear()
        return text

    def send(self, data: bytes, *, last: bool = False) -> None:
        self._unsent, self._last_input = memoryview(bytes(self._unsent) + data), last
        self._write()

    def kill(self) -> None:
        """Ends its process group, and stops listening."""
        if not self._killed:
            self._killed = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self.drain()
        self._close_stdin()
        for descriptor in list(self._outputs):
            self._close_output(descriptor)

    def _read(self, descriptor: int) -> bool:
        try:
            data = b"" if self.output_exceeded else os.read(descriptor, 65536)
        except BlockingIOError:
            return False
        if data:
            self._heard += len(data)
            self._outputs[descriptor] += data
            del self._stderr[:-_STDERR_KEPT]
        else:
            self._close_output(descriptor)
        self._news.set()
        return bool(data)

    def _write(self) -> None:
        if self._stdin is None:
            return
        try:
            while self._unsent:
                self._unsent = self._unsent[os.write(self._stdin, self._unsent) :]
        except BlockingIOError:
            self._loop.add_writer(self._stdin, self._write)
            return
        except BrokenPipeError:
            self._last_input = True
        self._loop.remove_writer(self._stdin)
        if self._last_input:
            self._close_stdin()

    def _close_stdin(self) -> None:
        if self._stdin is not None:
            self._loop.remove_writer(self._stdin)
            os.close(self._stdin)
            self._stdin = None

    def _close_output(self, descriptor: int) -> None:
        self._loop.remove_reader(descriptor)
        os.close(descriptor)
        del self._outputs[descriptor]


# Finding and ending the processes that left their group, as daemons do. Linux only.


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


# Starts the processes of one worker, and sees that none outlives its welcome.


T = TypeVar("T")


class CannotStart(Exception):
    """Its text says why, and what to do."""


@contextmanager
def open_streams() -> Iterator[tuple[list[int], list[int]]]:
    """A process's ends of its three pipes, and ours, which stay open if the block succeeds."""
    pipes = [os.pipe() for _ in range(3)]
    theirs, ours = [pipes[0][0], pipes[1][1], pipes[2][1]], [pipes[0][1], pipes[1][0], pipes[2][0]]
    closing = theirs + ours
    try:
        yield theirs, ours
        closing = theirs
    finally:
        for descriptor in closing:
            os.close(descriptor)


class Launcher:
    def __init__(self) -> None:
        adopt_orphans()
        self.environment = inherited_environment(os.environ)
        self._thread = ThreadPoolExecutor(1)
        self._running: dict[int, ChildProcess] = {}
        self._of_this_case: list[ChildProcess] = []
        self._lasting: list[ChildProcess] = []

    def on_agents_thread(self, function: Callable[[], T]) -> T:
        return self._thread.submit(function).result()

    def start(
        self,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        *,
        guarded: bool = True,
        persistent: bool = False,
        passing: Sequence[int] = (),
    ) -> ChildProcess:
        """In a session of its own, so that its whole group can be ended. Raises CannotStart."""
        with open_streams() as (theirs, ours):
            start = partial(_popen, command, cwd, env, theirs, passing)
            try:
                process = self.on_agents_thread(start) if guarded else start()
            except (OSError, ValueError) as error:
                raise CannotStart(_why_not(error, command[0], cwd, env)) from None
        child = self._running[process.pid] = ChildProcess(process.pid, *ours)
        (self._lasting if persistent else self._of_this_case).append(child)
        self._watch(process, child)
        return child

    def adopt(self, child: ChildProcess) -> ChildProcess:
        """A process of this case that someone else started."""
        self._of_this_case.append(child)
        return child

    async def end_case(self, *, persistent_too: bool = False) -> None:
        """Ends all that the case started, and the lasting processes that broke."""
        children = self._of_this_case + [each for each in self._lasting if persistent_too or not each.usable]
        self._of_this_case, self._lasting = [], [each for each in self._lasting if each not in children]
        for child in children:
            child.kill()
        for child in children:
            await child.gone()
        end_orphans(sparing=self._running)

    def _watch(self, process: subprocess.Popen[bytes], child: ChildProcess) -> None:
        loop = asyncio.get_running_loop()

        def reap(descriptor: int | None = None) -> None:
            if descriptor is not None:
                loop.remove_reader(descriptor)
                os.close(descriptor)
            del self._running[process.pid]
            child.exited(process.wait())

        def wait() -> None:
            process.wait()
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(reap)

        try:
            descriptor = os.pidfd_open(process.pid)
        except (AttributeError, OSError):
            threading.Thread(target=wait, daemon=True).start()
        else:
            loop.add_reader(descriptor, reap, descriptor)


def _popen(
    command: Sequence[str], cwd: Path, env: Mapping[str, str], streams: Sequence[int], passing: Sequence[int]
) -> subprocess.Popen[bytes]:
    stdin, stdout, stderr = streams
    return subprocess.Popen(
        command,
        cwd=cwd,
        env=env,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
        pass_fds=passing,
    )


def _why_not(error: Exception, program: str, cwd: Path, env: Mapping[str, str]) -> str:
    if not cwd.is_dir():
        return f'there is no folder "{cwd}" to run it in'
    if isinstance(error, FileNotFoundError):
        if program == "python" and shutil.which("python3", path=env.get("PATH")):
            return 'there is no "python" on PATH. Write "python3", or activate your virtual environment'
        return f'there is no program "{program}" ' + (f"in {cwd}" if "/" in program else "on PATH")
    if isinstance(error, PermissionError):
        return f'"{program}" is not executable. Run chmod +x on it, or name its interpreter first'
    return str(getattr(error, "strerror", None) or error)
