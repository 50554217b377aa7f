"""Detects the format of a logged conversation, and reads it into a Transcript.

To add a format, write a module with `matches` and `read`, add a line to `_FORMATS`, and name it to users in
`KNOWN_FORMATS`. This module handles what surrounds the messages, which is the same in every format: nothing,
an object, or a logged request with its response.

The readers in `protocols` skip what they don't know. In a log that could hide a call or a reply, so here
whatever may be one is either read or refused.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evaluator.importers.formats import anthropic, gemini, openai_chat, openai_responses
from evaluator.importers.formats.common import (
    KNOWN_FORMATS,
    Json,
    MessageLog,
    read_usage,
    refuse_unread_calls,
    unknown_content,
)
from evaluator.importers.to_trace import Transcript, UnreadableLog
from evaluator.protocols.common import as_object, content_text, objects_in, text_at
from evaluator.trace.messages import Message, ToolOffer
from evaluator.trace.stop_reasons import is_cut_off

__all__ = [
    "KNOWN_FORMATS",
    "UNKNOWN_FORMAT",
    "is_conversation",
    "is_message",
    "is_native_trace",
    "read_transcript",
]


@dataclass(frozen=True)
class _Format:
    """One way of writing messages.

    `matches` and `read` are given the messages and the request around them. `read` adds the messages to the
    log, and returns the tools that were offered. `is_item` recognises a message that has no usual `role`.
    """

    name: str
    matches: Callable[[list[Json], Json], bool]
    read: Callable[[list[Json], Json, MessageLog], tuple[ToolOffer, ...]]
    is_item: Callable[[Json], bool] | None = None


# The first that matches is used, and the last matches anything.
_FORMATS = (
    _Format("gemini", gemini.matches, gemini.read),
    _Format("openai-responses", openai_responses.matches, openai_responses.read, openai_responses.is_item),
    _Format("anthropic", anthropic.matches, anthropic.read),
    _Format("openai-chat", openai_chat.matches, openai_chat.read),
)

UNKNOWN_FORMAT = f"the format is unknown. {KNOWN_FORMATS}"

_ROLES = ("system", "developer", "user", "assistant", "tool", "function", "model")
_INPUT_KEYS = ("messages", "contents", "input")
_OUTPUT_KEYS = ("choices", "candidates", "output", "response", "completion")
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
    envelope = as_object(data)
    request = _request(envelope)
    response = _response(envelope)
    messages = _all_messages(data, response)
    log_format = next(candidate for candidate in _FORMATS if candidate.matches(messages, request))
    log = MessageLog()
    tools = log_format.read(messages, request, log)
    if not any(message.calls for message in log.messages):
        refuse_unread_calls(request)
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
    )


def is_native_trace(data: Any) -> bool:
    """Say whether this is a trace that agent-eval wrote."""
    return isinstance(data, dict) and data.get("format") == "agent-eval-trace"


def is_conversation(data: Any) -> bool:
    """Say whether this is a whole conversation. It may still turn out to be unreadable."""
    if is_native_trace(data):
        return True
    messages = _input(data)
    if isinstance(data, dict) and isinstance(messages, str):
        # A plain prompt could be anything, so the response decides.
        messages = _first_filled(_response(data), _OUTPUT_KEYS)
    return isinstance(messages, list) and any(map(is_message, messages))


def is_message(data: Any) -> bool:
    """Say whether this is a single message, in any known format."""
    if not isinstance(data, dict) or "messages" in data:
        return False
    if data.get("role") in _ROLES:
        return True
    return any(log_format.is_item(data) for log_format in _FORMATS if log_format.is_item)


def _first_filled(fields: Json, keys: tuple[str, ...]) -> Any:
    return next((fields[key] for key in keys if fields.get(key)), None)


def _request(envelope: Json) -> Json:
    """Return the request's fields. They are at the top, under `request`, or under `request.body`."""
    if _first_filled(envelope, _INPUT_KEYS):
        return envelope
    request = as_object(envelope.get("request"))
    return envelope | (as_object(request.get("body")) or request)


