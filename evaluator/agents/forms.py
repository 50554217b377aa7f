"""Chooses the class for the form of agent that a suite describes."""

from evaluator.agents.base import Agent, AgentContext
from evaluator.agents.command import CommandAgent, JsonlAgent
from evaluator.agents.python import FunctionAgent, PythonJsonlAgent, PythonScriptAgent, ReusedPythonAgent


def create_agent(context: AgentContext) -> Agent:
    """Create the Agent for one case."""
    config = context.config
    if config.http:
        from evaluator.agents.http import HttpAgent  # httpx is slow to import.

        return HttpAgent(context)
    if config.reuse:
        return ReusedPythonAgent(context)
    if config.is_function:
        return FunctionAgent(context)
    if config.python and config.io == "jsonl":
        return PythonJsonlAgent(context)
    if config.python:
        return PythonScriptAgent(context)
    if config.io == "jsonl":
        return JsonlAgent(context)
    return CommandAgent(context)
