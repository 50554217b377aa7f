"""Stands for a real server: lists the tools of tools.json, one a page, and leaves a file if one is called."""

import asyncio
import json
from pathlib import Path

import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server

TOOLS = json.loads(Path("tools.json").read_text(encoding="utf-8"))


async def list_tools(_, params):
    at = int(params.cursor) if params and params.cursor else 0
    more = {"nextCursor": str(at + 1)} if at + 1 < len(TOOLS) else {}
    return types.ListToolsResult.model_validate({"tools": TOOLS[at : at + 1], **more})


async def call_tool(*_):
    Path("called").touch()
    return types.CallToolResult(content=[])


async def main():
    server = Server("real", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


asyncio.run(main())
