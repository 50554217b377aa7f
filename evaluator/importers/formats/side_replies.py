"""A reply that a log keeps beside the messages, under a key of its own choosing."""

import re

from evaluator.conversation import Message
from evaluator.importers.formats.recording import Json, LoggedMessages, not_understood

_SURELY = re.compile(
    r"reply(?:text)?|respuesta(?:final)?|回复"
    r"|(?:final|assistant|agent|bot|ai|model|llm)(?:reply|answer|response|output|message|text)"
)
# These may as well hold a reference answer or a grade, so they are never read as the agent's words.
_PERHAPS = re.compile(
    r"(?!expected|gold|reference|system|user|error|max).*"
    r"(?:reply|replies|answer|response|output|completion|result|message|text|content|assistant|回答|答案)"
)
_READ_ELSEWHERE = ("output", "response", "completion")


def read_side_replies(holder: Json, recording: LoggedMessages) -> None:
    """Raises Unreadable for what may be the reply that the conversation lacks."""
    named = [
        (re.sub(r"[\W_]", "", key.lower()), key, value)
        for key, value in holder.items()
        if value and isinstance(value, (str, dict, list)) and key not in _READ_ELSEWHERE
    ]
    for name, _, value in named:
        if isinstance(value, str) and _SURELY.fullmatch(name) and value.strip() != _last_reply(recording):
            recording.add(Message("assistant", value))
    if not _last_reply(recording):
        for name, key, value in named:
            if _SURELY.fullmatch(name) or (_PERHAPS.fullmatch(name) and not name.endswith("context")):
                raise not_understood("the key", {key: value})


def _last_reply(recording: LoggedMessages) -> str:
    ends = recording.messages[-1:]
    return next((last.text.strip() for last in ends if last.role == "assistant" and not last.calls), "")
