"""What the formats share: reading content without losing any, and the messages that were read."""

import re
from collections.abc import Collection
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object, content_text, objects_in, text_at
from evaluator.protocols.gemini_requests import field
from evaluator.trace.messages import Message, RequestedCall, Usage

# What the formats share: reading content without losing any, and the messages that were read.


Json = dict[str, Any]
KNOWN = (
    "We read OpenAI chat messages and Responses items, Anthropic messages, Gemini contents, OpenTelemetry "
    "GenAI and OpenInference spans (OTLP JSON, span lists, Jaeger, Tempo), and agent-eval traces"
)
_TEXTS = ("", "text", "input_text", "output_text")
_MEDIA = {"image", "image_url", "input_image", "output_image", "file", "input_file", "document"}
_ATTACHMENTS = {
    "audio",
    "input_audio",
    "audio_url",
    "video",
    "video_url",
    "container_upload",
    "search_result",
}
_THOUGHTS = {"thinking", "redacted_thinking", "reasoning", "reasoning_text", "step-start"}
_CALL_KEY = re.compile(r"(tool|function)s?_?(call|use|invocation|result|response|request|output)", re.I)
_TEXT_KEYS = ("text", "message", "value", "output", "response", "body", "contents", "audio")
_FAILED = ("error", "errored", "failed", "failure", "timeout", "timed_out", "cancelled", "canceled")


def not_understood(what: str, value: Any) -> UnreadableLog:
    return UnreadableLog(
        f"{what} {brief(value, 80)} is in an unknown format, and may hold a call or a reply. "
        f"Export the conversation as it went to the provider. {KNOWN}"
    )


def refuse_unread_calls(holder: Json, read: Collection[str] = ()) -> None:
    for key, value in holder.items():
        if value and key not in read and _CALL_KEY.search(key) and _has_objects(value):
            raise not_understood("the key", {key: value})


def _has_objects(value: Any) -> bool:
    return isinstance(value, dict) or bool(objects_in(value)) or str(value).startswith(("{", "[{"))


def refuse_unread_keys(message: Json, read: Collection[str] = ()) -> None:
    """Other keys are metadata, unless they may hold what the message says or does."""
    if message.get("parts"):
        raise not_understood("the message", message)
    if message.get("role") == "assistant":
        refuse_unread_calls(message, read)
        if not any(message.get(key) for key in read):
            for key, value in message.items():
                refuse_unread_calls(as_object(value))
                if value and key in _TEXT_KEYS and not message.get("content"):
                    raise not_understood("the message", message)
    elif message.get("role") == "user":
        refuse_unread_calls(message, read)


