"""What the format readers share: the log that they fill, and helpers that read content without losing any."""

import re
from collections.abc import Collection
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object, get_field, objects_in, text_at
from evaluator.trace.messages import Message, RequestedCall, Usage

Json = dict[str, Any]

KNOWN_FORMATS = (
    "We read the messages of OpenAI, Anthropic, Gemini, Bedrock Converse, LangChain, the Vercel AI SDK and "
    "Pydantic AI, ADK sessions, OpenTelemetry spans, Langfuse and LangSmith exports, and agent-eval traces"
)

# The `type` of a content part.
_TEXT_TYPES = {"text", "input_text", "output_text"}
_MEDIA_TYPES = {"image", "image_url", "input_image", "output_image", "file", "input_file", "document"}
_ATTACHMENT_TYPES = {
    "audio",
    "input_audio",
    "audio_url",
    "video",
    "video_url",
    "container_upload",
    "search_result",
}
_REASONING_TYPES = {
    "thinking",
    "redacted_thinking",
    "reasoning",
    "reasoning_text",
    "reasoning_content",
    "step-start",
}
_WRAPPED_RESULT_TYPES = {"tool-result", "tool_result", "error-text", "error-json"}

# Keys that may hold a call or a reply, in a format that we don't know.
_CALL_KEY = re.compile(r"(tool|function)s?_?(call|use|invocation|result|response|request|output)", re.I)
_TEXT_KEYS = (
    "text",
    "message",
    "value",
    "output",
    "response",
    "body",
    "contents",
    "audio",
    "blocks",
    "items",
)

_FAILED_STATUSES = ("error", "errored", "failed", "failure", "timeout", "timed_out", "cancelled", "canceled")


class UnknownContent(UnreadableLog):
    """A part of a log can be neither read nor safely skipped."""


class MessageLog:
    """The messages that have been read so far. `resultless`, `usage` and `unread` are as in a Transcript."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.resultless: set[int] = set()
        self.usage: dict[int, Usage] = {}
        self.unread: list[str] = []
        self._call_ids: set[str] = set()

    def add(self, message: Message) -> None:
        """Append a message."""
        self.messages.append(message)
        self._call_ids.update(call.id for call in message.calls)

    def warn(self, unread: str) -> None:
        """Note something that the log holds and the messages don't."""
        self.unread.append(unread)

    def add_system_prompt(self, content: Any) -> None:
        """Append a system message, unless it has no text."""
        if isinstance(content, str):
            text = content
        else:
            text = "\n".join(text_at(part, "text") for part in as_parts(content))
        if text:
            self.add(Message("system", text))

    def add_result(self, call_id: Any, content: Any, failed: bool) -> None:
        """Append a tool's result. `content` is None if it wasn't recorded."""
        if content is None:
            self.resultless.add(len(self.messages))
            text = ""
        else:
            text = _result_text(content)
        self.add(Message("tool", text, call_id=_optional_text(call_id), is_error=failed))

    def add_named_result(self, call_id: Any, name: str, content: Any, failed: bool) -> None:
        """Append a result. If the history was trimmed of its call, add a call of `name` without arguments."""
        call = RequestedCall(_optional_text(call_id), name, "")
        if name and call.id and self._call_ids.isdisjoint((call.id, "")):
            self.add(Message("assistant", calls=(call,)))
        self.add_result(call_id, content, failed)

    def set_usage(self, usage: Usage | None) -> None:
        """Give the token counts to the assistant's latest message."""
        if usage is None:
            return
        for index in reversed(range(len(self.messages))):
            if self.messages[index].role == "assistant":
                self.usage[index] = usage
                return

    def final_reply(self) -> str:
        """Return the text of the last message if it is a reply, and otherwise nothing."""
        if not self.messages:
            return ""
        last = self.messages[-1]
        if last.role != "assistant" or last.calls:
            return ""
        return last.text.strip()


def unknown_content(what: str, value: Any) -> UnknownContent:
    """Return the error for a part of a log that we can neither read nor safely skip."""
    return UnknownContent(
        f"{what} {brief(value, 80)} is in an unknown format, and may hold a call or a reply. "
        f"Export the conversation as it went to the provider. {KNOWN_FORMATS}"
    )


def refuse_unread_calls(fields: Json, read_keys: Collection[str] = ()) -> None:
    """Raise UnreadableLog if a key outside `read_keys` may hold a tool call or its result."""
    for key, value in fields.items():
        if value and key not in read_keys and _CALL_KEY.search(key) and _has_objects(value):
            raise unknown_content("the key", {key: value})


