"""Reads a span's attributes into a step, under the names of any instrumentation or version."""

from typing import Any

from evaluator.importers.otel.exports import Span, SpanEvent, first_text, first_value
from evaluator.importers.otel.messages import (
    SpanMessage,
    broken_messages,
    captured_text,
    decode,
    indexed_objects,
    looks_like_json,
    read_messages,
    read_tools,
    result_text,
)
from evaluator.importers.otel.tree import SpanStep, StepKind
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object, objects_in
from evaluator.trace.messages import ToolOffer, Usage

Attributes = dict[str, Any]

# The attributes of Google's ADK start with this.
_ADK = "gcp.vertex.agent."
# After a hand-off, ADK repeats the other agent's work in the user's role.
_ADK_HAND_OFF_PREFIXES = ("For context:\n[", "For context:[")

_OPERATION_KEYS = (
    "gen_ai.operation.name",
    "openinference.span.kind",
    "traceloop.span.kind",
    "llm.request.type",
)
# None marks an operation that is no part of a conversation.
_KIND_BY_OPERATION: dict[str, StepKind | None] = {
    "chat": "model",
    "text_completion": "model",
    "generate_content": "model",
    "completion": "model",
    "llm": "model",
    "execute_tool": "tool",
    "tool": "tool",
    "invoke_agent": "agent",
    "agent": "agent",
    "guardrail": "guardrail",
    "evaluator": "guardrail",
    "embeddings": None,
    "embedding": None,
    "create_agent": None,
    "retriever": None,
    "reranker": None,
    "rerank": None,
}

_MODEL_NAME_KEYS = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
_INPUT_KEYS = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "ai.prompt.messages")
_OUTPUT_KEYS = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
_TOOL_LIST_KEYS = ("gen_ai.tool.definitions", "llm.tools", "llm.request.functions", "ai.prompt.tools")
_FINISH_REASON_KEYS = (
    "gen_ai.response.finish_reasons",
    "gen_ai.completion.0.finish_reason",
    "llm.finish_reason",
)
_INPUT_TOKEN_KEYS = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_OUTPUT_TOKEN_KEYS = (
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
)
_CACHED_TOKEN_KEYS = (
    "gen_ai.usage.cache_read.input_tokens",
    "gen_ai.usage.cache_read_input_tokens",
    "llm.token_count.prompt_details.cache_read",
)

