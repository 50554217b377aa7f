"""Writes and reads a trace as a JSON file, one event a line.

Every stored key is named here, so a field that is added to an event stays in memory.
Reading fills each field from the key of the same name.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, assert_never

from evaluator._util.files import check_format_version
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
    Spans,
    StrayRequest,
    ToolCall,
    Trace,
    UserTurn,
)
from evaluator.trace.messages import Message, RequestedCall, ToolOffer, Usage

TRACE_VERSION = 1
_FORMAT = "agent-eval-trace"
_MIN_CARRIED_SPANS = 4
# A file holds a refusal's reason but not its cause, so this wording is part of the format.
_STORED_ALLOWED_WHEN = "its allowed_when was false"

_encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)


def dump_trace(trace: Trace) -> bytes:
    """Return the contents of a trace's file."""
    head: dict[str, Any] = {
        "format": _FORMAT,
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
    if trace.warnings:
        head["warnings"] = [
            {"check": item.check, "message": item.message, "event": item.event} for item in trace.warnings
        ]
    opening = _encoder.encode(head).removesuffix("}")
    events = ",\n".join(map(_encoder.encode, _events_data(trace)))
    return utf8(f'{opening}, "events": [\n{events}\n]}}\n')


def load_trace(data: bytes | str) -> Trace:
    """Read a trace from its file's contents. Raises ValueError with a sentence that says what is wrong."""
    try:
        return trace_from_data(json.loads(data))
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise ValueError(f"the trace is not JSON ({error})") from None


def trace_from_data(data: Any) -> Trace:
    """Read a trace from parsed JSON. Raises ValueError with a sentence that says what is wrong."""
    from pydantic import ValidationError  # Slow to import.

    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise ValueError("this is not an agent-eval trace")
    check_format_version(data, "trace", TRACE_VERSION)
    if data.get("version") != TRACE_VERSION:
        raise ValueError("the trace is damaged at version")
    try:
        trace: Trace = _trace_adapter().validate_python(data)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"][:2]))
        raise ValueError(f"the trace is damaged at {place}") from None
    return replace(trace, events=tuple(_restore_events(trace.events, data.get("events", []))))


@cache
def _trace_adapter() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Trace)


def _restore_events(events: tuple[Event, ...], stored: list[dict[str, Any]]) -> Iterator[Event]:
    """Yield the events with what the file leaves out: carried spans, and the cause of a refusal."""
    spans: Spans = ()
    for index, event in enumerate(events):
        if isinstance(event, ModelRequest):
            try:
                spans = _expand_spans(event.spans, stored[index].get("carried"), previous=spans)
            except (TypeError, ValueError):
                raise ValueError(f"the trace is damaged at events.{index}") from None
            yield replace(event, spans=spans)
        elif isinstance(event, ToolCall) and (event.reason or "").startswith(_STORED_ALLOWED_WHEN):
            yield replace(event, refusal_cause="allowed_when")
        else:
            yield event


def _events_data(trace: Trace) -> Iterator[dict[str, Any]]:
    previous: Spans = ()
    for event in trace.events:
        data = {"n": event.n, "turn": event.turn, "at": event.at, "type": event.type, **_event_body(event)}
        if isinstance(event, ModelRequest):
            data["spans"], carried = _compress_spans(event.spans, previous)
            previous = event.spans
            if carried:
                data["carried"] = carried
            if event.background:
                data["background"] = True
            if event.schema is not None:
                data["schema"] = event.schema
            if event.new_schema is not None:
                data["new_schema"] = event.new_schema
        elif isinstance(event, ModelAnswer):
            if event.output:
                data["output"] = _call_data(event.output)
            if event.reasoning:
                data["reasoning"] = event.reasoning
        elif isinstance(event, ToolCall) and event.may_have_worked:
            data["may_have_worked"] = True
        elif isinstance(event, UserTurn) and event.resumes:
            data["resumes"] = True
        elif isinstance(event, Reply) and event.pause:
            calls = [{"name": call.name, "args": call.args, "note": call.note} for call in event.pause.calls]
            data["pause"] = {"calls": calls, "said": event.pause.said}
        yield data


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


class _Carried(NamedTuple):
    """Says that `previous[start:end]`, of the previous request's spans, goes in at `position`."""

    position: int
    start: int
    end: int


def _compress_spans(spans: Spans, previous: Spans) -> tuple[Spans, _Carried | None]:
    """Take out the longest run of spans that the previous request had too.

    This keeps a file small when a part that changes, such as a clock in the prompt, splits the spans up.
    """
    previous_indexes = {span: index for index, span in enumerate(previous)}
    longest = (0, 0, 0)
    run_length = 0
    expected = None
    for index, span in enumerate(spans):
        found = previous_indexes.get(span)
        if found is None:
            expected = None
            continue
        run_length = run_length + 1 if found == expected else 1
        expected = found + 1
        longest = max(longest, (run_length, index + 1, found + 1))
    length, end, previous_end = longest
    if length < _MIN_CARRIED_SPANS:
        return spans, None
    start = end - length
    return spans[:start] + spans[end:], _Carried(start, previous_end - length, previous_end)


def _expand_spans(spans: Spans, carried: _Carried | None, previous: Spans) -> Spans:
    if not carried:
        return spans
    position, start, end = carried
    return spans[:position] + previous[start:end] + spans[position:]
