"""The first event at which two traces of one case differ."""

import json
import os
import re
from dataclasses import fields
from itertools import groupby, zip_longest
from typing import Any

from evaluator.reports.text import one_line
from evaluator.reports.timeline import describe, particulars
from evaluator.results.model import Moment, Parting
from evaluator.trace import Event, StrayRequest, ToolCall, Trace

WIDTH = 200
# Fields of our own that differ from run to run. The same names inside arguments and results do count.
_UNSTEADY_FIELDS = {"n", "at", "id", "call_id", "round", "request", "usage", "stderr", "file", "line"}
_UNSTEADY_TEXT = re.compile(
    r"(?:127\.0\.0\.1|localhost|\[::1\]):[0-9]+(?:/[\w-]{16,})?"  # The listener, and a case's path on it.
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
    r"|\b(?![0-9]+\b)[0-9a-f]{16,}\b"
    r"|\b(?:call|toolu|msg|resp)_(?=[A-Za-z]*[0-9])[A-Za-z0-9]{8,}"
)


def _steady_fields(value: Any) -> dict[str, Any]:
    return {
        each.name: getattr(value, each.name) for each in fields(value) if each.name not in _UNSTEADY_FIELDS
    }


_encoder = json.JSONEncoder(ensure_ascii=False, sort_keys=True, default=_steady_fields)


def _steady(text: str) -> str:
    return _UNSTEADY_TEXT.sub("*", text)


def _essence(event: Event) -> str:
    return _steady(_encoder.encode(event))


def _in_order(trace: Trace) -> list[Event]:
    """Parallel calls race, so the order in which they came says nothing. Nor does an ignored request."""
    events = (each for each in trace.events if not (isinstance(each, StrayRequest) and each.ignored))
    rounds = groupby(events, lambda event: event.round if isinstance(event, ToolCall) else None)
    return [event for number, group in rounds for event in (sorted(group, key=_essence) if number else group)]


def _lines(event: Event | None) -> list[str]:
    if event is None:
        return []
    label, text = describe(event)
    lines = [text, *(line for line in particulars(event) if not line.startswith("stderr: "))]
    return [f"{label} {line}" for line in (*lines, _essence(event))]


def _moments(before: Event | None, after: Event | None) -> Parting:
    """Each side as the first of its lines that differs, cut so that the difference shows."""
    lines = list(zip_longest(_lines(before), _lines(after), fillvalue=""))
    old, new = next((pair for pair in lines if _steady(pair[0]) != _steady(pair[1])), lines[0])
    same = len(os.path.commonprefix([_steady(old), _steady(new)]))  # noqa: RUF071

    def moment(event: Event | None, text: str) -> Moment | None:
        if same > WIDTH * 3 // 4:
            text = f"{text.partition(' ')[0]} ...{_steady(text)[same - WIDTH // 4 :]}"
        return Moment(event=event.n, text=one_line(text, WIDTH)) if event else None

    return Parting(traces="differ", before=moment(before, old), after=moment(after, new))


def parting(before: Trace | None, after: Trace | None) -> Parting:
    if before is None or after is None:
        return Parting(traces="missing_after" if before else "missing_before" if after else "missing_both")
    for old, new in zip_longest(_in_order(before), _in_order(after)):
        if old is None or new is None or _essence(old) != _essence(new):
            return _moments(old, new)
    return Parting(traces="same")
