"""`compare`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument


def compare(
    before: Annotated[Path, Argument(metavar="BEFORE", help="A report.json, or a run's output folder.")],
    after: Annotated[Path, Argument(metavar="AFTER", help="The same, of the later run.")],
) -> int:
    """Show what changed between two runs, case by case.

    Exits 1 if a case got worse, 2 if a report can't be read or is of an invalid run, and otherwise 0.
    """
    from evaluator.reports.comparison.runs import compare_runs, read_run
    from evaluator.reports.comparison.wording import compare_lines
    from evaluator.reports.terminal import print_lines

    comparison = compare_runs(read_run(before), read_run(after))
    print_lines(compare_lines(comparison), sys.stdout)
    return 1 if comparison.worse else 0
