"""Messages as instrumentations write them. Unlike on the wire, any content may have been left out."""

from dataclasses import dataclass
from typing import Any

from evaluator._util.json import as_text, brief, json_or_text
from evaluator.importers.otel.exports import first, label
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object, objects_in
from evaluator.trace.messages import RequestedCall, ToolOffer

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
_HIDDEN = ("__REDACTED__", "<not specified>", "<not serializable>")
_RESULTS = ("_response", "_result", "_output", "-result")
_CALLS = ("_call", "-call", "tool_use")
_CALL_IDS = ("tool_call_id", "call_id", "tool_use_id", "toolUseId", "toolCallId", "id")


@dataclass(frozen=True, slots=True)
class SpanMessage:
    """A message whose `text` is None if it wasn't captured."""

    role: str
    text: str | None = None
    calls: tuple[RequestedCall, ...] = ()
    call_id: str = ""
    is_error: bool = False


def captured(value: Any) -> str | None:
    return None if value is None or value in _HIDDEN else as_text(value)


def decoded(value: Any) -> Any:
    return json_or_text(value) if isinstance(value, str) and value.lstrip()[:1] in ("[", "{") else value


def numbered(attributes: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """`name.0.role` and its like as a list of objects, whose own keys keep their dots."""
    if whole := objects_in(attributes.get(name)):
        return whole
    items: dict[int, dict[str, Any]] = {}
    prefix = name + "."
    for key, value in attributes.items():
        if key.startswith(prefix):
            number, _, rest = key[len(prefix) :].partition(".")
            if number.isdecimal() and len(number) < 10:
                items.setdefault(int(number), {})[rest] = value
    return [items[number] for number in sorted(items)]


def _bare(item: dict[str, Any], *wrappers: str) -> dict[str, Any]:
    """Without the wrappers, whether they are objects or the starts of dotted keys."""
    for wrapper in wrappers:
        item = {key.removeprefix(wrapper + "."): value for key, value in item.items()}
        item |= as_object(item.get(wrapper))
    return item


def read_messages(value: Any, role: str) -> list[SpanMessage]:
    """`role` is that of a message which names none. Raises UnreadableLog."""
    value = decoded(value)
    if captured(value if isinstance(value, str) else None) is None and not isinstance(value, (list, dict)):
        return []
    if isinstance(value, str) and not value.lstrip().startswith(("[", "{")):
        return [SpanMessage(role, value)] if value else []
    items = [decoded(item) for item in value] if isinstance(value, list) else [value]
    if not all(isinstance(item, dict) for item in items):
        raise UnreadableLog(
            f"its messages, {brief(value, 60)}, are cut short or broken. "
            "Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT where they are recorded"
        )
    return [said for item in items for said in _message(item, role)]


def _message(item: dict[str, Any], role: str) -> list[SpanMessage]:
    if "role" not in item and label(item, "type").endswith(_CALLS + _RESULTS):
        item, role = {"parts": [item]}, "assistant"
    item = _bare(item, "message")
    role = label(item, "role").lower() or role
    role = _ROLES.get(role, role)
    content = first(item, "parts", "content", "message")
    parts = numbered(item, "contents") or _parts(content)
    requests = numbered(item, "tool_calls") or objects_in(decoded(item.get("tool_calls")))
    if older := as_object(_bare(item, "function_call").get("function_call")):
        requests = [*requests, older]
    elif name := label(item, "function_call_name", "function_call.name"):
        arguments = first(item, "function_call_arguments_json", "function_call.arguments")
        requests = [*requests, {"name": name, "arguments": arguments}]
    texts, results, asked = _sort(parts)
    calls = [_call(each) for each in requests]
    listed = {(call.id, call.name) for call in calls}
    calls += [call for call in asked if (call.id, call.name) not in listed]
    text = "\n".join(texts) if texts else None if parts or content == [] else captured(content)
    if role == "tool":
        whole = text if texts or "parts" in item else captured(content)
        return results or [SpanMessage("tool", whole, call_id=label(item, *_CALL_IDS))]
    if calls:
        return [SpanMessage("assistant", text, tuple(calls)), *results]
    if isinstance(content, dict) and not parts and "content" not in item:
        text = None
    return results if results and text is None else [*results, SpanMessage(role, text)]


def _parts(content: Any) -> list[dict[str, Any]]:
    """Text that is JSON stays text, unless it is plainly a list of parts."""
    if isinstance(content, list):
        return [each if isinstance(each, dict) else {"text": each} for each in content]
    parts = objects_in(decoded(content))
    marks = {"text", "toolUse", "toolResult", "function_call", "function_response"}
    kinds = ("text", "tool_use", "tool_result", "tool_call", "tool_call_response")
    plain = any(part.get("type") in kinds or (len(part) == 1 and part.keys() & marks) for part in parts)
    return parts if plain else []


def _sort(parts: list[dict[str, Any]]) -> tuple[list[str], list[SpanMessage], list[RequestedCall]]:
    texts, results, calls = [], [], []
    for part in (_bare(each, "message_content") for each in parts):
        kind = label(part, "type")
        result = as_object(first(part, "function_response", "functionResponse", "toolResult"))
        call = as_object(first(part, "function_call", "functionCall", "toolUse"))
        if result or kind.endswith(_RESULTS):
            result = result or part
            told = result_text(first(result, "response", "result", "output", "content"))
            failed = result.get("is_error") is True or result.get("status") == "error"
            results.append(SpanMessage("tool", told, call_id=label(result, *_CALL_IDS), is_error=failed))
        elif call or kind.endswith(_CALLS):
            calls.append(_call(call or part))
        elif kind in ("", "text", "input_text", "output_text", "refusal") and not part.get("thought"):
            text = captured(first(part, "text", "content", "refusal"))
            texts += [] if text is None else [text]
    return texts, results, calls


def result_text(value: Any) -> str | None:
    """Blocks of text are joined, and anything else is kept as it is."""
    blocks = decoded(value)
    plain = isinstance(blocks, list) and all(as_object(b).keys() - {"type"} == {"text"} for b in blocks)
    return "\n".join(as_text(block["text"]) for block in blocks) if plain and blocks else captured(value)


def _call(request: dict[str, Any]) -> RequestedCall:
    request = _bare(request, "tool_call", "function")
    if not (name := label(request, "name", "toolName")):
        raise UnreadableLog(f"a tool call, {brief(request, 60)}, has no name. Record the tools' names")
    arguments = captured(first(request, "arguments", "args", "input"))
    return RequestedCall(label(request, *_CALL_IDS), name, arguments or "")


def read_tools(value: Any) -> list[ToolOffer]:
    value, offers = decoded(value), []
    for item in value if isinstance(value, list) else []:
        tool = _bare(as_object(decoded(item)), "tool")
        tool = _bare(as_object(decoded(tool.get("json_schema"))) or tool, "function")
        for each in objects_in(first(tool, "function_declarations", "functionDeclarations")) or [tool]:
            schema = decoded(first(each, "parameters", "input_schema", "inputSchema"))
            if name := label(each, "name"):
                offers.append(ToolOffer(name, label(each, "description"), schema))
    return offers
