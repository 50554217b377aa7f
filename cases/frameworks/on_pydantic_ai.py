"""A shop assistant on Pydantic AI. Its tools come from the shop's MCP server."""

import asyncio
import os
import sys

from pydantic_ai import Agent, ModelRequest, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.mcp import MCPToolset

agent = Agent(
    os.environ.get("SHOP_MODEL", "anthropic:claude-sonnet-4-6"),
    instructions="You help a shop's customers with their orders. Ask before you refund.",
    # By default the model is told to try again, which is wrong for a write that timed out.
    toolsets=[MCPToolset(os.environ["SHOP_MCP_URL"], tool_error_behavior="failed")],
)


def as_message(entry):
    if entry["role"] == "user":
        return ModelRequest([UserPromptPart(entry["content"])])
    return ModelResponse([TextPart(entry["content"])])


async def answer(message, history=()):
    result = await agent.run(message, message_history=[as_message(entry) for entry in history])
    return result.output


if __name__ == "__main__":
    print(asyncio.run(answer(sys.stdin.read())))
