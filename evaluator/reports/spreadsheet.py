"""Renders a report as CSV, with one row a case."""

import csv
import io
import re
from collections.abc import Iterator

from evaluator._util.json import as_text
from evaluator.reports.escaping import one_line
from evaluator.results.model import Result
from evaluator.results.report import Report

_COLUMNS = ("id", "role", "status", "checks", "expected", "observed")
# Excel's cells hold 32,767 characters.
_MAX_CELL = 30_000
# Where a semicolon is the separator, as in Spain, a spreadsheet starts a new cell after one.
_FORMULA_START = re.compile(r"""(?:^|(?<=;))(?=[\s"]{0,100}[=+\-@＝＋－＠]|[\s"]{100})""")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def render_csv(report: Report) -> bytes:
    """Render a report's cases. The byte order mark makes Excel read Spanish and Chinese."""
    has_several_suites = len({result.suite for result in report.results}) > 1
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for result in report.results:
        name = f"{result.suite}/{result.id}" if has_several_suites else result.id
        checks = " ".join(dict.fromkeys(finding.check for finding in result.findings))
        pairs = list(dict.fromkeys(_comparisons(result)))
        expected = " | ".join(pair[0] for pair in pairs)
        observed = " | ".join(pair[1] for pair in pairs)
        writer.writerow(map(_cell, (name, result.role, result.status, checks, expected, observed)))
    return text.getvalue().encode("utf-8-sig")


def _comparisons(result: Result) -> Iterator[tuple[str, str]]:
    """Yield what was expected and observed: by each finding, or else by a passing `output`."""
    for finding in result.findings:
        expected = "" if finding.expected is None else as_text(finding.expected)
        yield expected, finding.message if finding.observed is None else as_text(finding.observed)
    if result.has_output and not result.findings:
        yield as_text(result.expected), as_text(result.observed)


def _cell(text: str) -> str:
    """Escape text as one line that no spreadsheet takes for a formula."""
    if _NEGATIVE_NUMBER.fullmatch(text):
        return text
    return _FORMULA_START.sub("'", one_line(text, _MAX_CELL))
