"""Tells what a span records, and reads it into a step."""

from evaluator.importers.otel.exports import Span, first_text
from evaluator.importers.otel.model_attributes import (
    ADK,
    INPUT_KEYS,
    MODEL_NAME_KEYS,
    OUTPUT_KEYS,
    Attributes,
    fill_model_step,
)
from evaluator.importers.otel.steps import SpanStep, StepKind
from evaluator.importers.otel.tool_attributes import TOOL_NAME_KEYS, fill_tool_step
from evaluator.importers.to_trace import UnreadableLog

_OPERATION_KEYS = (
    "gen_ai.operation.name",
    "openinference.span.kind",
    "traceloop.span.kind",
    "llm.request.type",
    "langsmith.span.kind",
)
# None marks an operation that is no part of a conversation.
_KIND_BY_OPERATION: dict[str, StepKind | None] = {
    "chat": "model",
    "text_completion": "model",
    "generate_content": "model",
    "completion": "model",
    "llm": "model",
    "call_llm": "model",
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


def read_step(span: Span) -> SpanStep | None:
    """Return the step that a span records, or None if it is about something else. Raises UnreadableLog."""
    if span.has_invalid_attributes:
        raise UnreadableLog(
            "its attributes are neither an object nor a list of keys and values. Export it again"
        )
    kind = _step_kind(span, _all_attributes(span))
    return read_step_as(kind, span) if kind else None


def read_step_as(kind: StepKind, span: Span) -> SpanStep:
    """Read a span as a step of this kind. Raises UnreadableLog."""
    attributes = _all_attributes(span)
    convention = next((key for key in _OPERATION_KEYS if key in attributes), "")
    step = SpanStep(
        kind=kind,
        trace_id=span.trace_id,
        span_id=span.id,
        start=span.start,
        end=span.end,
        error=span.error,
        origin=f"{convention} {span.name}",
    )
    if kind == "tool":
        fill_tool_step(step, span, attributes)
    elif kind in ("model", "agent"):
        fill_model_step(step, span, attributes)
    return step


def _all_attributes(span: Span) -> Attributes:
    """Return a span's attributes, with those that older conventions put in an event."""
    attributes = span.attributes
    for event in span.events:
        if event.name.startswith(("gen_ai.client.", "gen_ai.content.")):
            attributes = event.fields | attributes
    return attributes


def _step_kind(span: Span, attributes: Attributes) -> StepKind | None:
    tool_name = first_text(attributes, *TOOL_NAME_KEYS)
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
    # OpenInference gives a graph's nodes the first message of their state as an input.
    is_chain = first_text(attributes, "openinference.span.kind").lower() == "chain"
    message_keys = OUTPUT_KEYS if is_chain else INPUT_KEYS + OUTPUT_KEYS
    return (
        any(key.startswith(message_keys) for key in attributes)
        or any(event.name.startswith("gen_ai.") for event in span.events)
        or bool(first_text(attributes, *MODEL_NAME_KEYS, ADK + "llm_request"))
    )
