from agents import Agent, RunContextWrapper, function_tool
from shop import Client, Customer, Rating


@function_tool
def balance(wrapper: RunContextWrapper[Customer]):
    """Look the balance up."""
    return wrapper.context.client.call("balance", customer=wrapper.context.number)


@function_tool(needs_approval=True)
def refund(amount: int):
    """Refund."""
    return Client().call("refund", amount=amount)


agent = Agent(name="Shop", tools=[balance, refund])
rater = Agent(name="Rater", output_type=Rating)
