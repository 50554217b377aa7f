"""`new-case`."""

import sys
from typing import Annotated

from typer import Argument

from evaluator.cli import options as o


def new_case(
    file: Annotated[str, Argument(metavar="FILE[#ID]", help="A recorded conversation.")],
    suite: o.OneSuite = o.CASES,
) -> int:
    """Print a regression case that repeats a recorded conversation."""
    from evaluator.evaluate.imported import suite_for_logs
    from evaluator.explore.new_case.making import new_case as make
    from evaluator.reports.terminal import print_lines

    made = make(file, suite_for_logs(suite))
    sys.stdout.buffer.write(made.text.encode())
    sys.stdout.flush()
    print_lines(made.advice, sys.stderr)
    return 0
