from shop import Client, Rating
from strands import Agent, ToolContext, tool
from strands.hooks import BeforeToolCallEvent
from strands.models.openai import OpenAIModel


@tool(context=True)
def balance(tool_context: ToolContext):
    """Look the balance up."""
    return Client().call("balance", customer=tool_context.invocation_state["number"])


@tool
def refund(amount: int):
    """Refund."""
    return Client().call("refund", amount=amount)


def ask_first(event: BeforeToolCallEvent):
    if event.tool_use["name"] == "refund" and not event.interrupt("approval", reason="Money leaves."):
        event.cancel_tool = "The customer would rather not."


agent = Agent(OpenAIModel(model_id="gpt-5"), tools=[balance, refund], hooks=[ask_first])
rater = Agent(OpenAIModel(model_id="gpt-5"), structured_output_model=Rating)
