"""Runs suites and checks logs from Python.

`run_suite` and `check_logs` do their work in a new interpreter. The engine forks, handles signals, adopts
orphans, imports tool handlers and hides API keys, and none of that may happen to the caller's process.
So they are safe in any thread, and several may run at once.

The command line has a process of its own, and calls the same requests' `execute` directly.
"""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from evaluator.engine.interrupts import Interrupt
from evaluator.engine.locks import require_locks
from evaluator.engine.options import OnResult, Progress, RunOptions, as_flags
from evaluator.engine.validation import suite_warnings
from evaluator.errors import InvalidInput
from evaluator.provider.modes import ModelOption
from evaluator.reports import write_reports
from evaluator.results.folder import OutputFolder, lock_folder
from evaluator.results.model import Result
from evaluator.results.report import Report
from evaluator.results.shards import take_shard
from evaluator.results.wiring import Selection
from evaluator.suite.discovery import Filters, select
from evaluator.suite.lint import log_warnings
from evaluator.suite.loader import LoadedSuites, load
from evaluator.suite.model import Case

_INTERRUPT_POLL_SECONDS = 0.05
# The arguments are the connection's descriptor and the caller's sys.path, so that both import the same code.
_CHILD_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from evaluator.api import _child_main; _child_main(int(sys.argv[1]))"
)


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

    def execute(self, folder: OutputFolder, interrupt: Interrupt, progress: Progress) -> Report:
        """Run the cases in this process. Raises InvalidInput."""
        from evaluator.engine.run import run_cases  # Slow to import, and a caller's process never needs it.

        loaded = self.load(folder)
        cases = select(loaded.cases, self.filters())
        options = replace(self.options(loaded, folder, interrupt), selection=self.selection(loaded, cases))
        if self.shard is not None:
            settings = [self.variant, self.agent, self.min_pass_rate, self.model, self.trials, self.strict]
            cases, shard = take_shard(cases, self.shard, settings)
            options = replace(options, shard=replace(shard, filtered=options.selection != "all"))
        with progress(len(cases)) as on_result:
            return run_cases(cases, options, on_result)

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

    def execute(self, folder: OutputFolder, interrupt: Interrupt, progress: Progress) -> Report:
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


def run_suite(
    path: Path | str,
    *,
    out: Path | str | None = None,
    on_result: OnResult | None = None,
    interrupt: Interrupt | None = None,
    **options: Any,
) -> Report:
    """Run the cases of a suite, a folder of suites or a case file. Raises InvalidInput.

    `options` are fields of RunRequest. Traces and reports are kept only if `out` names a folder.
    `on_result` is called in the caller's thread as each case ends. Setting `interrupt` ends the run early,
    with a report of what ran.
    """
    return _execute_in_child(RunRequest(path=Path(path), **options), out, on_result, interrupt)


def check_logs(
    files: Sequence[Path | str],
    *,
    suite: Path | str,
    out: Path | str | None = None,
    on_result: OnResult | None = None,
    interrupt: Interrupt | None = None,
    **options: Any,
) -> Report:
    """Apply a suite's rules and defaults to recorded conversations. Raises InvalidInput.

    `options` are fields of CheckRequest, and the other keywords are as for `run_suite`.
    """
    if out is not None:
        OutputFolder(out).refuse_to_clear(map(Path, files))
    request = CheckRequest(files=[str(file) for file in files], suite=Path(suite), **options)
    return _execute_in_child(request, out, on_result, interrupt)


def _execute_in_child(
    request: RunRequest | CheckRequest,
    out: Path | str | None,
    on_result: OnResult | None,
    interrupt: Interrupt | None,
) -> Report:
    """Start the child, and wait for its report. However this returns, the child has ended."""
    ours, theirs = Pipe()
    with theirs:
        child = subprocess.Popen(
            [sys.executable, "-c", _CHILD_PROGRAM, str(theirs.fileno()), *sys.path],
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,  # Ctrl-C is the caller's to handle.
        )
    try:
        ours.send((request, out))
        return _receive_report(ours, on_result, interrupt or Interrupt())
    finally:
        ours.close()  # This tells a child that is still running to stop.
        child.wait()


def _receive_report(connection: Connection, on_result: OnResult | None, interrupt: Interrupt) -> Report:
    """Read the child's messages: any number of results, and then a report or an InvalidInput."""
    asked_to_stop = False
    while True:
        if interrupt.is_set() and not asked_to_stop:
            asked_to_stop = True
            with suppress(ConnectionError):  # It has ended, and its report is waiting to be read.
                connection.send(None)
        if not connection.poll(_INTERRUPT_POLL_SECONDS):
            continue
        try:
            message = connection.recv()
        except (EOFError, ConnectionError):
            raise RuntimeError("agent-eval's process ended without a report. See its stderr.") from None
        if isinstance(message, Report):
            return message
        if isinstance(message, InvalidInput):
            raise message
        if on_result:
            on_result(message)


class _CallerInterrupt(Interrupt):
    """The child's interrupt. It is set once the caller sends anything more, or closes the connection."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def is_set(self) -> bool:
        return self._connection.poll()


def _child_main(descriptor: int) -> None:
    """Run in the child: execute one request, and send back its results and its report."""
    connection = Connection(descriptor)
    request, out = connection.recv()

    def send(message: Result | Report | InvalidInput) -> None:
        with suppress(ConnectionError):  # The caller has gone, which also interrupts the run.
            connection.send(message)

    interrupt = _CallerInterrupt(connection)
    try:
        if out is None:
            send(_execute_without_folder(request, interrupt, send))
        else:
            send(_execute_in_folder(request, OutputFolder(out), interrupt, send))
    except InvalidInput as error:
        send(error)


def _execute_in_folder(
    request: RunRequest | CheckRequest, folder: OutputFolder, interrupt: Interrupt, on_result: OnResult
) -> Report:
    with lock_folder(folder.path):
        folder.prepare()
        report = request.execute(folder, interrupt, lambda _: nullcontext(on_result))
        write_reports(report, folder)
    return report


def _execute_without_folder(
    request: RunRequest | CheckRequest, interrupt: Interrupt, on_result: OnResult
) -> Report:
    """Execute a request in a temporary folder. No result names a trace, since the traces go with it."""

    def forward(result: Result) -> None:
        on_result(_without_traces(result))

    with TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True) as temporary:
        folder = OutputFolder(temporary)
        folder.prepare()
        report = request.execute(folder, interrupt, lambda _: nullcontext(forward))
    return replace(report, results=tuple(map(_without_traces, report.results)))


def _without_traces(result: Result) -> Result:
    return replace(result, trace=None, trials=tuple(replace(trial, trace=None) for trial in result.trials))
