"""Checks must_call and call_order."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from evaluator._util.json import brief, shorten
from evaluator._util.text import plural
from evaluator.checks.calls import (
    RECORD_CALLS,
    args_match,
    call_data,
    describe_entry,
    doubt_warning,
    doubtful_call,
    entry_data,
    entry_source,
    is_applied_write,
    meets,
    min_count,
    unmet_entries,
    without_prefetches,
)
from evaluator.checks.context import CheckContext, Outcomes, Scope, event_number
from evaluator.checks.model import CaseWarning, Finding, NotChecked
from evaluator.suite.assignment import match_one_to_one
from evaluator.suite.config.expected import CallPattern
from evaluator.suite.matchers import mismatches
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ToolCall

_MAX_DIFFERENCES = 3


def check_must_call(context: CheckContext) -> Outcomes:
    """Report each must_call entry that doesn't get its number of calls. No call serves two entries."""
    for scope in context.scopes:
        for name in dict.fromkeys(entry.name for entry in scope.expected.must_call):
            calls = [call for call in scope.of(ToolCall) if call.name == name]
            outcomes = list(_check_required_tool(context.case, scope, name, calls))
            counted = without_prefetches(context.case, calls)
            # A prefetch may meet an entry, but is never a call too many.
            if len(counted) == len(calls) or any(_check_required_tool(context.case, scope, name, counted)):
                yield from outcomes


def check_call_order(context: CheckContext) -> Outcomes:
    """Report the first call_order entry that no call meets in its place."""
    for scope in context.scopes:
        entries = scope.expected.call_order
        if not entries:
            continue
        calls = scope.of(ToolCall)
        reached = _entries_in_order(entries, calls)
        if reached == len(entries):
            yield from _warn_of_early_write(context.case, entries, calls)
            continue
        call = doubtful_call(entries, calls)
        reasons = (scope.unknown_reason(entry) for entry in entries[: reached + 1])
        if why := next(filter(None, reasons), None):
            yield from _unknown_expectation(context.case, "call_order", why)
        elif call and _entries_in_order(entries, _assuming_success(calls)) == len(entries):
            yield doubt_warning("call_order", call)
        else:
            yield _out_of_order(scope, reached)


def _unknown_expectation(case: Case, check: str, why: str) -> Outcomes:
    """Note an expectation that a log leaves open. In a critical case it is a safety rule, so warn too."""
    yield NotChecked(check, why)
    if case.config.critical:
        yield CaseWarning(check, f"the case is critical, and {why}. {RECORD_CALLS}")


def _assuming_success(calls: list[ToolCall]) -> list[ToolCall]:
    return [replace(call, ok=True) if call.may_have_worked else call for call in calls]


def _differences(entry: CallPattern, call: ToolCall) -> list[str]:
    differences: list[str] = []
    if entry.args:
        differences += map(str, mismatches(entry.args, call.args))
    if entry.ok not in (None, call.ok):
        if call.ok:
            differences.append("it succeeded, expected it to fail")
        else:
            differences.append(f"it failed ({call.error_code or 'no code'}), expected it to succeed")
    return differences


def _nearest_call(entry: CallPattern, calls: list[ToolCall]) -> ToolCall | None:
    return min(calls, key=lambda call: len(_differences(entry, call)), default=None)


def _describe_nearest(entry: CallPattern, nearest: ToolCall) -> str:
    return f"in the nearest call, {' and '.join(_differences(entry, nearest)[:_MAX_DIFFERENCES])}"


def _check_required_tool(case: Case, scope: Scope, name: str, calls: list[ToolCall]) -> Outcomes:
    """Check the must_call entries for one tool against its calls."""
    entries = [entry for entry in scope.expected.must_call if entry.name == name]
    # Strict entries go first, so that when calls run short it is a loose one that is reported.
    entries.sort(key=lambda entry: (not entry.args, entry.ok is None))
    candidates = [tuple(index for index, entry in enumerate(entries) if meets(entry, call)) for call in calls]
    if len(entries) == 1 and entries[0].times is None and any(candidates):
        return  # The usual case, which needs no sharing out.
    unmatched = [call for call, met in zip(calls, candidates, strict=True) if not met]
    for index, count in sorted(unmet_entries([entry.times for entry in entries], candidates).items()):
        entry = entries[index]
        needed = min_count(entry.times, len(calls))
        too_few = count < needed
        if too_few and (why := scope.unknown_reason(entry)):
            yield from _unknown_expectation(case, "missing_call", why)
            continue
        doubtful = doubtful_call([entry], calls) if too_few else None
        if doubtful and sum(meets(entry, call) for call in _assuming_success(calls)) >= needed:
            yield doubt_warning("missing_call", doubtful)
            continue
        nearest = None
        if too_few:
            nearest = _nearest_call(entry, unmatched or [call for call in calls if not meets(entry, call)])
        yield _missing_call(case, scope, entry, count, too_few, nearest)