def _response(envelope: Json) -> Json:
    """Return the response's fields. They are at the top, under an output key, or under its `body`."""
    response = as_object(_first_filled(envelope, _OUTPUT_KEYS))
    return as_object(response.get("body")) or response or envelope


def _input(data: Any) -> Any:
    """Return what stands in the place of the request's messages, unchecked."""
    if not isinstance(data, dict):
        return data
    request = _request(data)
    messages = _first_filled(request, _INPUT_KEYS)
    if messages is None or is_message(data):
        return None
    if "contents" in request and isinstance(messages, list):
        # Gemini lets a user's message leave out its role.
        return [{"role": "user", **item} if "parts" in as_object(item) else item for item in messages]
    return messages


def _output(response: Json) -> list[Any]:
    """Return the response's messages, unchecked."""
    if is_message(response):
        return [response]
    output = _first_filled(response, _OUTPUT_KEYS)
    if not output:
        known_keys = (*_INPUT_KEYS, *_OUTPUT_KEYS, "request", "error")
        if not response or any(key in response for key in known_keys):
            return []
        # It may be a reply in an unknown shape, which the format's reader must see and refuse.
        return [response]
    for key, message_key in (("choices", "message"), ("candidates", "content")):
        if output is response.get(key):
            if not isinstance(output, list) or len(output) > 1:
                raise UnreadableLog(f'the response has several "{key}". Keep the one that the agent used')
            return [as_object(output[0]).get(message_key) or output[0]]
    if isinstance(output, str):
        return [{"role": "assistant", "content": output}]
    if isinstance(output, list):
        return output
    return [output]


def _all_messages(data: Any, response: Json) -> list[Json]:
    """Return the request's messages, followed by the response's."""
    messages = _input(data)
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if not isinstance(messages, list):
        raise unknown_content("the list of messages", messages)
    output = _output(response)
    if not _ends_with(messages, output):
        messages = messages + output
    for message in messages:
        if not isinstance(message, dict):
            raise unknown_content("the message", message)
    return messages


def _ends_with(messages: list[Any], output: list[Any]) -> bool:
    """Say whether the history already has the output. Some logs keep it in both places."""
    if messages[-len(output) :] == output:
        return True
    if len(output) != 1:
        return False
    reply = _plain_reply(output[0])
    return reply is not None and reply == _plain_reply(messages[-1])


def _plain_reply(message: Any) -> str | None:
    """Return the text of an assistant's message that holds nothing but text."""
    fields = as_object(message)
    if fields.get("role") != "assistant" or fields.get("tool_calls") or fields.get("function_call"):
        return None
    content = fields.get("content")
    if isinstance(content, list) and not all(text_at(part, "text") for part in content):
        return None
    return content_text(content) or None


def _read_reply_keys(envelope: Json, log: MessageLog) -> None:
    """Add a reply that the log keeps beside the messages, under a key of its own choosing.

    Raises UnreadableLog if the conversation ends without a reply, and some other key may hold it.
    """
    plain_names = {}
    for key, value in envelope.items():
        already_read = key in ("output", "response", "completion")
        if value and isinstance(value, (str, dict, list)) and not already_read:
            plain_names[key] = re.sub(r"[\W_]", "", key.lower())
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


def _cut_off_reason(response: Json, messages: list[Json]) -> str:
    """Return why the last answer stopped short, or nothing if it didn't."""
    holders = [response, *objects_in(response.get("choices") or response.get("candidates")), *messages[-1:]]
    reasons = [text_at(holder, key) for holder in holders for key in _STOP_KEYS]
    if response.get("output"):  # Elsewhere, a status may be that of a ticket.
        reasons.append(text_at(response, "status"))
    return next(filter(is_cut_off, reasons), "")


def _model_name(request: Json, response: Json, messages: list[Json]) -> str:
    for fields in (response, request, *reversed(messages)):
        if name := text_at(fields, "model"):
            return name
    return text_at(response, "modelVersion")
