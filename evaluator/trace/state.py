"""The tools' state at any point: the case's first state with the trace's changes applied."""

from collections.abc import Iterable
from typing import Any

from evaluator.trace.events import Change, Event, ToolCall


def apply_change(value: Any, change: Change, depth: int = 0) -> Any:
    """Return the value with the change applied.

    Only the containers on the change's path are copied, so that a large state costs little.
    """
    if depth == len(change.path):
        if change.op == "append":
            return [*(value or ()), change.value]
        return change.value
    step: Any = change.path[depth]
    copy = list(value) if isinstance(step, int) else dict(value or {})
    if change.op == "delete" and depth == len(change.path) - 1:
        del copy[step]
    else:
        inner = copy[step] if isinstance(copy, list) else copy.get(step)
        copy[step] = apply_change(inner, change, depth + 1)
    return copy


def state_after(state: dict[str, Any], events: Iterable[Event]) -> dict[str, Any]:
    """Return the state with the changes of these events applied."""
    for event in events:
        if isinstance(event, ToolCall):
            for change in event.changes:
                state = apply_change(state, change)
    return state
