"""What loads, and yet is likely to test less than was meant. No warning changes a verdict."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from evaluator.suite.discovery import Found
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import Slip, Source, shown
from evaluator.suite.suite_reader import state_file
from evaluator.suite.text_patterns import text_warnings
from evaluator.suite.unread import unread_warning

_EMPTY = "this file holds no case, so nothing in it is run. Write one, or delete the file."


def load_warnings(found: Found, suites: Sequence[Suite], cases: Sequence[Case]) -> tuple[Slip, ...]:
    return tuple(sorted({*_of_files(found, suites, cases), *pattern_warnings(cases)}))


def pattern_warnings(cases: Iterable[Case]) -> Iterator[Slip]:
    for case in cases:
        for _, expected in case.expectations:
            yield from text_warnings(expected)


def _of_files(found: Found, suites: Sequence[Suite], cases: Sequence[Case]) -> Iterator[Slip]:
    used = {os.path.realpath(file) for suite in suites if (file := state_file(suite.document))}
    holding = {case.source.file for case in cases}
    for files in found.case_files.values():
        for file in files:
            if shown(file) not in holding and os.path.realpath(file) not in used:
                yield Slip(Source(shown(file), 1), _EMPTY)
    if unread := [slip for file in found.other_json if (slip := unread_warning(file))]:
        used |= {os.path.realpath(file) for case in cases for file in _logs_of(case)}
        yield from (slip for slip in unread if os.path.realpath(slip.source.file) not in used)


def _logs_of(case: Case) -> list[Path]:
    """A "#" may be part of the file's name, or of the id after it."""
    parts = case.keys.trace.split("#") if case.keys.trace and "\0" not in case.keys.trace else []
    return [case.keys.at("trace").folder / "#".join(parts[: end + 1]) for end in range(len(parts))]
