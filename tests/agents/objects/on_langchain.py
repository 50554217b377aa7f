from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_tool_call
from langchain.tools import ToolRuntime, tool
from shop import Client, Customer, Rating


@tool
def balance(runtime: ToolRuntime[Customer]):
    """Look the balance up."""
    return runtime.context.client.call("balance", customer=runtime.context.number)


@tool
def refund(amount: int):
    """Refund."""
    return Client().call("refund", amount=amount)


@wrap_tool_call
def log_calls(request, handler):
    """Fails under `ainvoke`."""
    return handler(request)


middleware = [HumanInTheLoopMiddleware({"refund": True}), log_calls]
agent = create_agent("openai:gpt-5", [balance, refund], middleware=middleware, context_schema=Customer)
rater = create_agent("openai:gpt-5", response_format=Rating)
