"""Runs a local tool in real frameworks. The input names one, and says whether to refuse the call."""


def refund(order: int) -> str:
    """Refund an order."""
    if order == 0:
        raise ValueError("boom")
    return "Refund issued"


def openai_agents(refuse):
    from agents import Agent, Runner, function_tool, set_tracing_disabled

    set_tracing_disabled(True)
    agent = Agent(name="shop", model="m", tools=[function_tool(refund, needs_approval=refuse)])
    result = Runner.run_sync(agent, "hi")
    if refuse:
        state = result.to_state()
        state.reject(result.interruptions[0])
        result = Runner.run_sync(agent, state)
    return result.final_output


def langchain(refuse):
    from langchain.agents import create_agent
    from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolRetryMiddleware
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    middleware = HumanInTheLoopMiddleware({"refund": True}) if refuse else ToolRetryMiddleware(max_retries=0)
    agent = create_agent(
        ChatOpenAI(model="m"), [refund], middleware=[middleware], checkpointer=InMemorySaver()
    )
    config = {"configurable": {"thread_id": "1"}}
    result = agent.invoke({"messages": ["hi"]}, config)
    if refuse:
        result = agent.invoke(Command(resume={"decisions": [{"type": "reject"}]}), config)
    return result["messages"][-1].text


def pydantic_ai(refuse):
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ModelRetry

    agent = Agent("openai-chat:m", output_type=[str, DeferredToolRequests])

    @agent.tool_plain(name="refund", requires_approval=refuse)
    def retried(order: int) -> str:
        try:
            return refund(order)
        except ValueError as error:
            raise ModelRetry(str(error)) from None

    result = agent.run_sync("hi")
    if refuse:
        answers = DeferredToolResults(approvals={result.output.approvals[0].tool_call_id: False})
        result = agent.run_sync(message_history=result.all_messages(), deferred_tool_results=answers)
    return result.output


def tool_runner(_refuse):
    from anthropic import Anthropic, beta_tool

    runner = Anthropic().beta.messages.tool_runner(
        model="m", max_tokens=99, tools=[beta_tool(refund)], messages=[{"role": "user", "content": "hi"}]
    )
    return runner.until_done().content[0].text


def respond(turn):
    return globals()[turn["framework"]](turn["refuse"])
