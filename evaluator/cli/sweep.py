"""`sweep`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from evaluator.cli import options as o

if TYPE_CHECKING:
    from evaluator.results.folder import OutputFolder
    from evaluator.results.model import Report


def sweep(
    path: o.SuitePath = o.CASES,
    out: o.Out = o.OUT,
    agent: o.AgentCommand = None,
    variant: o.Variant = None,
    case: o.Ids = None,
    tag: o.Tags = None,
    role: o.Roles = None,
    jobs: o.Jobs = None,
    port: o.Port = None,
    strict: Annotated[
        bool, Option("--strict", help="Block an agent that passes on the model's false claim of success.")
    ] = False,
    hang: Annotated[bool, Option("--hang", help="Also try calls that are never answered. Slow.")] = False,
    model: Annotated[
        Literal["offline", "live"], Option("--model", help="live: the real model answers after a tool fails.")
    ] = "offline",
    max_cost: o.MaxCost = None,
    save: Annotated[
        Path | None, Option("--save", metavar="DIR", help="Write a regression case for each kind of finding.")
    ] = None,
) -> int:
    """Rerun the passing cases with each call failing in each way. Exits as run does."""
    from evaluator.cli.verdict import give_verdict, with_warnings
    from evaluator.evaluate.freezing import require_locks
    from evaluator.evaluate.plan import cores
    from evaluator.explore.sweep import sweeping
    from evaluator.explore.sweep.planning import choose
    from evaluator.suite.loader import load
    from evaluator.suite.selection import Filters

    def make_report(folder: "OutputFolder") -> "Report":
        loaded = load(path, variant=variant, agent=agent, out=out)
        require_locks(loaded, path, out)
        chosen = choose(loaded.cases, Filters(case or (), tag or (), role or ()))
        at_once = jobs or cores() + 1  # Agents wait before they retry, which would leave a core idle.
        options = o.run_options(
            folder, agent=agent, variant=variant, jobs=at_once, port=port, model=model, max_cost=max_cost
        )
        return with_warnings(
            sweeping.sweep(chosen, options, sweeping.SweepOptions(strict, hang, save)), loaded.warnings
        )

    return give_verdict(out, make_report, variant)
