"""Starts the processes of one worker, and sees that none outlives its welcome."""

import asyncio
import os
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from evaluator.agents.child import ChildProcess
from evaluator.agents.environment import inherited_environment
from evaluator.agents.orphans import adopt_orphans, end_orphans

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
