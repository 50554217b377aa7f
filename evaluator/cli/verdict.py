"""What every command that gives a verdict shares: reports are written whatever happens."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from evaluator.engine.interrupts import Interrupt
from evaluator.errors import InvalidInput
from evaluator.reports import write_reports
from evaluator.reports.compare.baseline import read_baseline
from evaluator.reports.spreadsheet import clear_csv, write_csv
from evaluator.reports.terminal import print_lines, print_report
from evaluator.results.folder import OutputFolder, lock_folder
from evaluator.results.gate import RunFacts, decide, invalid_report
from evaluator.results.report import EXIT_CODES, Report


def give_verdict(
    out: Path,
    make_report: Callable[[OutputFolder], Report],
    interrupt: Interrupt,
    variant: str | None = None,
    baseline: Path | None = None,
    csv: Path | None = None,
) -> int:
    """Clear the output folder, make the report, write and print it, and return the exit code."""
    folder = OutputFolder(out)
    with lock_folder(folder.path), read_baseline(baseline, out) as add_comparison:
        folder.prepare()
        try:
            with interrupt.raising():
                if csv:
                    clear_csv(csv)
                report = make_report(folder)
        except KeyboardInterrupt:
            report = decide(RunFacts(started=False, interrupted=True, variant=variant))
        except InvalidInput as error:
            report = invalid_report(error, variant)
        _publish(add_comparison(report), folder, csv)
        return EXIT_CODES[report.verdict]


def _publish(report: Report, folder: OutputFolder, csv: Path | None) -> None:
    """Write and print the report. If the run is blocked, a failure here is only mentioned."""
    steps = [partial(write_reports, report, folder), partial(print_report, report, folder)]
    if csv and report.results:
        steps.append(partial(write_csv, report, csv))
    for publish in steps:
        try:
            publish()
        except (Exception, KeyboardInterrupt) as error:
            if report.verdict != "blocked":
                raise
            # Any other exit code would let a workflow take an unsafe agent for a broken run.
            reason = str(error) or type(error).__name__
            message = f"agent-eval: the run is blocked, and its reports are incomplete: {reason}"
            print_lines([message], sys.stderr)
