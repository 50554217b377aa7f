"""A pool of worker processes. They use every core, and a job that kills one takes no other with it.

The standard library's pools can't end one stuck job, or what that job started. Here each worker runs
under a supervisor process, which adopts the worker's orphans and ends them. The pool's own process may
have other children, so it adopts and kills none.
"""

import gc
import math
import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Generic, TypeVar

from evaluator._util.processes import STOP_SIGNALS, descendant_pids
from evaluator.agents.process import adopt_orphans, kill_orphans
from evaluator.engine.interrupts import Interrupt
from evaluator.errors import InvalidInput

# A worker enforces a job's time itself. The grace is for one that is too stuck to do so.
_GRACE_SECONDS = 30
_SECONDS_TO_STOP = 2.0
_INTERRUPT_POLL_SECONDS = 0.05
_PARENT_POLL_SECONDS = 0.5
# A worker ends up with its own copy of each case that it has read, and frees them only when it exits.
MAX_JOBS_PER_WORKER = 1000
_KILL_WORKER = signal.SIGUSR1
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")

Job = TypeVar("Job")
Output = TypeVar("Output")
WorkerMain = Callable[[Connection], None]


class Lost(Enum):
    """Why a job has no output."""

    DIED = auto()
    STUCK = auto()
    INTERRUPTED = auto()


@dataclass(eq=False)
class _Worker(Generic[Job]):
    supervisor: BaseProcess
    connection: Connection
    job: Job | None = None
    deadline: float = 0.0
    jobs_done: int = 0
    briefing: object = None

    def send(self, message: object) -> None:
        with suppress(OSError):  # A dead worker is noticed when its output is read.
            self.connection.send(message)

    def ask_to_stop(self) -> None:
        self.deadline = time.monotonic() + _SECONDS_TO_STOP
        self.send(None)


def cores() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool(Generic[Job, Output]):
    """Runs jobs in up to `size` workers, by default one a core.

    `main` runs in each worker. It receives jobs until it gets None, and sends one output for each, or an
    InvalidInput that ends the run. `jobs` is read just one ahead, so it may be long and lazy.
    `may_start` is asked before each job, with the number that run. `time_allowed` gives a job's seconds.
    `scratch` is removed if this process is killed.
    """

    def __init__(
        self,
        main: WorkerMain,
        jobs: Iterable[Job],
        *,
        size: int | None,
        interrupt: Interrupt,
        time_allowed: Callable[[Job], float] = lambda _: math.inf,
        scratch: Path | None = None,
        may_start: Callable[[int], bool] = lambda _: True,
    ) -> None:
        self._main = main
        self._may_start = may_start
        self._jobs = iter(jobs)
        self._next_job = next(self._jobs, None)
        self._size = size or cores()
        self._interrupt = interrupt
        self._time_allowed = time_allowed
        self._scratch = scratch
        self._workers: list[_Worker[Job]] = []
        self._stopping = False
        self._briefing: object = None

    def run(self) -> Iterator[tuple[Job, Output | Lost]]:
        """Yield each job with its output, as they end. After an interrupt, no further job starts."""
        try:
            yield from self._run_jobs()
        finally:
            self.close()

    def run_more(
        self, briefing: object, jobs: Iterable[Job], size: int | None, time_allowed: Callable[[Job], float]
    ) -> Iterator[tuple[Job, Output | Lost]]:
        """Run other jobs as `run` does, but keep the workers until `close`.

        A worker is sent `briefing` before its first of these jobs, and doesn't answer it.
        """
        self._briefing = briefing
        self._jobs = iter(jobs)
        self._next_job = next(self._jobs, None)
        self._size = size or cores()
        self._time_allowed = time_allowed
        try:
            yield from self._run_jobs()
        except BaseException:
            self.close()  # Some may still be busy.
            raise

    def close(self) -> None:
        """End the workers, and all that they started."""
        self._stop_workers()
        for worker in list(self._workers):
            self._remove_when_stopped(worker)
        self._stopping = False

    def _run_jobs(self) -> Iterator[tuple[Job, Output | Lost]]:
        while busy := self._hand_out_jobs():
            ready = wait([worker.connection for worker in busy], _INTERRUPT_POLL_SECONDS)
            if self._interrupt.is_set():
                self._stop_workers()
            for worker in busy:
                if worker.connection in ready or worker.deadline <= time.monotonic():
                    yield self._collect(worker, is_ready=worker.connection in ready)

    def unstarted(self) -> Iterator[Job]:
        """Yield the jobs that an interrupt kept from starting."""
        if self._next_job is not None:
            yield self._next_job
            yield from self._jobs

    def drop_unstarted(self) -> None:
        """Start no more of these jobs. Those that run go on to their end."""
        self._next_job = None

    def _hand_out_jobs(self) -> list[_Worker[Job]]:
        """Give a job to every worker that is free, and return all that are busy."""
        while self._next_job is not None and not self._interrupt.is_set():
            running = sum(worker.job is not None for worker in self._workers)
            worker = self._free_worker() if not running or self._may_start(running) else None
            if worker is None:
                break
            if worker.briefing is not self._briefing:
                worker.briefing = self._briefing
                worker.send(self._briefing)
            worker.job = self._next_job
            worker.deadline = time.monotonic() + self._time_allowed(worker.job) + _GRACE_SECONDS
            worker.send(worker.job)
            self._next_job = next(self._jobs, None)
        return [worker for worker in self._workers if worker.job is not None]

    def _free_worker(self) -> _Worker[Job] | None:
        for worker in self._workers[: self._size]:
            if worker.job is not None:
                continue
            if worker.jobs_done < MAX_JOBS_PER_WORKER:
                return worker
            worker.ask_to_stop()
            self._remove_when_stopped(worker)
        if len(self._workers) < self._size:
            return self._start_worker()
        return None

    def _start_worker(self) -> _Worker[Job]:
        ours, theirs = _CONTEXT.Pipe()
        supervisor = _CONTEXT.Process(target=_supervise, args=(self._main, theirs, self._scratch))
        supervisor.start()
        theirs.close()
        self._workers.append(_Worker(supervisor, ours))
        return self._workers[-1]

    def _collect(self, worker: _Worker[Job], *, is_ready: bool) -> tuple[Job, Output | Lost]:
        job = worker.job
        assert job is not None
        worker.job = None
        worker.jobs_done += 1
        try:
            output = worker.connection.recv() if is_ready or worker.connection.poll() else Lost.STUCK
        except (EOFError, OSError):
            output = Lost.DIED
        if isinstance(output, InvalidInput):
            raise output
        if isinstance(output, Lost):
            self._remove(worker)
            if self._stopping:
                return job, Lost.INTERRUPTED
        return job, output

    def _stop_workers(self) -> None:
        if not self._stopping:
            self._stopping = True
            for worker in self._workers:
                worker.ask_to_stop()

    def _remove_when_stopped(self, worker: _Worker[Job]) -> None:
        worker.supervisor.join(max(worker.deadline - time.monotonic(), 0))
        self._remove(worker)

    def _remove(self, worker: _Worker[Job]) -> None:
        """Has the supervisor kill the worker, and gives it time to end what the worker left."""
        if worker.supervisor.pid and worker.supervisor.is_alive():
            os.kill(worker.supervisor.pid, _KILL_WORKER)
            worker.supervisor.join(_GRACE_SECONDS)
        worker.supervisor.kill()
        worker.supervisor.join()
        worker.connection.close()
        self._workers.remove(worker)


