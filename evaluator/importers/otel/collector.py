"""Groups a file's spans into conversations. The spans may come in any order and on any lines."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evaluator._util.json import brief
from evaluator.errors import Source
from evaluator.importers.entry import Entry
from evaluator.importers.otel.attributes import read_step
from evaluator.importers.otel.exports import Span, first_text, read_spans
from evaluator.importers.otel.transcript import build_transcript
from evaluator.importers.otel.tree import SpanStep, resolve_steps
from evaluator.importers.to_trace import Transcript, UnreadableLog

_SESSION_KEYS = (
    "gen_ai.conversation.id",
    "session.id",
    "gcp.vertex.agent.session_id",
    "traceloop.association.properties.session_id",
)
_NOT_A_SPAN = "something among the spans is not a span, and may have been a call. Export them again"
_NO_GENAI_SPANS = (
    "no span is about a model or a tool. Record them with an OpenTelemetry GenAI or OpenInference "
    "instrumentation"
)


class SpanCollector:
    """Collects the spans of one file. Add every value for which `is_spans` holds, then call `entries`."""

    def __init__(self) -> None:
        self._traces: dict[str, _SpanTrace] = {}
        self._invalid_lines: list[int] = []
        self._first_line: int | None = None

    def add(self, value: Any, line: int) -> None:
        """Add the spans of a JSON value that starts on `line`."""
        if self._first_line is None:
            self._first_line = line
        for span in read_spans(value):
            if span is None:
                self._invalid_lines.append(line)
                continue
            if span.trace_id not in self._traces:
                self._traces[span.trace_id] = _SpanTrace(span.trace_id, line)
            self._traces[span.trace_id].add(span, line)

    def entries(self, file_name: str) -> Iterator[Entry]:
        """Yield an entry for each conversation, and for each line with an invalid span. Call it only once."""
        conversations = self._conversations()
        for traces in conversations:
            yield _build_entry(file_name, traces)
        for line in dict.fromkeys(self._invalid_lines):
            yield Entry(source=Source(file_name, line), id=f"line-{line}", error=_NOT_A_SPAN)
        if not conversations and not self._invalid_lines and self._first_line is not None:
            yield Entry(source=Source(file_name, self._first_line), id="spans", error=_NO_GENAI_SPANS)

    def _conversations(self) -> list[list["_SpanTrace"]]:
        """Group the traces by session. A trace without a session is a conversation of its own."""
        groups: dict[tuple[str, str], list[_SpanTrace]] = {}
        for trace in self._traces.values():
            if trace.steps or trace.error:
                key = ("session", trace.session.id) if trace.session else ("trace", trace.id)
                groups.setdefault(key, []).append(trace)
        return list(groups.values())


class _Session(NamedTuple):
    """A session's id, and the start of the span that names it."""

    start: int
    id: str


class _SpanError(NamedTuple):
    line: int
    message: str


@dataclass
class _SpanTrace:
    """The spans that share a trace id. `error` is about the first that can't be read."""

    id: str
    line: int
    parent_ids: dict[str, str] = field(default_factory=dict)
    steps: list[SpanStep] = field(default_factory=list)
    seen: set[tuple[str, str, int]] = field(default_factory=set)
    session: _Session | None = None
    error: _SpanError | None = None

    def add(self, span: Span, line: int) -> None:
        self.parent_ids[span.id] = span.parent_id
        session = _Session(span.start, first_text(span.attributes, *_SESSION_KEYS))
        # The earliest span decides, since a sub-agent may have a session of its own.
        if session.id and (self.session is None or session < self.session):
            self.session = session
        identity = (span.id, span.name, span.start)
        if span.id and identity in self.seen:
            return  # An exporter that retries sends a span twice.
        try:
            step = read_step(span)
        except (UnreadableLog, ValueError, RecursionError) as error:
            if self.error is None:
                self.error = _SpanError(line, f"the span {brief(span.name, 60)} can't be read: {error}")
            return
        if step:
            self.seen.add(identity)
            self.steps.append(step)

    def seconds(self) -> float:
        timed = [step for step in self.steps if step.start]
        if not timed:
            return 0.0
        return (max(step.end for step in timed) - min(step.start for step in timed)) / 1e9


def _build_entry(file_name: str, traces: list[_SpanTrace]) -> Entry:
    name = _conversation_id(traces)
    steps = []
    for trace in traces:
        if trace.error:
            return Entry(source=Source(file_name, trace.error.line), id=name, error=trace.error.message)
        steps += resolve_steps(trace.steps, trace.parent_ids)
    source = Source(file_name, traces[0].line)
    try:
        transcript = build_transcript(steps, sum(trace.seconds() for trace in traces))
    except UnreadableLog as error:
        return Entry(source=source, id=name, error=str(error))
    return Entry(source=source, id=name, data=transcript, size=_count_characters(transcript))


def _conversation_id(traces: list[_SpanTrace]) -> str:
    """Name a single trace by its own id, and several by their session."""
    first = traces[0]
    if first.session and (len(traces) > 1 or not first.id):
        return first.session.id
    return first.id or "spans"


def _count_characters(transcript: Transcript) -> int:
    count = 0
    for message in transcript.messages:
        count += len(message.text) + sum(len(call.arguments) for call in message.calls)
    return count
