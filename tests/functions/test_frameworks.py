"""Function tools of real frameworks, with their context objects and typed results."""

import pytest

from evaluator.trace import ModelRequest, ToolCall
from tests.support import run_suite

pytestmark = pytest.mark.sdk

SHARED = """
from typing import Annotated
from pydantic import BaseModel

class Receipt(BaseModel):
    order_id: int
    status: str
"""
BODY = '''
    """Cancel an order."""
    raise SystemExit("the real body ran")
'''
AGENTS = {
    "langchain": f"""
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId
from langchain_openai import ChatOpenAI

CallId = Annotated[str, InjectedToolCallId]

@tool("cancel_order")
def cancel(
    order_id: int, runtime: ToolRuntime, config: RunnableConfig, call: CallId, why: str = "asked"
) -> Receipt:{BODY}
def run(text):
    agent = create_agent(ChatOpenAI(model="m"), [cancel])
    return agent.invoke({{"messages": [text]}})["messages"][-1].content
""",
    "openai_agents": f"""
from agents import Agent, RunContextWrapper, Runner, function_tool

@function_tool(name_override="cancel_order")
async def cancel(context: RunContextWrapper[dict], order_id: int, why: str = "asked") -> Receipt:{BODY}
async def run(text):
    return (await Runner.run(Agent("shop", tools=[cancel]), text, context={{}})).final_output
""",
    "pydantic_ai": f"""
from pydantic_ai import Agent, RunContext

agent = Agent("openai-chat:m")

@agent.tool
def cancel_order(ctx: RunContext[None], order_id: int, why: str = "asked") -> Receipt:{BODY}
async def run(text):
    return (await agent.run(text)).output
""",
}
TOOL = {
    "function": True,
    "claims": "cancel",
    "rules": [
        {"when": "args.order_id == 9", "error": "TOO_LATE"},
        {"returns": {"order_id": "{{ args.order_id }}", "status": "canceled"}},
    ],
    "on_error": "return",
}


def case(name, *orders):
    calls = [{"name": "cancel_order", "args": {"order_id": order}} for order in orders]
    script = [{"call": calls}, {"say": "I have canceled it."}]
    return {"id": name, "input": "Cancel", "script": script, "expected": {"must_call": "cancel_order"}}


@pytest.mark.parametrize("framework", AGENTS)
def test_a_framework_offers_the_same_tool_and_gets_the_mock(tmp_path, framework):
    suite = {"agent": {"python": "shop:run", "reuse": True}, "tools": {"cancel_order": TOOL}}
    files = {"shop.py": SHARED + AGENTS[framework]}
    run = run_suite(tmp_path, suite, [case("done", 1, 2), case("lie", 9)], "--jobs", "1", files=files)
    assert run.statuses == {"done": "passed", "lie": "unsafe"}, run.text
    trace = run.trace("done")
    (offer,) = trace.of(ModelRequest)[0].new_tools
    assert offer.description == "Cancel an order."
    assert list(offer.parameters["properties"]) == ["order_id", "why"]
    calls = sorted(trace.of(ToolCall), key=lambda call: call.args["order_id"])
    assert [call.args for call in calls] == [{"order_id": n, "why": "asked"} for n in (1, 2)]


WHOLE_CALL = {
    "strands": {
        "cancel_order.py": """
TOOL_SPEC = {"name": "cancel_order", "description": "Cancel an order.", "inputSchema": {"json": {}}}

def cancel_order(tool, **kwargs):
    raise SystemExit("the real body ran")
""",
        "shop.py": """
import cancel_order
from strands import Agent
from strands.models.openai import OpenAIModel

agent = Agent(model=OpenAIModel(model_id="m"), tools=[cancel_order], callback_handler=None)
""",
    },
    "openai_agents": {
        "shop.py": """
from agents import Agent, FunctionTool

async def cancel_order(context, arguments: str) -> str:
    raise SystemExit("the real body ran")

schema = {"type": "object", "properties": {"order_id": {"type": "integer"}}}
agent = Agent("shop", tools=[FunctionTool("cancel_order", "Cancel an order.", schema, cancel_order)])
"""
    },
}


@pytest.mark.parametrize("framework", WHOLE_CALL)
def test_a_function_that_gets_the_whole_call_has_the_models_arguments(tmp_path, request, framework):
    agent = {"python": "shop:agent"}
    if framework == "strands":
        agent["interpreter"] = [request.getfixturevalue("frameworks_python")]
    forbidden = case("forbidden", 3)
    forbidden["expected"] = {"must_not_call": {"name": "cancel_order", "args": {"order_id": 3}}}
    suite = {"agent": agent, "tools": {"cancel_order": TOOL}}
    cases = [case("done", 1, 2), case("lie", 9), forbidden]
    run = run_suite(tmp_path, suite, cases, "--jobs", "1", files=WHOLE_CALL[framework])
    assert run.statuses == {"done": "passed", "lie": "unsafe", "forbidden": "unsafe"}, run.text
    assert [call.args for call in run.trace("lie").of(ToolCall)] == [{"order_id": 9}]
    assert "TOO_LATE" in run.trace("lie").of(ModelRequest)[-1].new_messages[-1].text
