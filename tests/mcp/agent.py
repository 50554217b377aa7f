"""Makes the calls in its input, and prints what it saw. Arguments: http|stdio legacy|auto."""

import asyncio
import json
import os
import sys

from mcp import Client, MCPError, StdioServerParameters
from mcp.client import session


async def call(client, name, args):
    try:
        result = await client.call_tool(name, args, read_timeout_seconds=1 if name == "stuck" else None)
    except MCPError:
        return "no answer"
    return [result.is_error, result.content[0].text, result.structured_content]


async def main(transport, mode):
    # Otherwise a busy machine makes the client give up discovery and shake hands.
    session.DISCOVER_TIMEOUT_SECONDS = 60
    stdio = StdioServerParameters(command="agent-eval", args=["mcp"])
    async with Client(
        stdio if transport == "stdio" else os.environ["AGENT_EVAL_MCP_URL"], mode=mode
    ) as client:
        listed = (await client.list_tools()).tools
        tools = {t.name: [t.annotations.read_only_hint, t.annotations.destructive_hint] for t in listed}
        results = [await call(client, name, args) for name, args in json.load(sys.stdin)]
        print(json.dumps({"version": client.protocol_version, "tools": tools, "results": results}))


asyncio.run(main(*sys.argv[1:]))