def refuse_unread_keys(message: Json, read_keys: Collection[str] = ()) -> None:
    """Raise UnreadableLog if a message may have text or calls under unknown keys. Metadata is allowed."""
    if message.get("parts"):
        raise unknown_content("the message", message)
    role = message.get("role")
    if role in ("user", "assistant"):
        refuse_unread_calls(message, read_keys)
    if role != "assistant" or any(message.get(key) for key in read_keys):
        return
    for key, value in message.items():
        refuse_unread_calls(as_object(value))
        if value and key in _TEXT_KEYS and not message.get("content"):
            raise unknown_content("the message", message)


def as_parts(content: Any) -> list[Any]:
    """Return a message's content as a list of parts."""
    if content is None:
        return []
    if isinstance(content, list):
        return content
    return [content]


def read_text(content: Any, role: str) -> str:
    """Return the text of content that has no calls or results among its parts. Raises UnreadableLog."""
    if isinstance(content, str):
        return content
    if role == "user" and isinstance(content, dict) and not content.keys() & {"type", "text"}:
        refuse_unread_calls(content)
        return as_text(content)
    parts = as_parts(content)
    texts = [_part_text(part, role) for part in parts]
    # Citations cut a sentence into several parts.
    if any(as_object(part).get("citations") for part in parts):
        return "".join(texts)
    return "\n".join(filter(None, texts))


def read_call(call_id: Any, fields: Json, arguments_key: str) -> RequestedCall:
    """Read a tool call from an object that has its `name`. Raises UnreadableLog."""
    if not text_at(fields, "name"):
        raise unknown_content("the call", fields)
    return RequestedCall(_optional_text(call_id), fields["name"], _optional_text(fields.get(arguments_key)))


def has_error_flag(result: Json) -> bool:
    """Say whether the fields beside a result's content mark it as a failure."""
    flags = (result.get(key) for key in ("is_error", "isError", "error"))
    return (
        any(flag and flag not in ("false", "False") for flag in flags)
        or text_at(result, "status").lower() in _FAILED_STATUSES
        or result.get("success") is False
        or result.get("ok") is False
    )


def read_usage(fields: Json) -> Usage | None:
    """Read the token counts of a message or a response, under any provider's names."""
    counts = as_object(fields.get("usage") or get_field(fields, "usageMetadata"))
    if not counts:
        return None
    details = counts.get("prompt_tokens_details") or counts.get("input_tokens_details")
    # Anthropic and Bedrock count cached tokens apart from the input.
    cache_tokens = _sum_counts(
        counts, "cacheReadInputTokens", "cache_creation_input_tokens", "cacheWriteInputTokens"
    )
    input_tokens = _sum_counts(counts, "inputTokens", "request_tokens", "promptTokenCount") + cache_tokens
    output_tokens = _sum_counts(
        counts, "outputTokens", "response_tokens", "candidatesTokenCount", "thoughtsTokenCount"
    )
    cached_tokens = _sum_counts(counts, "cacheReadInputTokens", "cachedContentTokenCount")
    usage = Usage(
        input=_sum_counts(counts, "prompt_tokens") or input_tokens,
        output=_sum_counts(counts, "completion_tokens") or output_tokens,
        cached=_sum_counts(details, "cached_tokens") or cached_tokens,
    )
    if usage == Usage():
        return None
    return usage


def _sum_counts(fields: Any, *keys: str) -> int:
    counts = (get_field(fields, key) for key in keys)
    return sum(count for count in counts if type(count) is int and 0 < count < 2**53)


def _has_objects(value: Any) -> bool:
    """Say whether a value is an object or a list of objects, as data or as JSON text."""
    return isinstance(value, dict) or bool(objects_in(value)) or str(value).startswith(("{", "[{"))


def _optional_text(value: Any) -> str:
    return "" if value is None else as_text(value)


def _part_text(part: Any, role: str) -> str:
    if isinstance(part, str):
        return part
    fields = as_object(part)
    refuse_unread_calls(fields)
    kind = text_at(part, "type")
    text = None
    if kind == "refusal":
        text = fields.get("refusal")
    elif not kind or kind in _TEXT_TYPES:
        text = fields.get("text")
    if isinstance(text, str):
        return text
    if kind in _MEDIA_TYPES or kind in _REASONING_TYPES:
        return ""
    if kind in _ATTACHMENT_TYPES and role != "assistant":
        return ""
    raise unknown_content("the content", part)


def _result_text(content: Any) -> str:
    """Return a result's text parts, joined. Any other content is the tool's own value, and is kept whole."""
    texts = []
    only_text_and_media = True
    for part in as_parts(content):
        kind = text_at(part, "type")
        if kind in _WRAPPED_RESULT_TYPES or "toolResult" in as_object(part):
            raise unknown_content("the result", part)
        if kind in _TEXT_TYPES:
            texts.append(text_at(part, "text"))
        elif kind not in _MEDIA_TYPES:
            only_text_and_media = False
    if only_text_and_media and any(texts):
        return "\n".join(filter(None, texts))
    return as_text(content)
