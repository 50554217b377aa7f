"""OTLP JSON, Tempo and Jaeger exports and plain lists, to spans of one shape."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from evaluator.protocols.common import as_object, objects_in, text_at

_HOLDERS = (
    *("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans"),
    *("instrumentationLibrarySpans", "instrumentation_library_spans", "spans", "data", "trace", "result"),
)
_TRACE_IDS = ("traceId", "traceID", "trace_id", "context.trace_id")
_SPAN_IDS = ("spanId", "spanID", "span_id", "context.span_id")
_DEEPEST = 8


@dataclass(frozen=True, kw_only=True)
class Span:
    """Times are in nanoseconds, and 0 if unknown. `error` is None unless the span failed."""

    trace: str
    id: str
    parent: str
    name: str
    start: int
    end: int
    attributes: dict[str, Any]
    events: list[tuple[str, dict[str, Any]]]
    error: str | None
    garbled: bool


def first(holder: dict[str, Any], *keys: str) -> Any:
    for key in keys:
        if (value := holder.get(key)) is not None:
            return value
    return None


def label(holder: dict[str, Any], *keys: str) -> str:
    """The first name or id that is given."""
    return next((str(holder[key]) for key in keys if type(holder.get(key)) in (str, int) and holder[key]), "")


def is_spans(value: Any, depth: int = 0) -> bool:
    """A span, a list of spans or an export. Only the start of each list is looked at."""
    if depth > _DEEPEST:
        return False
    if isinstance(value, list):
        return any(is_spans(each, depth + 1) for each in value[:3])
    if not isinstance(value, dict) or "messages" in value or "role" in value:
        return False
    if _is_span(value) or "resourceSpans" in value or "resource_spans" in value:
        return True
    return any(is_spans(value[key], depth + 1) for key in _HOLDERS if key in value)


def _is_span(value: dict[str, Any]) -> bool:
    named = any(key in value for key in _SPAN_IDS) or "span_id" in as_object(value.get("context"))
    return named or ("name" in value and "attributes" in value)


def spans_in(value: Any, depth: int = 0) -> Iterator[Span | None]:
    """None stands for something that is not a span, in a place for one."""
    if depth > 2 * _DEEPEST or not isinstance(value, (list, dict)):
        yield None
    elif isinstance(value, list):
        for each in value:
            yield from spans_in(each, depth + 1)
    elif _is_span(value):
        yield _span(value)
    elif held := [value[key] for key in _HOLDERS if key in value]:
        yield from spans_in([each for each in held if each is not None], depth)
    elif value.keys() - {"resource", "scope", "instrumentationLibrary", "schemaUrl", "schema_url"}:
        yield None


def _span(raw: dict[str, Any]) -> Span:
    ids = raw | as_object(raw.get("context"))
    given = first(raw, "attributes", "tags")
    attributes = _attributes(given)
    attributes |= {key[11:]: value for key, value in raw.items() if key.startswith("attributes.")}
    if "operationName" in raw:
        start = _number(raw.get("startTime")) * 1000
        end = start + _number(raw.get("duration")) * 1000
    else:
        start = _time(first(raw, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime"))
        end = _time(first(raw, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime"))
    events = []
    for event in objects_in(first(raw, "events", "span_events", "logs")):
        fields = _attributes(first(event, "attributes", "fields"))
        events.append((label(event, "name", "event_name") or label(fields, "event", "event.name"), fields))
    parents = [label(each, *_SPAN_IDS) for each in objects_in(raw.get("references"))]
    parents.append(label(as_object(raw.get("parentSpanContext")), *_SPAN_IDS))
    return Span(
        trace=label(ids, *_TRACE_IDS),
        id=label(ids, *_SPAN_IDS),
        parent=label(ids, "parentSpanId", "parentSpanID", "parent_span_id", "parent_id") or parents[0],
        name=label(raw, "name", "operationName"),
        start=start,
        end=max(start, end) if start else 0,
        attributes=attributes,
        events=events,
        error=_error(raw, attributes, events),
        garbled=bool(given) and not isinstance(given, dict) and not attributes,
    )


def _error(
    raw: dict[str, Any], attributes: dict[str, Any], events: list[tuple[str, dict[str, Any]]]
) -> str | None:
    status = as_object(raw.get("status"))
    codes = (
        *(first(status, "code", "status_code") if status else raw.get("status"), raw.get("status_code")),
        *(attributes.get("otel.status_code"), attributes.get("gen_ai.tool.status")),
    )
    failed = any(str(code).upper().endswith("ERROR") or code in (2, "2") for code in codes)
    if not (failed or attributes.get("error") in (True, "true") or attributes.get("error.type")):
        return None
    return (
        label(status, "message", "description")
        or text_at(raw, "status_message")
        or next((label(fields, "exception.message") for name, fields in events if name == "exception"), "")
        or label(attributes, "otel.status_description", "error.type")
    )


def _attributes(given: Any) -> dict[str, Any]:
    if isinstance(given, dict):
        return _flat(given) if any(isinstance(given.get(key), dict) for key in _NESTED) else dict(given)
    return {text_at(pair, "key"): _value(pair.get("value")) for pair in objects_in(given) if "key" in pair}


_NESTED = ("openinference", "gen_ai")
_WHOLE = ("value", "arguments", "result", "parameters")


def _flat(nested: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Some stores turn dotted names into objects."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        deeper = isinstance(value, dict) and key not in _WHOLE and prefix.count(".") < _DEEPEST
        flat |= _flat(value, f"{prefix}{key}.") if deeper else {prefix + key: value}
    return flat


def _value(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict) or len(value) > 1:
        return value
    kind, inner = next(iter(value.items()), ("Value", None))
    if kind in ("arrayValue", "array_value"):
        return [_value(each) for each in objects_in(as_object(inner).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(objects_in(as_object(inner).get("values")))
    if kind in ("intValue", "int_value"):
        with suppress(ValueError, TypeError, OverflowError):
            return int(str(inner))
    return inner if kind.endswith(("Value", "_value")) else value


def _number(value: Any) -> int:
    with suppress(ValueError, TypeError, OverflowError):
        return number if 0 < (number := int(value)) < 2**64 else 0
    return 0


def _time(value: Any) -> int:
    if isinstance(value, list) and len(value) == 2:
        return _number(value[0]) * 10**9 + _number(value[1])
    if isinstance(value, str) and not value.isdigit():
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(value)
            return _number(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 10**6) * 1000
    # The size of a date since 2001 tells its unit.
    number = _number(value)
    for least, scale in ((10**18, 1), (10**15, 10**3), (10**12, 10**6), (10**9, 10**9)):
        if least <= number < 5 * least:
            return _number((value if isinstance(value, float) else number) * scale)
    return number
