"""Reads OTLP JSON, Tempo and Jaeger exports and plain lists of spans into one shape."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from evaluator.protocols.common import as_object, objects_in, text_at

# The attribute that names the platform, on a span that was made from one of its records.
PLATFORM_KEY = "agent_eval.platform"

_MAX_DEPTH = 8
# Keys on the way from the top of an export down to its spans.
_CONTAINER_KEYS = (
    "resourceSpans",
    "resource_spans",
    "batches",
    "scopeSpans",
    "scope_spans",
    "instrumentationLibrarySpans",
    "instrumentation_library_spans",
    "spans",
    "data",
    "trace",
    "result",
)
# The keys of a container that has no spans.
_METADATA_KEYS = {"resource", "scope", "instrumentationLibrary", "schemaUrl", "schema_url"}
_TRACE_ID_KEYS = ("traceId", "traceID", "trace_id", "context.trace_id")
_SPAN_ID_KEYS = ("spanId", "spanID", "span_id", "context.span_id")
_PARENT_ID_KEYS = ("parentSpanId", "parentSpanID", "parent_span_id", "parent_id")
# Some stores turn dotted attribute names into nested objects. These keys show that one has.
_NAMESPACES = ("openinference", "gen_ai")
# An object under one of these keys is an attribute's value, and not a part of its name.
_VALUE_KEYS = ("value", "arguments", "result", "parameters")


class SpanEvent(NamedTuple):
    """An event, or a log record, that is attached to a span."""

    name: str
    fields: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Span:
    """A span from any export. Times are in nanoseconds, and 0 if unknown. `error` is None if it succeeded."""

    trace_id: str
    id: str
    parent_id: str
    name: str
    start: int
    end: int
    attributes: dict[str, Any]
    events: list[SpanEvent]
    error: str | None
    has_invalid_attributes: bool


def is_spans(value: Any) -> bool:
    """Say whether this is a span, a list of spans or an export."""
    return holds_record(value, _is_span_or_export, _CONTAINER_KEYS, _MAX_DEPTH)


def holds_record(
    value: Any, is_record: Callable[[dict[str, Any]], bool], container_keys: tuple[str, ...], max_depth: int
) -> bool:
    """Say whether a value is a record, or has one in its lists or under its container keys.

    Only the start of a list is looked at. A message or a conversation is never a record.
    """
    if max_depth < 0:
        return False
    if isinstance(value, list):
        children = value[:3]
    elif not isinstance(value, dict) or "messages" in value or "role" in value:
        return False
    elif is_record(value):
        return True
    else:
        children = [value[key] for key in container_keys if key in value]
    return any(holds_record(child, is_record, container_keys, max_depth - 1) for child in children)


def read_spans(value: Any, depth: int = 0) -> Iterator[Span | None]:
    """Yield the spans of an export, and None for anything else that stands in the place of one."""
    if depth > 2 * _MAX_DEPTH or not isinstance(value, (list, dict)):
        yield None
    elif isinstance(value, list):
        for item in value:
            yield from read_spans(item, depth + 1)
    elif _is_span(value):
        yield _read_span(value)
    elif any(key in value for key in _CONTAINER_KEYS):
        for key in _CONTAINER_KEYS:
            if value.get(key) is not None:
                yield from read_spans(value[key], depth + 1)
    elif value.keys() - _METADATA_KEYS:
        yield None


def first_value(fields: dict[str, Any], *keys: str) -> Any:
    """Return the first of these keys' values that isn't None."""
    for key in keys:
        if (value := fields.get(key)) is not None:
            return value
    return None


def first_text(fields: dict[str, Any], *keys: str) -> str:
    """Return the first of these keys' values that can be a name or an id, as text. Empty if none can."""
    for key in keys:
        value = fields.get(key)
        if value and type(value) in (str, int):
            return str(value)
    return ""


def _is_span_or_export(value: dict[str, Any]) -> bool:
    return _is_span(value) or "resourceSpans" in value or "resource_spans" in value


def _is_span(value: dict[str, Any]) -> bool:
    has_id = any(key in value for key in _SPAN_ID_KEYS) or "span_id" in as_object(value.get("context"))
    return has_id or ("name" in value and "attributes" in value)


def _read_span(raw: dict[str, Any]) -> Span:
    ids = raw | as_object(raw.get("context"))
    raw_attributes = first_value(raw, "attributes", "tags")
    attributes = _read_attributes(raw_attributes)
    for key, value in raw.items():
        if key.startswith("attributes."):
            attributes[key.removeprefix("attributes.")] = value
    start, end = _read_times(raw)
    events = [_read_event(event) for event in objects_in(first_value(raw, "events", "span_events", "logs"))]
    return Span(
        trace_id=first_text(ids, *_TRACE_ID_KEYS),
        id=first_text(ids, *_SPAN_ID_KEYS),
        parent_id=first_text(ids, *_PARENT_ID_KEYS) or _referenced_parent(raw),
        name=first_text(raw, "name", "operationName"),
        start=start,
        end=max(start, end) if start else 0,
        attributes=attributes,
        events=events,
        error=_error_message(raw, attributes, events) if _has_failed(raw, attributes) else None,
        has_invalid_attributes=not (attributes or isinstance(raw_attributes, dict)) and bool(raw_attributes),
    )


