from google.adk.agents import Agent
from google.adk.tools import FunctionTool, ToolContext
from shop import Client, Rating


def balance(tool_context: ToolContext):
    """Look the balance up."""
    return Client().call("balance", customer=tool_context.state["number"])


def refund(amount: int):
    """Refund."""
    return Client().call("refund", amount=amount)


tools = [balance, FunctionTool(refund, require_confirmation=True)]
agent = Agent(name="shop", model="gemini-2.5-flash", tools=tools)
rater = Agent(name="rater", model="gemini-2.5-flash", output_schema=Rating)
