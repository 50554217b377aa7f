"""Reads messages as instrumentations write them. Unlike on the wire, any content may have been left out."""

from dataclasses import dataclass, field
from typing import Any

from evaluator._util.json import as_text, brief, json_or_text
from evaluator.importers.otel.exports import first_text, first_value
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object, objects_in
from evaluator.trace.messages import RequestedCall, ToolOffer

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
# What instrumentations write in the place of content that they didn't capture.
_PLACEHOLDERS = ("__REDACTED__", "<not specified>", "<not serializable>")
_CALL_ID_KEYS = ("tool_call_id", "call_id", "tool_use_id", "toolUseId", "toolCallId", "id")
# The `type` of a content part.
_TEXT_TYPES = ("", "text", "input_text", "output_text", "refusal")
_CALL_SUFFIXES = ("_call", "-call", "tool_use")
_RESULT_SUFFIXES = ("_response", "_result", "_output", "-result")
# What shows that JSON text is a list of parts: a part's type, or its only key.
_SURE_PART_TYPES = ("text", "tool_use", "tool_result", "tool_call", "tool_call_response")
_SURE_PART_KEYS = {"text", "toolUse", "toolResult", "function_call", "function_response"}


@dataclass(frozen=True, slots=True)
class SpanMessage:
    """A message that a span recorded. `text` is None if it wasn't captured."""

    role: str
    text: str | None = None
    calls: tuple[RequestedCall, ...] = ()
    call_id: str = ""
    is_error: bool = False


def read_messages(value: Any, default_role: str) -> list[SpanMessage]:
    """Read text, a message or a list of messages, as data or as JSON text. Raises UnreadableLog."""
    value = decode(value)
    if not isinstance(value, (str, list, dict)) or value == "" or value in _PLACEHOLDERS:
        return []
    if isinstance(value, str) and not looks_like_json(value):
        return [SpanMessage(default_role, value)]
    items: list[Any] = [decode(item) for item in value] if isinstance(value, list) else [value]
    if not all(isinstance(item, dict) for item in items):
        raise broken_messages(value)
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
        tool = _unwrap(as_object(decode(item)), "tool")
        tool = _unwrap(as_object(decode(tool.get("json_schema"))) or tool, "function")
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


def captured_text(value: Any) -> str | None:
    """Return a value as text, or None if it wasn't captured."""
    if value is None or value in _PLACEHOLDERS:
        return None
    return as_text(value)


def result_text(value: Any) -> str | None:
    """Return a tool's result as text. Blocks of text are joined, and anything else is kept as it is."""
    blocks = decode(value)
    if blocks and isinstance(blocks, list) and all(map(_is_text_block, blocks)):
        return "\n".join(as_text(block["text"]) for block in blocks)
    return captured_text(value)


def looks_like_json(value: Any) -> bool:
    """Say whether this is text that starts as a JSON list or object does."""
    return isinstance(value, str) and value.lstrip().startswith(("[", "{"))


def decode(value: Any) -> Any:
    """Parse text that is a JSON list or object. Return anything else unchanged."""
    if looks_like_json(value):
        return json_or_text(value)
    return value


