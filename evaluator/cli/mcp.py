"""`mcp` and `tools`."""

import os
import sys
from typing import Annotated

from typer import Option

from evaluator.cli import options as o


def mcp(
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="The case's mcp_url; found by itself in a run.")
    ] = None,
) -> None:
    """Serve the running case's tools over MCP on stdio. The agent starts this."""
    from evaluator.suite.source import invalid
    from evaluator.tools.mcp.bridge import Bridge, find_url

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
    from evaluator.reports.terminal import print_lines
    from evaluator.suite.loader import load
    from evaluator.suite.source import Source, display_path, invalid
    from evaluator.tools.mcp.drift import differences
    from evaluator.tools.mcp.listing import list_tools
    from evaluator.tools.mcp.printing import suite_yaml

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
