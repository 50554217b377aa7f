"""Model providers' wire protocols, each to and from one neutral request and answer."""

from evaluator.protocols.anthropic.api import Anthropic
from evaluator.protocols.base import Answer, Inexpressible, InvalidRequest, Protocol, Request
from evaluator.protocols.gemini.api import Gemini
from evaluator.protocols.openai_chat.api import OpenAIChat
from evaluator.protocols.openai_responses.api import OpenAIResponses

PROTOCOLS: tuple[type[Protocol], ...] = (Anthropic, OpenAIChat, OpenAIResponses, Gemini)

__all__ = ["PROTOCOLS", "Answer", "Inexpressible", "InvalidRequest", "Protocol", "Request"]
