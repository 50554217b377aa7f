"""The frame around every command that gives a verdict: reports are written whatever happens."""

from collections.abc import Callable
from pathlib import Path

from evaluator.reports import write_reports
from evaluator.reports.terminal import print_report
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import invalid_report
from evaluator.results.model import EXIT_CODES, Report
from evaluator.suite.source import InvalidInput


def give_verdict(out: Path, make_report: Callable[[OutputFolder], Report], variant: str | None = None) -> int:
    folder = OutputFolder(out)
    folder.prepare()
    try:
        report = make_report(folder)
    except InvalidInput as error:
        report = invalid_report(error, variant)
    write_reports(report, folder)
    print_report(report, folder)
    return EXIT_CODES[report.verdict]
