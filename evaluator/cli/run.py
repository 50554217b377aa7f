"""`run`."""

from typing import TYPE_CHECKING

from evaluator.cli import options as o

if TYPE_CHECKING:
    from evaluator.results.folder import OutputFolder
    from evaluator.results.model import Report


def run(
    path: o.SuitePath = o.CASES,
    out: o.Out = o.OUT,
    agent: o.AgentCommand = None,
    variant: o.Variant = None,
    case: o.Ids = None,
    tag: o.Tags = None,
    role: o.Roles = None,
    jobs: o.Jobs = None,
    port: o.Port = None,
    min_pass_rate: o.MinPassRate = None,
    model: o.Model = "offline",
    trials: o.Trials = None,
    max_cost: o.MaxCost = None,
    shard: o.Shard = None,
    baseline: o.Baseline = None,
) -> int:
    """Run the cases and give a verdict.

    Exits 0 on a pass, 1 on a failure, 2 if the suite or the command line is wrong, 3 if a case is unsafe.
    """
    from evaluator.cli.verdict import give_verdict, with_warnings
    from evaluator.evaluate.freezing import require_locks
    from evaluator.evaluate.run import run_cases
    from evaluator.reports.progress import progress
    from evaluator.results.shards import take_shard
    from evaluator.suite.loader import load
    from evaluator.suite.selection import Filters, select

    def make_report(folder: "OutputFolder") -> "Report":
        loaded = load(path, variant=variant, agent=agent, out=out)
        require_locks(loaded, path, out)
        cases = select(loaded.cases, Filters(case or (), tag or (), role or ()))
        part = None
        if shard is not None:
            cases, part = take_shard(cases, shard, [variant, agent, min_pass_rate, model, trials])
        options = o.run_options(
            folder,
            agent=agent,
            variant=variant,
            jobs=jobs,
            port=port,
            model=model,
            max_cost=max_cost,
            trials=trials,
            min_pass_rate=min_pass_rate,
            shard=part,
        )
        with progress(len(cases)) as advance:
            return with_warnings(run_cases(cases, options, advance), loaded.warnings)

    return give_verdict(out, make_report, variant, baseline)
