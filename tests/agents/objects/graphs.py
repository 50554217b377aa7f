"""A graph with no messages, no checkpointer, an async node and an `interrupt()` of its own."""

from dataclasses import dataclass
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from shop import Client


@dataclass
class Receipt:
    paid: int


class State(TypedDict):
    amount: int
    receipt: Receipt


async def pay(state):
    answer = interrupt({"question": "It has been refunded once I have your yes.", "amount": state["amount"]})
    amount = state["amount"] if answer is True else int(answer)
    if amount:
        Client().call("refund", amount=amount)
    return {"receipt": Receipt(amount)}


graph = StateGraph(State).add_node(pay).add_edge(START, "pay").compile()
