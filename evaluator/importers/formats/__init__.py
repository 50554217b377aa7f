"""Which format a conversation is in. A new one is a module and a line in the table.

The readers in `protocols` pass over what they don't know. Here that could hide a call or a reply, so whatever
may be one is either read or refused.
"""

from typing import Any

from evaluator.importers.formats import anthropic, gemini, openai_chat, openai_responses
from evaluator.importers.formats.common import (
    KNOWN,
    LoggedMessages,
    is_message,
    not_understood,
    open_envelope,
    read_side_replies,
    read_usage,
    refuse_unread_calls,
    sent_and_received,
)
from evaluator.importers.to_trace import Transcript, UnreadableLog
from evaluator.protocols.common import as_object, text_at

__all__ = ["KNOWN", "UNKNOWN", "is_conversation", "is_message", "is_own_trace", "read_transcript"]

UNKNOWN = f"the format is unknown. {KNOWN}"
_FORMATS = {
    "gemini": (gemini.fits, gemini.read),
    "openai-responses": (openai_responses.fits, openai_responses.read),
    "anthropic": (anthropic.fits, anthropic.read),
    "openai-chat": (openai_chat.fits, openai_chat.read),
}


def is_own_trace(data: Any) -> bool:
    return isinstance(data, dict) and data.get("format") == "agent-eval-trace"


def is_conversation(data: Any) -> bool:
    lists = (each for each in sent_and_received(data) if isinstance(each, list))
    return is_own_trace(data) or any(is_message(item) for each in lists for item in each)


def read_transcript(data: Any) -> Transcript:
    """Raises UnreadableLog."""
    if isinstance(data, Transcript):
        return data
    if not is_conversation(data):
        raise UnreadableLog(UNKNOWN)
    request, messages, response = open_envelope(data)
    for message in messages:
        if not isinstance(message, dict):
            raise not_understood("the message", message)
    name, read = next((name, read) for name, (fits, read) in _FORMATS.items() if fits(messages, request))
    recording = LoggedMessages()
    tools = read(messages, request, recording)
    if not any(message.calls for message in recording.messages):
        refuse_unread_calls(request)
    read_side_replies(as_object(data), recording)
    if not recording.usage:
        recording.count(read_usage(response) or read_usage(request))
    models = (text_at(each, "model") for each in (response, request, *reversed(messages)))
    return Transcript(
        format=name,
        messages=tuple(recording.messages),
        tools=tools,
        model=next(filter(None, models), text_at(response, "modelVersion")),
        usage=recording.usage,
        resultless=frozenset(recording.resultless),
    )
