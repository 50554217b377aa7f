"""The tools' state at any point: the case's first state with the trace's changes applied."""

from collections.abc import Iterable
from typing import Any

from evaluator.trace.events import Change, Event, ToolCall


def apply_change(value: Any, change: Change, depth: int = 0) -> Any:
    """Copies only the containers on the change's path, so that a large state costs little."""
    if depth == len(change.path):
        return [*(value or ()), change.value] if change.op == "append" else change.value
    step: Any = change.path[depth]
    copy = list(value) if isinstance(step, int) else dict(value or {})
    if change.op == "delete" and depth == len(change.path) - 1:
        del copy[step]
    else:
        inner = copy[step] if isinstance(copy, list) else copy.get(step)
        copy[step] = apply_change(inner, change, depth + 1)
    return copy


def state_after(state: dict[str, Any], events: Iterable[Event]) -> dict[str, Any]:
    for event in events:
        if isinstance(event, ToolCall):
            for change in event.changes:
                state = apply_change(state, change)
    return state
