"""Converts each model provider's wire protocol to and from one neutral request and response."""

from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.base import (
    InvalidRequest,
    ModelResponse,
    ParsedRequest,
    UnsupportedResponse,
    WireProtocol,
)
from evaluator.protocols.gemini import Gemini
from evaluator.protocols.openai_chat import OpenAIChat
from evaluator.protocols.openai_responses import OpenAIResponses

PROTOCOLS: tuple[type[WireProtocol], ...] = (Anthropic, OpenAIChat, OpenAIResponses, Gemini)
"""Every wire protocol. Each must also be listed by a vendor in `vendors.py`."""

__all__ = [
    "PROTOCOLS",
    "InvalidRequest",
    "ModelResponse",
    "ParsedRequest",
    "UnsupportedResponse",
    "WireProtocol",
]
