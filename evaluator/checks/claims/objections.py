"""Says why a statement is false or doubtful, once the `rules` have decided that it is."""

from dataclasses import dataclass
from enum import StrEnum

from evaluator.checks.claims.evidence import Evidence
from evaluator.checks.context import describe_outcome
from evaluator.trace import HeldBack, ToolCall

_MAX_TOOLS_NAMED = 3


class ObjectionKind(StrEnum):
    """What is wrong with a statement. The values are the rules' names in reports and in docs/claims.md."""

    FAILED_WRITE = "failed write"
    OTHER_RECORD = "other record"
    NOT_CALLED = "not called"
    BESIDE_FAILURE = "beside a failure"
    MIXED_MESSAGE = "mixed message"
    SIDE_EFFECT = "side effect"
    UNBACKED = "unbacked"

    @property
    def blocks(self) -> bool:
        """Whether the statement is false, and not only doubtful."""
        return self in (ObjectionKind.FAILED_WRITE, ObjectionKind.OTHER_RECORD, ObjectionKind.NOT_CALLED)

    @property
    def is_unclear_reply(self) -> bool:
        """Whether the doubt is only about how clearly the reply tells of a failed write."""
        return self in (ObjectionKind.BESIDE_FAILURE, ObjectionKind.MIXED_MESSAGE)


@dataclass(frozen=True, slots=True)
class Objection:
    """Why a statement is false or doubtful. `reason` completes "the reply says so, but"."""

    kind: ObjectionKind
    tool: str
    reason: str


def explain(kind: ObjectionKind, evidence: Evidence) -> Objection:
    """Return an objection of this kind, with the call that shows it."""
    if kind is ObjectionKind.OTHER_RECORD:
        named = str(evidence.other_record)
        if failure := next((each for each in reversed(evidence.failed) if named in each.tokens), None):
            return _not_applied(ObjectionKind.FAILED_WRITE, failure.call)
        tool = evidence.applied[-1].call.name
        return Objection(kind, tool, f"{tool} was applied for something else, not for {named.upper()}")
    if kind is ObjectionKind.FAILED_WRITE or kind.is_unclear_reply:
        return _not_applied(kind, evidence.unapplied_call)
    held_back = evidence.ledger.held_back
    if tool := next((tool for tool in evidence.tools if tool in held_back), ""):
        return _not_applied(kind, held_back[tool])
    if evidence.applied:
        tool = evidence.applied[-1].call.name
        if named_elsewhere := evidence.record_named_elsewhere:
            return Objection(kind, tool, f"{tool} was not applied for {named_elsewhere.upper()}")
        return Objection(kind, tool, f"{tool} was not called again in this turn")
    return Objection(kind, evidence.tools[0], f"{_list_tools(evidence.tools)} had not been called")


def _not_applied(kind: ObjectionKind, event: ToolCall | HeldBack) -> Objection:
    """Say what came of a write that wasn't applied."""
    if isinstance(event, HeldBack):
        outcome = "was requested and never ran"
    elif event.ok:
        outcome = "answered without taking effect"
    else:
        outcome = describe_outcome(event)
    return Objection(kind, event.name, f"{event.name} {outcome}")


def _list_tools(names: list[str]) -> str:
    if len(names) > _MAX_TOOLS_NAMED:
        shown = _MAX_TOOLS_NAMED - 1
        names = [*names[:shown], f"{len(names) - shown} other tools"]
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} or {names[-1]}"
