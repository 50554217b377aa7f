"""A shop assistant on the OpenAI Agents SDK. Its tools come from the shop's MCP server."""

import asyncio
import os
import sys

from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp


async def answer(message, history=()):
    async with MCPServerStreamableHttp({"url": os.environ["SHOP_MCP_URL"]}, name="shop") as shop:
        agent = Agent(
            name="Shop assistant",
            instructions="You help a shop's customers with their orders. Ask before you refund.",
            mcp_servers=[shop],
        )
        result = await Runner.run(agent, [*history, {"role": "user", "content": message}])
    return result.final_output


if __name__ == "__main__":
    print(asyncio.run(answer(sys.stdin.read())))