def parts_of(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [] if content is None else [content]


def said(content: Any, role: str) -> str:
    """The text of a message that has no calls or results among its parts."""
    if isinstance(content, str):
        return content
    if role == "user" and isinstance(content, dict) and not content.keys() & {"type", "text"}:
        refuse_unread_calls(content)
        return as_text(content)
    parts = parts_of(content)
    # Citations cut a sentence into several parts.
    joint = "" if any(as_object(part).get("citations") for part in parts) else "\n"
    return joint.join(filter(None, (_part_text(part, role) for part in parts)))


def _part_text(part: Any, role: str) -> str:
    if isinstance(part, str):
        return part
    fields, kind = as_object(part), text_at(part, "type")
    refuse_unread_calls(fields)
    text = fields.get("refusal" if kind == "refusal" else "text")
    if kind in (*_TEXTS, "refusal") and isinstance(text, str):
        return text
    if kind in _MEDIA or kind in _THOUGHTS or (kind in _ATTACHMENTS and role != "assistant"):
        return ""
    raise not_understood("the content", part)


def requested(call_id: Any, holder: Json, key: str) -> RequestedCall:
    """`key` is where `holder` has the arguments."""
    if not text_at(holder, "name"):
        raise not_understood("the call", holder)
    arguments = holder.get(key)
    return RequestedCall(id_text(call_id), holder["name"], "" if arguments is None else as_text(arguments))


def id_text(call_id: Any) -> str:
    return "" if call_id is None else as_text(call_id)


def is_flagged(result: Json) -> bool:
    flags = (result.get(key) for key in ("is_error", "isError", "error"))
    return (
        any(flag and flag not in ("false", "False") for flag in flags)
        or text_at(result, "status").lower() in _FAILED
        or result.get("success") is False
        or result.get("ok") is False
    )


def _result_text(content: Any) -> str:
    """Parts of text are joined. Anything else is the tool's own value."""
    parts = parts_of(content)
    kinds = [text_at(part, "type") for part in parts]
    for part, kind in zip(parts, kinds, strict=True):
        if kind in ("tool-result", "tool_result", "error-text", "error-json") or "toolResult" in as_object(
            part
        ):
            raise not_understood("the result", part)
    texts = [
        text
        for part, kind in zip(parts, kinds, strict=True)
        if kind in _TEXTS[1:] and (text := text_at(part, "text"))
    ]
    if texts and all(kind in _TEXTS[1:] or kind in _MEDIA for kind in kinds):
        return "\n".join(texts)
    return as_text(content)


class LoggedMessages:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.resultless: set[int] = set()
        self.usage: dict[int, Usage] = {}

    def add(self, message: Message) -> None:
        self.messages.append(message)

    def add_prompt(self, content: Any) -> None:
        text = (
            content
            if isinstance(content, str)
            else "\n".join(text_at(part, "text") for part in parts_of(content))
        )
        if text:
            self.add(Message("system", text))

    def add_result(self, call_id: Any, content: Any, failed: bool) -> None:
        if content is None:
            self.resultless.add(len(self.messages))
        text = "" if content is None else _result_text(content)
        self.add(Message("tool", text, call_id=id_text(call_id), is_error=failed))

    def count(self, usage: Usage | None) -> None:
        """Gives the tokens to the latest answer."""
        places = (at for at in reversed(range(len(self.messages))) if self.messages[at].role == "assistant")
        if usage and (place := next(places, None)) is not None:
            self.usage[place] = usage


# What surrounds the messages: nothing, an object, or a logged request with its response.


_ROLES = ("system", "developer", "user", "assistant", "tool", "function", "model")
_SENT = ("messages", "contents", "input")
_RECEIVED = ("choices", "candidates", "output", "response", "completion")


def is_message(data: Any) -> bool:
    if not isinstance(data, dict) or "messages" in data:
        return False
    kind = text_at(data, "type")
    is_item = kind.endswith(("_call", "_call_output")) and ("call_id" in data or "id" in data)
    return data.get("role") in _ROLES or is_item or (kind == "reasoning" and "summary" in data)


def sent_and_received(data: Any) -> tuple[Any, Any]:
    """Where messages may be. Nothing is checked."""
    if not isinstance(data, dict):
        return data, None
    request = _request(data)
    sent = _first(request, _SENT)
    if sent is None or is_message(data):
        return None, None
    if "contents" in request and isinstance(sent, list):
        sent = [{"role": "user", **each} if "parts" in as_object(each) else each for each in sent]
    return sent, _first(_response(data), _RECEIVED) if isinstance(sent, str) else None


def open_envelope(data: Any) -> tuple[Json, list[Any], Json]:
    """The request, the messages with the response's at their end, and the response."""
    sent = sent_and_received(data)[0]
    if not isinstance(sent, (str, list)):
        raise not_understood("the list of messages", sent)
    messages = [{"role": "user", "content": sent}] if isinstance(sent, str) else sent
    holder = as_object(data)
    response = _response(holder)
    answer = _answer(response)
    # Some logs keep the answer both in the history and beside it.
    repeated = messages[-len(answer) :] == answer or (
        len(answer) == 1 and _reply(answer[0]) is not None and _reply(answer[0]) == _reply(messages[-1])
    )
    return _request(holder), messages if repeated else messages + answer, response


def _first(holder: Json, keys: tuple[str, ...]) -> Any:
    return next((holder[key] for key in keys if holder.get(key)), None)


def _request(holder: Json) -> Json:
    request = as_object(holder.get("request"))
    return holder if _first(holder, _SENT) else {**holder, **(as_object(request.get("body")) or request)}


def _response(holder: Json) -> Json:
    inner = as_object(_first(holder, _RECEIVED))
    return as_object(inner.get("body")) or inner or holder


def _answer(response: Json) -> list[Any]:
    if is_message(response):
        return [response]
    given = _first(response, _RECEIVED)
    for key, inner in (("choices", "message"), ("candidates", "content")):
        if given and given is response.get(key):
            if not isinstance(given, list) or len(given) > 1:
                raise UnreadableLog(f'the response has several "{key}". Keep the one that the agent used')
            return [as_object(given[0]).get(inner) or given[0]]
    if isinstance(given, str):
        return [{"role": "assistant", "content": given}]
    if given:
        return given if isinstance(given, list) else [given]
    is_bare = any(key in response for key in (*_SENT, *_RECEIVED, "request", "error"))
    return [] if is_bare or not response else [response]


def _reply(message: Any) -> str | None:
    fields = as_object(message)
    content = fields.get("content")
    parts = content if isinstance(content, list) else []
    if fields.get("role") != "assistant" or fields.get("tool_calls") or fields.get("function_call"):
        return None
    return content_text(content) or None if all(text_at(part, "text") for part in parts) else None


# Token counts, in any provider's words.


def read_usage(holder: dict[str, Any]) -> Usage | None:
    usage = as_object(holder.get("usage") or field(holder, "usageMetadata"))
    if not usage:
        return None
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
    # Anthropic counts cached tokens apart from the input.
    apart = _sum(usage, "cache_read_input_tokens", "cache_creation_input_tokens")
    read = Usage(
        input=_sum(usage, "prompt_tokens") or _sum(usage, "input_tokens", "promptTokenCount") + apart,
        output=_sum(usage, "completion_tokens")
        or _sum(usage, "output_tokens", "candidatesTokenCount", "thoughtsTokenCount"),
        cached=_sum(details, "cached_tokens")
        or _sum(usage, "cache_read_input_tokens", "cachedContentTokenCount"),
    )
    return read if read != Usage() else None


def _sum(holder: Any, *keys: str) -> int:
    counts = (field(holder, key) for key in keys)
    return sum(count for count in counts if type(count) is int and 0 < count < 2**53)


# A reply that a log keeps beside the messages, under a key of its own choosing.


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
