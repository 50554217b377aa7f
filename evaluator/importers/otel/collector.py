"""Groups a file's spans into conversations. The spans may come in any order and on any lines."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from evaluator._util.json import brief
from evaluator.errors import Source
from evaluator.importers.entry import Entry
from evaluator.importers.otel import exports, langfuse, langsmith
from evaluator.importers.otel.attributes import read_step
from evaluator.importers.otel.exports import PLATFORM_KEY, Span, first_text, read_spans
from evaluator.importers.otel.failures import run_failure
from evaluator.importers.otel.plain_spans import may_be_needed, outer_step, unmarked_tools
from evaluator.importers.otel.steps import SpanStep
from evaluator.importers.otel.transcript import build_transcript
from evaluator.importers.otel.tree import link_steps, resolve_steps
from evaluator.importers.otel.twins import merge_twins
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
_NO_STEPS = "its {} traces have no record of a model or a tool. Export them with all that is under them"


def is_platform_export(value: Any) -> bool:
    """Say whether this holds records of Langfuse or LangSmith. One may look like a conversation too."""
    return langsmith.is_export(value) or langfuse.is_export(value)


def is_spans(value: Any) -> bool:
    """Say whether this holds spans, or a platform's records that stand for spans."""
    return exports.is_spans(value) or is_platform_export(value)


class SpanCollector:
    """Collects the spans of one file. Add every value for which `is_spans` holds, then call `entries`."""

    def __init__(self) -> None:
        self._traces: dict[str, _SpanTrace] = {}
        self._runs = langsmith.RunCollector()
        self._invalid_lines: list[int] = []
        self._first_line: int | None = None

    def add(self, value: Any, line: int) -> None:
        """Add the spans of a JSON value that starts on `line`."""
        if self._first_line is None:
            self._first_line = line
        if langsmith.is_export(value):
            self._runs.add(value, line)
        elif langfuse.is_export(value):
            self._add_spans(list(langfuse.as_spans(value)), line)
        else:
            self._add_spans(value, line)

    def _add_spans(self, value: Any, line: int) -> None:
        for span in read_spans(value):
            if span is None:
                self._invalid_lines.append(line)
                continue
            if span.trace_id not in self._traces:
                self._traces[span.trace_id] = _SpanTrace(span.trace_id, line)
            self._traces[span.trace_id].add(span, line)

    def entries(self, file_name: str) -> Iterator[Entry]:
        """Yield an entry for each conversation, and for each line with an invalid span. Call it only once."""
        for span, line in self._runs.spans():
            self._add_spans(span, line)
        conversations = self._conversations()
        for traces in conversations:
            yield _build_entry(file_name, traces)
        for line in dict.fromkeys(self._invalid_lines):
            yield Entry(source=Source(file_name, line), id=f"line-{line}", error=_NOT_A_SPAN)
        if not conversations and not self._invalid_lines and self._first_line is not None:
            yield Entry(source=Source(file_name, self._first_line), id="spans", error=self._why_no_steps())

    def _why_no_steps(self) -> str:
        spans = (span for trace in self._traces.values() for span in trace.plain_spans)
        platform = next((first_text(span.attributes, PLATFORM_KEY) for span in spans), "")
        return _NO_STEPS.format(platform) if platform else _NO_GENAI_SPANS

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
    plain_spans: list[Span] = field(default_factory=list)
    failed_roots: list[Span] = field(default_factory=list)
    seen: set[tuple[str, str, int]] = field(default_factory=set)
    session: _Session | None = None
    error: _SpanError | None = None

    def add(self, span: Span, line: int) -> None:
        if "langfuse.observation.type" in span.attributes:
            span = replace(span, attributes=langfuse.sdk_attributes(span.attributes))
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
        if span.error is not None and not (step or span.parent_id):
            self.failed_roots.append(span)
        if step:
            self.seen.add(identity)
            self.steps.append(step)
        elif may_be_needed(span):
            self.seen.add(identity)
            self.plain_spans.append(span)

    def seconds(self) -> float:
        timed = [step for step in self.steps if step.start]
        if not timed:
            return 0.0
        return (max(step.end for step in timed) - min(step.start for step in timed)) / 1e9


def _build_entry(file_name: str, traces: list[_SpanTrace]) -> Entry:
    name = _conversation_id(traces)
    for trace in traces:
        if trace.error:
            return Entry(source=Source(file_name, trace.error.line), id=name, error=trace.error.message)
    source = Source(file_name, traces[0].line)
    seconds = sum(trace.seconds() for trace in traces)
    try:
        transcript = build_transcript(_conversation_steps(traces), seconds)
    except (UnreadableLog, ValueError, RecursionError) as error:
        return Entry(source=source, id=name, error=str(error))
    failures = (run_failure(trace.failed_roots, trace.steps) for trace in traces)
    transcript = replace(transcript, failure=next((each for each in failures if each is not None), None))
    return Entry(source=source, id=name, data=transcript, size=_count_characters(transcript))


def _conversation_steps(traces: list[_SpanTrace]) -> list[SpanStep]:
    """Return the steps that make up a conversation, with nothing recorded twice."""
    linked = [
        link_steps(trace.steps + unmarked_tools(trace.plain_spans, trace.steps), trace.parent_ids)
        for trace in traces
    ]
    # An instrumentation that doesn't know the other's context starts a trace of its own.
    twins = merge_twins([step for _, distinct in linked for step in distinct])
    steps = []
    for trace, (ordered, distinct) in zip(traces, linked, strict=True):
        resolved = resolve_steps(ordered, [step for step in distinct if step not in twins])
        outer = outer_step(trace.plain_spans, resolved)
        steps += [outer, *resolved] if outer else resolved
    return steps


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
