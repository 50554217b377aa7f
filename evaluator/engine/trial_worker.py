"""The worker's side of a run: receives trials, runs and judges them, and sends back their outcomes."""

import asyncio
import multiprocessing
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path

import uvloop

from evaluator._util.processes import STOP_SIGNALS
from evaluator.agents.base import Observations
from evaluator.engine.interrupts import INTERRUPTED
from evaluator.engine.options import RunOptions
from evaluator.engine.pipeline import process_trace, unfinished_result
from evaluator.engine.recordings import RecordingDraft, draft_recording
from evaluator.engine.shared_values import SharedValues
from evaluator.errors import InvalidInput
from evaluator.provider.budget import CostBudget
from evaluator.provider.modes import choose_mode
from evaluator.provider.pace import Pace
from evaluator.results.model import Result
from evaluator.runner.mock_services import internal_error
from evaluator.runner.worker_context import WorkerContext
from evaluator.suite.model import Case
from evaluator.trace import ModelMode


@dataclass(frozen=True)
class Trial:
    """A job for a worker: a case's index among the run's, and which of its trials, from 1."""

    case: int
    number: int


@dataclass(frozen=True)
class TrialOutcome:
    """A worker's answer. It has a `draft` if a recording may be saved, and `observed` if it is kept warm."""

    result: Result
    interrupted: bool = False
    draft: RecordingDraft | None = None
    observed: Observations | None = None


@dataclass(frozen=True)
class Batch:
    """What a worker knows of the run that its trials belong to."""

    cases: Sequence[Case]
    options: RunOptions
    shared: SharedValues
    pace: Pace | None


def trial_mode(case: Case, options: RunOptions) -> ModelMode:
    """Return where the case's model answers come from."""
    # A case has no mode only if its recording was deleted during the run. The replay then says so.
    return choose_mode(case, options.model) or "replay"


def work(batch: Batch, scratch: Path, kept: bool, connection: Connection) -> None:
    """Run in the worker until it is stopped. If it is `kept`, its agents outlive a batch."""
    uvloop.run(_TrialWorker(batch, scratch, kept, connection).run())


class _TrialWorker:
    """Runs one trial at a time, and keeps listening for a request to stop."""

    def __init__(self, batch: Batch, scratch: Path, kept: bool, connection: Connection) -> None:
        self._batch = batch
        self._scratch = scratch
        self._kept = kept
        self._connection = connection
        max_cost = batch.options.max_cost
        self._budget = None if max_cost is None else CostBudget(scratch / "spent", max_cost)
        self._trials: asyncio.Queue[Trial | None] = asyncio.Queue()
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
                mode = trial_mode(case, self._batch.options)
                try:
                    outcome = await self._run_trial(context, case, mode, trial.number)
                except InvalidInput as error:
                    self._connection.send(error)
                    return
                except Exception as error:
                    outcome = TrialOutcome(unfinished_result(case, internal_error(error).message, mode))
                if self._batch.pace:
                    self._batch.pace.report_end()
                self._connection.send(replace(outcome, observed=context.observed) if self._kept else outcome)

    async def _run_trial(
        self, context: WorkerContext, case: Case, mode: ModelMode, number: int
    ) -> TrialOutcome:
        options = self._batch.options
        if mode == "live" and self._budget and (reason := self._budget.exhausted_reason()):
            return TrialOutcome(unfinished_result(case, f"the case was not started: {reason}", mode))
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
        return TrialOutcome(result, self._stopping and has_error, draft)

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
            elif isinstance(trial, Batch):
                self._batch = trial
            else:
                self._trials.put_nowait(trial)

        loop.add_reader(descriptor, receive)
        os.set_blocking(descriptor, True)  # uvloop has switched it, and a long result would be cut.
        loop.add_reader(supervisor.sentinel, stop)
        for number in STOP_SIGNALS:
            loop.add_signal_handler(number, stop)
