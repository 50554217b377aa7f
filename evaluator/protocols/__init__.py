"""Model providers' wire protocols, each to and from one neutral request and answer."""

from evaluator.protocols.anthropic.api import Anthropic
from evaluator.protocols.base import (
    InvalidRequest,
    ModelResponse,
    ParsedRequest,
    UnsupportedResponse,
    WireProtocol,
)
from evaluator.protocols.gemini.api import Gemini
from evaluator.protocols.openai_chat.api import OpenAIChat
from evaluator.protocols.openai_responses.api import OpenAIResponses

PROTOCOLS: tuple[type[WireProtocol], ...] = (Anthropic, OpenAIChat, OpenAIResponses, Gemini)

__all__ = [
    "PROTOCOLS",
    "InvalidRequest",
    "ModelResponse",
    "ParsedRequest",
    "UnsupportedResponse",
    "WireProtocol",
]
