"""What loads, and yet is likely to test less than was meant. No warning changes a verdict."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from evaluator.suite.discovery import Found
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import Diagnostic, Source, display_path
from evaluator.suite.suite_reader import state_file
from evaluator.suite.text_patterns import text_warnings
from evaluator.suite.unread import unread_warning

_EMPTY = "this file holds no case, so nothing in it is run. Write one, or delete the file."


def load_warnings(found: Found, suites: Sequence[Suite], cases: Sequence[Case]) -> tuple[Diagnostic, ...]:
    return tuple(sorted({*_of_files(found, suites, cases), *pattern_warnings(cases)}))


def pattern_warnings(cases: Iterable[Case]) -> Iterator[Diagnostic]:
    for case in cases:
        for _, expected in case.expectations:
            yield from text_warnings(expected)


def _of_files(found: Found, suites: Sequence[Suite], cases: Sequence[Case]) -> Iterator[Diagnostic]:
    used = {os.path.realpath(file) for suite in suites if (file := state_file(suite.document))}
    holding = {case.source.file for case in cases}
    for files in found.case_files.values():
        for file in files:
            if display_path(file) not in holding and os.path.realpath(file) not in used:
                yield Diagnostic(Source(display_path(file), 1), _EMPTY)
    if unread := [diagnostic for file in found.other_json if (diagnostic := unread_warning(file))]:
        used |= {os.path.realpath(file) for case in cases for file in _logs_of(case)}
        yield from (
            diagnostic for diagnostic in unread if os.path.realpath(diagnostic.source.file) not in used
        )


def _logs_of(case: Case) -> list[Path]:
    """A "#" may be part of the file's name, or of the id after it."""
    parts = case.config.trace.split("#") if case.config.trace and "\0" not in case.config.trace else []
    return [case.config.at("trace").folder / "#".join(parts[: end + 1]) for end in range(len(parts))]
