"""The commands that read a finished run: compare, coverage, show and publish."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evaluator.cli import options as o


def compare(
    before: Annotated[Path, Argument(metavar="BEFORE", help="A report.json, or a run's output folder.")],
    after: Annotated[Path, Argument(metavar="AFTER", help="The same, of the later run.")],
) -> int:
    """Show what changed between two runs, case by case.

    Exits 1 if a case got worse, 2 if a report can't be read or is of an invalid run, and otherwise 0.
    """
    from evaluator.reports.compare.baseline import compare_runs, read_run
    from evaluator.reports.compare.format import compare_lines
    from evaluator.reports.terminal import print_lines

    comparison = compare_runs(read_run(before), read_run(after))
    print_lines(compare_lines(comparison), sys.stdout)
    return 1 if comparison.worse else 0


def coverage(
    path: o.SuitePath = o.CASES,
    out: o.Out = o.OUT,
    as_json: Annotated[bool, Option("--json", help="Print the gaps as JSON.")] = False,
    save: Annotated[
        Path | None, Option("--save", metavar="DIR", help="Write cases for the gaps. Overwrites nothing.")
    ] = None,
) -> None:
    """Say what the last run left untested, most dangerous first."""
    from evaluator.generate.coverage.command import coverage_json, coverage_lines, measure_coverage
    from evaluator.reports.terminal import print_lines

    measured = measure_coverage(path, out, save)
    if as_json:
        sys.stdout.buffer.write(coverage_json(measured))
    else:
        print_lines(coverage_lines(measured), sys.stdout)


def show(
    case: Annotated[str, Argument(metavar="ID", help="A case's id or title; SUITE/ID also works.")],
    out: o.Out = o.OUT,
    trial: Annotated[
        int | None, Option("--trial", min=1, metavar="N", help="Which trial; by default the worst.")
    ] = None,
) -> None:
    """Print a case's trace from the last run."""
    from evaluator.reports.terminal import print_trace
    from evaluator.results.folder import find_traces

    for result, trace in find_traces(out, case, trial):
        print_trace(result, trace)


def publish(
    folder: Annotated[Path, Argument(metavar="DIR", help="The output folder of a run.")] = o.OUT,
    no_comment: Annotated[bool, Option("--no-comment", help="Leave the pull request alone.")] = False,
    comment_key: Annotated[
        str, Option("--comment-key", metavar="KEY", help="A pull request gets one comment for each key.")
    ] = "",
) -> int:
    """Show a run on GitHub: job summary, annotations, outputs and the pull request's comment."""
    from evaluator.github import publish as publishing

    return publishing.publish(folder, comment=not no_comment, key=comment_key)
