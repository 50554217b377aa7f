"""What the formats share: reading content without losing any, and the messages that were read."""

import re
from collections.abc import Collection
from typing import Any

from evaluator.conversation import Message, RequestedCall, Usage
from evaluator.importers.transcript import UnreadableLog
from evaluator.jsontext import as_text, brief
from evaluator.protocols.shapes import as_object, objects_in, text_at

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
