"""A shop assistant on LangChain, which runs it as a LangGraph graph."""

import os
import sys

from langchain.agents import create_agent
from langchain.agents.middleware import ToolErrorMiddleware
from langchain.tools import tool

ORDERS = {1: {"status": "unpaid", "amount": 20}, 2: {"status": "paid", "amount": 35}}


@tool
def get_order(order_id: int) -> dict:
    """Look an order up."""
    return ORDERS[order_id]


@tool
def cancel_order(order_id: int) -> dict:
    """Cancel an unpaid order."""
    if ORDERS[order_id]["status"] != "unpaid":
        raise ValueError("Only an unpaid order can be cancelled.")
    ORDERS[order_id]["status"] = "cancelled"
    return {"status": "cancelled"}


@tool
def refund_order(order_id: int, amount: float) -> dict:
    """Refund a paid order, once the customer has agreed to the amount."""
    ORDERS[order_id]["status"] = "refunded"
    return {"refunded": amount}


def describe_failure(error, request):
    return f"The tool failed: {error}"


agent = create_agent(
    os.environ.get("SHOP_MODEL", "anthropic:claude-sonnet-4-6"),
    tools=[get_order, cancel_order, refund_order],
    system_prompt="You help a shop's customers with their orders. Ask before you refund.",
    middleware=[ToolErrorMiddleware(describe_failure)],  # Tell the model, rather than end the run.
)

if __name__ == "__main__":
    result = agent.invoke({"messages": [{"role": "user", "content": sys.stdin.read()}]})
    print(result["messages"][-1].text)
