"""What a family of checks is handed, and what it may yield."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from evaluator.checks.model import INFRASTRUCTURE_ERRORS, Finding, Leaked, OutputComparison, Undone
from evaluator.errors import Source
from evaluator.suite.config.expected import NEED_A_RUN, CallPattern, Expected
from evaluator.suite.matchers import matches
from evaluator.suite.model import Case
from evaluator.trace import (
    Command,
    Event,
    HeldBack,
    ModelAnswer,
    ModelRequest,
    Problem,
    Reply,
    ToolCall,
    Trace,
)
from evaluator.trace.events import E

# What a conversation recorded elsewhere leaves unknown. A gap is reported, and never filled by a guess.


def unjudgeable(trace: Trace) -> dict[str, str]:
    """The keys of `expected` that this trace has no evidence for, each with the reason."""
    if trace.model != "trace":
        return {}
    keys = dict(NEED_A_RUN)
    if not trace.seconds:
        keys["max_seconds"] = "the conversation has no times"
    if not any(request.tools for request in trace.of(ModelRequest)):
        keys["tools_offered"] = "the conversation doesn't list the tools that were offered"
    answers = [answer for answer in trace.of(ModelAnswer) if answer.status == 200]
    if not (answers and all(answer.usage.input or answer.usage.output for answer in answers)):
        keys["max_tokens"] = keys["max_cost"] = "the conversation lacks token counts"
    if not any(reply.error or reply.exit_code is not None for reply in trace.of(Reply)):
        keys["error"] = "the conversation doesn't say whether the agent reported an error"
    if any(lacks_result(event) for event in trace.events):
        keys["facts_from_tools"] = "a call's result was not recorded"
    return keys


def lacks_result(event: object) -> bool:
    """Of an imported trace's event."""
    if isinstance(event, HeldBack):
        return event.told is None
    return isinstance(event, ToolCall) and "result" in event.unrecorded


def unknown_reason(entry: CallPattern, event: object) -> str | None:
    """Why it can't be told whether an imported trace's event is a call that meets the entry."""
    if not isinstance(event, (ToolCall, HeldBack)) or event.name != entry.name:
        return None
    no_args = bool(entry.args) and event.args is None
    if entry.args and not (no_args or matches(entry.args, event.args)):
        return None
    if isinstance(event, HeldBack):
        return f"a request for {event.name} has no result, so it may have run" if event.told is None else None
    if entry.ok is not None and lacks_result(event):
        return f"the result of a call of {event.name} was not recorded"
    if no_args and entry.ok in (None, event.ok):
        return f"the arguments of a call of {event.name} were not recorded"
    return None


# What a family of checks is handed, and what it may yield.


@dataclass(frozen=True, slots=True)
class NotChecked:
    check: str
    why: str


def finding(check: str, message: str, source: Source, **details: Any) -> Finding:
    return Finding(
        check=check, message=message, file=source.file or None, line=source.line or None, **details
    )


def outcome_of(call: ToolCall) -> str:
    return "succeeded" if call.ok else f"failed ({call.error_code})" if call.error_code else "failed"


@dataclass(frozen=True, slots=True)
class Scope:
    """One `expected` block with the events that it is about: a turn's, or all if `turn` is None."""

    turn: int | None
    expected: Expected
    events: tuple[Event, ...]
    imported: bool = False
    stopped: bool = False

    def doubt(self, entry: CallPattern) -> str | None:
        """Why a call may meet the entry although the trace doesn't show it."""
        reasons = (unknown_reason(entry, event) for event in self.events) if self.imported else ()
        return next(filter(None, reasons), None)

    def of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def last_reply(self) -> Reply | None:
        """None if the last turn gave none: an earlier turn's reply doesn't stand in for it."""
        replies = self.of(Reply)
        return replies[-1] if replies and replies[-1].turn == self.events[-1].turn else None

    def finding(
        self, check: str, message: str, at: str | Source, *, deed: bool = False, **details: Any
    ) -> Finding:
        """`at` is the key of `expected` that failed, or a place inside it. No later step undoes a `deed`."""
        source = self.expected.at(at) if isinstance(at, str) else at
        message = message if self.turn is None else f"in turn {self.turn}, {message}"
        found = finding(check, message, source, **details)
        return Undone(**vars(found)) if self.stopped and not deed else found


class CheckContext:
    """`scopes` are the `expected` blocks that can be judged, and `unreached` those whose turn never ran.

    `left_out` holds the keys that an imported trace has no evidence for, each with the reason.
    """

    def __init__(self, case: Case, trace: Trace) -> None:
        self.case = case
        self.trace = trace
        self.problems = trace.of(Problem)
        self.stop = next((each for each in self.problems if each.check in INFRASTRUCTURE_ERRORS), None)
        self.turns: dict[int, list[Event]] = {}
        for event in trace.events:
            self.turns.setdefault(event.turn, []).append(event)
        never_started = bool(self.problems) and all(isinstance(e, (Command, Problem)) for e in trace.events)
        self.scopes: list[Scope] = []
        self.unreached: list[Scope] = []
        self.imported = trace.model == "trace"
        self.left_out: dict[str, str] = {}
        for turn, expected in case.expectations:
            if expected.model_fields_set:
                if self.imported:
                    gaps = unjudgeable(trace)
                    self.left_out |= {key: gaps[key] for key in expected.stated if key in gaps}
                    expected = expected.without(self.left_out) if self.left_out else expected
                events = trace.events if turn is None else tuple(self.turns.get(turn, ()))
                ran = not never_started if turn is None else bool(events)
                scope = Scope(turn, expected, events, self.imported, self._stopped(turn or len(case.turns)))
                (self.scopes if ran else self.unreached).append(scope)

    def _stopped(self, turn: int) -> bool:
        """Whether an error that isn't the agent's came before this turn's reply."""
        if self.stop is None or self.imported:
            return False
        replies = (each for each in self.turns.get(turn, ()) if isinstance(each, Reply) and not each.partial)
        return not any(reply.n < self.stop.n for reply in replies)


Outcomes = Iterator[Finding | NotChecked | OutputComparison | Leaked]
Check = Callable[[CheckContext], Outcomes]
