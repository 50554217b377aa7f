"""call_order."""

from collections.abc import Sequence
from itertools import groupby

from evaluator.checks.calls import differences, entry_data, entry_text, meets
from evaluator.checks.evidence import CheckContext, NotChecked, Outcomes
from evaluator.suite.keys.expected import CallPattern
from evaluator.suite.pairing import match_one_to_one
from evaluator.trace import ToolCall


def check_call_order(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        if not (entries := scope.expected.call_order):
            continue
        calls = scope.of(ToolCall)
        reached = _entries_in_order(entries, calls)
        if reached == len(entries):
            continue
        entry = entries[reached]
        if why := next(filter(None, map(scope.doubt, entries[: reached + 1])), None):
            yield NotChecked("call_order", why)
            continue
        named = [call for call in calls if call.name == entry.name]
        nearest = min(named, key=lambda call: len(differences(entry, call)), default=None)
        message = f"{entry_text(entry)} was never called"
        if nearest and meets(entry, nearest):
            message = f"{entry_text(entry)} was not called after {entry_text(entries[reached - 1])}"
        elif nearest:
            message += f"; in the nearest call, {' and '.join(differences(entry, nearest)[:3])}"
        yield scope.finding(
            "call_order",
            message,
            "call_order",
            expected=[entry_data(each) for each in entries],
            observed=[call.name for call in calls],
            event=nearest.n if nearest else None,
        )


def _entries_in_order(entries: Sequence[CallPattern], calls: list[ToolCall]) -> int:
    """How many entries, from the first, the calls meet in order. A round takes as many as it can."""
    relevant = [call for call in calls if any(meets(entry, call) for entry in entries)]
    reached = 0
    for _, group in groupby(relevant, key=lambda call: (call.round, call.n if call.round is None else 0)):
        together = list(group)
        awaited = entries[reached : reached + len(together)]
        paired = match_one_to_one(
            [[at for at, call in enumerate(together) if meets(e, call)] for e in awaited]
        )
        reached += next(at for at in range(len(awaited) + 1) if at not in paired)
    return reached
