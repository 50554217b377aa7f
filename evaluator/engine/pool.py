"""Worker processes: they use every core, and a case that kills one takes no other with it."""

import os
import select
import socket
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from evaluator.engine.interrupts import INTERRUPTED
from evaluator.engine.options import RunOptions, cores, freeze_gc, unfinished_result
from evaluator.engine.recordings import RecordingDraft, save_recording
from evaluator.engine.supervisor import KILL_WORKER, start_worker
from evaluator.engine.worker import Job
from evaluator.errors import InvalidInput
from evaluator.provider.live.upstreams import MAX_WAIT_SECONDS
from evaluator.provider.modes import mode_of
from evaluator.results.model import Result
from evaluator.results.stats import merge_trials
from evaluator.suite.model import Case

# A worker enforces the case's time itself. This is for one that is stuck beyond its own reach.
_SECONDS_OF_GRACE = 30
_SECONDS_TO_STOP = 2.0
# A worker ends up with its own copy of each case that it has read, which only its end gives back.
JOBS_A_WORKER = 1000


@dataclass
class _Worker:
    supervisor: BaseProcess
    connection: Connection
    job: Job | None = None
    deadline: float = 0.0
    jobs_done: int = 0


def _readable(sources: list[Any], seconds: float) -> list[Any]:
    poller = select.poll()
    for source in sources:
        poller.register(source, select.POLLIN)
    ready = dict(poller.poll(min(max(seconds, 0), 3600) * 1000))
    return [source for source in sources if source.fileno() in ready]


class Pool:
    def __init__(self, cases: Sequence[Case], options: RunOptions) -> None:
        self._cases = cases
        self._options = options
        self._waiting = deque(
            Job(number, trial + 1)
            for number, case in enumerate(cases)
            for trial in range(options.trials_of(case))
        )
        self._workers: list[_Worker] = []
        self._drafts: dict[int, dict[int, RecordingDraft]] = defaultdict(dict)
        self._interrupted = False

    def results(self, interrupt: socket.socket) -> Iterator[tuple[int, Result]]:
        """Each case's number and result, as they come. Every case gets one, even after an interrupt."""
        ended: dict[int, dict[int, Result]] = defaultdict(dict)
        for (number, trial), result in self._trials(interrupt):
            ended[number][trial] = result
            if len(ended[number]) == self._options.trials_of(self._cases[number]):
                yield number, self._whole(number, ended.pop(number))
        for number in dict.fromkeys(job.case for job in self._waiting):
            left = self._unfinished(number, INTERRUPTED)
            if begun := ended.get(number):
                trials = range(1, self._options.trials_of(self._cases[number]) + 1)
                left = self._whole(number, dict.fromkeys(trials, left) | begun)
            yield number, left  # One that never began has no trials to tell of, and time is short.

    def _whole(self, number: int, trials: dict[int, Result]) -> Result:
        whole = merge_trials([each for _, each in sorted(trials.items())])
        drafts = self._drafts.pop(number, None)
        return save_recording(self._cases[number], drafts, whole) if drafts else whole

    def _trials(self, interrupt: socket.socket) -> Iterator[tuple[Job, Result]]:
        freeze_gc()
        scratch = tempfile.TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True)
        with scratch:
            try:
                while busy := self._hand_out(Path(scratch.name)):
                    sources: list[Any] = [worker.connection for worker in busy]
                    seconds = min(worker.deadline for worker in busy) - time.monotonic()
                    ready = _readable(sources if self._interrupted else [*sources, interrupt], seconds)
                    if interrupt in ready:
                        self._interrupt()
                    for worker in busy:
                        if worker.connection in ready or worker.deadline <= time.monotonic():
                            yield self._collect(worker, worker.connection in ready)
            finally:
                self._shut_down()

    def _unfinished(self, number: int, why: str) -> Result:
        case = self._cases[number]
        return unfinished_result(case, why, mode_of(case, self._options.model) or "replay")

    def _hand_out(self, scratch: Path) -> list[_Worker]:
        jobs = 1 if self._options.port else self._options.jobs or cores()
        while self._waiting and not self._interrupted:
            idle = next((worker for worker in self._workers if worker.job is None), None)
            if idle and idle.jobs_done >= JOBS_A_WORKER:
                self._retire(idle)
                continue
            if idle is None and len(self._workers) >= jobs:
                break
            worker = idle or self._start(scratch)
            worker.job = self._waiting.popleft()
            worker.deadline = (
                time.monotonic() + 2 * self._cases[worker.job.case].config.timeout + _SECONDS_OF_GRACE
            )
            if self._options.model != "offline":
                worker.deadline += MAX_WAIT_SECONDS
            with suppress(OSError):
                worker.connection.send(worker.job)
        return [worker for worker in self._workers if worker.job is not None]

    def _start(self, scratch: Path) -> _Worker:
        self._workers.append(_Worker(*start_worker(self._cases, self._options, scratch)))
        return self._workers[-1]

    def _collect(self, worker: _Worker, has_spoken: bool) -> tuple[Job, Result]:
        job, worker.job = worker.job, None
        assert job is not None
        worker.jobs_done += 1
        why = "the evaluator was stuck in this case, and was stopped. Does a handler never end?"
        try:
            if has_spoken or worker.connection.poll():
                if isinstance(sent := worker.connection.recv(), InvalidInput):
                    raise sent
                result, draft = sent
                if draft and (job.trial == 1 or result.status != "passed"):  # No other is ever saved.
                    self._drafts[job.case][job.trial] = draft
                return job, result
        except (EOFError, OSError):
            why = "the evaluator's process died in this case. Does a handler exit, crash or fill the memory?"
        self._remove(worker)
        return job, self._unfinished(job.case, INTERRUPTED if self._interrupted else why)

    def _interrupt(self) -> None:
        self._interrupted = True
        self._dismiss()

    def _dismiss(self) -> None:
        for worker in self._workers:
            worker.deadline = time.monotonic() + _SECONDS_TO_STOP
            with suppress(OSError):
                worker.connection.send(None)

    def _retire(self, worker: _Worker) -> None:
        with suppress(OSError):
            worker.connection.send(None)
        worker.supervisor.join(_SECONDS_TO_STOP)
        self._remove(worker)

    def _remove(self, worker: _Worker) -> None:
        if worker.supervisor.pid and worker.supervisor.is_alive():
            os.kill(worker.supervisor.pid, KILL_WORKER)
            worker.supervisor.join(_SECONDS_OF_GRACE)
        worker.supervisor.kill()
        worker.supervisor.join()
        worker.connection.close()
        self._workers.remove(worker)

    def _shut_down(self) -> None:
        self._dismiss()
        for worker in list(self._workers):
            worker.supervisor.join(max(worker.deadline - time.monotonic(), 0))
            self._remove(worker)
