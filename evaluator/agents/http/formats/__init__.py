"""The formats of streams that are recognised. Those that are a `Chat` are also the values of `protocol`."""

from evaluator.agents.http.formats.adk import Adk
from evaluator.agents.http.formats.ag_ui import AgUi
from evaluator.agents.http.formats.base import Chat, StreamFormat
from evaluator.agents.http.formats.chatkit import ChatKit
from evaluator.agents.http.formats.openai import OpenAi
from evaluator.agents.http.formats.vercel import VercelUi

FORMATS: tuple[type[StreamFormat], ...] = (OpenAi, VercelUi, AgUi, Adk, ChatKit)
_CHATS: dict[str, type[Chat]] = {each.name: each for each in FORMATS if issubclass(each, Chat)}


def create_chat(protocol: str) -> Chat:
    """Start one case's conversation in a protocol."""
    return _CHATS[protocol]()
