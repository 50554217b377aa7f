"""Turns Langfuse's traces and observations into plain spans, from its API, its exports and its downloads."""

from collections.abc import Iterator
from typing import Any

from evaluator._util.json import json_or_text
from evaluator.importers.formats.common import Json, as_parts
from evaluator.importers.otel.exports import PLATFORM_KEY, first_text, first_value, holds_record
from evaluator.protocols.common import as_object, get_field, objects_in, text_at

_KINDS = {"generation": "llm", "span": "chain", "event": "chain"}
_CONTAINER_KEYS = ("trace", "traces", "observations", "data")
_SDK_PREFIX = "langfuse.observation."
# Attributes of the original span, which Langfuse keeps in the metadata.
_KEPT_ATTRIBUTES = (
    *("gen_ai.tool.name", "tool.name", "ai.toolCall.name"),
    *("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id"),
)
_MAX_DEPTH = 4


def is_export(value: Any) -> bool:
    """Say whether this is an observation or a trace, or holds some."""
    return holds_record(value, _is_record, _CONTAINER_KEYS, _MAX_DEPTH)


def as_spans(value: Any, depth: int = 0) -> Iterator[Json | None]:
    """Yield a plain span for each trace and observation, and None for anything else in the place of one."""
    if depth > 2 * _MAX_DEPTH or not isinstance(value, (list, dict)):
        yield None
    elif isinstance(value, list):
        for item in value:
            yield from as_spans(item, depth + 1)
    elif _is_observation(value):
        yield _observation_span(value)
    elif _is_trace(value):
        yield from _trace_spans(value, value.get("observations"))
    elif _is_trace(as_object(value.get("trace"))):
        # A download lists the observations twice, and those within the trace lack their content.
        observations = value.get("observations") or value["trace"].get("observations")
        yield from _trace_spans(value["trace"], observations)
    elif keys := [key for key in _CONTAINER_KEYS if value.get(key) is not None]:
        for key in keys:
            yield from as_spans(value[key], depth + 1)
    else:
        yield None


def sdk_attributes(attributes: Json) -> Json:
    """Return the attributes of a span that Langfuse's SDK made, with its own under the usual names too."""
    kind = first_text(attributes, _SDK_PREFIX + "type")
    if not kind:
        return attributes
    observation = {
        "type": kind,
        "input": attributes.get(_SDK_PREFIX + "input"),
        "output": attributes.get(_SDK_PREFIX + "output"),
        "model": attributes.get(_SDK_PREFIX + "model.name"),
        "usageDetails": attributes.get(_SDK_PREFIX + "usage_details"),
        "metadata": {"tool_call_id": _decode(attributes.get(_SDK_PREFIX + "metadata.tool_call_id"))},
    }
    return _attributes(observation) | attributes


def _is_record(value: Json) -> bool:
    return _is_observation(value) or _is_trace(value)


def _is_observation(value: Json) -> bool:
    if not isinstance(value.get("type"), str) or "id" not in value or "attributes" in value:
        return False
    has_time_and_trace = bool(get_field(value, "startTime") and get_field(value, "traceId"))
    return has_time_and_trace and text_at(value, "type").isupper()


def _is_trace(value: Json) -> bool:
    if "id" not in value:
        return False
    if "timestamp" in value and value.keys() & {"observations", "htmlPath", "bookmarked"}:
        return True
    return any(text_at(item, "type").isupper() for item in objects_in(value.get("observations"))[:3])


def _trace_spans(trace: Json, observations: Any) -> Iterator[Json | None]:
    yield {
        "trace_id": trace["id"],
        "span_id": "trace",
        "name": "trace",
        "start_time": trace.get("timestamp"),
        "attributes": _attributes(trace | {"type": "span"}),
    }
    for observation in as_parts(observations):
        if text_at(observation, "type"):
            yield _observation_span(observation | {"traceId": trace["id"]})
        elif not isinstance(observation, str):  # A list of traces has only their observations' ids.
            yield None


def _observation_span(observation: Json) -> Json:
    failed = observation.get("level") == "ERROR"
    return {
        "trace_id": get_field(observation, "traceId"),
        "span_id": observation.get("id"),
        "parent_id": get_field(observation, "parentObservationId"),
        "name": observation.get("name"),
        "start_time": get_field(observation, "startTime"),
        "end_time": get_field(observation, "endTime"),
        "status": {"code": "ERROR" if failed else "OK", "message": get_field(observation, "statusMessage")},
        "attributes": _attributes(observation),
    }


def _attributes(observation: Json) -> Json:
    kind = observation["type"].lower()
    metadata = as_object(_decode(observation.get("metadata")))
    original = as_object(_decode(metadata.get("attributes")))
    usage = as_object(_decode(get_field(observation, "usageDetails") or observation.get("usage")))
    inputs = _decode(observation.get("input"))
    tools = None
    if kind == "generation":
        inputs, tools = _split_tools(inputs)
    attributes = {key: original.get(key) for key in _KEPT_ATTRIBUTES} | {
        PLATFORM_KEY: "Langfuse",
        "openinference.span.kind": _KINDS.get(kind, kind),
        "session.id": get_field(observation, "sessionId"),
        "input.value": inputs,
        "output.value": _decode(observation.get("output")),
        "tool_call.id": original.get("tool_call.id") or metadata.get("tool_call_id"),
    }
    if kind == "generation":
        attributes |= {
            "llm.model_name": first_value(observation, "model", "providedModelName", "provided_model_name"),
            "llm.token_count.prompt": _sum_tokens(usage, "input"),
            "llm.token_count.completion": _sum_tokens(usage, "output"),
            "gen_ai.tool.definitions": tools,
        }
    return {key: value for key, value in attributes.items() if value is not None}


def _sum_tokens(usage: Json, side: str) -> int:
    """Add up the input or the output tokens. Some are counted apart, as in `input_cache_read`."""
    return sum(count for key, count in usage.items() if key.startswith(side) and type(count) is int)


def _decode(value: Any) -> Any:
    """Parse JSON text. A download encodes each value once more than the API does."""
    for _ in range(2):
        if isinstance(value, str) and value.startswith(('"', "{", "[")):
            value = json_or_text(value)
    return value


def _split_tools(inputs: Any) -> tuple[Any, Any]:
    """Return a generation's input, and the tools that it offers. LangChain's are listed as tool messages."""
    if not isinstance(inputs, list):
        return inputs, as_object(inputs).get("tools")
    messages = [item for item in inputs if not _is_tool_definition(item)]
    return messages, [item["content"] for item in objects_in(inputs) if _is_tool_definition(item)]


def _is_tool_definition(item: Any) -> bool:
    message = as_object(item)
    if message.keys() != {"role", "content"} or message["role"] != "tool":
        return False
    keys = as_object(message["content"]).keys()
    return bool(keys & {"function", "function_declarations", "input_schema", "parameters", "type"})
