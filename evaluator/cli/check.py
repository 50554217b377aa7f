"""`check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from evaluator.cli import options as o

if TYPE_CHECKING:
    from evaluator.results.model import Report


def check(
    files: Annotated[list[str], Argument(metavar="FILE", help="Recorded conversations; FILE#ID for one.")],
    suite: o.OneSuite = o.CASES,
    out: o.Out = o.OUT,
    jobs: o.Jobs = None,
    min_pass_rate: o.MinPassRate = None,
) -> int:
    """Apply a suite's rules and defaults to recorded conversations. Exits as run does."""
    from evaluator.cli.verdict import give_verdict, with_warnings
    from evaluator.evaluate.checking import check_files
    from evaluator.evaluate.imported import suite_for_logs
    from evaluator.evaluate.plan import RunOptions
    from evaluator.reports.progress import progress
    from evaluator.results.folder import OutputFolder
    from evaluator.suite.case_reader import case_of_defaults
    from evaluator.suite.warnings import pattern_warnings

    def make_report(folder: OutputFolder) -> "Report":
        options = RunOptions(folder=folder, jobs=jobs, min_pass_rate=min_pass_rate)
        rules = suite_for_logs(suite)
        with progress(None) as advance:
            report = check_files(files, rules, options, advance)
        return with_warnings(report, list(pattern_warnings([case_of_defaults(rules)])))

    OutputFolder(out).refuse_to_clear(map(Path, files))
    return give_verdict(out, make_report)
