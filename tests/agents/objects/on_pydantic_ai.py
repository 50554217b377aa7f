from pydantic_ai import Agent, DeferredToolRequests, RunContext
from shop import Client, Customer, Rating

agent = Agent("openai-chat:gpt-5", deps_type=Customer, output_type=[str, DeferredToolRequests])


@agent.tool
def balance(context: RunContext[Customer]):
    """Look the balance up."""
    return context.deps.client.call("balance", customer=context.deps.number)


@agent.tool_plain(requires_approval=True)
def refund(amount: int):
    """Refund."""
    return Client().call("refund", amount=amount)


rater = Agent("openai-chat:gpt-5", output_type=Rating)
