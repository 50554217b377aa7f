"""Reads an earlier run, and compares a later one with it."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.reports.compare.trace_diff import find_divergence
from evaluator.results.compare import build_comparison, changed_pairs, pair_results
from evaluator.results.folder import TRACES, OutputFolder
from evaluator.results.model import Result
from evaluator.results.report import Report, RunComparison
from evaluator.results.storage import load_report
from evaluator.trace import Trace

# Traces are compared for at most this many cases whose status changed, and as many others.
MAX_TRACED = 200


@dataclass(frozen=True)
class Run:
    """A report, and the folder that holds its traces."""

    report: Report
    folder: OutputFolder

    def read_trace(self, result: Result) -> Trace | None:
        """Read a result's trace. Returns None if it is missing, or belongs to another run.

        A saved copy of a report may lie beside a later run's traces, which have the same names.
        """
        trace = self.folder.read_trace(result)
        if trace and trace.seconds == result.seconds:
            return trace
        return None


def read_run(path: Path) -> Run:
    """Read a run from its report.json or its output folder. Raises InvalidInput."""
    file = path / "report.json" if os.path.isdir(path) else path  # noqa: PTH112 (never raises)
    report = load_report(file)
    if report.verdict == "invalid":
        message = "this run was invalid, so it has no results to compare. Fix it, and run it again."
        raise invalid(message, Source(display_path(file)))
    return Run(report, OutputFolder(file.parent))


def compare_runs(before: Run, after: Run) -> RunComparison:
    """Compare two runs, and find where the traces diverge for the cases that it lists."""
    pairs = pair_results(before.report, after.report)
    changes = []
    traced: Counter[bool] = Counter()
    for pair, change in changed_pairs(pairs):
        old = pair.ran_before
        new = pair.ran_after
        has_new_status = change.before != change.after
        if old and new and traced[has_new_status] < MAX_TRACED:
            divergence = find_divergence(before.read_trace(old), after.read_trace(new))
            change = replace(change, parting=divergence)
            traced[has_new_status] += 1
        changes.append(change)
    return build_comparison(before.report, after.report, pairs, changes)


@contextmanager
def read_baseline(path: Path | None, out: Path) -> Iterator[Callable[[Report], Report]]:
    """Read the baseline, and yield a function that adds the comparison with it to a report.

    Enter it before `out` is cleared, since the baseline may be there. A comparison never changes a verdict.
    """
    with ExitStack() as stack:
        yield _prepare_comparison(path, out, stack)


def _prepare_comparison(path: Path | None, out: Path, stack: ExitStack) -> Callable[[Report], Report]:
    if not path:
        return lambda report: report
    try:
        baseline = read_run(path)
    except InvalidInput as error:
        return partial(_note_not_compared, reason=str(error.errors[0]))
    if os.path.realpath(baseline.folder.path) == os.path.realpath(out):
        baseline = _copy_traces(baseline, stack)
    return partial(_add_comparison, baseline=baseline, out=out)


def _add_comparison(report: Report, baseline: Run, out: Path) -> Report:
    if report.verdict == "invalid":
        return report
    try:
        return replace(report, baseline=compare_runs(baseline, Run(report, OutputFolder(out))))
    except (Exception, KeyboardInterrupt) as error:  # No comparison is worth a run's results.
        return _note_not_compared(report, f"The comparison stopped: {error!r}.")


def _note_not_compared(report: Report, reason: str) -> Report:
    return replace(report, notes=(*report.notes, f"Not compared with the baseline. {reason}"))


def _copy_traces(run: Run, stack: ExitStack) -> Run:
    """Return the run with a temporary copy of its traces. One that can't be copied is reported as missing."""
    traces = run.folder.path / TRACES
    with suppress(OSError):
        copy = Path(stack.enter_context(TemporaryDirectory(prefix="agent-eval-", ignore_cleanup_errors=True)))
        run = replace(run, folder=OutputFolder(copy))
        if not traces.is_symlink():
            shutil.copytree(traces, copy / TRACES, symlinks=True)
    return run
