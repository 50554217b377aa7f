"""`serve`."""

import os
import re
import shlex
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from evaluator.cli import options as o
from evaluator.cli.streams import open_output

if TYPE_CHECKING:
    from evaluator.results.folder import OutputFolder
    from evaluator.results.model import Report
    from evaluator.suite.model import Case


def _exports(variables: dict[str, str]) -> str:
    settable = (name for name in variables if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name))
    return "".join(f"export {name}={shlex.quote(variables[name])}\n" for name in settable)


def _advice(case: "Case", variables: dict[str, str]) -> list[str]:
    from evaluator.jsontext import brief

    return [
        f"Serving {brief(case.id)}, with no time limit and no network guard.",
        "Export the variables, and give your agent:",
        *(f"  {number}. {brief(turn.user)}" for number, turn in enumerate(case.turns, 1)),
        "POST each reply to $AGENT_EVAL_REPLY_URL; otherwise the model's last text stands for it.",
        f"For the verdict, press Ctrl-C or POST to {variables['AGENT_EVAL_STOP_URL']}",
    ]


def serve(
    case: Annotated[str, Option("--case", metavar="ID", help="The case's id or title.")],
    path: o.SuitePath = o.CASES,
    out: o.Out = o.OUT,
    variant: o.Variant = None,
    port: Annotated[
        int, Option("--port", min=0, max=65535, metavar="N", help="On 127.0.0.1; by default a free one.")
    ] = 0,
) -> int:
    """Hold one case's model and tools up for an agent that you run yourself.

    Prints the variables to export. On Ctrl-C it checks the trace, and exits as run does.
    """
    from dataclasses import replace

    from evaluator.agents.orphans import continue_in_new_process
    from evaluator.cli.verdict import give_verdict
    from evaluator.evaluate.plan import RunOptions
    from evaluator.reports.terminal import print_lines
    from evaluator.results.diagnosis import diagnosed
    from evaluator.results.gate import build_report
    from evaluator.runner.serving import serve_case
    from evaluator.suite.loader import load
    from evaluator.suite.selection import Filters, select
    from evaluator.suite.source import display_path, invalid

    continue_in_new_process()  # What the hooks leave behind is ended, and nothing else may be.
    # Stdout gets the variables and is then closed, so its reader knows that they are all there.
    stdout = open_output(os.dup(1), "utf-8")
    os.dup2(2, 1)

    def make_report(folder: "OutputFolder") -> "Report":
        chosen, *others = select(load(path, variant=variant, out=out).cases, Filters([case]))
        if others:
            raise invalid(
                f'--case: "{case}" names {len(others) + 1} cases. Give one id, and its suite as PATH.'
            )
        network = chosen.suite.config.network
        if network.require_guard:
            message = 'serve has no network guard. Use "agent-eval run", or remove "require_guard".'
            raise invalid(message, network.at("require_guard"))

        def announce(variables: dict[str, str]) -> None:
            with stdout:
                stdout.write(_exports(variables))
            print_lines(_advice(chosen, variables), sys.stderr)

        served = serve_case(chosen, port, announce)
        result = RunOptions(folder=folder).conclude(chosen, served.trace)
        again = ["agent-eval", "serve", display_path(chosen.suite.folder), "--case", chosen.id]
        result = replace(
            result,
            not_checked=(*result.not_checked, *served.not_checked),
            rerun=shlex.join([*again, *o.flags(variant=variant)]),
        )
        return diagnosed(build_report([result], min_pass_rates={}, variant=variant, seconds=result.seconds))

    with stdout:
        return give_verdict(out, make_report, variant)
