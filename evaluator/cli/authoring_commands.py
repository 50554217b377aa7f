"""The commands that help to write a suite: init, new-case, freeze, list, validate, schema, mcp and tools."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from evaluator.cli import options as o


def init(
    context: Context,
    path: Annotated[
        Path | None,
        Argument(
            metavar="PATH",
            help="The folder for the suite: cases, or tests/cases where setuptools would trip over that.",
        ),
    ] = None,
    agent: Annotated[
        str | None, Option("--agent", metavar="CMD", help="A command or module:name, from this folder.")
    ] = None,
    url: o.Url = None,
    start: o.Start = None,
    port: o.Port = None,
) -> int:
    """Write a first suite, case and workflow from one run of the agent. Overwrites nothing."""
    from evaluator.generate.forms import AgentTarget
    from evaluator.generate.init.command import init_project
    from evaluator.reports.terminal import print_lines

    with context.obj.raising():
        outcome = init_project(AgentTarget(agent=agent, url=url, start=start), path, context.obj, port)
    print_lines(outcome.lines, sys.stdout)
    return outcome.exit_code


def new_case(
    file: Annotated[str, Argument(metavar="FILE[#ID]", help="A recorded conversation.")],
    suite: o.OneSuite = o.CASES,
) -> int:
    """Print a regression case that repeats a recorded conversation."""
    from evaluator.engine.logs import suite_for_logs
    from evaluator.generate.new_case import command
    from evaluator.reports.terminal import print_lines

    draft = command.new_case(file, suite_for_logs(suite))
    sys.stdout.buffer.write(draft.text.encode())
    sys.stdout.flush()
    print_lines(draft.advice, sys.stderr)
    return 0


def freeze(
    path: o.SuitePath = o.CASES,
    include: Annotated[
        list[Path] | None,
        Option("--include", metavar="FILE...", help="Also lock these files, such as a handler or a prompt."),
    ] = None,
) -> None:
    """Write each suite's cases.lock. From then on, a run refuses cases that differ from it."""
    from evaluator._util.text import plural
    from evaluator.engine.locks import freeze_suites
    from evaluator.engine.validation import warning_lines
    from evaluator.errors import display_path
    from evaluator.reports.terminal import print_lines
    from evaluator.suite.loader import load

    loaded = load(path, out=o.OUT)
    print_lines(warning_lines(loaded), sys.stdout)
    for file, lock in freeze_suites(loaded, path, o.OUT, include or ()).items():
        roles = ", ".join(f"{count} {role}" for role, count in lock.counts.items() if count) or "none"
        line = f"Froze {plural(len(lock.cases), 'case')} in {display_path(file)}: {roles}."
        if lock.files:
            line += f" Also locked: {', '.join(sorted(lock.files))}."
        print_lines([line], sys.stdout)


def repeat_include(arguments: list[str]) -> list[str]:
    """Rewrite `--include A B` as `--include A --include B`, since Typer's options take one value."""
    rewritten: list[str] = []
    for argument in arguments:
        if rewritten[-2:-1] == ["--include"] and not argument.startswith("-"):
            rewritten.append("--include")
        rewritten.append(argument)
    return rewritten


def validate(
    path: o.SuitePath = o.CASES,
    variant: o.Variant = None,
    agent: o.AgentCommand = None,
    needs_network: Annotated[
        bool, Option("--needs-network", help="Print only true or false: whether a suite allows a host.")
    ] = False,
    strict: o.Strict = None,
) -> int:
    """Load the suite and its cases without running them."""
    from evaluator.engine.validation import allows_network, validate_suites
    from evaluator.reports.terminal import print_lines
    from evaluator.suite.loader import load

    loaded = load(path, variant=variant, agent=agent, out=o.OUT)
    if needs_network:
        print("true" if allows_network(loaded) else "false")
        return 0
    validation = validate_suites(loaded, path, o.OUT, strict=strict)
    print_lines(validation.lines, sys.stdout)
    return 0 if validation.passed else 1


def list_cases(
    path: o.SuitePath = o.CASES,
    out: o.Out = o.OUT,
    variant: o.Variant = None,
    case: o.Ids = None,
    tag: o.Tags = None,
    role: o.Roles = None,
    failed: o.Failed = False,
    shard: o.Shard = None,
) -> None:
    """Print the cases that run would select, one a line."""
    from evaluator.api import RunRequest
    from evaluator.reports.case_list import case_lines, count_line
    from evaluator.reports.terminal import print_lines
    from evaluator.results.shards import take_shard
    from evaluator.suite.loader import load

    request = RunRequest(
        path=path, variant=variant, case=case or (), tag=tag or (), role=role or (), shard=shard
    )
    if failed:
        request = request.only_failed(out)
    cases = request.select(load(path, variant=variant, out=out))
    if shard is not None:
        cases, _ = take_shard(cases, shard, None)
    print_lines(case_lines(cases), sys.stdout)
    print_lines([count_line(cases)], sys.stderr)


def schema() -> None:
    """Print the JSON Schema of suite and case files, for editors."""
    import json

    from evaluator.suite.editor_schema import editor_schema

    print(json.dumps(editor_schema(), indent=2))


def mcp(
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="The case's mcp_url; found automatically in a run.")
    ] = None,
) -> None:
    """Serve the running case's tools over MCP on stdio. The agent starts this."""
    from evaluator.errors import invalid
    from evaluator.tools.mcp.stdio_bridge import StdioBridge, find_url

    if url is None:
        url = find_url(os.environ)
    if url is None:
        raise invalid(
            'no case is running here. Let an agent under "agent-eval run" start this command with its '
            "own PATH, or give --url or AGENT_EVAL_MCP_URL."
        )
    try:
        bridge = StdioBridge(url, sys.stdout.buffer)
    except ValueError:
        raise invalid(
            f'"{url}" is not a case\'s address. Give its mcp_url, which starts with http://.'
        ) from None
    bridge.relay(sys.stdin.buffer)


def tools(
    server: Annotated[
        str,
        Option("--mcp", metavar="URL|CMD", help="The real server: its URL, or the command that starts it."),
    ],
    path: o.SuitePath = o.CASES,
    as_yaml: Annotated[
        bool, Option("--print", help="Print the server's tools as suite YAML instead.")
    ] = False,
) -> int:
    """Compare the suite's tools with a real MCP server's, and call none.

    Exits 0 if they agree, 1 if they differ, 2 if the suite is wrong or the server can't be reached.
    """
    from evaluator.engine.validation import compare_tools
    from evaluator.generate.init.server_tools import server_tools_yaml
    from evaluator.reports.terminal import print_lines
    from evaluator.tools.mcp.client import list_tools

    if as_yaml:
        sys.stdout.buffer.write(server_tools_yaml(list_tools(server)).encode())
        return 0
    comparison = compare_tools(path, server, o.OUT)
    print_lines([*comparison.differences, comparison.summary], sys.stdout)
    return 1 if comparison.differences else 0
