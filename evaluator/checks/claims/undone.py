"""Finds the writes that the agent's own code took back, as a rollback does."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from evaluator.checks.context import CheckContext
from evaluator.suite.matchers import get_child
from evaluator.trace import ToolCall

_Path = tuple[str | int, ...]


def find_undone_writes(context: CheckContext) -> Iterator[tuple[ToolCall, ToolCall]]:
    """Yield each write with the call of its turn that set a field of it back, unasked by model or case."""
    writes = [call for call in context.trace.of(ToolCall) if call.changes]
    if len(writes) < 2:
        return
    expected = {entry.name for scope in context.scopes for entry in scope.expected.must_call}
    state = context.case.initial_state()
    values: dict[_Path, Any] = {}
    # The write that last changed each field, and the value that it replaced.
    replaced: dict[_Path, tuple[ToolCall, Any]] = {}
    for call in writes:
        for change in call.changes:
            old = values[change.path] if change.path in values else reduce(get_child, change.path, state)
            if change.op != "set" or change.value == old:
                continue
            earlier, original = replaced.get(change.path, (call, old))
            is_unasked = call.round is None and call.name not in expected
            if is_unasked and change.value == original and earlier.turn == call.turn:
                yield earlier, call
            values[change.path] = change.value
            replaced[change.path] = (call, old)
