"""Which class serves which form of agent."""

from evaluator.agents.base import Agent, Stage
from evaluator.agents.command import CommandAgent
from evaluator.agents.jsonl import JsonlAgent


def agent_for(stage: Stage) -> Agent:
    return JsonlAgent(stage) if stage.keys.io == "jsonl" else CommandAgent(stage)
