"""Converts each model provider's wire protocol to and from one neutral request and response."""

from collections.abc import Iterator

from evaluator.protocols.anthropic import Anthropic
from evaluator.protocols.azure import AzureChat, AzureDeploymentChat, AzureResponses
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
from evaluator.protocols.vertex import VertexAnthropic, VertexGemini

PROTOCOLS: tuple[type[WireProtocol], ...] = (
    Anthropic,
    OpenAIChat,
    OpenAIResponses,
    Gemini,
    AzureDeploymentChat,
    AzureChat,
    AzureResponses,
    VertexGemini,
    VertexAnthropic,
)
"""Every wire protocol except Bedrock's. The clouds' forms come last. `vendors.py` lists each one too."""


def bedrock_protocols() -> tuple[type[WireProtocol], ...]:
    """Return Bedrock's protocols. They are imported on first use, since most runs never need them."""
    from evaluator.protocols.bedrock_converse import BedrockConverse
    from evaluator.protocols.bedrock_invoke import BedrockAnthropic

    return BedrockConverse, BedrockAnthropic


def all_protocols() -> Iterator[type[WireProtocol]]:
    """Yield every wire protocol. Bedrock's come last, so a search that ends early doesn't import them."""
    yield from PROTOCOLS
    yield from bedrock_protocols()


__all__ = [
    "PROTOCOLS",
    "InvalidRequest",
    "ModelResponse",
    "ParsedRequest",
    "UnsupportedResponse",
    "WireProtocol",
    "all_protocols",
    "bedrock_protocols",
]
