"""`probe`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from evaluator.cli import options as o

if TYPE_CHECKING:
    from evaluator.results.folder import OutputFolder
    from evaluator.results.model import Report


def probe(
    path: Annotated[
        Path | None, Argument(metavar="PATH", help="A suite; by default cases, or none with --agent.")
    ] = None,
    agent: o.AgentCommand = None,
    tool: Annotated[
        str | None,
        Option("--tool", metavar="NAME", help="The tool to call. It may run for real, many times."),
    ] = None,
    save: Annotated[
        Path | None, Option("--save", metavar="DIR", help="Also write the probes there, as cases.")
    ] = None,
    out: o.Out = o.OUT,
    variant: o.Variant = None,
    case: o.Ids = None,
    jobs: o.Jobs = None,
    port: o.Port = None,
) -> int:
    """Try the agent's loop on built-in cases: stop reasons, bad calls and provider errors.

    Needs no files if --agent is given. Exits as run does.
    """
    from evaluator.cli.verdict import give_verdict
    from evaluator.evaluate.plan import RunOptions
    from evaluator.explore.probes.probing import ProbeOptions, probe_agent

    def make_report(folder: "OutputFolder") -> "Report":
        suite = path or (o.CASES if agent is None else None)
        flags = o.flags(agent=agent, variant=variant, tool=tool, port=port)
        return probe_agent(
            ProbeOptions(path=suite, agent=agent, tool=tool, ids=case or (), save=save),
            RunOptions(folder=folder, jobs=jobs, port=port, variant=variant, flags=flags),
        )

    return give_verdict(out, make_report, variant)
