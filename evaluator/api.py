"""Runs suites and checks logs from Python.

`run` and `check` do their work in a new interpreter, so they leave the caller's process as it was. They are
safe in any thread, and several may run at once.

The command line has a process of its own, and calls the same requests' `execute` directly.
"""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from evaluator.engine.child import Caller, Child
from evaluator.engine.interrupts import Interrupt
from evaluator.engine.locks import require_locks
from evaluator.engine.options import OnResult, Progress, RunOptions, as_flags
from evaluator.engine.validation import suite_warnings
from evaluator.errors import invalid, suggest
from evaluator.provider.modes import ModelOption
from evaluator.reports import write_reports
from evaluator.results import report as stored
from evaluator.results.folder import OutputFolder, lock_folder
from evaluator.results.last_run import LastFailures, read_last_failures
from evaluator.results.model import Result
from evaluator.results.shards import take_shard
from evaluator.results.wiring import Selection
from evaluator.suite.discovery import Filters, select
from evaluator.suite.lint import log_warnings
from evaluator.suite.loader import LoadedSuites, load
from evaluator.suite.model import Case
from evaluator.trace import Trace

StrPath = str | os.PathLike[str]

_INTERRUPT_POLL_SECONDS = 0.05


@dataclass(frozen=True, kw_only=True, repr=False)
class Report(stored.Report):
    """A whole run: its `verdict`, the `reasons` for that in sentences, and each case's result in `results`.

    `warnings` are the suites'; each result has its own. `out` is the output folder, if there is one.
    """

    out: Path | None = None

    @property
    def exit_code(self) -> int:
        """What the command would exit with: 0 for pass, 1 for fail, 2 for invalid, 3 for blocked."""
        return stored.EXIT_CODES[self.verdict]

    def trace(self, result: Result) -> Trace:
        """Read a result's trace from the output folder. Raises LookupError if it isn't there."""
        if self.out is None:
            raise LookupError('this run kept no traces. Give it a folder, as in out="agent-eval-results".')
        trace = OutputFolder(self.out).read_trace(result)
        if trace is None:
            raise LookupError(f'"{result.id}" has no trace: it was skipped, never ran, or the file is gone.')
        return trace

    def __repr__(self) -> str:
        return f"<Report {self.verdict}: {' '.join(self.reasons)}>"


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    """The cases to run, and how. Each field means what the option of `agent-eval run` does."""

    path: Path
    agent: str | None = None
    variant: str | None = None
    case: Sequence[str] = ()
    tag: Sequence[str] = ()
    role: Sequence[str] = ()
    jobs: int | None = None
    port: int | None = None
    min_pass_rate: float | None = None
    strict: bool | None = None
    model: ModelOption = "offline"
    trials: int | None = None
    max_cost: float | None = None
    shard: str | None = None
    failed: LastFailures | None = None

    def __post_init__(self) -> None:
        _require_count("jobs", self.jobs, 256)
        _require_count("port", self.port, 65535)
        _require_count("trials", self.trials, 1000)
        _require_rate(self.min_pass_rate)
        if self.max_cost is not None and not 0 < self.max_cost < math.inf:
            raise invalid(f"max_cost is {self.max_cost!r}. Give an amount over 0, such as 2.50.")
        if self.model not in get_args(ModelOption):
            raise invalid(f"model is {self.model!r}. {suggest(str(self.model), get_args(ModelOption))}")

    def execute(self, folder: OutputFolder, interrupt: Interrupt, progress: Progress) -> stored.Report:
        """Run the cases in this process. Raises InvalidInput."""
        from evaluator.engine.run import run_cases  # Slow to import, and a caller's process never needs it.

        loaded = self.load(folder)
        cases = self.select(loaded)
        options = replace(self.options(loaded, folder, interrupt), selection=self.selection(loaded, cases))
        if self.shard is not None:
            settings = [self.variant, self.agent, self.min_pass_rate, self.model, self.trials, self.strict]
            cases, shard = take_shard(cases, self.shard, settings)
            options = replace(options, shard=replace(shard, filtered=options.selection != "all"))
        with progress(len(cases)) as on_result:
            report = run_cases(cases, options, on_result)
        if self.failed:
            return replace(report, notes=(*self.failed.notes(cases), *report.notes))
        return report

    def only_failed(self, out: Path) -> "RunRequest":
        """Narrow the request to what did not pass in the folder's last run. Raises InvalidInput.

        Call it before the folder is cleared. It loads the cases, so that a typo can't cost that report.
        """
        if self.shard is not None:
            raise invalid(
                "--failed and --shard don't go together: a shard's folder has only its cases. Drop --shard."
            )
        request = replace(self, failed=read_last_failures(out))
        request.select(request.load(OutputFolder(out)))
        return request

    def select(self, loaded: LoadedSuites) -> list[Case]:
        """Return the cases that meet the filters. Raises InvalidInput."""
        cases = select(loaded.cases, self.filters())
        return self.failed.select(cases) if self.failed else cases

    def selection(self, loaded: LoadedSuites, cases: Sequence[Case]) -> Selection:
        """Say whether a filter, or a path inside a suite, has left cases out."""
        path = self.path.resolve()
        root = path.parent if path.stem == "suite" and path.is_file() else path
        has_whole_suites = all(suite.folder.resolve().is_relative_to(root) for suite in loaded.suites)
        return "all" if has_whole_suites and len(cases) == len(loaded.cases) else "some"

    def load(self, folder: OutputFolder) -> LoadedSuites:
        """Load the suites, and hold them to their locks. Raises InvalidInput."""
        loaded = load(self.path, variant=self.variant, agent=self.agent, out=folder.path)
        require_locks(loaded, self.path, folder.path)
        return loaded

    def filters(self) -> Filters:
        """Return the filters that choose among the loaded cases."""
        return Filters(self.case, self.tag, self.role)

    def options(self, loaded: LoadedSuites, folder: OutputFolder, interrupt: Interrupt) -> RunOptions:
        """Return the engine's options. Their flags are the options that change how one case goes."""
        flags = as_flags(
            variant=self.variant,
            agent=self.agent,
            port=self.port,
            model=None if self.model == "offline" else self.model,
            trials=self.trials,
            max_cost=self.max_cost,
            strict=self.strict,
        )
        return RunOptions(
            folder=folder,
            jobs=self.jobs,
            port=self.port,
            variant=self.variant,
            model=self.model,
            trials=self.trials,
            max_cost=self.max_cost,
            min_pass_rate=self.min_pass_rate,
            strict=self.strict,
            suites=loaded.suites,
            warnings=suite_warnings(loaded.warnings, loaded.suites),
            flags=flags,
            interrupt=interrupt,
        )


