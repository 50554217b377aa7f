"""A span's attributes, in any generation's names, to the step that they tell of."""

from typing import Any

from evaluator.importers.otel.exports import Span, first, label
from evaluator.importers.otel.messages import (
    SpanMessage,
    captured,
    decoded,
    numbered,
    read_messages,
    read_tools,
    result_text,
)
from evaluator.importers.otel.tree import SpanStep
from evaluator.importers.to_trace import UnreadableLog
from evaluator.protocols.common import as_object, objects_in
from evaluator.trace.messages import Usage

_ADK = "gcp.vertex.agent."
# After a hand-off, Google's ADK retells the other agent's work in the user's role.
_ADK_BRIEFING = ("For context:\n[", "For context:[")
_KIND_KEYS = ("gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind", "llm.request.type")
_KINDS = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "completion", "llm"), "model"),
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
    **dict.fromkeys(("invoke_agent", "agent"), "agent"),
    **dict.fromkeys(("embeddings", "embedding", "create_agent", "retriever", "reranker", "rerank"), ""),
    **dict.fromkeys(("guardrail", "evaluator"), "aside"),
}
_TOOL_NAMES = ("gen_ai.tool.name", "tool.name", "mcp.tool.name", "ai.toolCall.name")
_MODEL_NAMES = ("gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
_INPUTS = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "ai.prompt.messages")
_OUTPUTS = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
_OFFERS = ("gen_ai.tool.definitions", "llm.tools", "llm.request.functions", "ai.prompt.tools")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", _ADK + "tool_call_args", "tool_arguments", "ai.toolCall.args"),
    *("gen_ai.tool.input", "input.value", "traceloop.entity.input"),
)
_RESULTS = (
    *("gen_ai.tool.call.result", _ADK + "tool_response", "tool_response", "ai.toolCall.result"),
    *("gen_ai.tool.output", "output.value", "traceloop.entity.output"),
)


def read_step(span: Span) -> SpanStep | None:
    """None for a span that is about something else. Raises UnreadableLog."""
    if span.garbled:
        raise UnreadableLog(
            "its attributes are neither an object nor a list of keys and values. Export it again"
        )
    attributes = dict(span.attributes)
    for name, fields in span.events:
        if name.startswith(("gen_ai.client.", "gen_ai.content.")):
            attributes = fields | attributes
    if not (kind := _kind(span, attributes)):
        return None
    step = SpanStep(kind=kind, trace=span.trace, start=span.start, end=span.end, error=span.error)
    if kind == "tool":
        _read_tool(step, span, attributes)
    elif kind != "aside":
        _read_exchange(step, span, attributes)
    return step


def _kind(span: Span, attributes: dict[str, Any]) -> str:
    name = label(attributes, *_TOOL_NAMES)
    # Neither is a tool's run: one sums up parallel calls, and the other repeats the model's own call.
    if name.startswith("(merged") or (not name and span.name.startswith("handoff to ")):
        return ""
    for key in _KIND_KEYS:
        if (kind := _KINDS.get(label(attributes, key).lower())) is not None:
            return kind
    if name or attributes.get("mcp.method.name") == "tools/call" or span.name.startswith("execute_tool "):
        return "tool"
    spoke = any(key.startswith(_INPUTS + _OUTPUTS) for key in attributes)
    spoke = spoke or any(name.startswith("gen_ai.") for name, _ in span.events)
    return "model" if spoke or label(attributes, *_MODEL_NAMES, _ADK + "llm_request") else ""


def _read_tool(step: SpanStep, span: Span, attributes: dict[str, Any]) -> None:
    named = span.name.removeprefix("execute_tool").removeprefix("tools/call").removesuffix(".tool").strip()
    step.name = label(attributes, *_TOOL_NAMES, "traceloop.entity.name") or named
    if not step.name:
        raise UnreadableLog("it ran a tool without naming it. Record gen_ai.tool.name")
    step.call_id = label(attributes, "gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")
    arguments, result = first(attributes, *_ARGUMENTS), first(attributes, *_RESULTS)
    # Google's ADK writes "{}" for whatever it was told not to capture.
    if attributes.get(_ADK + "tool_response") == arguments == result == "{}":
        arguments = result = None
    for name, fields in span.events:
        if name == "gen_ai.tool.message" and arguments is None:
            arguments = fields.get("content")
        elif name == "gen_ai.choice" and result is None:
            result = fields.get("message")
    wrapped = as_object(decoded(arguments))
    if "kwargs" in wrapped and wrapped.keys() & {"args", "input_str"}:
        arguments = wrapped.get("inputs") or (None if wrapped.get("args") else wrapped["kwargs"])
    dumped = as_object(decoded(result))
    dumped = as_object(dumped.get("data")) if dumped.get("type") == "tool" else dumped
    if "tool_call_id" in dumped and "content" in dumped:  # LangChain's ToolMessage
        result, step.call_id = dumped["content"], step.call_id or label(dumped, "tool_call_id")
        step.error = step.error or "" if dumped.get("status") == "error" else step.error
    step.arguments, step.result = captured(arguments) or "", result_text(result)
    if not step.arguments:
        asked = (call.arguments for said in _read_any(attributes, _INPUTS, "user") for call in said.calls)
        step.arguments = next(asked, "")
    if step.result is None:
        step.result = next((said.text for said in _read_any(attributes, _OUTPUTS, "tool")), None)


