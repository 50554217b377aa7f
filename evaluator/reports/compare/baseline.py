"""Reading an earlier run, and comparing a later one with it."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.reports.compare.trace_diff import find_divergence
from evaluator.results.compare import changed, comparison_of, pair_results
from evaluator.results.folder import TRACES, OutputFolder
from evaluator.results.model import Result
from evaluator.results.report import Report, RunComparison
from evaluator.results.storage import load_report
from evaluator.trace import Trace

MAX_TRACED = 200


@dataclass(frozen=True)
class Run:
    report: Report
    folder: OutputFolder

    def trace(self, result: Result) -> Trace | None:
        """A report that was set aside may lie beside a later run's traces, which have the same names."""
        trace = self.folder.read_trace(result)
        return trace if trace and trace.seconds == result.seconds else None


def read_run(path: Path) -> Run:
    """`path` is a report or an output folder. Raises InvalidInput."""
    file = path / "report.json" if os.path.isdir(path) else path  # noqa: PTH112 (never raises)
    report = load_report(file)
    if report.verdict == "invalid":
        message = "this run was invalid, so it has no results to compare. Fix it, and run it again."
        raise invalid(message, Source(display_path(file)))
    return Run(report, OutputFolder(file.parent))


def compare_runs(before: Run, after: Run) -> RunComparison:
    pairs = pair_results(before.report, after.report)
    changes, traced = [], 0
    for pair, change in changed(pairs):
        old, new = pair.before, pair.after
        if old and new and all(pair.ran) and old.status != new.status and traced < MAX_TRACED:
            change, traced = (
                replace(change, parting=find_divergence(before.trace(old), after.trace(new))),
                traced + 1,
            )
        changes.append(change)
    return comparison_of(before.report, after.report, pairs, changes)


def _set_aside(run: Run, stack: ExitStack) -> Run:
    """With a copy of its traces. One that can't be copied is reported as missing."""
    with suppress(OSError):
        copy = Path(stack.enter_context(TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True)))
        run, traces = replace(run, folder=OutputFolder(copy)), run.folder.path / TRACES
        if not traces.is_symlink():
            shutil.copytree(traces, copy / TRACES, symlinks=True)
    return run


@contextmanager
def read_baseline(path: Path | None, out: Path) -> Iterator[Callable[[Report], Report]]:
    """Reads it before `out` is cleared, and gives what adds it to a report. It never changes a verdict."""
    earlier: Run | None = None
    fault = ""

    def compared(report: Report) -> Report:
        why = fault
        if earlier and report.verdict != "invalid":
            try:
                return replace(report, baseline=compare_runs(earlier, Run(report, OutputFolder(out))))
            except (Exception, KeyboardInterrupt) as error:  # No comparison is worth a run's results.
                why = f"The comparison stopped: {error!r}."
        notes = [f"Not compared with the baseline. {why}"] if why else []
        return replace(report, notes=(*report.notes, *notes))

    with ExitStack() as stack:
        try:
            earlier = read_run(path) if path else None
        except InvalidInput as error:
            fault = str(error.errors[0])
        if earlier and os.path.realpath(earlier.folder.path) == os.path.realpath(out):
            earlier = _set_aside(earlier, stack)
        yield compared
