"""A trace as a JSON file, one event a line.

Every stored key is named here, so a field that is added to an event stays in memory.
Reading fills each field from the key of the same name."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, assert_never

from evaluator._util.format_version import check_format_version
from evaluator._util.json import utf8
from evaluator.trace.events import (
    Change,
    Command,
    Event,
    HeldBack,
    ModelAnswer,
    ModelRequest,
    Problem,
    Reply,
    StrayRequest,
    ToolCall,
    Trace,
    UserTurn,
)
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage

# Keeps a file's spans few when a part that changes, such as a clock in the prompt, splits them up.


Spans = tuple[tuple[int, int], ...]
Carried = tuple[int, int, int] | None

_WORTH_CARRYING = 4


def fold(spans: Spans, previous: Spans) -> tuple[Spans, Carried]:
    """Takes out the longest run that the previous request had too."""
    places = {span: place for place, span in enumerate(previous)}
    longest, run, last = (0, 0, 0), 0, -2
    for index, span in enumerate(spans):
        place = places.get(span, -2)
        run = 0 if place < 0 else run + 1 if place == last + 1 else 1
        longest, last = max(longest, (run, index + 1, place + 1)), place
    length, end, previous_end = longest
    if length < _WORTH_CARRYING:
        return spans, None
    return spans[: end - length] + spans[end:], (end - length, previous_end - length, previous_end)


def unfold(spans: Spans, carried: Carried, previous: Spans) -> Spans:
    at, start, end = carried or (0, 0, 0)
    return spans[:at] + previous[start:end] + spans[at:]


# A trace as a JSON file, one event a line.
#
# Every stored key is named here, so a field that is added to an event stays in memory.
# Reading fills each field from the key of the same name.


TRACE_VERSION = 1
# A file holds a refusal's reason but not its cause, so this wording is part of the format.
_STORED_ALLOWED_WHEN = "its allowed_when was false"


_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def _call_data(call: RequestedCall) -> dict[str, Any]:
    return {"id": call.id, "name": call.name, "arguments": call.arguments}


def _message_data(message: Message) -> dict[str, Any]:
    return {
        "role": message.role,
        "text": message.text,
        "calls": [_call_data(call) for call in message.calls],
        "call_id": message.call_id,
        "is_error": message.is_error,
    }


def _offer_data(offer: ToolOffer) -> dict[str, Any]:
    return {"name": offer.name, "description": offer.description, "parameters": offer.parameters}


def _usage_data(usage: Usage) -> dict[str, Any]:
    return {"input": usage.input, "output": usage.output, "cached": usage.cached}


def _change_data(change: Change) -> dict[str, Any]:
    return {"op": change.op, "path": change.path, "value": change.value}


def _event_body(event: Event) -> dict[str, Any]:
    """Return the keys that depend on the event's type."""
    match event:
        case UserTurn():
            return {"input": event.input}
        case ModelRequest():
            return {
                "protocol": event.protocol,
                "model": event.model,
                "stream": event.stream,
                "tools": event.tools,
                "new_tools": [_offer_data(offer) for offer in event.new_tools],
                "new_messages": [_message_data(message) for message in event.new_messages],
                "spans": event.spans,
                "rejected": event.rejected,
            }
        case ModelAnswer():
            return {
                "request": event.request,
                "text": event.text,
                "calls": [_call_data(call) for call in event.calls],
                "stop": event.stop,
                "status": event.status,
                "fault": event.fault,
                "usage": _usage_data(event.usage),
            }
        case ToolCall():
            return {
                "name": event.name,
                "args": event.args,
                "via": event.via,
                "ok": event.ok,
                "result": event.result,
                "error_code": event.error_code,
                "applied": event.applied,
                "changes": [_change_data(change) for change in event.changes],
                "fault": event.fault,
                "refused": event.refused,
                "reason": event.reason,
                "call_id": event.call_id,
                "round": event.round,
                "unrecorded": event.unrecorded,
            }
        case HeldBack():
            return {
                "name": event.name,
                "args": event.args,
                "call_id": event.call_id,
                "round": event.round,
                "told": event.told,
            }
        case Reply():
            return {
                "text": event.text,
                "error": event.error,
                "partial": event.partial,
                "exit_code": event.exit_code,
                "stderr": event.stderr,
            }
        case Command():
            return {
                "stage": event.stage,
                "command": event.command,
                "exit_code": event.exit_code,
                "output": event.output,
            }
        case StrayRequest():
            return {"host": event.host, "port": event.port, "way": event.way, "ignored": event.ignored}
        case Problem():
            return {
                "check": event.check,
                "message": event.message,
                "stderr": event.stderr,
                "file": event.file,
                "line": event.line,
            }
        case _:
            assert_never(event)


def _events_data(trace: Trace) -> Iterator[dict[str, Any]]:
    previous: Spans = ()
    for event in trace.events:
        data = {"n": event.n, "turn": event.turn, "at": event.at, "type": event.type, **_event_body(event)}
        if isinstance(event, ModelRequest):
            data["spans"], carried = fold(event.spans, previous)
            previous = event.spans
            if carried:
                data["carried"] = carried
        yield data


def _unfolded(trace: Trace, stored: list[dict[str, Any]]) -> Trace:
    events, previous = list(trace.events), Spans()
    for index, event in enumerate(events):
        if isinstance(event, ModelRequest):
            try:
                previous = unfold(event.spans, stored[index].get("carried"), previous)
            except (TypeError, ValueError):
                raise ValueError(f"the trace is damaged at events.{index}") from None
            events[index] = replace(event, spans=previous)
        elif isinstance(event, ToolCall) and (event.reason or "").startswith(_STORED_ALLOWED_WHEN):
            events[index] = replace(event, refusal_cause="allowed_when")
    return replace(trace, events=tuple(events))


def dump_trace(trace: Trace) -> bytes:
    head: dict[str, Any] = {
        "format": "agent-eval-trace",
        "version": TRACE_VERSION,
        "case": trace.case,
        "suite": trace.suite,
        "model": trace.model,
        "guard": trace.guard,
        "seconds": trace.seconds,
    }
    if trace.listed:
        head["listed"] = trace.listed
    if trace.asides:
        head["asides"] = trace.asides
    events = ",\n".join(map(_encoder.encode, _events_data(trace)))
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
