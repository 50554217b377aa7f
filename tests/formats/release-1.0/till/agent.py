from pydantic_ai import Agent, DeferredToolRequests

agent = Agent("openai:any-model", output_type=[str, DeferredToolRequests])


@agent.tool_plain(requires_approval=True)
def refund(amount: int):
    return {"refunded": amount}
