"""Files of recorded conversations to a Report."""

import os
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from evaluator.evaluate.batches import judge_entries
from evaluator.evaluate.imported import entries_of
from evaluator.evaluate.interrupts import INTERRUPTED, interrupts
from evaluator.evaluate.plan import RunOptions, unfinished_result
from evaluator.importers.entry import Entry
from evaluator.importers.files import entries
from evaluator.importers.references import Reference, find_entries
from evaluator.results.gate import build_report, with_mistakes
from evaluator.results.model import Report, Result
from evaluator.suite.case_reader import case_of_defaults
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import UNKNOWN_SOURCE, Diagnostic, InvalidInput


def check_files(
    files: Sequence[str], suite: Suite, options: RunOptions, on_result: Callable[[Result], None]
) -> Report:
    """Each of `files` is a path, or FILE#ID. One that can't be read doesn't keep the others from a check."""
    started = time.monotonic()
    errors: list[Diagnostic] = []
    results = []
    case_for = partial(_case, case_of_defaults(suite), len(files) > 1)
    with interrupts() as interrupt:
        for result in judge_entries(_dedupe_ids(_entries(files, errors)), case_for, options, interrupt):
            results.append(result)
            on_result(result)
    if errors and not results:
        raise InvalidInput(errors)
    rate = suite.config.gate.min_pass_rate if options.min_pass_rate is None else options.min_pass_rate
    report = build_report(
        results, min_pass_rates={suite.name: rate}, seconds=round(time.monotonic() - started, 3)
    )
    return with_mistakes(report, InvalidInput(errors)) if errors else report


def check_cases(cases: list[Case], options: RunOptions, interrupt: socket.socket) -> dict[Case, Result]:
    """For cases with a `trace`. Raises InvalidInput."""
    found = entries_of(cases)
    results = list(judge_entries(found.values(), partial(_case_at, cases), options, interrupt))
    results += (unfinished_result(case, INTERRUPTED) for case in cases[len(results) :])
    return dict(zip(cases, results, strict=True))


def _case_at(cases: list[Case], place: int, _: Entry) -> Case:
    return cases[place]


def _entries(files: Sequence[str], errors: list[Diagnostic]) -> Iterator[Entry]:
    for written in dict.fromkeys(files):
        reference = Reference(written, Path(), UNKNOWN_SOURCE)
        file, wanted = reference.split()
        try:
            yield from entries(file) if wanted is None else _named(reference, file, wanted)
        except InvalidInput as error:
            errors += error.errors


def _named(reference: Reference, file: Path, wanted: str) -> Iterator[Entry]:
    """All that have the id, since a result's command is written before a later one repeats it."""
    found = (entry for entry in entries(file) if entry.id == wanted)
    if os.path.isfile(file) and (first := next(found, None)):  # noqa: PTH113 (never raises)
        yield first
        yield from found
    else:
        yield from find_entries([reference])


def _dedupe_ids(found: Iterator[Entry]) -> Iterator[Entry]:
    """A repeated id gains its file, and then a count, so that no two results share a name."""
    taken: dict[str, int] = {}
    for entry in found:
        name = entry.id
        if name in taken:
            name = f"{entry.source.file}#{entry.id}"
        while name in taken:
            taken[name] += 1
            name = f"{name} ({taken[name]})"
        taken[name] = 1
        yield entry if name == entry.id else replace(entry, alias=name)


def _case(model: Case, many_files: bool, _: int, entry: Entry) -> Case:
    reference, name = f"{entry.source.file}#{entry.id}", entry.alias or entry.id
    title = reference if name.isdigit() or (many_files and not entry.alias) else name
    return replace(model, id=name, title=title, source=entry.source, reference=reference)
