"""Judging recorded conversations on every core, with only a few batches in memory at a time."""

import multiprocessing
import select
import signal
import socket
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from evaluator.evaluate.imported import imported_trace
from evaluator.evaluate.interrupts import INTERRUPTED, was_interrupted
from evaluator.evaluate.lifeline import end_with_parent
from evaluator.evaluate.plan import RunOptions, cores, freeze_gc, unfinished_result
from evaluator.importers.entry import Entry
from evaluator.processes import STOP_SIGNALS
from evaluator.results.model import Result
from evaluator.suite.model import Case

BATCH_ENTRIES, BATCH_CHARACTERS = 32, 1_000_000
LogJob = tuple[int, Entry]
CaseFor = Callable[[int, Entry], Case]
_DIED = "the evaluator's process died while it checked this conversation. Is memory short?"
_SECONDS_TO_STOP = 2.0
_shared: list[tuple[CaseFor, RunOptions]] = []


def judge_entries(
    entries: Iterable[Entry], case_for: CaseFor, options: RunOptions, interrupt: socket.socket
) -> Iterator[Result]:
    """In order. `case_for` is given an entry's place and the entry.

    After an interrupt, the results end with an error for the first entry that was left.
    """
    jobs = options.jobs or cores()
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pending: deque[tuple[list[LogJob], Future[list[Result]]]] = deque()
    left: list[Result] = []
    last_moment = cache(lambda: time.monotonic() + _SECONDS_TO_STOP)

    def collect(batch: list[LogJob], future: Future[list[Result]]) -> list[Result]:
        while not wait([future], 0.1).done:
            if was_interrupted() and time.monotonic() > last_moment():
                for worker in list(pool._processes.values()):  # Python 3.14 calls this kill_workers().
                    worker.kill()
        why = INTERRUPTED if was_interrupted() else _DIED
        return (None if future.exception() else future.result()) or _errors(batch, case_for, why)

    freeze_gc()
    with ProcessPoolExecutor(jobs, context, _start, (case_for, options)) as pool:
        for batch in _batches(entries):
            if select.select([interrupt], [], [], 0)[0]:
                left = _errors(batch[:1], case_for, f"{INTERRUPTED}, and none after it was checked")
                break
            future: Future[list[Result]] = Future()
            future.set_result([])
            with suppress(RuntimeError):  # The pool is broken.
                future = pool.submit(_judge, batch)
            pending.append((batch, future))
            if len(pending) > 2 * jobs:
                yield from collect(*pending.popleft())
        for batch, future in pending:
            yield from collect(batch, future)
    yield from left


def _batches(entries: Iterable[Entry]) -> Iterator[list[LogJob]]:
    batch: list[LogJob] = []
    size = 0
    for job in enumerate(entries):
        batch.append(job)
        size += job[1].size
        if len(batch) == BATCH_ENTRIES or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _errors(batch: list[LogJob], case_for: CaseFor, why: str) -> list[Result]:
    return [replace(unfinished_result(case_for(*job), why), model="trace") for job in batch]


def _start(case_for: CaseFor, options: RunOptions) -> None:
    end_with_parent()
    signal.set_wakeup_fd(-1)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    _shared.append((case_for, options))


def _judge(batch: list[LogJob]) -> list[Result]:
    case_for, options = _shared[0]
    results = []
    for place, entry in batch:
        case = case_for(place, entry)
        try:
            results.append(options.conclude(case, imported_trace(case, entry)))
        except Exception as error:
            why = f"the evaluator failed on this conversation ({type(error).__name__}: {error})"
            results += _errors([(place, entry)], case_for, why)
    return results
