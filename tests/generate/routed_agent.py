"""A LangGraph agent whose router, a structured answer, leads to small talk or to one of two desks."""

import sys
from pathlib import Path
from typing import Literal

from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from langchain.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

model = init_chat_model("anthropic:claude-sonnet-4-6")


class Route(BaseModel):
    desk: Literal["chat", "billing", "orders"]


@tool
def refund_order(order_id: int) -> str:
    """Refund an order."""
    Path("a-real-tool-ran").touch()
    return "Refunded"


@tool
def get_order(order_id: int) -> str:
    """Look an order up."""
    Path("a-real-tool-ran").touch()
    return "Paid"


def route(state: MessagesState) -> Literal["chat", "billing", "orders"]:
    messages = [("system", "Choose the desk for this message."), *state["messages"]]
    return model.with_structured_output(Route).invoke(messages).desk


def chat(state: MessagesState):
    return {"messages": [model.invoke([("system", "Make small talk."), *state["messages"]])]}


builder = StateGraph(MessagesState)
builder.add_node(chat)
builder.add_node("billing", create_agent(model, [refund_order], system_prompt="You handle refunds."))
builder.add_node("orders", create_agent(model, [get_order], system_prompt="You track orders."))
builder.add_conditional_edges(START, route)
graph = builder.compile()

if __name__ == "__main__":
    print(graph.invoke({"messages": [("user", sys.stdin.read())]})["messages"][-1].text)
