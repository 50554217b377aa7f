"""Files of recorded conversations to a Report."""

import multiprocessing
import os
import select
import signal
import socket
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from evaluator._util.processes import STOP_SIGNALS
from evaluator._util.timeout import TimeLimitExceeded, time_limit
from evaluator.engine.interrupts import INTERRUPTED, interrupts, was_interrupted
from evaluator.engine.options import RunOptions, cores, freeze_gc, unfinished_result
from evaluator.engine.worker import end_with_parent
from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, invalid
from evaluator.importers.entry import Entry
from evaluator.importers.reader import Reference, entries, find_entries
from evaluator.importers.to_trace import Patterns, UnreadableLog
from evaluator.results.gate import build_report, with_mistakes
from evaluator.results.model import Result
from evaluator.results.report import Report
from evaluator.suite.builder import case_of_defaults
from evaluator.suite.expressions import EvaluationError
from evaluator.suite.loader import load_suite
from evaluator.suite.model import Case, Suite
from evaluator.tools.backend import validate_call
from evaluator.trace import Problem, ToolCall, Trace

# A recorded conversation to the trace of a case, with the suite's rules applied to its calls.


def suite_for_logs(path: Path) -> Suite:
    """Raises InvalidInput."""
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        message = "there is no such file or folder. Name the suite whose rules apply with --suite PATH."
        raise invalid(message, Source(display_path(path)))
    return load_suite(path)


def entries_of(cases: list[Case]) -> dict[Case, Entry]:
    """The conversation of each case that names one. Raises InvalidInput."""
    named = {
        case: Reference(case.config.trace, case.config.at("trace").folder, case.config.at("trace"))
        for case in cases
        if case.config.trace
    }
    return dict(zip(named, find_entries(list(named.values())), strict=True))


def imported_trace(case: Case, entry: Entry) -> Trace:
    """A conversation that can't be read gives a trace that says why."""
    keys = case.suite.config
    try:
        trace = entry.trace(Patterns(keys.error_pattern, keys.declined_pattern))
    except UnreadableLog as error:
        message = f"the conversation on line {entry.source.line} can't be read: {error}"
        file, line = entry.source
        problem = Problem(n=1, check="evaluation_error", message=message, file=file, line=line)
        return Trace(case=case.id, suite=case.suite.name, model="trace", events=(problem,))
    return replace(_ruled(case, trace), case=case.id, suite=case.suite.name)


def _ruled(case: Case, trace: Trace) -> Trace:
    events = list(trace.events)
    succeeded: set[str] = set()
    errors: dict[str, Source] = {}
    for place, call in enumerate(events):
        if not isinstance(call, ToolCall):
            continue
        refusal = None
        if call.name in case.suite.tools:
            known = {} if "args" in call.unrecorded else {"args": call.args}
            try:
                with time_limit(case.config.timeout):
                    refusal = validate_call(case, call.name, known, succeeded)
            except EvaluationError as error:
                errors[str(error)] = error.source
            except TimeLimitExceeded:
                errors[f"the rules of {call.name} did not end in the case's time"] = case.source
        # One of our own traces may hold a refusal that was made with the state at hand. That one stands.
        if refusal and call.refused != "unauthorized_call":
            events[place] = replace(
                call, refused=refusal.kind, reason=refusal.reason, refusal_cause=refusal.cause
            )
        elif call.refused in ("unknown_tool", "invalid_arguments"):
            events[place] = replace(call, refused=None, reason=None, refusal_cause=None)
        if call.ok:
            succeeded.add(call.name)
    for message, (file, line) in errors.items():
        n, turn = len(events) + 1, events[-1].turn
        events.append(
            Problem(n=n, turn=turn, check="evaluation_error", message=message, file=file, line=line)
        )
    return replace(trace, events=tuple(events))


# Judging recorded conversations on every core, with only a few batches in memory at a time.


BATCH_ENTRIES, BATCH_CHARACTERS = 32, 1_000_000
LogJob = tuple[int, Entry]
CaseFor = Callable[[int, Entry], Case]
_DIED = "the evaluator's process died while it checked this conversation. Did it run out of memory?"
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


# Files of recorded conversations to a Report.


def check_files(
    files: Sequence[str], suite: Suite, options: RunOptions, on_result: Callable[[Result], None]
) -> Report:
    """Each of `files` is a path, or FILE#ID. One that can't be read doesn't keep the others from a check."""
    started = time.monotonic()
    errors: list[Diagnostic] = []
    results = []
    case_for = partial(_case, case_of_defaults(suite), len(files) > 1)
    with interrupts() as interrupt:
        for result in judge_entries(_dedupe_ids(_entries(files, errors)), case_for, options, interrupt):
            results.append(result)
            on_result(result)
    if errors and not results:
        raise InvalidInput(errors)
    rate = suite.config.gate.min_pass_rate if options.min_pass_rate is None else options.min_pass_rate
    report = build_report(
        results, min_pass_rates={suite.name: rate}, seconds=round(time.monotonic() - started, 3)
    )
    return with_mistakes(report, InvalidInput(errors)) if errors else report


def check_cases(cases: list[Case], options: RunOptions, interrupt: socket.socket) -> dict[Case, Result]:
    """For cases with a `trace`. Raises InvalidInput."""
    found = entries_of(cases)
    results = list(judge_entries(found.values(), partial(_case_at, cases), options, interrupt))
    results += (unfinished_result(case, INTERRUPTED) for case in cases[len(results) :])
    return dict(zip(cases, results, strict=True))


def _case_at(cases: list[Case], place: int, _: Entry) -> Case:
    return cases[place]


def _entries(files: Sequence[str], errors: list[Diagnostic]) -> Iterator[Entry]:
    for written in dict.fromkeys(files):
        reference = Reference(written, Path(), UNKNOWN_SOURCE)
        file, wanted = reference.split()
        try:
            yield from entries(file) if wanted is None else _named(reference, file, wanted)
        except InvalidInput as error:
            errors += error.errors


def _named(reference: Reference, file: Path, wanted: str) -> Iterator[Entry]:
    """All that have the id, since a result's command is written before a later one repeats it."""
    found = (entry for entry in entries(file) if entry.id == wanted)
    if os.path.isfile(file) and (first := next(found, None)):  # noqa: PTH113 (never raises)
        yield first
        yield from found
    else:
        yield from find_entries([reference])


def _dedupe_ids(found: Iterator[Entry]) -> Iterator[Entry]:
    """A repeated id gains its file, and then a count, so that no two results share a name."""
    taken: dict[str, int] = {}
    for entry in found:
        name = entry.id
        if name in taken:
            name = f"{entry.source.file}#{entry.id}"
        while name in taken:
            taken[name] += 1
            name = f"{name} ({taken[name]})"
        taken[name] = 1
        yield entry if name == entry.id else replace(entry, alias=name)


def _case(model: Case, many_files: bool, _: int, entry: Entry) -> Case:
    reference, name = f"{entry.source.file}#{entry.id}", entry.alias or entry.id
    title = reference if name.isdigit() or (many_files and not entry.alias) else name
    return replace(model, id=name, title=title, source=entry.source, reference=reference)
