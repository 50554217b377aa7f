"""Writes a report as CSV, with one row a case."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from evaluator._util.files import write_atomic
from evaluator._util.json import as_text
from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.reports.escaping import one_line
from evaluator.results.model import Result
from evaluator.results.report import Report

_COLUMNS = ("id", "role", "status", "checks", "expected", "observed")
_HEADER = ",".join(_COLUMNS).encode("utf-8-sig")
# Excel's cells hold 32,767 characters.
_MAX_CELL = 30_000
# Where a semicolon is the separator, as in Spain, a spreadsheet starts a new cell after one.
_FORMULA_START = re.compile(r"""(?:^|(?<=;))(?=[\s"]{0,100}[=+\-@＝＋－＠]|[\s"]{100})""")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def clear_csv(file: Path) -> None:
    """Leave only the header in the file, so that an earlier run's rows can't stand. Raises InvalidInput."""
    try:
        if file.exists() and not (file.is_file() and _is_empty_or_ours(file)):
            message = (
                "--csv would replace this, and agent-eval didn't write it. Name another file, or delete it."
            )
            raise invalid(message, Source(display_path(file)))
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(file, _HEADER + b"\r\n")
    except OSError as error:
        raise _unwritable(file, error) from None


def write_csv(report: Report, file: Path) -> None:
    """Write a report's cases to the file. Raises InvalidInput."""
    try:
        write_atomic(file, render_csv(report))
    except OSError as error:
        raise _unwritable(file, error) from None


def _is_empty_or_ours(file: Path) -> bool:
    """Say whether the file may be replaced. A wrong path could name the user's own table of cases."""
    with file.open("rb") as stream:
        return stream.read(len(_HEADER)) in (b"", _HEADER)


def _unwritable(file: Path, error: OSError) -> InvalidInput:
    message = f"--csv: this can't be written ({error.strerror}). Name a file in a writable folder."
    return invalid(message, Source(display_path(file)))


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
