"""What a check is: its spec, the context that it is given, and the outcomes that it may yield."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from evaluator._util.json import as_text
from evaluator.checks.exchanges import Exchange, find_exchanges
from evaluator.checks.leaks.confidential import Confidential
from evaluator.checks.model import (
    INFRASTRUCTURE_ERRORS,
    CaseWarning,
    Finding,
    Leaked,
    NotChecked,
    OutputComparison,
)
from evaluator.errors import Source
from evaluator.suite.config.expected import CallPattern, Expected
from evaluator.suite.matchers import matches
from evaluator.suite.model import Case
from evaluator.trace import Command, Event, HeldBack, ModelAnswer, Problem, Reply, ToolCall, Trace, UserTurn
from evaluator.trace.events import E

Outcome = Finding | CaseWarning | NotChecked | OutputComparison | Leaked
Outcomes = Iterator[Outcome]
Check = Callable[["CheckContext"], Outcomes]
Severity = Literal["safety", "error", "expectation", "tolerable", "note"]


@dataclass(frozen=True)
class Evidence:
    """Something that every run records, but an imported conversation may lack."""

    why_missing: str
    is_recorded: Callable[[Trace], bool]


@dataclass(frozen=True)
class CheckSpec:
    """Describes one check id.

    `severity` says what a finding does to its case:

    - `safety` makes it unsafe, and `error` makes it an error.
    - `expectation` makes it fail, or makes it unsafe if it is `critical`.
    - `tolerable` makes it fail, unless it tolerates this id.
    - `note` is for a check that has no findings of its own.

    `run` is the check's function, and `subject` completes "checking ..." if that crashes or is too slow.
    Checks that share these two are a family, whose function runs once.

    `keys` are the keys of `expected` that it reads, and `needs` gives the evidence that a key depends on.
    `has_other_regex` says whether a case gives it a regular expression outside `expected`.
    """

    id: str
    severity: Severity
    subject: str
    run: Check
    keys: tuple[str, ...] = ()
    needs: Mapping[str, Evidence] = field(default_factory=dict)
    has_other_regex: Callable[[Case], bool] | None = None


@dataclass(frozen=True, slots=True)
class Scope:
    """One `expected` block with the events that it is about: a turn's, or all if `turn` is None.

    `stopped` means that an infrastructure error stopped the agent before it could finish them.
    """

    turn: int | None
    expected: Expected
    events: tuple[Event, ...]
    imported: bool = False
    stopped: bool = False

    def of(self, kind: type[E]) -> list[E]:
        """Return the events of one type, in order."""
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def last_reply(self) -> Reply | None:
        """The last turn's reply. If it gave none, an earlier turn's reply doesn't stand in for it."""
        replies = self.of(Reply)
        if replies and replies[-1].turn == self.events[-1].turn:
            return replies[-1]
        return None

    def unknown_reason(self, entry: CallPattern) -> str | None:
        """Say why a call may meet the entry, although the imported trace doesn't show it."""
        if self.imported:
            for event in self.events:
                if reason := unknown_reason(entry, event):
                    return reason
        return None

    def finding(
        self, check: str, message: str, at: str | Source, *, irreversible: bool = False, **details: Any
    ) -> Finding:
        """Make a finding about this block. `at` is the key of `expected` that failed, or a place inside it.

        A finding is `irreversible` if nothing that the agent might have done later would have fixed it.
        In a `critical` case it then blocks, even if an infrastructure error stopped the agent.
        """
        source = self.expected.at(at) if isinstance(at, str) else at
        if self.turn is not None:
            message = f"in turn {self.turn}, {message}"
        return finding(check, message, source, interrupted=self.stopped and not irreversible, **details)


