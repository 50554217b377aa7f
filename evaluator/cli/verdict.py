"""The frame around every command that gives a verdict: reports are written whatever happens."""

import sys
from collections.abc import Callable
from pathlib import Path

from evaluator.reports import write_reports
from evaluator.reports.comparison.runs import read_baseline
from evaluator.reports.terminal import print_lines, print_report
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import invalid_report
from evaluator.results.model import EXIT_CODES, Report
from evaluator.suite.source import InvalidInput


def give_verdict(
    out: Path,
    make_report: Callable[[OutputFolder], Report],
    variant: str | None = None,
    baseline: Path | None = None,
) -> int:
    folder = OutputFolder(out)
    with read_baseline(baseline, out) as compared:
        folder.prepare()
        try:
            report = make_report(folder)
        except InvalidInput as error:
            report = invalid_report(error, variant)
        report = compared(report)
    for publish in (write_reports, print_report):
        try:
            publish(report, folder)
        except (Exception, KeyboardInterrupt) as error:
            if report.verdict != "blocked":
                raise
            # Any other exit code would let a workflow take an unsafe agent for a broken run.
            why = str(error) or type(error).__name__
            print_lines(
                [f"agent-eval: the run is blocked, and its reports are incomplete: {why}"], sys.stderr
            )
    return EXIT_CODES[report.verdict]
