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
from evaluator.evaluate.plan import Plan, cores, settle_collector, unfinished
from evaluator.importers.entry import Entry
from evaluator.processes import STOP_SIGNALS
from evaluator.results.model import Result
from evaluator.suite.model import Case

BATCH_ENTRIES, BATCH_CHARACTERS = 32, 1_000_000
Job = tuple[int, Entry]
CaseFor = Callable[[int, Entry], Case]
_DIED = "the evaluator's process died while it checked this conversation. Is memory short?"
_SECONDS_TO_STOP = 2.0
_shared: list[tuple[CaseFor, Plan]] = []


def judge_entries(
    entries: Iterable[Entry], case_for: CaseFor, plan: Plan, interrupt: socket.socket
) -> Iterator[Result]:
    """In order. `case_for` is given an entry's place and the entry.

    After an interrupt, the results end with an error for the first entry that was left.
    """
    jobs = plan.jobs or cores()
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pending: deque[tuple[list[Job], Future[list[Result]]]] = deque()
    left: list[Result] = []
    last_moment = cache(lambda: time.monotonic() + _SECONDS_TO_STOP)

    def collect(batch: list[Job], future: Future[list[Result]]) -> list[Result]:
        while not wait([future], 0.1).done:
            if was_interrupted() and time.monotonic() > last_moment():
                for worker in list(pool._processes.values()):  # Python 3.14 calls this kill_workers().
                    worker.kill()
        why = INTERRUPTED if was_interrupted() else _DIED
        return (None if future.exception() else future.result()) or _errors(batch, case_for, why)

    settle_collector()
    with ProcessPoolExecutor(jobs, context, _start, (case_for, plan)) as pool:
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


def _batches(entries: Iterable[Entry]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    size = 0
    for job in enumerate(entries):
        batch.append(job)
        size += job[1].size
        if len(batch) == BATCH_ENTRIES or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _errors(batch: list[Job], case_for: CaseFor, why: str) -> list[Result]:
    return [replace(unfinished(case_for(*job), why), model="trace") for job in batch]


def _start(case_for: CaseFor, plan: Plan) -> None:
    end_with_parent()
    signal.set_wakeup_fd(-1)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    _shared.append((case_for, plan))


def _judge(batch: list[Job]) -> list[Result]:
    case_for, plan = _shared[0]
    results = []
    for place, entry in batch:
        case = case_for(place, entry)
        try:
            results.append(plan.conclude(case, imported_trace(case, entry)))
        except Exception as error:
            why = f"the evaluator failed on this conversation ({type(error).__name__}: {error})"
            results += _errors([(place, entry)], case_for, why)
    return results
