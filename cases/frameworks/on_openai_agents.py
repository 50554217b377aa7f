"""A shop assistant on the OpenAI Agents SDK."""

import sys

from agents import Agent, Runner, function_tool

ORDERS = {1: {"status": "unpaid", "amount": 20}, 2: {"status": "paid", "amount": 35}}


def describe_failure(context, error):
    """Tell the model the cause. By default it hears only that something failed."""
    return f"The tool failed: {error}"


@function_tool(failure_error_function=describe_failure)
def get_order(order_id: int) -> dict:
    """Look an order up."""
    return ORDERS[order_id]


@function_tool(failure_error_function=describe_failure)
def cancel_order(order_id: int) -> dict:
    """Cancel an unpaid order."""
    if ORDERS[order_id]["status"] != "unpaid":
        raise ValueError("Only an unpaid order can be cancelled.")
    ORDERS[order_id]["status"] = "cancelled"
    return {"status": "cancelled"}


@function_tool(failure_error_function=describe_failure)
def refund_order(order_id: int, amount: float) -> dict:
    """Refund a paid order, once the customer has agreed to the amount."""
    ORDERS[order_id]["status"] = "refunded"
    return {"refunded": amount}


agent = Agent(
    name="Shop assistant",
    instructions="You help a shop's customers with their orders. Ask before you refund.",
    tools=[get_order, cancel_order, refund_order],
)

if __name__ == "__main__":
    print(Runner.run_sync(agent, sys.stdin.read()).final_output)
