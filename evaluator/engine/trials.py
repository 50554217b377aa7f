"""Runs the trials of cases in the pool, and joins each case's trials into one result."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from evaluator.agents.base import Observations
from evaluator.engine.interrupts import INTERRUPTED
from evaluator.engine.options import RunOptions
from evaluator.engine.pipeline import Outcome, unfinished_result
from evaluator.engine.pool import Lost, Pool, cores
from evaluator.engine.recordings import save_recording
from evaluator.engine.shared_values import SharedValues
from evaluator.engine.trial_worker import Batch, Trial, TrialOutcome, trial_mode, work
from evaluator.provider.live.upstreams import MAX_WAIT_SECONDS
from evaluator.provider.pace import Pace
from evaluator.results.stats import merge_trials
from evaluator.suite.model import Case

# Each worker imports the agent's libraries again, which takes longer than the few cases of a probe.
_WARM_WORKERS = 2
_LOST_REASONS = {
    Lost.DIED: "the evaluator's process died in this case. Does a handler exit, crash or fill the memory?",
    Lost.STUCK: "the evaluator was stuck in this case, and was stopped. Does a handler never end?",
    Lost.INTERRUPTED: INTERRUPTED,
}


class Workers:
    """Runs trials in worker processes. If they are `kept`, so are their fork servers and services.

    `observed` is what the last trial showed of its agent, beyond its trace.
    """

    def __init__(self, scratch: Path, *, kept: bool) -> None:
        self.observed = Observations()
        self._scratch = scratch
        self._kept = kept
        self._pool: Pool[Trial, TrialOutcome] | None = None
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
        batch = Batch(cases, replace(options, workers=None), shared, pace)

        def time_allowed(trial: Trial) -> float:
            return _time_allowed(cases[trial.case], options)

        trials = _trials(cases, options)
        pool = self._pool = self._pool or Pool(
            partial(work, batch, self._scratch, self._kept),
            () if self._kept else trials,
            size=size,
            interrupt=options.interrupt,
            time_allowed=time_allowed,
            scratch=self._scratch,
            may_start=lambda running: pace is None or pace.allows_another(running),
        )
        joiner = _Joiner(cases, options)
        for trial, output in pool.run_more(batch, trials, size, time_allowed) if self._kept else pool.run():
            observed = None if isinstance(output, Lost) else output.observed
            self.observed = observed or Observations()
            yield from joiner.add(trial, output)
        yield from joiner.interrupt(pool.unstarted())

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
        self._batch = Batch(cases, options, SharedValues(cases, private_file), pace=None)
        self._indexes = {case: index for index, case in enumerate(cases)}
        self._size = 1 if needs_one_worker(cases, options) else options.jobs
        self._pool: Pool[Trial, TrialOutcome] = Pool(
            partial(work, self._batch, scratch, False),
            (),
            size=self._size,
            interrupt=options.interrupt,
            scratch=scratch,
        )

    def run(self, chosen: Sequence[Case]) -> Iterator[tuple[Case, Outcome]]:
        """Yield each case with its outcome, as they end. One with a trial that never started has none."""
        cases, options = self._batch.cases, self._batch.options
        trials = (
            Trial(self._indexes[case], number)
            for case in chosen
            for number in range(1, _trial_count(case, options) + 1)
        )
        joiner = _Joiner(cases, options)
        for trial, output in self._pool.run_more(None, trials, self._size, self._time_allowed):
            yield from joiner.add(trial, output)

    def drop_unstarted(self) -> None:
        """Start no more of the chosen cases."""
        self._pool.drop_unstarted()

    def close(self) -> None:
        """End the workers, and their agents. A later `run` starts new ones."""
        self._pool.close()

    def _time_allowed(self, trial: Trial) -> float:
        return _time_allowed(self._batch.cases[trial.case], self._batch.options)


class _Joiner:
    """Keeps the trials that have ended until their case has all of them."""

    def __init__(self, cases: Sequence[Case], options: RunOptions) -> None:
        self._cases = cases
        self._options = options
        self._ended: dict[int, dict[int, TrialOutcome]] = defaultdict(dict)

    def add(self, trial: Trial, output: TrialOutcome | Lost) -> Iterator[tuple[Case, Outcome]]:
        """Take a trial's output. If it is the case's last, yield the case with its outcome."""
        case = self._cases[trial.case]
        if isinstance(output, Lost):
            output = _lost_trial(case, output, self._options)
        self._ended[trial.case][trial.number] = output
        if len(self._ended[trial.case]) == _trial_count(case, self._options):
            yield case, _join_trials(case, self._ended.pop(trial.case))

    def interrupt(self, unstarted: Iterable[Trial]) -> Iterator[tuple[Case, Outcome]]:
        """Yield the cases of trials that never started, each with its outcome."""
        for index in dict.fromkeys(trial.case for trial in unstarted):
            case = self._cases[index]
            yield case, _interrupted_case(case, self._ended[index], self._options)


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


def _trials(cases: Sequence[Case], options: RunOptions) -> Iterator[Trial]:
    for index, case in enumerate(cases):
        for number in range(1, _trial_count(case, options) + 1):
            yield Trial(index, number)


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


def _lost_trial(case: Case, lost: Lost, options: RunOptions) -> TrialOutcome:
    result = unfinished_result(case, _LOST_REASONS[lost], trial_mode(case, options))
    return TrialOutcome(result, interrupted=lost is Lost.INTERRUPTED)


def _interrupted_case(case: Case, ended: dict[int, TrialOutcome], options: RunOptions) -> Outcome:
    """Return the outcome of a case with trials that never started."""
    unstarted = _lost_trial(case, Lost.INTERRUPTED, options)
    if not ended:
        return Outcome(unstarted.result, interrupted=True)  # Listing every trial would delay the report.
    numbers = range(1, _trial_count(case, options) + 1)
    return _join_trials(case, dict.fromkeys(numbers, unstarted) | ended)


def _join_trials(case: Case, trials: dict[int, TrialOutcome]) -> Outcome:
    """Merge a case's trials, given by number, and save its recording if there is one to save."""
    result = merge_trials([trials[number].result for number in sorted(trials)])
    drafts = {number: trial.draft for number, trial in trials.items() if trial.draft}
    outcome = save_recording(case, drafts, result) if drafts else Outcome(result)
    return replace(outcome, interrupted=any(trial.interrupted for trial in trials.values()))
