"""The commands that give a verdict: run, probe, sweep, check, serve and merge.

Each gets the run's Interrupt as `context.obj`.
"""

import os
import re
import shlex
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TextIO

from typer import Argument, Context, Option

from evaluator.cli import options as o
from evaluator.cli.streams import open_output

if TYPE_CHECKING:
    from evaluator.results.folder import OutputFolder
    from evaluator.results.report import Report
    from evaluator.suite.model import Case


def run(
    context: Context,
    path: o.SuitePath = o.CASES,
    out: o.Out = o.OUT,
    agent: o.AgentCommand = None,
    variant: o.Variant = None,
    case: o.Ids = None,
    tag: o.Tags = None,
    role: o.Roles = None,
    failed: o.Failed = False,
    jobs: o.Jobs = None,
    port: o.Port = None,
    min_pass_rate: o.MinPassRate = None,
    strict: o.Strict = None,
    model: o.Model = "offline",
    trials: o.Trials = None,
    max_cost: o.MaxCost = None,
    shard: o.Shard = None,
    baseline: o.Baseline = None,
    csv: Annotated[
        Path | None, Option("--csv", metavar="FILE", help="Also write one row a case there.")
    ] = None,
) -> int:
    """Run the cases and give a verdict.

    Exits 0 on a pass, 1 on a failure, 2 if the suite or the command line is wrong, 3 if a case is unsafe.
    """
    from evaluator.api import RunRequest
    from evaluator.cli.verdict import give_verdict
    from evaluator.reports.terminal import progress_bar

    request = RunRequest(
        path=path,
        agent=agent,
        variant=variant,
        case=case or (),
        tag=tag or (),
        role=role or (),
        jobs=jobs,
        port=port,
        min_pass_rate=min_pass_rate,
        strict=strict,
        model=model,
        trials=trials,
        max_cost=max_cost,
        shard=shard,
    )
    if failed:
        request = request.only_failed(out)

    def make_report(folder: "OutputFolder") -> "Report":
        return request.execute(folder, context.obj, progress_bar)

    return give_verdict(out, make_report, context.obj, variant, baseline, csv)


