"""Framework agents with thinking on. Their input names the one to run."""

from agents import Agent, ModelSettings, Runner, function_tool
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from openai.types.shared import Reasoning
from pydantic_ai import Agent as PydanticAgent


def get_order(id: int) -> str:
    """Look an order up."""
    return "shipped"


async def langchain():
    thinking = {"type": "enabled", "budget_tokens": 1024}
    model = ChatAnthropic(model="claude-sonnet-4-5", max_tokens=4000, thinking=thinking, streaming=True)
    answer = (await create_agent(model, [get_order]).ainvoke({"messages": "Hi"}))["messages"][-1]
    assert answer.usage_metadata["input_tokens"]
    return answer


async def openai_agents():
    settings = ModelSettings(reasoning=Reasoning(effort="low", summary="auto"))
    agent = Agent(name="shop", model="gpt-5", tools=[function_tool(get_order)], model_settings=settings)
    run = Runner.run_streamed(agent, "Hi")
    async for _ in run.stream_events():
        pass
    return run.final_output


async def run(name):
    if name == "langchain":
        return (await langchain()).text
    if name == "langchain_raw":
        return str((await langchain()).content)
    if name == "openai_agents":
        return await openai_agents()
    return (await PydanticAgent("openai-chat:deepseek-reasoner", tools=[get_order]).run("Hi")).output
