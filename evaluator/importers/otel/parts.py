"""Sorts the parts of a span's message into texts, calls and results, in any known form."""

from dataclasses import dataclass, field
from typing import Any

from evaluator._util.json import brief
from evaluator.importers.formats import bedrock_converse, vercel_ai
from evaluator.importers.formats.common import has_error_flag
from evaluator.importers.formats.openai_responses import HOSTED_CALLS
from evaluator.importers.otel.exports import first_text, first_value
from evaluator.importers.otel.reprs import is_printed, parse_printed
from evaluator.importers.otel.values import captured_text, decode, result_text, unwrap
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object, objects_in, text_at
from evaluator.trace.messages import RequestedCall

UNREAD = "unread"
CALL_ID_KEYS = ("tool_call_id", "call_id", "tool_use_id", "toolUseId", "toolCallId", "id")
# The `type` of a content part.
_TEXT_TYPES = ("", "text", "input_text", "output_text", "refusal")
_CALL_SUFFIXES = ("_call", "-call", "tool_use")
_RESULT_SUFFIXES = ("_response", "_result", "_output", "-result", "tool-error")
_HOSTED_TYPES = ("server_tool_call", "server_tool_use", "mcp_tool_use", *HOSTED_CALLS)
# A part whose type or key has one of these words holds neither a call nor a reply.
_IGNORED_WORDS = (
    *("reasoning", "thinking", "thought", "signature", "compaction", "cache", "metadata", "step-start"),
    *("image", "audio", "video", "file", "document", "blob", "uri", "binary", "inline", "source", "approval"),
)
# What shows that JSON text is a list of parts: a part's type, or its only key.
_SURE_PART_TYPES = ("text", "tool_use", "tool_result", "tool_call", "tool_call_response", "tool-call")
_SURE_PART_KEYS = {"text", "toolUse", "toolResult", "function_call", "function_response"}
_MAX_NESTING = 3


@dataclass(frozen=True, slots=True)
class SpanMessage:
    """A message that a span recorded. `text` is None if it wasn't captured.

    With the role UNREAD, it stands for content that wasn't understood, and `text` describes that.
    """

    role: str
    text: str | None = None
    calls: tuple[RequestedCall, ...] = ()
    call_id: str = ""
    is_error: bool = False


@dataclass(slots=True)
class Content:
    """A message's parts, sorted by kind. `hosted_calls` are those of `calls` that the provider runs."""

    texts: list[str] = field(default_factory=list)
    calls: list[RequestedCall] = field(default_factory=list)
    results: list[SpanMessage] = field(default_factory=list)
    unread: list[SpanMessage] = field(default_factory=list)
    hosted_calls: set[RequestedCall] = field(default_factory=set)
    texts_before_calls: int = 0


def describe_unread(what: str, value: Any) -> str:
    """Describe content that wasn't understood, for a warning."""
    return f"{what} {brief(value, 60)} is in an unknown format"


def unread(what: str, value: Any) -> SpanMessage:
    """Return the message that stands for content that wasn't understood."""
    return SpanMessage(UNREAD, describe_unread(what, value))


def is_call_or_result(part: dict[str, Any]) -> bool:
    """Say whether a part's type is that of a call or a result."""
    return first_text(part, "type").endswith(_CALL_SUFFIXES + _RESULT_SUFFIXES)


def is_part(part: dict[str, Any]) -> bool:
    """Say whether an object is clearly a part, and not data that a model or a tool wrote."""
    if part.get("type") in _SURE_PART_TYPES or _is_bare_call(part):
        return True
    return len(part) == 1 and bool(part.keys() & _SURE_PART_KEYS)


def find_parts(body: Any, role: str) -> list[dict[str, Any]]:
    """Return a message's parts, if it has any. JSON text stays text, unless it is clearly a list of parts."""
    if isinstance(body, list):
        return [part if isinstance(part, dict) else {"text": part} for part in body]
    if role == "assistant" and isinstance(body, str) and is_printed(body):
        return [{"text": body}]
    parts = objects_in(decode(body))
    return parts if any(map(is_part, parts)) else []


def read_parts(parts: list[dict[str, Any]], role: str) -> Content:
    """Sort a message's parts by kind. Raises UnreadableLog."""
    content = Content()
    for part in parts:
        _read_part(unwrap(part, "message_content"), role, content, depth=0)
    return content


