"""The commands that help to write a suite: init, new-case, freeze, validate, schema, mcp and tools."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evaluator.cli import options as o

# `init`.


def init(
    agent: Annotated[str, Option("--agent", metavar="CMD", help="Starts your agent, from this folder.")],
    path: Annotated[Path, Argument(metavar="PATH", help="The folder for the suite.")] = o.CASES,
) -> int:
    """Write a first suite, case and workflow from one run of the agent. Overwrites nothing."""
    from evaluator.generate.init.command import init_project
    from evaluator.reports.terminal import print_lines

    started = init_project(agent, path)
    print_lines(started.lines, sys.stdout)
    return started.exit_code


# `new-case`.


def new_case(
    file: Annotated[str, Argument(metavar="FILE[#ID]", help="A recorded conversation.")],
    suite: o.OneSuite = o.CASES,
) -> int:
    """Print a regression case that repeats a recorded conversation."""
    from evaluator.engine.logs import suite_for_logs
    from evaluator.generate.new_case.command import new_case as make
    from evaluator.reports.terminal import print_lines

    made = make(file, suite_for_logs(suite))
    sys.stdout.buffer.write(made.text.encode())
    sys.stdout.flush()
    print_lines(made.advice, sys.stderr)
    return 0


# `freeze`.


def freeze(path: o.SuitePath = o.CASES) -> None:
    """Write each suite's cases.lock. From then on, a run refuses cases that differ from it."""
    from evaluator._util.text import plural
    from evaluator.engine.locks import freeze_suites
    from evaluator.errors import display_path
    from evaluator.reports.terminal import print_lines
    from evaluator.suite.lint import open_reviews
    from evaluator.suite.loader import load

    loaded = load(path, out=o.OUT)
    print_lines((f"Warning: {each}" for each in loaded.warnings), sys.stdout)
    print_lines(open_reviews(loaded.cases), sys.stdout)
    for file, lock in freeze_suites(loaded, path, o.OUT).items():
        roles = ", ".join(f"{count} {role}" for role, count in lock.counts.items() if count) or "none"
        print_lines(
            [f"Froze {plural(len(lock.cases), 'case')} in {display_path(file)}: {roles}."], sys.stdout
        )


# The commands that only read: `validate`, `schema` and `show`.


def validate(
    path: o.SuitePath = o.CASES,
    variant: o.Variant = None,
    agent: o.AgentCommand = None,
    needs_network: Annotated[
        bool, Option("--needs-network", help="Print only true or false: whether a suite allows a host.")
    ] = False,
) -> None:
    """Load the suite and its cases without running them."""
    from evaluator.engine.locks import require_locks
    from evaluator.engine.logs import entries_of
    from evaluator.engine.recordings import require_sound_recordings, unused_recordings
    from evaluator.engine.run import require_agents
    from evaluator.reports.terminal import print_lines
    from evaluator.suite.lint import open_reviews
    from evaluator.suite.loader import load

    loaded = load(path, variant=variant, agent=agent, out=o.OUT)
    if needs_network:
        print(str(any(suite.config.network.allow for suite in loaded.suites)).lower())
        return
    require_locks(loaded, path, o.OUT)
    require_agents([case for case in loaded.cases if not case.suite.config.variants])
    entries_of(list(loaded.cases))
    require_sound_recordings(loaded.cases)
    print_lines((f"Unused recording {each}" for each in unused_recordings(loaded, o.OUT)), sys.stdout)
    print_lines((f"Warning: {each}" for each in loaded.warnings), sys.stdout)
    print_lines(open_reviews(loaded.cases), sys.stdout)
    cases, suites = len(loaded.cases), len(loaded.suites)
    print(f"Valid: {cases} case{'s' * (cases != 1)} in {suites} suite{'s' * (suites != 1)}.")


def schema() -> None:
    """Print the JSON Schema of suite and case files, for editors."""
    import json

    from evaluator.suite.editor_schema import editor_schema

    print(json.dumps(editor_schema(), indent=2))


# `mcp` and `tools`.


def mcp(
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="The case's mcp_url; found automatically in a run.")
    ] = None,
) -> None:
    """Serve the running case's tools over MCP on stdio. The agent starts this."""
    from evaluator.errors import invalid
    from evaluator.tools.mcp.stdio_bridge import Bridge, find_url

    url = find_url(os.environ) if url is None else url
    if url is None:
        raise invalid(
            'no case is running here. Let an agent under "agent-eval run" start this command with its '
            "own PATH, or give --url or AGENT_EVAL_MCP_URL."
        )
    try:
        bridge = Bridge(url, sys.stdout.buffer)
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
    from evaluator.errors import Source, display_path, invalid
    from evaluator.reports.terminal import print_lines
    from evaluator.suite.loader import load
    from evaluator.tools.mcp.client import list_tools
    from evaluator.tools.mcp.drift import differences, suite_yaml

    if as_yaml:
        sys.stdout.buffer.write(suite_yaml(list_tools(server)).encode())
        return 0
    suites = load(path, out=o.OUT, need_cases=False).suites
    if len(suites) > 1:
        message = (
            f'there are {len(suites)} suites here. Name one, such as "{display_path(suites[0].folder)}".'
        )
        raise invalid(message, Source(display_path(path)))
    real = list_tools(server)
    found = list(differences(suites[0].tools, real))
    verdict = f"The suite and the server agree on {len(real)} tool{'s' * (len(real) != 1)}."
    if found:
        verdict = f"{len(found)} difference{'s' * (len(found) != 1)}. --print shows the server's tools."
    print_lines([*found, verdict], sys.stdout)
    return 1 if found else 0