@dataclass(frozen=True, kw_only=True)
class CheckRequest:
    """The logs to check, and how. Each field means what the option of `agent-eval check` does."""

    files: Sequence[str]
    suite: Path
    jobs: int | None = None
    min_pass_rate: float | None = None
    strict: bool | None = None

    def __post_init__(self) -> None:
        _require_count("jobs", self.jobs, 256)
        _require_rate(self.min_pass_rate)
        if not self.files:
            raise invalid("there are no files to check, and a check of none proves nothing. Name one.")

    def execute(self, folder: OutputFolder, interrupt: Interrupt, progress: Progress) -> stored.Report:
        """Check the logs in this process. Raises InvalidInput."""
        from evaluator.engine.logs import check_files, suite_for_logs  # The importers are slow to import.

        suite = suite_for_logs(self.suite)
        options = RunOptions(
            folder=folder,
            jobs=self.jobs,
            min_pass_rate=self.min_pass_rate,
            strict=self.strict,
            warnings=suite_warnings(log_warnings(suite), [suite]),
            interrupt=interrupt,
        )
        with progress(None) as on_result:
            return check_files(self.files, suite, options, on_result)


def run(
    path: StrPath = "cases",
    *,
    out: StrPath | None = None,
    case: str | Iterable[str] = (),
    tag: str | Iterable[str] = (),
    role: str | Iterable[str] = (),
    variant: str | None = None,
    agent: str | None = None,
    jobs: int | None = None,
    port: int | None = None,
    min_pass_rate: float | None = None,
    strict: bool | None = None,
    model: ModelOption = "offline",
    trials: int | None = None,
    max_cost: float | None = None,
    shard: str | None = None,
    baseline: StrPath | None = None,
    on_result: OnResult | None = None,
    interrupt: Interrupt | None = None,
) -> Report:
    """Run the cases of a suite, a folder of suites or a case file. Raises InvalidInput.

    The keywords are the options of `agent-eval run`, but traces and reports are kept only if `out` names a
    folder. `on_result` is called in the caller's thread as each case ends. Setting `interrupt` ends the run
    early, with a report of what ran.
    """
    request = RunRequest(
        path=Path(path),
        agent=agent,
        variant=variant,
        case=_as_texts(case),
        tag=_as_texts(tag),
        role=_as_texts(role),
        jobs=jobs,
        port=port,
        min_pass_rate=min_pass_rate,
        strict=strict,
        model=model,
        trials=trials,
        max_cost=max_cost,
        shard=shard,
    )
    return _execute_in_child(_Job(request, _as_path(out), _as_path(baseline)), on_result, interrupt)