def _read_any(attributes: dict[str, Any], names: tuple[str, ...], role: str) -> list[SpanMessage]:
    for name in names:
        if said := read_messages(numbered(attributes, name) or attributes.get(name), role):
            return said
    return []


def _read_exchange(step: SpanStep, span: Span, attributes: dict[str, Any]) -> None:
    request, response = (_adk(attributes, name) for name in ("llm_request", "llm_response"))
    config = as_object(request.get("config"))
    inputs, outputs = _from_events(span)
    inputs = (
        _read_any(attributes, _INPUTS, "user") or inputs or read_messages(request.get("contents"), "user")
    )
    outputs = (
        _read_any(attributes, _OUTPUTS, "assistant")
        or outputs
        or read_messages(response.get("content"), "assistant")
        or _from_vercel(attributes)
    )
    inputs = inputs or _plain(attributes, "input", "user")
    step.inputs = [said for said in inputs if not (said.text or "").startswith(_ADK_BRIEFING)]
    outputs = outputs or _plain(attributes, "output", "assistant")
    step.outputs = [said for said in outputs if said.text is not None or said.calls or said.role == "tool"]
    system = decoded(attributes.get("gen_ai.system_instructions") or config.get("system_instruction"))
    if system and not any(said.role == "system" for said in inputs[:1]):
        step.inputs = read_messages({"content": system}, "system") + step.inputs
    for offered in (
        *(numbered(attributes, key) or attributes.get(key) for key in _OFFERS),
        config.get("tools"),
    ):
        step.tools = step.tools or read_tools(offered)
    step.name = label(attributes, *_MODEL_NAMES)
    step.usage = _usage(attributes)
    ending = first(
        attributes, "gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason", "llm.finish_reason"
    )
    step.wants_tool = "tool" in str(ending).lower()


def _adk(attributes: dict[str, Any], name: str) -> dict[str, Any]:
    value = decoded(attributes.get(_ADK + name))
    if isinstance(value, str) and value.startswith("{"):
        read_messages(value, "")  # refuses what is cut short
    return as_object(value)


def _from_events(span: Span) -> tuple[list[SpanMessage], list[SpanMessage]]:
    inputs: list[SpanMessage] = []
    outputs: list[SpanMessage] = []
    packed = [
        (label(each, "event.name"), each) for each in objects_in(decoded(span.attributes.get("events")))
    ]
    for name, fields in span.events + packed:
        body = as_object(decoded(first(fields, "gen_ai.event.content", "body"))) or fields
        if name == "gen_ai.choice" and not body.get("index"):
            outputs += read_messages(body, "assistant")
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            inputs += read_messages(body, name.split(".")[1])
    return inputs, outputs


def _from_vercel(attributes: dict[str, Any]) -> list[SpanMessage]:
    calls = attributes.get("ai.response.toolCalls")
    if isinstance(decoded(calls), str) and calls:
        read_messages(calls, "")  # refuses what is cut short
    text = attributes.get("ai.response.text")
    return read_messages({"content": text, "tool_calls": calls}, "assistant") if calls or text else []


def _plain(attributes: dict[str, Any], side: str, role: str) -> list[SpanMessage]:
    """OpenInference's raw value: text, or a request or response in the form of a chat."""
    value = decoded(attributes.get(f"{side}.value"))
    if isinstance(value, str) and not value.lstrip().startswith(("[", "{")):
        return read_messages(value, role)
    listed = objects_in(as_object(value).get("messages" if role == "user" else "choices") or value)
    chat = listed and all("role" in each or "message" in each for each in listed)
    return read_messages(listed, role) if chat else []


def _usage(attributes: dict[str, Any]) -> Usage | None:
    def count(openinference: str, *names: str) -> int:
        text = label(
            attributes, *(f"gen_ai.usage.{name}" for name in names), f"llm.token_count.{openinference}"
        )
        return int(text) if text.isdecimal() and len(text) < 16 else 0

    usage = Usage(
        count("prompt", "input_tokens", "prompt_tokens"),
        count("completion", "output_tokens", "completion_tokens"),
        count("prompt_details.cache_read", "cache_read.input_tokens", "cache_read_input_tokens"),
    )
    return usage if usage.input or usage.output else None