def read_call(fields: dict[str, Any]) -> RequestedCall:
    """Read a tool call. Raises UnreadableLog if it has no name."""
    fields = unwrap(unwrap(fields, "tool_call"), "function")
    name = first_text(fields, "name", "toolName", "tool.name")
    if not name:
        raise UnreadableLog(f"a tool call, {brief(fields, 60)}, has no name. Record the tools' names")
    arguments = first_value(fields, "arguments", "args", "input", "tool.args", "server_tool_call")
    return RequestedCall(first_text(fields, *CALL_ID_KEYS), name, captured_text(arguments) or "")


def _is_bare_call(part: dict[str, Any]) -> bool:
    """Say whether this is a call without a call's type, as any-agent and others list them."""
    if "tool.name" in part or "arguments" in as_object(part.get("function")):
        return True
    return "toolName" in part and "type" not in part and not part.keys() & {"result", "output"}


def _read_part(part: dict[str, Any], role: str, content: Content, depth: int) -> None:
    kind = first_text(part, "type")
    result = as_object(first_value(part, "function_response", "functionResponse", "toolResult"))
    call = as_object(first_value(part, "function_call", "functionCall", "toolUse"))
    if result or kind.endswith(_RESULT_SUFFIXES):
        content.results.append(_read_result(result or part))
    elif call or kind.endswith(_CALL_SUFFIXES) or (role == "assistant" and _is_bare_call(part)):
        _add_call(call or part, content)
    elif kind in _TEXT_TYPES and not part.get("thought"):
        value = first_value(part, "text", "content", "refusal")
        text = captured_text(value)
        if text and role == "assistant" and depth < _MAX_NESTING and is_printed(text):
            _read_printed(text, content, depth)
        elif text is not None:
            content.texts.append(text)
        elif value is None and not kind and role == "assistant" and _has_unknown_key(part):
            content.unread.append(unread("the part", part))
    elif role == "assistant" and not part.get("thought") and not _is_ignored(kind):
        content.unread.append(unread("the part", part))


def _is_ignored(name: str) -> bool:
    return any(word in name.lower() for word in _IGNORED_WORDS)


def _has_unknown_key(part: dict[str, Any]) -> bool:
    return any(value and not _is_ignored(key) for key, value in part.items())


def _add_call(fields: dict[str, Any], content: Content) -> None:
    kind = first_text(fields, "type")
    if kind in HOSTED_CALLS:  # One item holds the call and its result.
        arguments_key, result_key = HOSTED_CALLS[kind]
        name = first_text(fields, "name") or kind.removesuffix("_call")
        call = read_call(fields | {"name": name, "arguments": fields.get(arguments_key)})
        result = result_text(fields.get("error") or fields.get(result_key))
        content.results.append(SpanMessage("tool", result, call_id=call.id, is_error=has_error_flag(fields)))
    else:
        call = read_call(fields)
    content.calls.append(call)
    content.texts_before_calls = len(content.texts)
    if kind in _HOSTED_TYPES or fields.get("providerExecuted") is True:
        content.hosted_calls.add(call)


def _read_printed(text: str, content: Content, depth: int) -> None:
    """Read a text that is Python's repr of calls or of a message."""
    value = parse_printed(text)
    objects = objects_in(value if isinstance(value, list) else [value])
    if not objects:
        content.unread.append(unread("the text", text))
    for fields in objects:
        for part in _printed_parts(fields):
            _read_part(part, "assistant", content, depth + 1)


def _printed_parts(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the parts that a printed object stands for."""
    if "name" in fields and fields.keys() & {"arguments", "args"} and not is_call_or_result(fields):
        return [fields | {"type": "tool_call"}]
    if "Message" not in text_at(fields, "class") or _is_bare_call(fields) or is_call_or_result(fields):
        return [fields]
    body = fields.get("content")
    parts = objects_in(body) if isinstance(body, list) else [{"type": "text", "text": body}]
    return parts + [call | {"type": "tool_call"} for call in objects_in(fields.get("tool_calls"))]


def _read_result(fields: dict[str, Any]) -> SpanMessage:
    value = first_value(fields, "response", "result", "output", "content", "server_tool_call_response")
    failed = has_error_flag(fields) or text_at(value, "type").endswith("_error")
    if fields.get("type") in ("tool-result", "tool-error"):
        value, failed = vercel_ai.read_result(fields)
    elif "toolUseId" in fields and "content" in fields:
        value = bedrock_converse.result_content(fields)
    return SpanMessage("tool", result_text(value), call_id=first_text(fields, *CALL_ID_KEYS), is_error=failed)