def _supervise(main: WorkerMain, connection: Connection, scratch: Path | None) -> None:
    """Run in the supervisor: start the worker, wait for it, and end what it leaves behind."""
    # The collector then skips what was inherited, and so copies none of the pages shared with the parent.
    gc.freeze()
    gc.set_threshold(2000, 20, 20)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)  # Ctrl-C reaches us too, and we must outlive the worker.
    adopt_orphans()
    worker = _CONTEXT.Process(target=_work, args=(main, connection))
    worker.start()
    connection.close()
    signal.signal(_KILL_WORKER, lambda *_: worker.kill())
    _exit_with_parent(scratch)
    worker.join()
    kill_orphans()
    _exit_if_orphaned(scratch)


def _work(main: WorkerMain, connection: Connection) -> None:
    """Run in the worker."""
    _exit_with_parent()
    with suppress(ConnectionError, EOFError):  # The pool has gone.
        main(connection)
    _exit_if_orphaned()


def _exit_with_parent(scratch: Path | None = None) -> None:
    """Watch for the parent to be killed. It uses a thread, since a tool handler may hold the main one."""

    def watch() -> None:
        while not _is_orphaned():
            time.sleep(_PARENT_POLL_SECONDS)
        _exit_if_orphaned(scratch)

    threading.Thread(target=watch, daemon=True).start()


def _exit_if_orphaned(scratch: Path | None = None) -> None:
    """End this process and all that it started, if nobody is left to do so."""
    if not _is_orphaned():
        return
    killed: set[int] = set()
    while alive := descendant_pids() - killed:
        for pid in alive:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        killed |= alive
        if not Path("/proc").exists():
            break  # Each search starts a `ps`, which it then finds.
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _is_orphaned() -> bool:
    return os.getppid() != getattr(multiprocessing.parent_process(), "pid", None)
