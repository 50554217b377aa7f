"""Recognises polling: a look-up that the agent repeats by itself, and that keeps getting the same answer."""

from collections import Counter
from collections.abc import Collection, Sequence

from evaluator._util.json import as_text
from evaluator.trace.events import Event, Reply, ToolCall, UserTurn


def poll_key(event: Event, writes: Collection[str]) -> tuple[str, str] | None:
    """Return what the calls of one poll share, or None if the event can't be one. `writes` names tools."""
    if not isinstance(event, ToolCall) or event.round is not None or event.changes or event.name in writes:
        return None
    return event.name, as_text(event.result)


def calls_without_polls(events: Sequence[Event], writes: Collection[str]) -> list[ToolCall]:
    """List the calls, less the polls that went on after a reply. How many of those are seen is chance."""
    late: Counter[tuple[str, str]] = Counter()
    has_replied = False
    for event in events:
        if isinstance(event, (UserTurn, Reply)):
            has_replied = isinstance(event, Reply)
        elif has_replied and (key := poll_key(event, writes)):
            late[key] += 1
    polls = {key for key, count in late.items() if count > 1}
    calls = [event for event in events if isinstance(event, ToolCall)]
    return [call for call in calls if poll_key(call, writes) not in polls] if polls else calls
