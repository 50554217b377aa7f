"""The benchmarks' workload as a LangGraph agent."""

import json
import os
import sys
import urllib.request

from langchain.agents import create_agent
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


def call_tool(name, args):
    url = f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{name}"
    with urllib.request.urlopen(url, json.dumps(args).encode()) as answer:
        return answer.read().decode()


@tool("getOrder")
def get_order(order_id: int):
    """Look an order up."""
    return call_tool("getOrder", {"order_id": order_id})


@tool("cancelOrder")
def cancel_order(order_id: int):
    """Cancel an order."""
    return call_tool("cancelOrder", {"order_id": order_id})


def run(question):
    graph = create_agent(ChatOpenAI(model="bench"), [get_order, cancel_order])
    return graph.invoke({"messages": [("user", question)]})["messages"][-1].text


if __name__ == "__main__":
    print(run(sys.stdin.read()))
