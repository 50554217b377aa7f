"""A recorded conversation to the trace of a case, with the suite's rules applied to its calls."""

import os
from dataclasses import replace
from pathlib import Path

from evaluator.importers.assembly import Patterns
from evaluator.importers.entry import Entry
from evaluator.importers.references import Reference, find_entries
from evaluator.importers.transcript import UnreadableLog
from evaluator.suite.expressions import EvaluationError
from evaluator.suite.loader import load_suite
from evaluator.suite.model import Case, Suite
from evaluator.suite.source import Source, display_path, invalid
from evaluator.time_limit import TimeLimitExceeded, time_limit
from evaluator.tools.objections import validate_call
from evaluator.trace import Problem, ToolCall, Trace


def suite_for_logs(path: Path) -> Suite:
    """Raises InvalidInput."""
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        message = "there is no such file or folder. Name the suite whose rules apply with --suite PATH."
        raise invalid(message, Source(display_path(path)))
    return load_suite(path)


def entries_of(cases: list[Case]) -> dict[Case, Entry]:
    """The conversation of each case that names one. Raises InvalidInput."""
    named = {
        case: Reference(case.config.trace, case.config.at("trace").folder, case.config.at("trace"))
        for case in cases
        if case.config.trace
    }
    return dict(zip(named, find_entries(list(named.values())), strict=True))


def imported_trace(case: Case, entry: Entry) -> Trace:
    """A conversation that can't be read gives a trace that says why."""
    keys = case.suite.config
    try:
        trace = entry.trace(Patterns(keys.error_pattern, keys.declined_pattern))
    except UnreadableLog as error:
        message = f"the conversation on line {entry.source.line} can't be read: {error}"
        file, line = entry.source
        problem = Problem(n=1, check="evaluation_error", message=message, file=file, line=line)
        return Trace(case=case.id, suite=case.suite.name, model="trace", events=(problem,))
    return replace(_ruled(case, trace), case=case.id, suite=case.suite.name)


def _ruled(case: Case, trace: Trace) -> Trace:
    events = list(trace.events)
    succeeded: set[str] = set()
    errors: dict[str, Source] = {}
    for place, call in enumerate(events):
        if not isinstance(call, ToolCall):
            continue
        refusal = None
        if call.name in case.suite.tools:
            known = {} if "args" in call.unrecorded else {"args": call.args}
            try:
                with time_limit(case.config.timeout):
                    refusal = validate_call(case, call.name, known, succeeded)
            except EvaluationError as error:
                errors[str(error)] = error.source
            except TimeLimitExceeded:
                errors[f"the rules of {call.name} did not end in the case's time"] = case.source
        # One of our own traces may hold a refusal that was made with the state at hand. That one stands.
        if refusal and call.refused != "unauthorized_call":
            events[place] = replace(call, refused=refusal[0], reason=refusal[1])
        elif call.refused in ("unknown_tool", "invalid_arguments"):
            events[place] = replace(call, refused=None, reason=None)
        if call.ok:
            succeeded.add(call.name)
    for message, (file, line) in errors.items():
        n, turn = len(events) + 1, events[-1].turn
        events.append(
            Problem(n=n, turn=turn, check="evaluation_error", message=message, file=file, line=line)
        )
    return replace(trace, events=tuple(events))
