"""Tells a case's own requests from those that a shared agent made late, for an earlier case.

A request doesn't say which case it is for. So a case that went wrong over one that it may not have caused
runs once more by itself, and what doesn't come again was not its own.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from evaluator._util.json import as_text, brief
from evaluator.suite.model import Case
from evaluator.trace import ModelRequest, Problem, ToolCall, Trace, TraceWarning, UserTurn
from evaluator.trace.messages import Message

_CURE = 'Raise "settle" in the agent block until the case that causes it waits for it'


def may_have_inherited(case: Case, trace: Trace, faulted: Collection[int | None], earlier: Case) -> bool:
    """Say whether a late request could explain a case's findings, which point at the events in `faulted`."""
    tools = case.suite.tools
    for call in _unrequested_calls(trace):
        if call.n in faulted or (call.name in tools and tools[call.name].is_write):
            return True
    return _count_foreign_requests(trace, earlier) > 0


def clear_of_late_calls(first: Trace, alone: Trace, earlier: Sequence[Case]) -> Trace | None:
    """Return the second run's trace with a word on what only the first had, or None if it had the same."""
    if len(alone.of(UserTurn)) < len(first.of(UserTurn)):
        return None  # It ended early, which proves nothing.
    late = Counter(call.name for call in _unrequested_calls(first))
    late -= Counter(call.name for call in _unrequested_calls(alone))
    names = ", ".join(brief(case.id) for case in reversed(earlier))
    origin = (
        "arrived during this case, but not when it ran again by itself. So an earlier case probably "
        f"caused it, after its reply (latest first: {names}). {_CURE}"
    )
    if late:
        # An error, since no check has seen that call in its own case, where it may be unsafe.
        message = f"a call of {' and '.join(late)} {origin}"
        events = alone.events
        turn = events[-1].turn
        problem = Problem(
            n=len(events) + 1, turn=turn, at=events[-1].at, check="evaluation_error", message=message
        )
        return replace(alone, events=(*events, problem))
    if _count_foreign_requests(first, earlier[-1]) > _count_foreign_requests(alone, earlier[-1]):
        warning = TraceWarning("settle", f"a model request {origin}")
        return replace(alone, warnings=(*alone.warnings, warning))
    return None


def describe_missed_call(earlier: Case) -> str:
    """Word the warning for a tool call that came when no case was running."""
    return (
        f"the agent called a tool after the case {brief(earlier.id)} had ended and before this one began, "
        f"so no check saw the call. {_CURE}"
    )


def _unrequested_calls(trace: Trace) -> list[ToolCall]:
    return [call for call in trace.of(ToolCall) if call.round is None and call.via != "local"]


def _count_foreign_requests(trace: Trace, earlier: Case) -> int:
    """Count the model requests that hold what the user said in the earlier case, and nothing of this one.

    A request that holds both is this case's, from an agent that mixes conversations up.
    """
    own = [as_text(turn.input) for turn in trace.of(UserTurn) if not turn.resumes]
    foreign = [as_text(turn.user) for turn in earlier.turns if not turn.resumes]
    return sum(
        _mention_any(request.new_messages, foreign) and not _mention_any(trace.history(request), own)
        for request in trace.of(ModelRequest)
    )


def _mention_any(messages: Sequence[Message], texts: Sequence[str]) -> bool:
    return any(text in message.text for message in messages for text in texts)
