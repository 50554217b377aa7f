"""A shop assistant on Pydantic AI."""

import os
import sys

from pydantic_ai import Agent, ToolFailed
from pydantic_ai.capabilities import Hooks

ORDERS = {1: {"status": "unpaid", "amount": 20}, 2: {"status": "paid", "amount": 35}}


def report_failure(context, *, call, tool_def, args, error):
    """Tell the model, rather than end the run."""
    raise ToolFailed(str(error))


agent = Agent(
    os.environ.get("SHOP_MODEL", "anthropic:claude-sonnet-4-6"),
    instructions="You help a shop's customers with their orders. Ask before you refund.",
    capabilities=[Hooks(tool_execute_error=report_failure)],
)


@agent.tool_plain
def get_order(order_id: int) -> dict:
    """Look an order up."""
    return ORDERS[order_id]


@agent.tool_plain
def cancel_order(order_id: int) -> dict:
    """Cancel an unpaid order."""
    if ORDERS[order_id]["status"] != "unpaid":
        raise ValueError("Only an unpaid order can be cancelled.")
    ORDERS[order_id]["status"] = "cancelled"
    return {"status": "cancelled"}


@agent.tool_plain
def refund_order(order_id: int, amount: float) -> dict:
    """Refund a paid order, once the customer has agreed to the amount."""
    ORDERS[order_id]["status"] = "refunded"
    return {"refunded": amount}


if __name__ == "__main__":
    print(agent.run_sync(sys.stdin.read()).output)
