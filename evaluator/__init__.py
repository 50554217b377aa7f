"""Test LLM agents in CI."""

from evaluator.errors import ToolError

__version__ = "0.1.0"
__all__ = ["ToolError", "__version__"]
