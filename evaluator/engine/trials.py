"""Runs the trials of cases in the pool, and joins each case's trials into one result."""

import asyncio
import multiprocessing
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import uvloop

from evaluator._util.processes import STOP_SIGNALS
from evaluator.agents.base import Observations
from evaluator.engine.interrupts import INTERRUPTED
from evaluator.engine.options import RunOptions
from evaluator.engine.pipeline import Outcome, process_trace, unfinished_result
from evaluator.engine.pool import Lost, Pool, cores
from evaluator.engine.recordings import RecordingDraft, draft_recording, save_recording
from evaluator.engine.shared_values import SharedValues
from evaluator.errors import InvalidInput
from evaluator.provider.budget import CostBudget
from evaluator.provider.live.upstreams import MAX_WAIT_SECONDS
from evaluator.provider.modes import choose_mode
from evaluator.provider.pace import Pace
from evaluator.results.model import Result
from evaluator.results.stats import merge_trials
from evaluator.runner.mock_services import internal_error
from evaluator.runner.worker_context import WorkerContext
from evaluator.suite.model import Case
from evaluator.trace import ModelMode

# Each worker imports the agent's libraries again, which takes longer than the few cases of a probe.
_WARM_WORKERS = 2
_LOST_REASONS = {
    Lost.DIED: "the evaluator's process died in this case. Does a handler exit, crash or fill the memory?",
    Lost.STUCK: "the evaluator was stuck in this case, and was stopped. Does a handler never end?",
    Lost.INTERRUPTED: INTERRUPTED,
}


@dataclass(frozen=True)
class _Trial:
    """A job for a worker: a case's index among the run's, and which of its trials, from 1."""

    case: int
    number: int


@dataclass(frozen=True)
class _TrialOutcome:
    result: Result
    interrupted: bool = False
    draft: RecordingDraft | None = None
    observed: Observations | None = None


@dataclass(frozen=True)
class _Batch:
    """What a worker knows of the run that its trials belong to."""

    cases: Sequence[Case]
    options: RunOptions
    shared: SharedValues
    pace: Pace | None


class Workers:
    """Runs trials in worker processes. If they are `kept`, so are their fork servers and services.

    `observed` is what the last trial showed of its agent, beyond its trace.
    """

    def __init__(self, scratch: Path, *, kept: bool) -> None:
        self.observed = Observations()
        self._scratch = scratch
        self._kept = kept
        self._pool: Pool[_Trial, _TrialOutcome] | None = None
        self._runs = 0

    def run(self, cases: Sequence[Case], options: RunOptions) -> Iterator[tuple[Case, Outcome]]:
        """Yield each case with its outcome, as they end."""
        self._runs += 1
        shared = SharedValues(cases, self._scratch / f"private-{self._runs}")
        size = self._size(cases, options)
        pace = None
        if size is None and not self._kept and options.model != "offline":
            pace = Pace(self._scratch / "pace", cores())
            size = pace.most
            from evaluator.provider.live.client import warm_up  # An offline run needs no HTTP client.

            warm_up()
        batch = _Batch(cases, replace(options, workers=None), shared, pace)

        def time_allowed(trial: _Trial) -> float:
            return _time_allowed(cases[trial.case], options)

        trials = _trials(cases, options)
        pool = self._pool = self._pool or Pool(
            partial(_work, batch, self._scratch, self._kept),
            () if self._kept else trials,
            size=size,
            interrupt=options.interrupt,
            time_allowed=time_allowed,
            scratch=self._scratch,
            may_start=lambda running: pace is None or pace.allows_another(running),
        )
        ended: dict[int, dict[int, _TrialOutcome]] = defaultdict(dict)
        for trial, output in pool.run_more(batch, trials, size, time_allowed) if self._kept else pool.run():
            case = cases[trial.case]
            if isinstance(output, Lost):
                output = _lost_trial(case, output, options)
            self.observed = output.observed or Observations()
            ended[trial.case][trial.number] = output
            if len(ended[trial.case]) == _trial_count(case, options):
                yield case, _join_trials(case, ended.pop(trial.case))
        for index in dict.fromkeys(trial.case for trial in pool.unstarted()):
            yield cases[index], _interrupted_case(cases[index], ended[index], options)

    def close(self) -> None:
        """End the workers that were kept."""
        if self._pool:
            self._pool.close()

    def _size(self, cases: Sequence[Case], options: RunOptions) -> int | None:
        agents = [suite.agent for suite in {case.suite for case in cases} if suite.agent]
        if needs_one_worker(cases, options):
            return 1
        if self._kept and not options.jobs and any(agent.python or agent.http for agent in agents):
            return min(cores(), _WARM_WORKERS)
        return options.jobs


