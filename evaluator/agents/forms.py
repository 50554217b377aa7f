"""Which class serves which form of agent."""

from evaluator.agents.base import Agent, AgentContext
from evaluator.agents.command import CommandAgent, JsonlAgent
from evaluator.agents.python import ForkedJsonlAgent, ReusedAgent, ScriptAgent


def agent_for(stage: AgentContext) -> Agent:
    keys = stage.config
    if keys.http:
        from evaluator.agents.http import ServiceAgent

        return ServiceAgent(stage)
    if keys.reuse:
        return ReusedAgent(stage)
    if keys.python:
        return ForkedJsonlAgent(stage) if keys.is_function or keys.io == "jsonl" else ScriptAgent(stage)
    return JsonlAgent(stage) if keys.io == "jsonl" else CommandAgent(stage)
