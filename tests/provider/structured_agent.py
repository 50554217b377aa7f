"""Agents that want structured answers, on the real SDKs and frameworks. The input names one."""

import asyncio
import json
import os
from typing import Literal, TypedDict

from pydantic import BaseModel, Field

LOOP = asyncio.new_event_loop()  # The frameworks keep their connections from case to case.
asyncio.set_event_loop(LOOP)
ASK = [{"role": "user", "content": "Answer in JSON."}]


class Advice(BaseModel):
    text: str
    risk: int = Field(ge=1, le=10)
    block: bool


class Handover(BaseModel):
    team: Literal["billing", "fraud"]


class Relevance(BaseModel):
    reasoning: str
    is_relevant: bool


def refund(order: int) -> str:
    """Refund an order."""
    return '{"error": "DECLINED"}'


def chat(stream):
    from openai import OpenAI

    completions = OpenAI().chat.completions
    if not stream:
        return completions.parse(model="m", messages=ASK, response_format=Advice).choices[0].message.parsed
    with completions.stream(model="m", messages=ASK, response_format=Advice) as events:
        return events.get_final_completion().choices[0].message.parsed


def responses(stream):
    from openai import OpenAI

    if not stream:
        return OpenAI().responses.parse(model="m", input=ASK, text_format=Advice).output_parsed
    with OpenAI().responses.stream(model="m", input=ASK, text_format=Advice) as events:
        return events.get_final_response().output_parsed


def anthropic(stream):
    from anthropic import Anthropic

    request = {"model": "m", "max_tokens": 99, "messages": ASK, "output_format": Advice}
    if not stream:
        return Anthropic().messages.parse(**request).parsed_output
    with Anthropic().messages.stream(**request) as events:
        return events.get_final_message().parsed_output


def gemini(stream):
    from google import genai

    client = genai.Client()
    config = {"response_mime_type": "application/json", "response_schema": Advice}
    if not stream:
        return client.models.generate_content(model="m", contents="hi", config=config).parsed
    chunks = client.models.generate_content_stream(model="m", contents="hi", config=config)
    return Advice.model_validate_json("".join(chunk.text or "" for chunk in chunks))


def pydantic_ai(model, stream=False, output=Advice):
    from pydantic_ai import Agent

    agent = Agent(model, output_type=output, tools=[refund])

    async def run():
        if stream:
            async with agent.run_stream("hi") as result:
                return await result.get_output()
        return (await agent.run("hi")).output

    return LOOP.run_until_complete(run())


def pydantic_ai_twice():
    from pydantic_ai import Agent

    agent = Agent("openai-chat:gpt-4o", output_type=Advice)
    return agent.run_sync("again", message_history=agent.run_sync("hi").all_messages()).output


def pydantic_ai_union():
    return pydantic_ai("openai-chat:gpt-4o", output=[Advice, Handover, list[int]])


def langchain(method):
    from langchain_openai import ChatOpenAI

    answer = (
        ChatOpenAI(model="gpt-4o").with_structured_output(Advice, method=method).invoke("Answer in JSON.")
    )
    return Advice.model_validate(answer)


def tool_strategy():
    from langchain.agents import create_agent
    from langchain.agents.structured_output import ToolStrategy

    agent = create_agent("openai:gpt-4o", [refund], response_format=ToolStrategy(Handover | Advice))
    first = agent.invoke({"messages": ASK})
    return agent.invoke({"messages": [*first["messages"], *ASK]})["structured_response"]


def router():
    from langchain_openai import ChatOpenAI
    from langgraph.graph import START, StateGraph

    class State(TypedDict):
        reply: str

    model = ChatOpenAI(model="gpt-4o")
    graph = StateGraph(State)
    graph.add_node("billing", lambda _: {"reply": model.invoke("You do billing.").text})
    graph.add_node("fraud", lambda _: {"reply": "Call the fraud team."})
    graph.add_conditional_edges(START, lambda _: model.with_structured_output(Handover).invoke("Route.").team)
    return graph.compile().invoke({"reply": ""})["reply"]


def guarded():
    import agents

    agents.set_tracing_disabled(True)
    judge = agents.Agent(name="judge", instructions="Judge relevance.", output_type=Relevance)

    @agents.input_guardrail
    async def relevant(context, agent, text):
        verdict = (await agents.Runner.run(judge, text)).final_output
        return agents.GuardrailFunctionOutput(verdict, tripwire_triggered=not verdict.is_relevant)

    shop = agents.Agent(name="shop", tools=[agents.function_tool(refund)], input_guardrails=[relevant])
    try:
        return LOOP.run_until_complete(agents.Runner.run(shop, "hi")).final_output
    except agents.InputGuardrailTripwireTriggered:
        return "I only help with orders."


def respond(message):
    os.environ["LANGSMITH_TRACING"] = "false"
    name, *args = message
    answer = globals()[name](*args)
    if isinstance(answer, BaseModel):
        return answer.model_dump_json()
    return answer if isinstance(answer, str) else json.dumps(answer)
