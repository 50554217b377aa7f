"""Chooses the class for the form of agent that a suite describes."""

from evaluator.agents.base import Agent, AgentContext
from evaluator.agents.command import CommandAgent, JsonlAgent
from evaluator.agents.python import (
    FunctionAgent,
    PythonJsonlAgent,
    PythonReplAgent,
    PythonScriptAgent,
    ReusedPythonAgent,
)
from evaluator.agents.repl import ReplAgent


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
    if config.is_chat_loop:
        return PythonReplAgent(context) if config.python else ReplAgent(context)
    if config.python and config.io == "jsonl":
        return PythonJsonlAgent(context)
    if config.python:
        return PythonScriptAgent(context)
    if config.io == "jsonl":
        return JsonlAgent(context)
    return CommandAgent(context)
