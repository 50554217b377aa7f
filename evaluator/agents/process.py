"""Starts, reads and ends the processes of agents and hooks."""

import asyncio
import ctypes
import errno
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import termios
import threading
import tty
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from evaluator._util.processes import STOP_SIGNALS, parent_pids
from evaluator.agents.environment import inherited_environment

MAX_OUTPUT_BYTES = 10 * 1024 * 1024
_STDERR_KEPT = 16 * 1024
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_THIS_THREAD_ONLY = 0x20000000  # __WNOTHREAD
T = TypeVar("T")


class ChildProcess:
    """A running process, read through pipes that never block the event loop.

    It owns our ends of the three pipes. Whoever started the process calls `exited`.
    """

    def __init__(self, pid: int, stdin: int, stdout: int, stderr: int) -> None:
        self.pid = pid
        self.exit_code: int | None = None
        self.stdout = bytearray()
        self._stderr = bytearray()
        self._output_bytes = 0
        self._killed = False
        self._loop = asyncio.get_running_loop()
        self._changed = asyncio.Event()
        self._stdin: int | None = stdin
        self.stdin_inode = os.fstat(stdin).st_ino
        self._unsent = memoryview(b"")
        self._last_input = False
        self._outputs = {stdout: self.stdout, stderr: self._stderr}
        for descriptor in (stdin, stdout, stderr):
            os.set_blocking(descriptor, False)
        for descriptor in self._outputs:
            self._loop.add_reader(descriptor, self._read, descriptor)

    @property
    def output_exceeded(self) -> bool:
        """Whether it has printed more than the limit since stdout was last taken."""
        return self._output_bytes > MAX_OUTPUT_BYTES

    @property
    def usable(self) -> bool:
        """Whether it can serve another case."""
        return self.exit_code is None and not (self._killed or self.output_exceeded)

    @property
    def has_unread_input(self) -> bool:
        """Whether some of what was sent is still on its way to the process."""
        if self._stdin is None:
            return False
        in_pipe = fcntl.ioctl(self._stdin, termios.FIONREAD, bytes(4))
        return bool(self._unsent) or any(in_pipe)

    def exited(self, code: int) -> None:
        """Record the exit, and wake whoever waits."""
        # What it wrote is in the pipes by now. A daemon may hold them open, so their end isn't awaited.
        self.drain()
        self.exit_code = code
        self._changed.set()

    def drain(self) -> None:
        """Read what is in the pipes, without waiting for more."""
        for descriptor in list(self._outputs):
            while self._read(descriptor):
                pass

    async def wait(self, done: Callable[[], object] = lambda: False) -> None:
        """Wait until `done` holds, the process exits or its output passes the limit."""
        while not (done() or self.exit_code is not None or self.output_exceeded):
            self._changed.clear()
            await self._changed.wait()

    async def wait_for_exit(self) -> None:
        """Wait for the exit, however much was printed."""
        while self.exit_code is None:
            self._changed.clear()
            await self._changed.wait()

    def take_stdout(self, length: int | None = None) -> str:
        """Remove and return the first `length` bytes of stdout, or all of it."""
        text = self.stdout[:length].decode("utf-8-sig", "replace")
        del self.stdout[:length]
        self._output_bytes = len(self.stdout)
        return text

    @property
    def stderr_so_far(self) -> str:
        """The end of stderr, which is where an error's cause is."""
        return self._stderr.decode("utf-8", "replace")

    def take_stderr(self) -> str:
        """Remove and return what is kept of stderr."""
        text = self.stderr_so_far
        self._stderr.clear()
        return text

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Write to stdin without blocking, and close it afterwards if this is the `last` input."""
        self._unsent = memoryview(bytes(self._unsent) + data)
        self._last_input = last
        self._write()

    def kill(self) -> None:
        """Kill its process group, and close the pipes."""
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
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            data = b""  # This is how a terminal ends.
        if data:
            self._output_bytes += len(data)
            self._outputs[descriptor] += data
            del self._stderr[:-_STDERR_KEPT]
        else:
            self._close_output(descriptor)
        self._changed.set()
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


class StartError(Exception):
    """A process could not be started. The message says why, and what to do."""


@contextmanager
def open_pipes(terminal: bool = False) -> Iterator[tuple[list[int], list[int]]]:
    """Open the pipes for stdin, stdout and stderr, and yield the child's ends and ours.

    The child's ends are closed after the block. Ours stay open if it succeeds. With `terminal`, stdout is
    a pseudo-terminal, for which programs don't hold their output back.
    """
    child_stdin, our_stdin = os.pipe()
    our_stdout, child_stdout = _open_terminal() if terminal else os.pipe()
    our_stderr, child_stderr = os.pipe()
    theirs = [child_stdin, child_stdout, child_stderr]
    ours = [our_stdin, our_stdout, our_stderr]
    closing = theirs + ours
    try:
        yield theirs, ours
        closing = theirs
    finally:
        for descriptor in closing:
            os.close(descriptor)


def _open_terminal() -> tuple[int, int]:
    """Open a pseudo-terminal that passes bytes on unchanged, or a pipe if the system has none."""
    try:
        ours, theirs = os.openpty()
    except OSError:
        return os.pipe()
    tty.setraw(theirs)
    return ours, theirs


class Launcher:
    """Starts one worker's processes, and kills them when their case ends."""

    def __init__(self) -> None:
        adopt_orphans()
        self.environment = inherited_environment(os.environ)
        self._thread = ThreadPoolExecutor(1)
        self._running: dict[int, ChildProcess] = {}
        self._case_children: list[ChildProcess] = []
        self._persistent: list[ChildProcess] = []

    def run_on_agent_thread(self, function: Callable[[], T]) -> T:
        """Call a function on the thread that starts agents, which has the guard's seccomp filter."""
        return self._thread.submit(function).result()

    def start(
        self,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        *,
        guarded: bool = True,
        persistent: bool = False,
        pass_fds: Sequence[int] = (),
        terminal: bool = False,
    ) -> ChildProcess:
        """Start a process in a session of its own, so that its whole group can be killed.

        A `persistent` one outlives the case. Raises StartError.
        """
        with open_pipes(terminal) as (theirs, ours):
            start = partial(_popen, command, cwd, env, theirs, pass_fds)
            try:
                process = self.run_on_agent_thread(start) if guarded else start()
            except (OSError, ValueError) as error:
                raise StartError(_explain_start_error(error, command[0], cwd, env)) from None
        child = self._running[process.pid] = ChildProcess(process.pid, *ours)
        if persistent:
            self._persistent.append(child)
        else:
            self._case_children.append(child)
        self._watch(process, child)
        return child

    def adopt(self, child: ChildProcess) -> ChildProcess:
        """Take charge of a process of this case that someone else started."""
        self._case_children.append(child)
        return child

    async def end_case(self, *, persistent_too: bool = False) -> None:
        """Kill all that the case started, and the persistent processes that broke."""
        ending = [child for child in self._persistent if persistent_too or not child.usable]
        children = self._case_children + ending
        self._case_children = []
        self._persistent = [child for child in self._persistent if child not in ending]
        for child in children:
            child.kill()
        for child in children:
            await child.wait_for_exit()
        kill_orphans(keep=self._running)

    def _watch(self, process: subprocess.Popen[bytes], child: ChildProcess) -> None:
        """Tell `child` when its process exits: by a pidfd on Linux, and from a thread elsewhere."""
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
    command: Sequence[str], cwd: Path, env: Mapping[str, str], streams: Sequence[int], pass_fds: Sequence[int]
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
        pass_fds=pass_fds,
    )