class OnDemandWorkers:
    """Runs the cases of one offline run, some at a time, as a caller asks for them.

    The workers know all the cases from the start, so they stay as warm as in an ordinary run.
    `private_file` is for SharedValues.
    """

    def __init__(self, cases: Sequence[Case], options: RunOptions, scratch: Path, private_file: Path) -> None:
        self._batch = _Batch(cases, options, SharedValues(cases, private_file), pace=None)
        self._indexes = {case: index for index, case in enumerate(cases)}
        self._size = 1 if needs_one_worker(cases, options) else options.jobs
        self._pool: Pool[_Trial, _TrialOutcome] = Pool(
            partial(_work, self._batch, scratch, False),
            (),
            size=self._size,
            interrupt=options.interrupt,
            scratch=scratch,
        )

    def run(self, chosen: Sequence[Case]) -> Iterator[tuple[Case, Outcome]]:
        """Yield each case with its outcome, as they end. One with a trial that never started has none."""
        cases, options = self._batch.cases, self._batch.options
        trials = (
            _Trial(self._indexes[case], number)
            for case in chosen
            for number in range(1, _trial_count(case, options) + 1)
        )
        ended: dict[int, dict[int, _TrialOutcome]] = defaultdict(dict)
        for trial, output in self._pool.run_more(None, trials, self._size, self._time_allowed):
            case = cases[trial.case]
            if isinstance(output, Lost):
                output = _lost_trial(case, output, options)
            ended[trial.case][trial.number] = output
            if len(ended[trial.case]) == _trial_count(case, options):
                yield case, _join_trials(case, ended.pop(trial.case))

    def drop_unstarted(self) -> None:
        """Start no more of the chosen cases."""
        self._pool.drop_unstarted()

    def close(self) -> None:
        """End the workers, and their agents. A later `run` starts new ones."""
        self._pool.close()

    def _time_allowed(self, trial: _Trial) -> float:
        return _time_allowed(self._batch.cases[trial.case], self._batch.options)


def needs_one_worker(cases: Sequence[Case], options: RunOptions) -> bool:
    """Tell whether a fixed port lets only one case run at a time."""
    agents = [suite.agent for suite in {case.suite for case in cases} if suite.agent]
    return bool(options.port) or any(agent.has_fixed_port for agent in agents)


@contextmanager
def keep_warm(options: RunOptions) -> Iterator[RunOptions]:
    """Give options whose runs share their workers, so that an agent's libraries are imported only once.

    The runs must have the same `port` and `max_cost`.
    """
    with _new_workers(kept=True) as workers:
        yield replace(options, workers=workers)


def run_trials(cases: Sequence[Case], options: RunOptions) -> Iterator[tuple[Case, Outcome]]:
    """Yield each case with its outcome, as they end. Every case gets one, even after an interrupt."""
    with nullcontext(options.workers) if options.workers else _new_workers(kept=False) as workers:
        yield from workers.run(cases, options)


@contextmanager
def _new_workers(*, kept: bool) -> Iterator[Workers]:
    with (
        tempfile.TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True) as scratch,
        closing(Workers(Path(scratch), kept=kept)) as workers,
    ):
        yield workers


def _trials(cases: Sequence[Case], options: RunOptions) -> Iterator[_Trial]:
    for index, case in enumerate(cases):
        for number in range(1, _trial_count(case, options) + 1):
            yield _Trial(index, number)


def _trial_count(case: Case, options: RunOptions) -> int:
    return options.trials or case.config.trials


def _time_allowed(case: Case, options: RunOptions) -> float:
    seconds = 2 * case.config.timeout  # The conversation and `verify` each get the whole timeout.
    if case.suite.agent and case.suite.agent.is_persistent:
        seconds *= 3  # So does `settle`, and the case may run twice.
    checks = sum(bool(expected.check) for _, expected in case.expectations)
    seconds += (bool(case.config.teardown) + checks) * case.config.timeout
    if options.model != "offline":
        seconds += MAX_WAIT_SECONDS
    return seconds


def _mode(case: Case, options: RunOptions) -> ModelMode:
    # A case has no mode only if its recording was deleted during the run. The replay then says so.
    return choose_mode(case, options.model) or "replay"


def _lost_trial(case: Case, lost: Lost, options: RunOptions) -> _TrialOutcome:
    result = unfinished_result(case, _LOST_REASONS[lost], _mode(case, options))
    return _TrialOutcome(result, interrupted=lost is Lost.INTERRUPTED)