def probe(
    context: Context,
    path: Annotated[
        Path | None, Argument(metavar="PATH", help="A suite; by default cases, or none with --agent.")
    ] = None,
    agent: o.AgentCommand = None,
    url: o.Url = None,
    start: o.Start = None,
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

    Needs no files if --agent or --url is given. Exits as run does.
    """
    from evaluator.cli.verdict import give_verdict
    from evaluator.engine.options import RunOptions, as_flags
    from evaluator.engine.trials import keep_warm
    from evaluator.generate.forms import AgentTarget
    from evaluator.generate.probe.command import ProbeOptions, probe_agent
    from evaluator.reports.terminal import progress_bar

    has_target = (agent, url, start) != (None, None, None)
    if path is None and not has_target:
        path = o.CASES
    flags = as_flags(agent=agent, url=url, start=start, variant=variant, tool=tool, port=port)

    def make_report(folder: "OutputFolder") -> "Report":
        options = RunOptions(
            folder=folder, jobs=jobs, port=port, variant=variant, flags=flags, interrupt=context.obj
        )
        target = AgentTarget(agent=agent, url=url, start=start) if has_target else None
        probe_options = ProbeOptions(path=path, target=target, tool=tool, ids=case or (), save=save)
        with keep_warm(options) as warm:
            return probe_agent(probe_options, warm, progress_bar)

    return give_verdict(out, make_report, context.obj, variant)


def sweep(
    context: Context,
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
        bool, Option("--strict", help="Also block where only the model stands in the way.")
    ] = False,
    hang: Annotated[
        bool, Option("--hang", help="Leave every call unanswered in turn, not one a tool. Slow.")
    ] = False,
    model: Annotated[
        Literal["offline", "live"], Option("--model", help="live: the real model answers after a tool fails.")
    ] = "offline",
    max_cost: o.MaxCost = None,
    save: Annotated[
        Path | None, Option("--save", metavar="DIR", help="Write a regression case for each kind of finding.")
    ] = None,
) -> int:
    """Rerun the passing cases with each call failing in each way. Exits as run does."""
    from evaluator.api import RunRequest
    from evaluator.cli.verdict import give_verdict
    from evaluator.generate.sweep.command import SweepOptions, sweep_cases
    from evaluator.generate.sweep.plan import select_for_sweep
    from evaluator.reports.terminal import progress_bar

    request = RunRequest(
        path=path,
        agent=agent,
        variant=variant,
        case=case or (),
        tag=tag or (),
        role=role or (),
        jobs=jobs,
        port=port,
        model=model,
        max_cost=max_cost,
    )
    sweep_options = SweepOptions(filters=request.filters(), strict=strict, hang=hang, save=save)

    def make_report(folder: "OutputFolder") -> "Report":
        loaded = request.load(folder)
        selection = request.selection(loaded, select_for_sweep(loaded.cases, sweep_options.filters).cases)
        options = replace(request.options(loaded, folder, context.obj), selection=selection)
        return sweep_cases(loaded.cases, sweep_options, options, progress_bar)

    return give_verdict(out, make_report, context.obj, variant)


def check(
    context: Context,
    files: Annotated[list[str], Argument(metavar="FILE", help="Recorded conversations; FILE#ID for one.")],
    suite: o.OneSuite = o.CASES,
    out: o.Out = o.OUT,
    jobs: o.Jobs = None,
    min_pass_rate: o.MinPassRate = None,
    strict: o.Strict = None,
) -> int:
    """Apply a suite's rules and defaults to recorded conversations. Exits as run does."""
    from evaluator.api import CheckRequest
    from evaluator.cli.verdict import give_verdict
    from evaluator.reports.terminal import progress_bar
    from evaluator.results.folder import OutputFolder

    request = CheckRequest(files=files, suite=suite, jobs=jobs, min_pass_rate=min_pass_rate, strict=strict)
    OutputFolder(out).refuse_to_clear(map(Path, files))
    return give_verdict(out, lambda folder: request.execute(folder, context.obj, progress_bar), context.obj)


def serve(
    context: Context,
    case: Annotated[str, Option("--case", metavar="ID", help="The case's id or title.")],
    path: o.SuitePath = o.CASES,
    out: o.Out = o.OUT,
    variant: o.Variant = None,
    port: Annotated[
        int, Option("--port", min=0, max=65535, metavar="N", help="On 127.0.0.1; by default a free one.")
    ] = 0,
    strict: o.Strict = None,
) -> int:
    """Serve one case's model and tools to an agent that you run yourself.

    Prints the variables to export. On Ctrl-C it checks the trace, and exits as run does.
    """
    from evaluator.agents.process import continue_in_new_process
    from evaluator.cli.verdict import give_verdict
    from evaluator.engine.options import RunOptions, as_flags
    from evaluator.engine.run import load_case_to_serve, serve_and_judge

    continue_in_new_process()  # What the hooks leave behind is ended, and nothing else may be.
    # Stdout gets the variables and is then closed, so its reader knows that they are all there.
    stdout = open_output(os.dup(1), "utf-8")
    os.dup2(2, 1)

    def make_report(folder: "OutputFolder") -> "Report":
        flags = as_flags(variant=variant, strict=strict)
        options = RunOptions(folder=folder, port=port, variant=variant, strict=strict, flags=flags)
        served, warnings = load_case_to_serve(path, case, options)
        options = replace(options, warnings=warnings)
        return serve_and_judge(served, options, partial(_announce, served, stdout))

    with stdout:
        return give_verdict(out, make_report, context.obj, variant)


def merge(
    context: Context,
    folders: Annotated[
        list[Path], Argument(metavar="DIR", help="Shards' output folders, or a folder that holds them.")
    ],
    out: o.Out = o.OUT,
    baseline: o.Baseline = None,
) -> int:
    """Join the shards of a run into one verdict."""
    from evaluator.cli.verdict import give_verdict
    from evaluator.results.shards import find_shard_folders, merge_shards

    found = find_shard_folders(folders, out)
    return give_verdict(out, lambda folder: merge_shards(found, folder), context.obj, baseline=baseline)


def _announce(case: "Case", stdout: TextIO, variables: dict[str, str]) -> None:
    """Print the variables of `serve` for a shell to read, and then what the user is to do."""
    from evaluator._util.json import brief
    from evaluator.reports.terminal import print_lines

    with stdout:
        settable = [name for name in variables if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)]
        stdout.write("".join(f"export {name}={shlex.quote(variables[name])}\n" for name in settable))
    instructions = [
        f"Serving {brief(case.id)}, with no time limit and no network guard.",
        "Export the variables, and give your agent:",
        *(f"  {number}. {brief(turn.user)}" for number, turn in enumerate(case.turns, 1)),
        "POST each reply to $AGENT_EVAL_REPLY_URL; otherwise the model's last text is used instead.",
        f"For the verdict, press Ctrl-C or POST to {variables['AGENT_EVAL_STOP_URL']}",
    ]
    print_lines(instructions, sys.stderr)