def _explain_start_error(error: Exception, program: str, cwd: Path, env: Mapping[str, str]) -> str:
    if not cwd.is_dir():
        return f'there is no folder "{cwd}" to run it in'
    if isinstance(error, FileNotFoundError):
        if program == "python" and shutil.which("python3", path=env.get("PATH")):
            return 'there is no "python" on PATH. Write "python3", or activate your virtual environment'
        where = f"in {cwd}" if "/" in program else "on PATH"
        return f'there is no program "{program}" {where}'
    if isinstance(error, PermissionError):
        return f'"{program}" is not executable. Run chmod +x on it, or name its interpreter first'
    return str(getattr(error, "strerror", None) or error)


def continue_in_new_process() -> None:
    """Fork, and return only in the new process, which has none of the children that `exec` left to us.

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
        signal.signal(number, lambda received, _: os.kill(pid, received))
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)  # Unreaped, it can still be signalled.
    assert ended
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    os.waitpid(pid, 0)
    os._exit(ended.si_status if ended.si_code == os.CLD_EXITED else 128 + ended.si_status)


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent dies, such as a daemon. Linux only.

    Only for a process that we forked: any other may have children that aren't ours to end.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_orphans(keep: Collection[int] = ()) -> None:
    """Kill our children, except those in `keep`, and then the children that they leave to us."""
    while sys.platform == "linux" and _main_thread_has_children():
        orphans = [pid for pid, parent in parent_pids().items() if parent == os.getpid() and pid not in keep]
        killed = [pid for pid in orphans if _kill_and_reap(pid)]
        if not killed:
            return


def _main_thread_has_children() -> bool:
    # Orphans go to the main thread, while agents are started from another: the usual case needs no scan.
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT | _THIS_THREAD_ONLY)
    except ChildProcessError:
        return False
    return True


def _kill_and_reap(pid: int) -> bool:
    try:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    except OSError:
        return False
    return True