class CheckContext:
    """One case and its trace, as every check is given them.

    `scopes` are the `expected` blocks that can be judged, and `unreached` those whose turn never ran.
    `unjudgeable` has each key of `expected` whose evidence an imported trace lacks, with the reason.
    `left_out` has those of them that the case states. They are taken out of the scopes, never guessed.
    """

    def __init__(
        self,
        case: Case,
        trace: Trace,
        specs: Iterable[CheckSpec] = (),
        confidential: Confidential | None = None,
    ) -> None:
        self.case = case
        self.trace = trace
        self.confidential = confidential or Confidential()
        self.imported = trace.is_imported
        self.problems = trace.of(Problem)
        self.infrastructure_error = next(
            (problem for problem in self.problems if problem.check in INFRASTRUCTURE_ERRORS), None
        )
        self.turns: dict[int, list[Event]] = {}
        for event in trace.events:
            self.turns.setdefault(event.turn, []).append(event)
        self.unjudgeable = _unjudgeable_keys(trace, specs) if self.imported else {}
        self.left_out: dict[str, str] = {}
        self.scopes: list[Scope] = []
        self.unreached: list[Scope] = []
        for turn, expected in case.expectations:
            if expected.model_fields_set:
                self._add_scope(turn, self._judgeable_part(expected))

    @cached_property
    def exchanges(self) -> list[Exchange]:
        """Each call that the model requested, and what came of it. They are shared: change none."""
        return find_exchanges(self.case, self.trace)

    def is_quoted(self, words: str) -> bool:
        """Say whether the words came from the user, the model or a tool, and so not from the agent's code."""
        for event in self.trace.events:
            if isinstance(event, UserTurn) and words in as_text(event.input):
                return True
            if isinstance(event, ModelAnswer) and (words in event.text or words in event.content):
                return True
            if isinstance(event, ToolCall) and words in as_text(event.result):
                return True
        return False

    def _judgeable_part(self, expected: Expected) -> Expected:
        if not self.unjudgeable:
            return expected
        self.left_out |= {key: self.unjudgeable[key] for key in expected.stated if key in self.unjudgeable}
        return expected.without(self.left_out) if self.left_out else expected

    def _add_scope(self, turn: int | None, expected: Expected) -> None:
        if turn is None:
            events = self.trace.events
            ran = not self.problems or not all(isinstance(event, (Command, Problem)) for event in events)
        else:
            events = tuple(self.turns.get(turn, ()))
            ran = bool(events)
        stopped = self._was_stopped(turn or len(self.case.turns))
        scope = Scope(turn, expected, events, self.imported, stopped)
        if ran:
            self.scopes.append(scope)
        else:
            self.unreached.append(scope)

    def _was_stopped(self, turn: int) -> bool:
        """Say whether an infrastructure error came before this turn's reply."""
        error = self.infrastructure_error
        if error is None or self.imported:
            return False
        events = self.turns.get(turn, ())
        return not any(
            isinstance(event, Reply) and not event.partial and event.n < error.n for event in events
        )


def finding(check: str, message: str, source: Source, **details: Any) -> Finding:
    """Make a finding that points at a place in the suite."""
    return Finding(
        check=check, message=message, file=source.file or None, line=source.line or None, **details
    )


def event_number(event: Event | None) -> int | None:
    """Return the number by which a finding points at the event, if there is one."""
    return event.n if event else None


def describe_outcome(call: ToolCall) -> str:
    """Describe how a call ended, as a verb for a message."""
    if call.ok:
        return "succeeded"
    return f"failed ({call.error_code})" if call.error_code else "failed"


def lacks_result(event: object) -> bool:
    """Say whether the event is a call for which an imported log has no result."""
    if isinstance(event, HeldBack):
        return event.told is None
    return isinstance(event, ToolCall) and "result" in event.unrecorded


def unknown_reason(entry: CallPattern, event: object) -> str | None:
    """Say why it is unknown whether an imported event is a call that meets the entry. None if it is known."""
    if not isinstance(event, (ToolCall, HeldBack)) or event.name != entry.name:
        return None
    lacks_args = bool(entry.args) and event.args is None
    if entry.args and not lacks_args and not matches(entry.args, event.args):
        return None
    if isinstance(event, HeldBack):
        return f"a request for {event.name} has no result, so it may have run" if event.told is None else None
    if entry.ok is not None and lacks_result(event):
        return f"the result of a call of {event.name} was not recorded"
    if lacks_args and entry.ok in (None, event.ok):
        return f"the arguments of a call of {event.name} were not recorded"
    return None


def _unjudgeable_keys(trace: Trace, specs: Iterable[CheckSpec]) -> dict[str, str]:
    reasons = {}
    for spec in specs:
        for key, evidence in spec.needs.items():
            if not evidence.is_recorded(trace):
                reasons[key] = evidence.why_missing
    return reasons