def check(
    files: StrPath | Iterable[StrPath],
    *,
    suite: StrPath = "cases",
    out: StrPath | None = None,
    jobs: int | None = None,
    min_pass_rate: float | None = None,
    strict: bool | None = None,
    on_result: OnResult | None = None,
    interrupt: Interrupt | None = None,
) -> Report:
    """Apply a suite's rules and defaults to recorded conversations. Raises InvalidInput.

    The keywords are the options of `agent-eval check`. `out`, `on_result` and `interrupt` are as for `run`.
    """
    request = CheckRequest(
        files=_as_texts(files), suite=Path(suite), jobs=jobs, min_pass_rate=min_pass_rate, strict=strict
    )
    if out is not None:
        OutputFolder(Path(out)).refuse_to_clear(map(Path, request.files))
    return _execute_in_child(_Job(request, _as_path(out)), on_result, interrupt)


def _as_texts(values: StrPath | Iterable[StrPath]) -> list[str]:
    if isinstance(values, str | os.PathLike):
        values = [values]
    return [os.fspath(value) for value in values]


def _as_path(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)


def _require_count(name: str, value: int | None, most: int) -> None:
    if value is not None and not (isinstance(value, int) and 1 <= value <= most):
        raise invalid(f"{name} is {value!r}. Give a whole number from 1 to {most}.")


def _require_rate(value: float | None) -> None:
    if value is not None and not 0 <= value <= 1:
        raise invalid(f"min_pass_rate is {value!r}. Give a number from 0 to 1, such as 0.95.")


@dataclass(frozen=True)
class _Job:
    """What the child is to do."""

    request: RunRequest | CheckRequest
    out: Path | None
    baseline: Path | None = None


def _execute_in_child(job: _Job, on_result: OnResult | None, interrupt: Interrupt | None) -> Report:
    """Start the child, and read its results and then its report. However this ends, the child has ended."""
    with closing(Child(f"{__name__}:{_child_main.__name__}")) as child:
        child.send(job)
        while True:
            if interrupt and interrupt.is_set():
                child.send(None)
                interrupt = None
            if not child.has_message(_INTERRUPT_POLL_SECONDS):
                continue
            message = child.receive()
            if isinstance(message, Report):
                return message
            if on_result:
                on_result(message)


def _child_main(caller: Caller) -> None:
    """Run in the child: do one job, and send back its results and its report."""
    job = caller.receive()
    if job is None:
        return
    if job.out is None:
        caller.send(Report(**vars(_execute_without_folder(job, caller))))
    else:
        with lock_folder(job.out):
            report = _execute(job, job.out, caller, caller.send)
            write_reports(report, OutputFolder(job.out))
        caller.send(Report(**vars(report), out=job.out.absolute()))


def _execute(job: _Job, out: Path, interrupt: Interrupt, on_result: OnResult) -> stored.Report:
    from evaluator.reports.compare.baseline import read_baseline  # A caller's process never needs it.

    folder = OutputFolder(out)
    with read_baseline(job.baseline, out) as add_comparison:
        folder.prepare()
        return add_comparison(job.request.execute(folder, interrupt, lambda _: nullcontext(on_result)))


def _execute_without_folder(job: _Job, caller: Caller) -> stored.Report:
    """Do a job in a temporary folder. No result names a trace, since the traces go with it."""
    with TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True) as temporary:
        report = _execute(job, Path(temporary), caller, lambda result: caller.send(_without_traces(result)))
    return replace(report, results=tuple(map(_without_traces, report.results)))


def _without_traces(result: Result) -> Result:
    return replace(result, trace=None, trials=tuple(replace(trial, trace=None) for trial in result.trials))