def _referenced_parent(raw: dict[str, Any]) -> str:
    """Return the parent's id from Jaeger's `references`, or from the parent's context."""
    parents = [*objects_in(raw.get("references")), as_object(first_value(raw, "parentSpanContext", "parent"))]
    return first_text(parents[0], *_SPAN_ID_KEYS)


def _read_event(raw: dict[str, Any]) -> SpanEvent:
    fields = _read_attributes(first_value(raw, "attributes", "fields"))
    name = first_text(raw, "name", "event_name") or first_text(fields, "event", "event.name")
    return SpanEvent(name, fields)


def _has_failed(raw: dict[str, Any], attributes: dict[str, Any]) -> bool:
    status = raw.get("status")
    if as_object(status):
        status = first_value(as_object(status), "code", "status_code")
    codes = (
        status,
        raw.get("status_code"),
        attributes.get("otel.status_code"),
        attributes.get("gen_ai.tool.status"),
    )
    # In OTLP, 2 is STATUS_CODE_ERROR.
    if any(str(code).upper().endswith("ERROR") or code in (2, "2") for code in codes):
        return True
    if attributes.get("langfuse.observation.level") == "ERROR":
        return True
    return attributes.get("error") in (True, "true") or bool(attributes.get("error.type"))


def _error_message(raw: dict[str, Any], attributes: dict[str, Any], events: list[SpanEvent]) -> str:
    exception = next((event.fields for event in events if event.name == "exception"), {})
    return (
        first_text(as_object(raw.get("status")), "message", "description")
        or text_at(raw, "status_message")
        or first_text(exception, "exception.message")
        or first_text(attributes, "otel.status_description", "error.type")
    )


def _read_attributes(raw: Any) -> dict[str, Any]:
    """Return attributes by their dotted names, from an object or from a list of keys and values."""
    if not isinstance(raw, dict):
        pairs = (pair for pair in objects_in(raw) if "key" in pair)
        return {text_at(pair, "key"): _unwrap_value(pair.get("value")) for pair in pairs}
    if any(isinstance(raw.get(key), dict) for key in _NAMESPACES):
        return _flatten(raw)
    return dict(raw)


def _flatten(nested: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        if isinstance(value, dict) and key not in _VALUE_KEYS and prefix.count(".") < _MAX_DEPTH:
            flat |= _flatten(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def _unwrap_value(value: Any) -> Any:
    """Return a plain value. OTLP wraps each in an object that names its type."""
    if not isinstance(value, dict) or len(value) > 1:
        return value
    if not value:
        return None
    [(kind, inner)] = value.items()
    if kind in ("arrayValue", "array_value"):
        return [_unwrap_value(item) for item in objects_in(as_object(inner).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _read_attributes(objects_in(as_object(inner).get("values")))
    if kind in ("intValue", "int_value"):
        with suppress(ValueError, TypeError, OverflowError):
            return int(str(inner))
    if kind.endswith(("Value", "_value")):
        return inner
    return value


def _read_times(raw: dict[str, Any]) -> tuple[int, int]:
    """Return a span's start and end in nanoseconds."""
    if "operationName" in raw:  # Jaeger, which counts microseconds.
        start = _as_uint64(raw.get("startTime")) * 1000
        return start, start + _as_uint64(raw.get("duration")) * 1000
    start = first_value(raw, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
    end = first_value(raw, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
    return _as_nanoseconds(start), _as_nanoseconds(end)


def _as_nanoseconds(value: Any) -> int:
    """Convert `[seconds, nanoseconds]`, an ISO date, or a number in any unit. Return 0 for anything else."""
    if isinstance(value, list) and len(value) == 2:
        return _as_uint64(value[0]) * 10**9 + _as_uint64(value[1])
    if isinstance(value, str) and not value.isdigit():
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(value)
            return _as_uint64(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 10**6) * 1000
    number = _as_uint64(value)
    exact = value if isinstance(value, float) else number
    # The size of a date since 2001 tells its unit.
    for least, scale in ((10**18, 1), (10**15, 10**3), (10**12, 10**6), (10**9, 10**9)):
        if least <= number < 5 * least:
            return _as_uint64(exact * scale)
    return number


def _as_uint64(value: Any) -> int:
    """Convert a value to an integer. Return 0 if it is no number, or is out of range."""
    try:
        number = int(value)
    except (ValueError, TypeError, OverflowError):
        return 0
    return number if 0 < number < 2**64 else 0
