"""Detects the format of a logged conversation, and reads it into a Transcript.

`envelopes` finds the messages, and `registry` lists the formats that they may be in.

The readers in `protocols` skip what they don't know. In a log that could hide a call or a reply, so here
whatever may be one is either read or refused.
"""

import re
from typing import Any

from evaluator._util.json import as_text, reports_error
from evaluator._util.text import alphanumeric
from evaluator.importers.formats import adk, langchain
from evaluator.importers.formats.common import (
    KNOWN_FORMATS,
    Json,
    MessageLog,
    UnknownContent,
    read_usage,
    refuse_unread_calls,
    unknown_content,
)
from evaluator.importers.formats.envelopes import all_messages, has_messages, request_fields, response_fields
from evaluator.importers.formats.registry import detect_format, is_message
from evaluator.importers.formats.unsupported import unsupported_file, unsupported_format
from evaluator.importers.to_trace import Transcript, UnreadableLog
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace.messages import Message
from evaluator.trace.stop_reasons import is_cut_off

__all__ = [
    "KNOWN_FORMATS",
    "UNKNOWN_FORMAT",
    "is_conversation",
    "is_message",
    "is_native_trace",
    "read_transcript",
    "unsupported_file",
    "unsupported_format",
]

UNKNOWN_FORMAT = f"the format is unknown. {KNOWN_FORMATS}"

_PROMPT_KEYS = ("system_prompt", "systemPrompt", "system_message", "instructions")
_STOP_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason")

# Keys under which a log keeps the reply beside the messages.
_REPLY_KEY = re.compile(
    r"reply(?:text)?|respuesta(?:final)?|回复"
    r"|(?:final|assistant|agent|bot|ai|model|llm)(?:reply|answer|response|output|message|text)"
)
# These may as well hold a reference answer or a grade, so they are never read as the agent's words.
_POSSIBLE_REPLY_KEY = re.compile(
    r"(?!expected|gold|reference|system|user|error|max).*"
    r"(?:reply|replies|answer|response|output|completion|result|message|text|content|assistant|回答|答案)"
)


def read_transcript(data: Any) -> Transcript:
    """Read a conversation in any known format. Raises UnreadableLog."""
    if isinstance(data, Transcript):
        return data
    if not is_conversation(data):
        raise UnreadableLog(UNKNOWN_FORMAT)
    try:
        return _read_conversation(data)
    except UnknownContent as error:
        raise UnreadableLog(unsupported_format(data) or str(error)) from None


def _read_conversation(data: Any) -> Transcript:
    envelope = as_object(data)
    request = request_fields(envelope)
    response = response_fields(envelope)
    messages = all_messages(data, response)
    log_format = detect_format(messages, request)
    log = MessageLog()
    tools = log_format.read(messages, request, log)
    if not any(message.calls for message in log.messages):
        refuse_unread_calls(request)
    shown = _shown_reply(envelope, log)
    if shown is None:
        _read_reply_keys(envelope, log)
    if not log.usage:
        log.set_usage(read_usage(response) or read_usage(request))
    return Transcript(
        format=log_format.name,
        messages=tuple(log.messages),
        tools=tools,
        model=_model_name(request, response, messages),
        usage=log.usage,
        resultless=frozenset(log.resultless),
        cut_off=_cut_off_reason(response, messages),
        prompts=_prompts_beside(envelope, request, response),
        unread=tuple(log.unread),
        shown=shown,
        failure=_failure(envelope, response, messages),
    )


def is_native_trace(data: Any) -> bool:
    """Say whether this is a trace that agent-eval wrote."""
    return isinstance(data, dict) and data.get("format") == "agent-eval-trace"


def is_conversation(data: Any) -> bool:
    """Say whether this is a whole conversation. It may still turn out to be unreadable."""
    return is_native_trace(data) or has_messages(data)


def _shown_reply(envelope: Json, log: MessageLog) -> str | None:
    """Return the log's `reply`, if it takes the place of the model's last text.

    It doesn't if another key holds a third text, since it is then unclear which one the user saw.
    """
    reply = envelope.get("reply")
    if not (isinstance(reply, str) and log.final_reply()):
        return None
    known = ("", reply.strip(), log.final_reply())
    for key, value in envelope.items():
        is_reply = isinstance(value, str) and _REPLY_KEY.fullmatch(alphanumeric(key.lower()))
        if is_reply and value.strip() not in known:
            return None
    return reply.strip()


def _read_reply_keys(envelope: Json, log: MessageLog) -> None:
    """Add a reply that the log keeps beside the messages, under a key of its own choosing.

    Raises UnreadableLog if the conversation ends without a reply, and some other key may hold it.
    """
    plain_names = {}
    for key, value in envelope.items():
        already_read = key in ("output", "response", "completion")
        if value and isinstance(value, (str, dict, list)) and not already_read:
            plain_names[key] = alphanumeric(key.lower())
    for key, name in plain_names.items():
        value = envelope[key]
        if isinstance(value, str) and _REPLY_KEY.fullmatch(name) and value.strip() != log.final_reply():
            log.add(Message("assistant", value))
    if log.final_reply():
        return
    for key, name in plain_names.items():
        is_possible = _POSSIBLE_REPLY_KEY.fullmatch(name) and not name.endswith("context")
        if is_possible or _REPLY_KEY.fullmatch(name):
            raise unknown_content("the key", {key: envelope[key]})


def _prompts_beside(*holders: Json) -> tuple[str, ...]:
    """Return the system prompts that the log keeps beside the messages."""
    texts = (text_at(holder, key) for holder in holders for key in _PROMPT_KEYS)
    return tuple(dict.fromkeys(filter(None, texts)))


def _cut_off_reason(response: Json, messages: list[Json]) -> str:
    """Return why the last answer stopped short, or nothing if it didn't."""
    holders = [response, *objects_in(response.get("choices") or response.get("candidates")), *messages[-1:]]
    holders.append(as_object(langchain.as_chat_message(messages[-1]).get("response_metadata")))
    reasons = [text_at(holder, key) for holder in holders for key in _STOP_KEYS]
    if response.get("output"):  # Elsewhere, a status may be that of a ticket.
        reasons.append(text_at(response, "status"))
    return next(filter(is_cut_off, reasons), "")


def _failure(envelope: Json, response: Json, messages: list[Json]) -> str | None:
    """Return the error that the log keeps beside the messages, or that is Google ADK's last event."""
    last = messages[-1]
    errors = [envelope.get("error"), envelope.get("exception"), response.get("error")]
    errors.append(envelope.get("status") == "error")
    if adk.is_item(last):
        errors += [last.get("errorCode"), last.get("error_code")]
    error = next(filter(reports_error, errors), None)
    if error is None:
        return None
    return "" if error is True else as_text(error)


def _model_name(request: Json, response: Json, messages: list[Json]) -> str:
    for fields in (response, request, *reversed(messages)):
        if name := text_at(fields, "model") or text_at(fields, "modelId") or text_at(fields, "model_name"):
            return name
    return text_at(response, "modelVersion")
