"""The frameworks' own MCP clients list the mocks, and pass their answers and failures on."""

import pytest

from tests.support import ROOT, run_suite

pytestmark = [pytest.mark.sdk, pytest.mark.subprocess]

PYTHON_AGENT = """
import os

import agents
import pydantic_ai
from agents.mcp import MCPServerStreamableHttp
from pydantic_ai.mcp import MCPToolset

async def answer(framework):
    url = os.environ["AGENT_EVAL_MCP_URL"]
    if framework == "pydantic-ai":
        toolset = MCPToolset(url, tool_error_behavior="failed")
        return (await pydantic_ai.Agent("openai:gpt-5", toolsets=[toolset]).run("Hi")).output
    async with MCPServerStreamableHttp({"url": url}) as server:
        return (await agents.Runner.run(agents.Agent("Shop", mcp_servers=[server]), "Hi")).final_output
"""
NODE_AGENT = """
import { createMCPClient } from "@ai-sdk/mcp";
import { openai } from "@ai-sdk/openai";
import { ToolLoopAgent } from "ai";

const shop = await createMCPClient({ transport: { type: "http", url: process.env.AGENT_EVAL_MCP_URL } });
const agent = new ToolLoopAgent({ model: openai("gpt-5"), tools: await shop.tools() });
console.log((await agent.generate({ prompt: "Hi" })).text);
await shop.close();
"""
TOOLS = {"look": {"rules": {"returns": {"amount": 79.5}}}, "ship": {"rules": {"error": {"code": "LATE"}}}}
TURN = {
    "script": [{"call": ["look", "ship"]}, {"say": "It could not be shipped."}],
    "expected": {"tools_offered": list(TOOLS), "must_call": "look", "model_should_see": ["79.5", "LATE"]},
}


def check(folder, agent, frameworks, files, env=None):
    case = {"id": "a", "timeout": 170, "turns": [{"user": name, **TURN} for name in frameworks]}
    suite = {"agent": agent, "tools": TOOLS, "gate": {"strict": True}}
    run = run_suite(folder, suite, [case], files=files, env=env)
    assert run.statuses == {"a": "passed"}, run.text


def test_openai_agents_and_pydantic_ai(tmp_path):
    check(tmp_path, {"python": "shop:answer"}, ["openai-agents", "pydantic-ai"], {"shop.py": PYTHON_AGENT})


def test_vercel_ai(tmp_path, node_project):
    example = ROOT / "cases/frameworks"
    env = node_project(example)
    (tmp_path / "node_modules").symlink_to(example / "node_modules")
    check(tmp_path, {"command": "node shop.mjs"}, ["vercel-ai"], {"shop.mjs": NODE_AGENT}, env)
