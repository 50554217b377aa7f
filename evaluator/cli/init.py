"""`init`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evaluator.cli import options as o


def init(
    agent: Annotated[str, Option("--agent", metavar="CMD", help="Starts your agent, from this folder.")],
    path: Annotated[Path, Argument(metavar="PATH", help="The folder for the suite.")] = o.CASES,
) -> int:
    """Write a first suite, case and workflow from one run of the agent. Overwrites nothing."""
    from evaluator.explore.init.starting import init_project
    from evaluator.reports.terminal import print_lines

    started = init_project(agent, path)
    print_lines(started.lines, sys.stdout)
    return started.exit_code
