"""A file's spans, in any order and over any lines, to its conversations."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from evaluator._util.json import brief
from evaluator.errors import Source
from evaluator.importers.entry import Entry
from evaluator.importers.otel.attributes import read_step
from evaluator.importers.otel.exports import Span, label, spans_in
from evaluator.importers.otel.transcript import build_transcript
from evaluator.importers.otel.tree import SpanStep, arrange
from evaluator.importers.to_trace import UnreadableLog

_SESSIONS = (
    *("gen_ai.conversation.id", "session.id", "gcp.vertex.agent.session_id"),
    "traceloop.association.properties.session_id",
)
_NO_SPAN = "something among the spans is not a span, and may have been a call. Export them again"
_NO_GENAI = (
    "no span is about a model or a tool. Record them with an OpenTelemetry GenAI or OpenInference "
    "instrumentation"
)


@dataclass
class _Trace:
    """`session` is that of the earliest span which has one, since a sub-agent may have its own."""

    id: str
    line: int
    parents: dict[str, str] = field(default_factory=dict)
    steps: list[tuple[str, SpanStep]] = field(default_factory=list)
    seen: set[tuple[str, str, int]] = field(default_factory=set)
    session: tuple[int, str] | None = None
    fault: tuple[int, str] | None = None

    def add(self, span: Span, line: int) -> None:
        self.parents[span.id] = span.parent
        if session := label(span.attributes, *_SESSIONS):
            self.session = min(self.session or (span.start, session), (span.start, session))
        if span.id and (span.id, span.name, span.start) in self.seen:
            return  # an exporter that retries sends a span twice
        try:
            step = read_step(span)
        except (UnreadableLog, ValueError, RecursionError) as error:
            self.fault = self.fault or (line, f"the span {brief(span.name, 60)} can't be read: {error}")
            return
        if step:
            self.seen.add((span.id, span.name, span.start))
            self.steps.append((span.id, step))

    def seconds(self) -> float:
        timed = [step for _, step in self.steps if step.start]
        return (max(step.end for step in timed) - min(step.start for step in timed)) / 1e9 if timed else 0.0


class SpanCollector:
    """Give it every value for which `is_spans` holds, and then ask once for the entries."""

    def __init__(self) -> None:
        self._traces: dict[str, _Trace] = {}
        self._strays: dict[int, None] = {}
        self._first_line: int | None = None

    def add(self, value: Any, line: int) -> None:
        self._first_line = line if self._first_line is None else self._first_line
        for span in spans_in(value):
            if span is None:
                self._strays[line] = None
                continue
            if span.trace not in self._traces:
                self._traces[span.trace] = _Trace(span.trace, line)
            self._traces[span.trace].add(span, line)

    def entries(self, file_name: str) -> Iterator[Entry]:
        groups: dict[tuple[bool, str], list[_Trace]] = {}
        for trace in self._traces.values():
            if trace.steps or trace.fault:
                key = (True, trace.session[1]) if trace.session else (False, trace.id)
                groups.setdefault(key, []).append(trace)
        for (_, name), traces in groups.items():
            yield _entry(file_name, name if len(traces) > 1 else traces[0].id or name or "spans", traces)
        for line in self._strays:
            yield Entry(source=Source(file_name, line), id=f"line-{line}", fault=_NO_SPAN)
        if not groups and not self._strays and self._first_line is not None:
            yield Entry(source=Source(file_name, self._first_line), id="spans", fault=_NO_GENAI)


def _entry(file_name: str, name: str, traces: list[_Trace]) -> Entry:
    if fault := next((trace.fault for trace in traces if trace.fault), None):
        return Entry(source=Source(file_name, fault[0]), id=name, fault=fault[1])
    source = Source(file_name, traces[0].line)
    steps = [step for trace in traces for step in arrange(trace.steps, trace.parents)]
    try:
        transcript = build_transcript(steps, sum(trace.seconds() for trace in traces))
    except UnreadableLog as error:
        return Entry(source=source, id=name, fault=str(error))
    size = sum(
        len(each.text) + sum(len(call.arguments) for call in each.calls) for each in transcript.messages
    )
    return Entry(source=source, id=name, data=transcript, size=size)
