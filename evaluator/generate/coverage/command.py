"""The `coverage` command: lists the gaps of the last run, as text or JSON, and saves cases for them."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from evaluator._util.json import utf8
from evaluator._util.text import plural
from evaluator.generate.coverage.gaps import Gap, list_gaps
from evaluator.generate.coverage.last_run import SuiteRun, read_last_run
from evaluator.reports.escaping import one_line
from evaluator.results.goals import GROUPS, count_gaps


@dataclass(frozen=True)
class Coverage:
    """The gaps of some suites, most dangerous first, and notes on them."""

    gaps: list[Gap]
    notes: list[str]


def measure_coverage(path: Path, out: Path, save: Path | None = None) -> Coverage:
    """Find the gaps of the suites at `path` in the run at `out`, and save cases. Raises InvalidInput."""
    runs = read_last_run(path, out)
    gaps = list_gaps(runs)
    notes = [note for run in runs for note in _notes(run)]
    if save:
        from evaluator.generate.coverage.saving import save_cases  # It imports the mocks, which is slow.

        notes += save_cases(gaps, runs, path, save)
    return Coverage(gaps, notes)


def coverage_lines(coverage: Coverage) -> Iterator[str]:
    """Yield the gaps under their groups' headings, and then their counts and the notes."""
    for group, gaps in groupby(coverage.gaps, key=lambda gap: gap.group):
        noun, never = GROUPS[group]
        yield f"{noun.capitalize()}s {never}"
        for gap in gaps:
            yield f"  {one_line(f'{gap.goal.tool}: {gap.message}', 600)}  {gap.source}"
            if gap.saved:
                yield f"    Saved {gap.saved}"
            elif gap.not_saved:
                yield f"    No case saved: {one_line(gap.not_saved, 600)}"
        yield ""
    goals = [gap.goal for gap in coverage.gaps]
    yield f"{plural(len(goals), 'gap')}: {count_gaps(goals)}." if goals else "No gaps."
    yield from (f"  {note}" for note in coverage.notes)


def coverage_json(coverage: Coverage) -> bytes:
    """Return the gaps and notes for other programs."""
    gaps = [
        {
            "id": str(gap.goal),
            "group": gap.group,
            "kind": gap.goal.kind,
            "suite": gap.run.suite.name,
            "tool": gap.goal.tool,
            "message": gap.message,
            "file": gap.source.file,
            "line": gap.source.line,
            "saved": gap.saved,
            "not_saved": gap.not_saved,
        }
        for gap in coverage.gaps
    ]
    document = {"version": 1, "gaps": gaps, "notes": coverage.notes}
    return utf8(json.dumps(document, ensure_ascii=False, indent=2) + "\n")


def _notes(run: SuiteRun) -> Iterator[str]:
    name = run.suite.name
    if not run.suite.tools:
        yield f'The suite "{name}" declares no tools, and coverage is about tools.'
    counts: Counter[str] = Counter(
        "xfail" if result.xfail else result.status for result in run.results.values()
    )
    for status, what in (
        ("skipped", "skipped"),
        ("xfail", "known to fail"),
        ("error", "that ended in an error"),
    ):
        if counts[status]:
            yield f'Not counted in "{name}": {plural(counts[status], "case")} {what}.'
