"""An agent that is an HTTP service: its process, its requests, and the bodies and streams that it answers."""

from evaluator.agents.http.agent import HttpAgent

__all__ = ["HttpAgent"]
