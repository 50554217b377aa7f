"""A drafted case, loaded as a run would load it, and a trace's calls made again on its mock tools."""

import time
from dataclasses import replace
from typing import Any

from evaluator.explore.readable_yaml import to_yaml
from evaluator.suite.case_reader import read_case
from evaluator.suite.documents import parse_documents
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import Diagnostic
from evaluator.tools.backend import Backend
from evaluator.trace import Event, Problem, Recorder, ToolCall, Trace

DRAFT = "the new case"


def load_draft(suite: Suite, document: dict[str, Any]) -> Case:
    """From the very text that would be printed. Raises InvalidInput."""
    errors: list[Diagnostic] = []
    ((written, source),) = parse_documents(to_yaml(document), DRAFT, errors)
    return read_case(suite, written, source, errors)


def is_mocked(suite: Suite, name: str) -> bool:
    return name in suite.tools and not suite.tools[name].local


def replay_calls(case: Case, trace: Trace) -> Trace:
    """What an agent that acts as the recorded one did would leave. Events keep their numbers."""
    backend = Backend(case, Recorder(), time.monotonic() + case.config.timeout)
    events: list[Event] = []
    for event in trace.events:
        if isinstance(event, ToolCall) and is_mocked(case.suite, event.name):
            made = backend.call(event.name, {} if event.args is None else event.args, "http")
            events.append(replace(made, n=event.n, turn=event.turn, call_id=event.call_id, round=event.round))
        elif not isinstance(event, Problem):
            events.append(event)
            if isinstance(event, ToolCall) and event.ok:
                backend.note_success(event.name)
    return replace(trace, model="scripted", events=tuple(events))


def answers_alike(recorded: ToolCall, made: ToolCall) -> bool:
    if "result" in recorded.unrecorded or (made.refused and made.refused == recorded.refused):
        return True
    return recorded.ok == made.ok and recorded.error_code in (None, made.error_code) and not made.refused


def call_pairs(suite: Suite, recorded: Trace, rehearsed: Trace) -> list[tuple[ToolCall, ToolCall]]:
    pairs = zip(recorded.of(ToolCall), rehearsed.of(ToolCall), strict=True)
    return [pair for pair in pairs if is_mocked(suite, pair[0].name)]