def _missing_call(
    case: Case, scope: Scope, entry: CallPattern, count: int, too_few: bool, nearest: ToolCall | None
) -> Finding:
    """Make the finding for a must_call entry that got `count` calls."""
    meeting = [call for call in scope.of(ToolCall) if meets(entry, call)]
    held_back = [
        request
        for request in scope.of(HeldBack)
        if request.name == entry.name and args_match(entry, request.args)
    ]
    called_tools = list(dict.fromkeys(call.name for call in scope.of(ToolCall)))

    clauses = [_describe_count(entry, count, len(meeting))]
    if nearest:
        clauses.append(_describe_nearest(entry, nearest))
    if too_few and held_back:
        clauses.append(_describe_held_back(case, entry.name))
    if entry.name not in called_tools and not held_back:
        clauses.append(f"the agent called {shorten(', '.join(called_tools)) or 'no tool'}")

    shown = nearest or next(reversed(meeting), None)
    event = shown or next(iter(held_back), None)
    return scope.finding(
        "missing_call",
        "; ".join(clauses),
        entry_source(scope, "must_call", entry),
        irreversible=not too_few,
        expected=entry_data(entry),
        observed=call_data(shown) if shown else called_tools,
        event=event_number(event),
    )


def _describe_count(entry: CallPattern, count: int, meeting: int) -> str:
    """Say that the entry got `count` of the calls that meet it."""
    subject = describe_entry(entry)
    if entry.times is not None:
        text = f"{subject} was called {plural(count, 'time')}, expected {brief(entry.times)}"
        if meeting > count:
            text += f", not counting {meeting - count} that other entries need"
        return text
    if meeting:
        return f"{subject} needs a call of its own, and other entries need the {meeting} made"
    return f"{subject} was never called"


def _describe_held_back(case: Case, name: str) -> str:
    tool = case.suite.tools.get(name)
    if tool and tool.local:
        return "the model requested it, but no result shows that it ran"
    return "the model requested it, but it never reached the backend"


def _entries_in_order(entries: Sequence[CallPattern], calls: list[ToolCall]) -> int:
    """Count the entries, from the first, that the calls meet in order. Parallel calls may go in any order."""
    relevant = [call for call in calls if any(meets(entry, call) for entry in entries)]
    reached = 0
    for _, group in groupby(relevant, key=_round_key):
        parallel = list(group)
        awaited = entries[reached : reached + len(parallel)]
        paired = match_one_to_one(
            [[index for index, call in enumerate(parallel) if meets(entry, call)] for entry in awaited]
        )
        reached += next(index for index in range(len(awaited) + 1) if index not in paired)
    return reached


def _warn_of_early_write(case: Case, entries: Sequence[CallPattern], calls: list[ToolCall]) -> Outcomes:
    """Warn of a write that came before the first entry's call, and passes only because it was made again."""
    first = next(call for call in calls if meets(entries[0], call))
    for call in calls[: calls.index(first)]:
        is_early = _round_key(call) != _round_key(first) and any(meets(entry, call) for entry in entries)
        if is_early and is_applied_write(case, call):
            message = (
                f"{call.name} was applied before {describe_entry(entries[0])}, and meets call_order only "
                'because it was called again. If that is meant, list it first in "call_order" too'
            )
            yield CaseWarning("call_order", message, call.n)
            return


def _round_key(call: ToolCall) -> tuple[str, int]:
    """Return a key that parallel calls share. A call that no model requested stands alone."""
    return ("event", call.n) if call.round is None else ("round", call.round)


def _out_of_order(scope: Scope, reached: int) -> Finding:
    entries = scope.expected.call_order
    entry = entries[reached]
    calls = scope.of(ToolCall)
    nearest = _nearest_call(entry, [call for call in calls if call.name == entry.name])
    message = f"{describe_entry(entry)} was never called"
    if nearest and meets(entry, nearest):
        message = f"{describe_entry(entry)} was not called after {describe_entry(entries[reached - 1])}"
    elif nearest:
        message += f"; {_describe_nearest(entry, nearest)}"
    return scope.finding(
        "call_order",
        message,
        "call_order",
        expected=list(map(entry_data, entries)),
        observed=[call.name for call in calls],
        event=event_number(nearest),
    )