def _interrupted_case(case: Case, ended: dict[int, _TrialOutcome], options: RunOptions) -> Outcome:
    """Return the outcome of a case with trials that never started."""
    unstarted = _lost_trial(case, Lost.INTERRUPTED, options)
    if not ended:
        return Outcome(unstarted.result, interrupted=True)  # Listing every trial would delay the report.
    numbers = range(1, _trial_count(case, options) + 1)
    return _join_trials(case, dict.fromkeys(numbers, unstarted) | ended)


def _join_trials(case: Case, trials: dict[int, _TrialOutcome]) -> Outcome:
    """Merge a case's trials, given by number, and save its recording if there is one to save."""
    result = merge_trials([trials[number].result for number in sorted(trials)])
    drafts = {number: trial.draft for number, trial in trials.items() if trial.draft}
    outcome = save_recording(case, drafts, result) if drafts else Outcome(result)
    return replace(outcome, interrupted=any(trial.interrupted for trial in trials.values()))


def _work(batch: _Batch, scratch: Path, kept: bool, connection: Connection) -> None:
    uvloop.run(_TrialWorker(batch, scratch, kept, connection).run())


class _TrialWorker:
    """The worker's side: receives a trial, runs and judges it, and sends back the outcome."""

    def __init__(self, batch: _Batch, scratch: Path, kept: bool, connection: Connection) -> None:
        self._batch = batch
        self._scratch = scratch
        self._kept = kept
        self._connection = connection
        max_cost = batch.options.max_cost
        self._budget = None if max_cost is None else CostBudget(scratch / "spent", max_cost)
        self._trials: asyncio.Queue[_Trial | None] = asyncio.Queue()
        self._stopping = False

    async def run(self) -> None:
        options = self._batch.options
        context = WorkerContext(
            self._scratch,
            options.guard,
            options.port or 0,
            budget=self._budget,
            pace=self._batch.pace,
            keeps_warm=self._kept,
        )
        async with context:
            self._listen(context)
            while trial := await self._trials.get():
                case = self._batch.cases[trial.case]
                mode = _mode(case, self._batch.options)
                try:
                    outcome = await self._run_trial(context, case, mode, trial.number)
                except InvalidInput as error:
                    self._connection.send(error)
                    return
                except Exception as error:
                    outcome = _TrialOutcome(unfinished_result(case, internal_error(error).message, mode))
                if self._batch.pace:
                    self._batch.pace.report_end()
                self._connection.send(replace(outcome, observed=context.observed) if self._kept else outcome)

    async def _run_trial(
        self, context: WorkerContext, case: Case, mode: ModelMode, number: int
    ) -> _TrialOutcome:
        options = self._batch.options
        if mode == "live" and self._budget and (reason := self._budget.exhausted_reason()):
            return _TrialOutcome(unfinished_result(case, f"the case was not started: {reason}", mode))
        trace = await context.run(case, mode, options.flags)
        other_cases = self._batch.shared.exchange(case, trace)
        result = process_trace(case, trace, options, number, other_cases)
        # A leak stands: a new process would have forgotten what it leaked.
        if result.findings and not any(finding.check == "leak" for finding in result.findings):
            faulted = {finding.event for finding in result.findings}
            if alone := await context.rule_out_late_calls(case, trace, faulted, options.flags):
                result = process_trace(case, alone, options, number, other_cases)
        draft = None
        may_be_saved = number == 1 or result.status != "passed"
        if options.model == "record" and mode == "live" and may_be_saved:
            draft = draft_recording(case, context.last_capture, trace, result)
        # A request to stop may come just too late to cut the trial short, and then leaves no error.
        has_error = any(finding.check == "evaluation_error" for finding in result.findings)
        return _TrialOutcome(result, self._stopping and has_error, draft)

    def _listen(self, context: WorkerContext) -> None:
        """Queue the trials that arrive. A stop signal, None, or the supervisor's end stops the worker."""
        loop = asyncio.get_running_loop()
        descriptor = self._connection.fileno()
        supervisor = multiprocessing.parent_process()
        assert supervisor

        def stop() -> None:
            loop.remove_reader(supervisor.sentinel)
            loop.remove_reader(descriptor)
            self._stopping = True
            context.interrupt(INTERRUPTED)
            self._trials.put_nowait(None)

        def receive() -> None:
            try:
                trial = self._connection.recv()
            except (EOFError, OSError):
                trial = None
            if trial is None:
                stop()
            elif isinstance(trial, _Batch):
                self._batch = trial
            else:
                self._trials.put_nowait(trial)

        loop.add_reader(descriptor, receive)
        os.set_blocking(descriptor, True)  # uvloop has switched it, and a long result would be cut.
        loop.add_reader(supervisor.sentinel, stop)
        for number in STOP_SIGNALS:
            loop.add_signal_handler(number, stop)