def indexed_objects(attributes: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Gather `name.0.role` and the like into a list of objects, whose own keys keep their dots."""
    if objects := objects_in(attributes.get(name)):
        return objects
    items: dict[int, dict[str, Any]] = {}
    prefix = name + "."
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, rest = key.removeprefix(prefix).partition(".")
            if index.isdecimal() and len(index) < 10:
                items.setdefault(int(index), {})[rest] = value
    return [items[index] for index in sorted(items)]


@dataclass(slots=True)
class _Content:
    """A message's parts, sorted by kind."""

    texts: list[str] = field(default_factory=list)
    calls: list[RequestedCall] = field(default_factory=list)
    results: list[SpanMessage] = field(default_factory=list)


def _read_message(item: dict[str, Any], default_role: str) -> list[SpanMessage]:
    """Read one message. Each tool result in it becomes a message of its own."""
    if "role" not in item and first_text(item, "type").endswith(_CALL_SUFFIXES + _RESULT_SUFFIXES):
        return _read_message({"role": "assistant", "parts": [item]}, default_role)
    item = _unwrap(item, "message")
    role = first_text(item, "role").lower() or default_role
    role = _ROLES.get(role, role)
    body = first_value(item, "parts", "content", "message")
    parts = indexed_objects(item, "contents") or _as_parts(body)
    content = _read_parts(parts)
    calls = _all_calls(item, content.calls)
    text = _message_text(body, parts, content.texts)
    if role == "tool":
        if not content.texts and "parts" not in item:
            text = captured_text(body)  # What looked like parts is the tool's own value.
        return content.results or [SpanMessage("tool", text, call_id=first_text(item, *_CALL_ID_KEYS))]
    if calls:
        return [SpanMessage("assistant", text, calls), *content.results]
    if isinstance(body, dict) and not parts and "content" not in item:
        text = None  # The body is a wrapped message that has no content.
    if content.results and text is None:
        return content.results
    return [*content.results, SpanMessage(role, text)]


def _message_text(body: Any, parts: list[dict[str, Any]], texts: list[str]) -> str | None:
    if texts:
        return "\n".join(texts)
    if parts or body == []:
        return None
    return captured_text(body)


def _all_calls(item: dict[str, Any], calls_in_parts: list[RequestedCall]) -> tuple[RequestedCall, ...]:
    """Return the calls that a message lists beside its content, and then any others among its parts."""
    listed = indexed_objects(item, "tool_calls") or objects_in(decode(item.get("tool_calls")))
    calls = [_read_call(call) for call in listed]
    if legacy := as_object(_unwrap(item, "function_call").get("function_call")):
        calls.append(_read_call(legacy))
    elif name := first_text(item, "function_call_name", "function_call.name"):
        arguments = first_value(item, "function_call_arguments_json", "function_call.arguments")
        calls.append(_read_call({"name": name, "arguments": arguments}))
    known = {(call.id, call.name) for call in calls}
    return (*calls, *(call for call in calls_in_parts if (call.id, call.name) not in known))


def _as_parts(body: Any) -> list[dict[str, Any]]:
    """Return a message's parts, if it has any. JSON text stays text, unless it is clearly a list of parts."""
    if isinstance(body, list):
        return [part if isinstance(part, dict) else {"text": part} for part in body]
    parts = objects_in(decode(body))
    for part in parts:
        if part.get("type") in _SURE_PART_TYPES or (len(part) == 1 and part.keys() & _SURE_PART_KEYS):
            return parts
    return []


def _read_parts(parts: list[dict[str, Any]]) -> _Content:
    content = _Content()
    for wrapped in parts:
        part = _unwrap(wrapped, "message_content")
        kind = first_text(part, "type")
        result = as_object(first_value(part, "function_response", "functionResponse", "toolResult"))
        call = as_object(first_value(part, "function_call", "functionCall", "toolUse"))
        if result or kind.endswith(_RESULT_SUFFIXES):
            content.results.append(_read_result(result or part))
        elif call or kind.endswith(_CALL_SUFFIXES):
            content.calls.append(_read_call(call or part))
        elif kind in _TEXT_TYPES and not part.get("thought"):
            text = captured_text(first_value(part, "text", "content", "refusal"))
            if text is not None:
                content.texts.append(text)
    return content


def _read_call(fields: dict[str, Any]) -> RequestedCall:
    fields = _unwrap(_unwrap(fields, "tool_call"), "function")
    name = first_text(fields, "name", "toolName")
    if not name:
        raise UnreadableLog(f"a tool call, {brief(fields, 60)}, has no name. Record the tools' names")
    arguments = captured_text(first_value(fields, "arguments", "args", "input"))
    return RequestedCall(first_text(fields, *_CALL_ID_KEYS), name, arguments or "")


def _read_result(fields: dict[str, Any]) -> SpanMessage:
    return SpanMessage(
        "tool",
        result_text(first_value(fields, "response", "result", "output", "content")),
        call_id=first_text(fields, *_CALL_ID_KEYS),
        is_error=fields.get("is_error") is True or fields.get("status") == "error",
    )


def _is_text_block(block: Any) -> bool:
    return as_object(block).keys() - {"type"} == {"text"}


def _unwrap(fields: dict[str, Any], wrapper: str) -> dict[str, Any]:
    """Lift the fields under `wrapper` to the top, whether it is an object or the start of dotted keys."""
    lifted = {key.removeprefix(wrapper + "."): value for key, value in fields.items()}
    return lifted | as_object(lifted.get(wrapper))