_TOOL_NAME_KEYS = ("gen_ai.tool.name", "tool.name", "mcp.tool.name", "ai.toolCall.name")
_CALL_ID_KEYS = ("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
_ARGUMENT_KEYS = (
    "gen_ai.tool.call.arguments",
    _ADK + "tool_call_args",
    "tool_arguments",
    "ai.toolCall.args",
    "gen_ai.tool.input",
    "input.value",
    "traceloop.entity.input",
)
_RESULT_KEYS = (
    "gen_ai.tool.call.result",
    _ADK + "tool_response",
    "tool_response",
    "ai.toolCall.result",
    "gen_ai.tool.output",
    "output.value",
    "traceloop.entity.output",
)


def read_step(span: Span) -> SpanStep | None:
    """Return the step that a span records, or None if it is about something else. Raises UnreadableLog."""
    if span.has_invalid_attributes:
        raise UnreadableLog(
            "its attributes are neither an object nor a list of keys and values. Export it again"
        )
    attributes = span.attributes
    for event in span.events:
        if event.name.startswith(("gen_ai.client.", "gen_ai.content.")):
            attributes = event.fields | attributes
    kind = _step_kind(span, attributes)
    if kind is None:
        return None
    step = SpanStep(
        kind=kind, trace_id=span.trace_id, span_id=span.id, start=span.start, end=span.end, error=span.error
    )
    if kind == "tool":
        _fill_tool_step(step, span, attributes)
    elif kind in ("model", "agent"):
        _fill_model_step(step, span, attributes)
    return step


def _step_kind(span: Span, attributes: Attributes) -> StepKind | None:
    tool_name = first_text(attributes, *_TOOL_NAME_KEYS)
    # Neither is a tool's run: one sums up parallel calls, and the other repeats the model's own call.
    if tool_name.startswith("(merged") or (not tool_name and span.name.startswith("handoff to ")):
        return None
    for key in _OPERATION_KEYS:
        operation = first_text(attributes, key).lower()
        if operation in _KIND_BY_OPERATION:
            return _KIND_BY_OPERATION[operation]
    is_mcp_call = attributes.get("mcp.method.name") == "tools/call"
    if tool_name or is_mcp_call or span.name.startswith("execute_tool "):
        return "tool"
    if _mentions_model(span, attributes):
        return "model"
    return None


def _mentions_model(span: Span, attributes: Attributes) -> bool:
    return (
        any(key.startswith(_INPUT_KEYS + _OUTPUT_KEYS) for key in attributes)
        or any(event.name.startswith("gen_ai.") for event in span.events)
        or bool(first_text(attributes, *_MODEL_NAME_KEYS, _ADK + "llm_request"))
    )


def _fill_tool_step(step: SpanStep, span: Span, attributes: Attributes) -> None:
    step.name = _tool_name(span, attributes)
    step.call_id = first_text(attributes, *_CALL_ID_KEYS)
    arguments, result = _raw_arguments_and_result(span, attributes)
    if tool_message := _langchain_tool_message(result):
        result = tool_message["content"]
        step.call_id = step.call_id or first_text(tool_message, "tool_call_id")
        if tool_message.get("status") == "error" and step.error is None:
            step.error = ""
    step.arguments = captured_text(_unwrap_kwargs(arguments)) or _arguments_in_messages(attributes)
    step.result = result_text(result)
    if step.result is None and (outputs := _messages_at(attributes, _OUTPUT_KEYS, "tool")):
        step.result = outputs[0].text


def _tool_name(span: Span, attributes: Attributes) -> str:
    from_span = span.name.removeprefix("execute_tool").removeprefix("tools/call").removesuffix(".tool")
    name = first_text(attributes, *_TOOL_NAME_KEYS, "traceloop.entity.name") or from_span.strip()
    if not name:
        raise UnreadableLog("it ran a tool without naming it. Record gen_ai.tool.name")
    return name


def _raw_arguments_and_result(span: Span, attributes: Attributes) -> tuple[Any, Any]:
    """Return a tool's arguments and result from the attributes, or else from the events."""
    arguments = first_value(attributes, *_ARGUMENT_KEYS)
    result = first_value(attributes, *_RESULT_KEYS)
    # ADK writes "{}" for whatever it was told not to capture.
    if attributes.get(_ADK + "tool_response") == arguments == result == "{}":
        arguments = result = None
    for event in span.events:
        if event.name == "gen_ai.tool.message" and arguments is None:
            arguments = event.fields.get("content")
        elif event.name == "gen_ai.choice" and result is None:
            result = event.fields.get("message")
    return arguments, result


def _unwrap_kwargs(arguments: Any) -> Any:
    """Return a tool's own arguments, where a Python call's `args` and `kwargs` were recorded."""
    call = as_object(decode(arguments))
    if "kwargs" not in call or not call.keys() & {"args", "input_str"}:
        return arguments
    if call.get("inputs"):
        return call["inputs"]
    if call.get("args"):
        return None  # Positional arguments have no names.
    return call["kwargs"]


def _langchain_tool_message(result: Any) -> dict[str, Any] | None:
    """Return the fields of a result that is LangChain's ToolMessage."""
    fields = as_object(decode(result))
    if fields.get("type") == "tool":
        fields = as_object(fields.get("data"))
    if "tool_call_id" in fields and "content" in fields:
        return fields
    return None


def _arguments_in_messages(attributes: Attributes) -> str:
    for message in _messages_at(attributes, _INPUT_KEYS, "user"):
        if message.calls:
            return message.calls[0].arguments
    return ""


def _fill_model_step(step: SpanStep, span: Span, attributes: Attributes) -> None:
    """Fill in the step of a model or an agent. Its messages come from the first place that has any."""
    adk_request = _adk_object(attributes, "llm_request")
    adk_response = _adk_object(attributes, "llm_response")
    adk_config = as_object(adk_request.get("config"))
    event_inputs, event_outputs = _messages_in_events(span)
    inputs = (
        _messages_at(attributes, _INPUT_KEYS, "user")
        or event_inputs
        or read_messages(adk_request.get("contents"), "user")
    )
    outputs = (
        _messages_at(attributes, _OUTPUT_KEYS, "assistant")
        or event_outputs
        or read_messages(adk_response.get("content"), "assistant")
        or _vercel_outputs(attributes)
    )
    inputs = inputs or _messages_in_raw_value(attributes.get("input.value"), "messages", "user")
    outputs = outputs or _messages_in_raw_value(attributes.get("output.value"), "choices", "assistant")
    step.inputs = _system_prompt(attributes, adk_config, inputs) + list(filter(_is_real_input, inputs))
    step.outputs = list(filter(_has_content, outputs))
    step.tools = _offered_tools(attributes) or read_tools(adk_config.get("tools"))
    step.name = first_text(attributes, *_MODEL_NAME_KEYS)
    step.usage = _read_usage(attributes)
    step.wants_tool = "tool" in str(first_value(attributes, *_FINISH_REASON_KEYS)).lower()


def _is_real_input(message: SpanMessage) -> bool:
    return not (message.text or "").startswith(_ADK_HAND_OFF_PREFIXES)


def _has_content(message: SpanMessage) -> bool:
    return message.text is not None or bool(message.calls) or message.role == "tool"


def _system_prompt(
    attributes: Attributes, adk_config: dict[str, Any], inputs: list[SpanMessage]
) -> list[SpanMessage]:
    """Return the system prompt that is recorded beside the inputs, unless they start with one."""
    prompt = decode(attributes.get("gen_ai.system_instructions") or adk_config.get("system_instruction"))
    if not prompt or (inputs and inputs[0].role == "system"):
        return []
    return read_messages({"content": prompt}, "system")


def _offered_tools(attributes: Attributes) -> list[ToolOffer]:
    for key in _TOOL_LIST_KEYS:
        if tools := read_tools(indexed_objects(attributes, key) or attributes.get(key)):
            return tools
    return []


def _messages_at(attributes: Attributes, keys: tuple[str, ...], default_role: str) -> list[SpanMessage]:
    """Return the messages under the first of these keys that has any."""
    for key in keys:
        if messages := read_messages(indexed_objects(attributes, key) or attributes.get(key), default_role):
            return messages
    return []


def _adk_object(attributes: Attributes, name: str) -> dict[str, Any]:
    value = decode(attributes.get(_ADK + name))
    if isinstance(value, str) and value.startswith("{"):
        raise broken_messages(value)
    return as_object(value)


def _messages_in_events(span: Span) -> tuple[list[SpanMessage], list[SpanMessage]]:
    """Return the inputs and the outputs that are recorded as events, on the span or in one attribute."""
    events = list(span.events)
    for fields in objects_in(decode(span.attributes.get("events"))):
        events.append(SpanEvent(first_text(fields, "event.name"), fields))
    inputs: list[SpanMessage] = []
    outputs: list[SpanMessage] = []
    for name, fields in events:
        body = as_object(decode(first_value(fields, "gen_ai.event.content", "body"))) or fields
        if name == "gen_ai.choice" and not body.get("index"):
            outputs += read_messages(body, "assistant")
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            inputs += read_messages(body, default_role=name.split(".")[1])
    return inputs, outputs


def _vercel_outputs(attributes: Attributes) -> list[SpanMessage]:
    calls = attributes.get("ai.response.toolCalls")
    if looks_like_json(decode(calls)):
        raise broken_messages(calls)
    text = attributes.get("ai.response.text")
    if not calls and not text:
        return []
    return read_messages({"content": text, "tool_calls": calls}, "assistant")


def _messages_in_raw_value(raw: Any, list_key: str, default_role: str) -> list[SpanMessage]:
    """Read OpenInference's raw input or output, if it is text or has the shape of a chat."""
    value = decode(raw)
    if isinstance(value, str) and not looks_like_json(value):
        return read_messages(value, default_role)
    items = objects_in(as_object(value).get(list_key) or value)
    if all("role" in item or "message" in item for item in items):
        return read_messages(items, default_role)
    return []


def _read_usage(attributes: Attributes) -> Usage | None:
    usage = Usage(
        input=_token_count(attributes, _INPUT_TOKEN_KEYS),
        output=_token_count(attributes, _OUTPUT_TOKEN_KEYS),
        cached=_token_count(attributes, _CACHED_TOKEN_KEYS),
    )
    if usage.input or usage.output:
        return usage
    return None


def _token_count(attributes: Attributes, keys: tuple[str, ...]) -> int:
    text = first_text(attributes, *keys)
    if text.isdecimal() and len(text) < 16:
        return int(text)
    return 0
