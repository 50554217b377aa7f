"""Reads messages as instrumentations write them. Unlike on the wire, any content may have been left out."""

from dataclasses import replace
from typing import Any

from evaluator._util.json import brief
from evaluator.importers.formats import langchain, pydantic_ai
from evaluator.importers.formats.common import MessageLog, has_error_flag
from evaluator.importers.formats.openai_responses import HOSTED_CALLS
from evaluator.importers.otel.exports import first_text, first_value
from evaluator.importers.otel.parts import (
    CALL_ID_KEYS,
    Content,
    SpanMessage,
    find_parts,
    is_call_or_result,
    read_call,
    read_parts,
)
from evaluator.importers.otel.values import captured_text, decode, indexed_objects, looks_like_json, unwrap
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object, objects_in
from evaluator.trace.messages import RequestedCall, ToolOffer

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}


def read_messages(value: Any, default_role: str) -> list[SpanMessage]:
    """Read text, a message or a list of messages, as data or as JSON text. Raises UnreadableLog."""
    value = decode(value)
    if not isinstance(value, (str, list, dict)):
        return []
    if isinstance(value, str) and not captured_text(value):
        return []
    if isinstance(value, str) and not looks_like_json(value):
        return _read_message({"content": value}, default_role)
    items: list[Any] = [decode(item) for item in value] if isinstance(value, list) else [value]
    if not all(isinstance(item, dict) for item in items):
        raise broken_messages(value)
    if any(map(pydantic_ai.is_item, items)):
        return _read_pydantic_ai(items)
    messages = []
    for item in items:
        messages += _read_message(item, default_role)
    return messages


def read_tools(value: Any) -> list[ToolOffer]:
    """Read the list of tools that a model was offered, in any provider's shape."""
    items = decode(value)
    if not isinstance(items, list):
        return []
    offers = []
    for item in items:
        tool = unwrap(as_object(decode(item)), "tool")
        tool = unwrap(as_object(decode(tool.get("json_schema"))) or tool, "function")
        declarations = objects_in(first_value(tool, "function_declarations", "functionDeclarations"))
        for function in declarations or [tool]:
            schema = decode(first_value(function, "parameters", "input_schema", "inputSchema"))
            if name := first_text(function, "name"):
                offers.append(ToolOffer(name, first_text(function, "description"), schema))
    return offers


def broken_messages(value: Any) -> UnreadableLog:
    """Return the error for messages that are not valid JSON, or not objects."""
    return UnreadableLog(
        f"its messages, {brief(value, 60)}, are cut short or broken. "
        "Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT where they are recorded"
    )


def _read_pydantic_ai(items: list[dict[str, Any]]) -> list[SpanMessage]:
    log = MessageLog()
    pydantic_ai.read(items, {}, log)
    return [
        SpanMessage(item.role, item.text, item.calls, item.call_id, item.is_error) for item in log.messages
    ]


def _read_message(item: dict[str, Any], default_role: str) -> list[SpanMessage]:
    """Read one message. Each tool result in it becomes a message of its own, and so does text after one."""
    item = langchain.as_chat_message(item)
    if "role" not in item and is_call_or_result(item):
        return _read_message({"role": "assistant", "parts": [item]}, default_role)
    if item.get("type") == "reasoning":
        return []
    item = unwrap(item, "message")
    role = first_text(item, "role").lower() or default_role
    role = _ROLES.get(role, role)
    body = first_value(item, "parts", "content", "message")
    parts = indexed_objects(item, "contents") or find_parts(body, role)
    if body is None and not parts:
        parts = _numbered_texts(item)
    content = read_parts(parts, role)
    calls = _all_calls(item, content.calls)
    text = _message_text(body, parts, content.texts)
    if role == "tool":
        if not content.texts and "parts" not in item:
            text = captured_text(body)  # What looked like parts is the tool's own value.
        call_id = first_text(item, *CALL_ID_KEYS)
        return content.results or [SpanMessage("tool", text, call_id=call_id, is_error=has_error_flag(item))]
    if calls:
        return [*_answer_with_calls(text, calls, content), *content.unread]
    if isinstance(body, dict) and not parts and "content" not in item:
        text = None  # The body is a wrapped message that has no content.
    if content.results and text is None:
        return content.results + content.unread
    return [*content.results, SpanMessage(role, text), *content.unread]


def _numbered_texts(item: dict[str, Any]) -> list[dict[str, Any]]:
    """Return `content.0`, `content.1` and so on as parts."""
    # A key that ends with its index has the empty key in its object, and its value is the text.
    return [part if "" not in part else {"text": part[""]} for part in indexed_objects(item, "content")]


def _answer_with_calls(
    text: str | None, calls: tuple[RequestedCall, ...], content: Content
) -> list[SpanMessage]:
    """Return an answer and its results. If the provider ran all its calls, the text after them is a reply."""
    answered = {result.call_id for result in content.results}
    hosted = [call for call in calls if call in content.hosted_calls or _is_named_as_hosted(call)]
    results = content.results + [
        SpanMessage("tool", call_id=call.id) for call in hosted if call.id not in answered
    ]
    answer = SpanMessage("assistant", text, calls)
    later_texts = content.texts[content.texts_before_calls :]
    if len(results) < len(calls) or not later_texts:
        return [answer, *results]
    earlier_text = "\n".join(content.texts[: content.texts_before_calls])
    return [replace(answer, text=earlier_text), *results, SpanMessage("assistant", "\n".join(later_texts))]


def _is_named_as_hosted(call: RequestedCall) -> bool:
    """Say whether OpenInference named a call after the type of an item that the provider runs."""
    return call.name in HOSTED_CALLS


def _message_text(body: Any, parts: list[dict[str, Any]], texts: list[str]) -> str | None:
    if texts:
        return "\n".join(texts)
    if parts or body == []:
        return None
    return captured_text(body)


def _all_calls(item: dict[str, Any], calls_in_parts: list[RequestedCall]) -> tuple[RequestedCall, ...]:
    """Return the calls that a message lists beside its content, and then any others among its parts."""
    listed = indexed_objects(item, "tool_calls") or objects_in(decode(item.get("tool_calls")))
    calls = [read_call(call) for call in listed]
    if legacy := as_object(unwrap(item, "function_call").get("function_call")):
        calls.append(read_call(legacy))
    elif name := first_text(item, "function_call_name", "function_call.name"):
        arguments = first_value(item, "function_call_arguments_json", "function_call.arguments")
        calls.append(read_call({"name": name, "arguments": arguments}))
    known = {(call.id, call.name) for call in calls}
    return (*calls, *(call for call in calls_in_parts if (call.id, call.name) not in known))
