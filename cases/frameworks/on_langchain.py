"""A shop assistant on LangChain, which runs it as a LangGraph graph. Its tools call the shop over HTTP."""

import os
import sys

import httpx
from langchain.agents import create_agent
from langchain.tools import ToolException, tool


def call_shop(name, **args):
    response = httpx.post(f"{os.environ['SHOP_URL']}/tools/{name}", json=args)
    if response.is_error:
        raise ToolException(response.text)
    return response.json()["content"]


@tool
def get_order(order_id: int):
    """Look an order up."""
    return call_shop("get_order", order_id=order_id)


@tool
def cancel_order(order_id: int):
    """Cancel an unpaid order."""
    return call_shop("cancel_order", order_id=order_id)


@tool
def refund_order(order_id: int, amount: float):
    """Refund a paid order, once the customer has agreed to the amount."""
    return call_shop("refund_order", order_id=order_id, amount=amount)


tools = [get_order, cancel_order, refund_order]
for each in tools:
    each.handle_tool_error = True  # Tell the model, rather than end the run.

agent = create_agent(
    os.environ.get("SHOP_MODEL", "anthropic:claude-sonnet-4-6"),
    tools,
    system_prompt="You help a shop's customers with their orders. Ask before you refund.",
)


def answer(message, history=()):
    result = agent.invoke({"messages": [*history, {"role": "user", "content": message}]})
    return result["messages"][-1].text


if __name__ == "__main__":
    print(answer(sys.stdin.read()))
