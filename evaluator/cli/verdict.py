"""The frame around every command that gives a verdict: reports are written whatever happens."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from evaluator.engine.interrupts import INTERRUPTED, raise_on_interrupt, was_interrupted
from evaluator.errors import Diagnostic, InvalidInput
from evaluator.reports import write_reports
from evaluator.reports.compare.baseline import read_baseline
from evaluator.reports.overview import MAX_LISTED
from evaluator.reports.terminal import print_lines, print_report
from evaluator.results.folder import OutputFolder, lock_folder
from evaluator.results.gate import cut_short, interrupted_report, invalid_report
from evaluator.results.report import EXIT_CODES, Report


def give_verdict(
    out: Path,
    make_report: Callable[[OutputFolder], Report],
    variant: str | None = None,
    baseline: Path | None = None,
) -> int:
    folder = OutputFolder(out)
    with lock_folder(folder.path), read_baseline(baseline, out) as compared:
        folder.prepare()
        try:
            with raise_on_interrupt():
                report = make_report(folder)
        except KeyboardInterrupt:
            report = interrupted_report(variant)
        except InvalidInput as error:
            report = invalid_report(error, variant)
        return _publish(compared(_with_interrupt(report)), folder)


def with_warnings(report: Report, warnings: Sequence[Diagnostic]) -> Report:
    notes = [f"Warning: {each}" for each in warnings[:MAX_LISTED]]
    if len(warnings) > MAX_LISTED:
        notes.append('There are more warnings. "agent-eval validate" lists them all.')
    return replace(report, notes=(*notes, *report.notes))


def _with_interrupt(report: Report) -> Report:
    """Without this, cases that were stopped read as a broken agent."""
    findings = (each for result in report.results for each in result.findings)
    return (
        cut_short(report) if was_interrupted() and any(f.message == INTERRUPTED for f in findings) else report
    )


def _publish(report: Report, folder: OutputFolder) -> int:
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
