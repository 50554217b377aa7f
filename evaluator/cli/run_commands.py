"""The commands that give a verdict: run, probe, sweep, check, serve and merge."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from evaluator.cli import options as o
from evaluator.cli.streams import open_output

if TYPE_CHECKING:
    from evaluator.results.folder import OutputFolder
    from evaluator.results.report import Report
    from evaluator.suite.model import Case


# `run`.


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
    from evaluator.engine.locks import require_locks
    from evaluator.engine.run import run_cases
    from evaluator.reports.terminal import progress
    from evaluator.results.shards import take_shard
    from evaluator.suite.discovery import Filters, select
    from evaluator.suite.loader import load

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


# `probe`.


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
    from evaluator.engine.options import RunOptions
    from evaluator.generate.probe.command import ProbeOptions, probe_agent

    def make_report(folder: "OutputFolder") -> "Report":
        suite = path or (o.CASES if agent is None else None)
        flags = o.flags(agent=agent, variant=variant, tool=tool, port=port)
        return probe_agent(
            ProbeOptions(path=suite, agent=agent, tool=tool, ids=case or (), save=save),
            RunOptions(folder=folder, jobs=jobs, port=port, variant=variant, flags=flags),
        )

    return give_verdict(out, make_report, variant)


# `sweep`.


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
    from evaluator.engine.locks import require_locks
    from evaluator.engine.options import cores
    from evaluator.generate.sweep import command
    from evaluator.generate.sweep.plan import choose
    from evaluator.suite.discovery import Filters
    from evaluator.suite.loader import load

    def make_report(folder: "OutputFolder") -> "Report":
        loaded = load(path, variant=variant, agent=agent, out=out)
        require_locks(loaded, path, out)
        chosen = choose(loaded.cases, Filters(case or (), tag or (), role or ()))
        at_once = jobs or cores() + 1  # Agents wait before they retry, which would leave a core idle.
        options = o.run_options(
            folder, agent=agent, variant=variant, jobs=at_once, port=port, model=model, max_cost=max_cost
        )
        return with_warnings(
            command.sweep(chosen, options, command.SweepOptions(strict, hang, save)), loaded.warnings
        )

    return give_verdict(out, make_report, variant)


# `check`.


def check(
    files: Annotated[list[str], Argument(metavar="FILE", help="Recorded conversations; FILE#ID for one.")],
    suite: o.OneSuite = o.CASES,
    out: o.Out = o.OUT,
    jobs: o.Jobs = None,
    min_pass_rate: o.MinPassRate = None,
) -> int:
    """Apply a suite's rules and defaults to recorded conversations. Exits as run does."""
    from evaluator.cli.verdict import give_verdict, with_warnings
    from evaluator.engine.logs import check_files, suite_for_logs
    from evaluator.engine.options import RunOptions
    from evaluator.reports.terminal import progress
    from evaluator.results.folder import OutputFolder
    from evaluator.suite.builder import case_of_defaults
    from evaluator.suite.lint import pattern_warnings

    def make_report(folder: OutputFolder) -> "Report":
        options = RunOptions(folder=folder, jobs=jobs, min_pass_rate=min_pass_rate)
        rules = suite_for_logs(suite)
        with progress(None) as advance:
            report = check_files(files, rules, options, advance)
        return with_warnings(report, list(pattern_warnings([case_of_defaults(rules)])))

    OutputFolder(out).refuse_to_clear(map(Path, files))
    return give_verdict(out, make_report)


# `serve`.


def _exports(variables: dict[str, str]) -> str:
    settable = (name for name in variables if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name))
    return "".join(f"export {name}={shlex.quote(variables[name])}\n" for name in settable)


def _advice(case: "Case", variables: dict[str, str]) -> list[str]:
    from evaluator._util.json import brief

    return [
        f"Serving {brief(case.id)}, with no time limit and no network guard.",
        "Export the variables, and give your agent:",
        *(f"  {number}. {brief(turn.user)}" for number, turn in enumerate(case.turns, 1)),
        "POST each reply to $AGENT_EVAL_REPLY_URL; otherwise the model's last text is used instead.",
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
    """Serve one case's model and tools to an agent that you run yourself.

    Prints the variables to export. On Ctrl-C it checks the trace, and exits as run does.
    """
    from dataclasses import replace

    from evaluator.agents.process import continue_in_new_process
    from evaluator.cli.verdict import give_verdict
    from evaluator.engine.options import RunOptions
    from evaluator.errors import display_path, invalid
    from evaluator.reports.terminal import print_lines
    from evaluator.results.diagnosis import diagnosed
    from evaluator.results.gate import build_report
    from evaluator.runner.serve import serve_case
    from evaluator.suite.discovery import Filters, select
    from evaluator.suite.loader import load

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


# `merge`.


def merge(
    folders: Annotated[
        list[Path], Argument(metavar="DIR", help="Shards' output folders, or a folder that holds them.")
    ],
    out: o.Out = o.OUT,
    baseline: o.Baseline = None,
) -> int:
    """Join the shards of a run into one verdict."""
    from evaluator.cli.verdict import give_verdict
    from evaluator.errors import display_path, invalid
    from evaluator.results import shards

    found = shards.shard_folders(folders, out)
    if out.resolve() in [folder.resolve() for folder in found]:
        raise invalid(
            f'--out: "{display_path(out)}" holds one of the shards, which would be lost. Name another.'
        )
    return give_verdict(out, lambda folder: shards.merge(found, folder), baseline=baseline)
