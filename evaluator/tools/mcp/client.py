"""Asks a real MCP server for its tools. None is ever called."""

import asyncio
import logging
import os
import re
from tempfile import TemporaryFile
from typing import Any, TextIO, cast

from mcp import Client
from mcp.client.stdio import StdioServerParameters, stdio_client

from evaluator._util.json import shorten
from evaluator.errors import InvalidInput, invalid
from evaluator.suite.config.fields import split_command

TIMEOUT_SECONDS = 60
MAX_PAGES = 1000

# The package logs tracebacks, some under the bare name "client". What matters of them is in our message.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


def list_tools(server: str) -> dict[str, dict[str, Any]]:
    """Return a server's tools by name, as MCP spells them. `server` is a URL or a command.

    Raises InvalidInput.
    """
    with TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr:
        transport = _create_transport(server.strip(), cast(TextIO, stderr))
        try:
            return asyncio.run(_list_all_pages(transport))
        except Exception as error:
            stderr.seek(0)
            stderr_tail = " ".join(stderr.read()[-600:].split())
            raise _listing_error(error, stderr_tail) from None


def _create_transport(server: str, stderr: TextIO) -> Any:
    if re.match("https?://", server, re.IGNORECASE):
        return server
    try:
        words = split_command(server)
    except ValueError as error:
        raise invalid(f"--mcp {error}") from None
    if not words:
        raise invalid("--mcp is empty. Give the server's URL, or the command that starts it.")
    return stdio_client(StdioServerParameters(command=words[0], args=words[1:], env=dict(os.environ)), stderr)


async def _list_all_pages(transport: Any) -> dict[str, dict[str, Any]]:
    tools: dict[str, dict[str, Any]] = {}
    cursor = None
    async with asyncio.timeout(TIMEOUT_SECONDS), Client(transport, cache=None) as client:
        for _ in range(MAX_PAGES):
            page = await client.list_tools(cursor=cursor)
            for tool in page.tools:
                if tool.name in tools:
                    raise ValueError(f'it lists "{tool.name}" twice')
                tools[tool.name] = tool.model_dump(mode="json", by_alias=True, exclude_none=True)
            if not (cursor := page.next_cursor):
                return tools
    raise ValueError(f"its list has over {MAX_PAGES:,} pages")


def _listing_error(error: BaseException, stderr_tail: str) -> InvalidInput:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    why = shorten(" ".join(str(error).split())) or type(error).__name__
    if isinstance(error, TimeoutError):
        why = f"no answer in {TIMEOUT_SECONDS} seconds"
    message = (
        f"--mcp: the server's tools could not be listed ({why}). Give a Streamable HTTP URL, "
        "or a command that serves MCP on stdio."
    )
    if stderr_tail:
        message += f" It said: {stderr_tail}"
    return invalid(message)
