"""A trace as a JSON file, one event a line."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from evaluator.format_version import check_format_version
from evaluator.jsontext import utf8
from evaluator.trace.events import ModelRequest
from evaluator.trace.record import Trace
from evaluator.trace.spans import Spans, fold, unfold

TRACE_VERSION = 1


def _fields(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_fields)


def _folded(trace: Trace) -> Iterator[Any]:
    previous: Spans = ()
    for event in trace.events:
        fields = vars(event)
        if isinstance(event, ModelRequest):
            fields = dict(fields)
            fields["spans"], carried = fold(event.spans, previous)
            previous = event.spans
            if carried:
                fields["carried"] = carried
        yield fields


def _unfolded(trace: Trace, stored: list[dict[str, Any]]) -> Trace:
    events, previous = list(trace.events), Spans()
    for index, event in enumerate(events):
        if isinstance(event, ModelRequest):
            try:
                previous = unfold(event.spans, stored[index].get("carried"), previous)
            except (TypeError, ValueError):
                raise ValueError(f"the trace is damaged at events.{index}") from None
            events[index] = replace(event, spans=previous)
    return replace(trace, events=tuple(events))


def dump_trace(trace: Trace) -> bytes:
    """Kept with the trace, since it is searched for secrets before it is written."""
    dumped: bytes = vars(trace).get("dumped") or vars(trace).setdefault("dumped", _dumped(trace))
    return dumped


def _dumped(trace: Trace) -> bytes:
    head = {"format": "agent-eval-trace", "version": TRACE_VERSION, **_fields(trace)}
    del head["events"]
    for flag in ("listed", "asides"):
        if not head[flag]:
            del head[flag]
    events = ",\n".join(map(_encoder.encode, _folded(trace)))
    return utf8(f'{_encoder.encode(head)[:-1]}, "events": [\n{events}\n]}}\n')


@cache
def _adapter() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Trace)


def trace_from_data(data: Any) -> Trace:
    """Raises ValueError with a sentence that says what is wrong."""
    from pydantic import ValidationError

    if not isinstance(data, dict) or data.get("format") != "agent-eval-trace":
        raise ValueError("this is not an agent-eval trace")
    check_format_version(data, "trace", TRACE_VERSION)
    if data.get("version") != TRACE_VERSION:
        raise ValueError("the trace is damaged at version")
    try:
        trace: Trace = _adapter().validate_python(data)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"][:2]))
        raise ValueError(f"the trace is damaged at {place}") from None
    return _unfolded(trace, data.get("events", []))


def load_trace(data: bytes | str) -> Trace:
    """Raises ValueError with a sentence that says what is wrong."""
    try:
        return trace_from_data(json.loads(data))
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"the trace is not JSON ({error})") from None
