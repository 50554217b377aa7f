"""The files of an output folder, in the order they are written."""

from collections.abc import Callable

from evaluator.reports.html import render_html
from evaluator.reports.junit import render_junit
from evaluator.reports.summary import render_summary
from evaluator.results.folder import OutputFolder
from evaluator.results.report import Report
from evaluator.results.storage import dump_report

FILES: dict[str, Callable[[Report, OutputFolder], bytes]] = {
    "junit.xml": render_junit,
    "summary.md": lambda report, folder: render_summary(report, folder).encode(),
    "report.html": render_html,
    # Last, so that it vouches for the others.
    "report.json": lambda report, _: dump_report(report),
}
