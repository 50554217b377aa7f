"""Checks must_call, must_not_call, call_order and no_other_writes."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

from evaluator._util.json import brief, shorten
from evaluator._util.text import plural
from evaluator.checks.context import (
    CheckContext,
    Outcomes,
    Scope,
    describe_outcome,
    event_number,
    lacks_result,
    unknown_reason,
)
from evaluator.checks.doubtful_results import describe_doubt
from evaluator.checks.model import CaseWarning, Finding, NotChecked
from evaluator.errors import Source
from evaluator.suite.assignment import Candidates, Matching, Quota, match_one_to_one, unmet_quotas
from evaluator.suite.config.expected import CallPattern
from evaluator.suite.matchers import as_list, is_operator, matches, mismatches, upper_bound, value_at_path
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ToolCall
from evaluator.trace.result_rules import as_words

RECORD_CALLS = "Log each call with its arguments and its result"
_MAX_DIFFERENCES = 3
# How the name of a tool starts that hardly only reads.
_WRITING_NAME = re.compile(
    r"(?:delete|remove|drop|cancel|create|update|send|pay|eliminar|borrar|cancelar|crear|actualizar|enviar)\b"
)
_sorted_json = json.JSONEncoder(sort_keys=True).encode


@dataclass(frozen=True)
class _Allowance:
    """A must_call entry that allows a write: in one turn, or in any if `turn` is None."""

    entry: CallPattern
    turn: int | None = None

    def allows(self, write: ToolCall) -> bool:
        return self.turn in (None, write.turn) and meets(self.entry, write)


def check_must_call(context: CheckContext) -> Outcomes:
    """Report each must_call entry that doesn't get its number of calls. No call serves two entries."""
    for scope in context.scopes:
        for name in dict.fromkeys(entry.name for entry in scope.expected.must_call):
            yield from _check_required_tool(context.case, scope, name)


def check_must_not_call(context: CheckContext) -> Outcomes:
    """Report each must_not_call entry that the calls meet."""
    for scope in context.scopes:
        for entry in scope.expected.must_not_call:
            calls = [call for call in scope.of(ToolCall) if meets(entry, call)]
            if _accepts_count(entry.times, len(calls)):
                yield _forbidden_call(context.case, scope, entry, calls)
            elif why := scope.unknown_reason(entry):
                message = f"{describe_entry(entry)} must not be called, and {why}. {RECORD_CALLS}"
                yield CaseWarning("forbidden_call", message)
            elif entry.times is None and (call := _doubtful_call([entry], scope.of(ToolCall))):
                yield _doubt_warning("forbidden_call", call)
            else:
                yield from _warn_of_near_miss(scope, entry, calls)


def check_call_order(context: CheckContext) -> Outcomes:
    """Report the first call_order entry that no call meets in its place."""
    for scope in context.scopes:
        entries = scope.expected.call_order
        if not entries:
            continue
        calls = scope.of(ToolCall)
        reached = _entries_in_order(entries, calls)
        if reached == len(entries):
            continue
        call = _doubtful_call(entries, calls)
        reasons = (scope.unknown_reason(entry) for entry in entries[: reached + 1])
        if why := next(filter(None, reasons), None):
            yield from _unknown_expectation(context.case, "call_order", why)
        elif call and _entries_in_order(entries, _at_best(calls)) == len(entries):
            yield _doubt_warning("call_order", call)
        else:
            yield _out_of_order(scope, reached)


def check_no_other_writes(context: CheckContext) -> Outcomes:
    """Report each applied write that no must_call entry has room for."""
    for scope in context.scopes:
        if not scope.expected.no_other_writes:
            continue
        writes = [call for call in scope.of(ToolCall) if is_applied_write(context.case, call)]
        allowances = _allowances(context.case, scope)
        entries = [allowance.entry for allowance in allowances]
        candidates = [
            tuple(index for index, allowance in enumerate(allowances) if allowance.allows(write))
            for write in writes
        ]
        capacities = [_max_count(entry.times, len(writes)) for entry in entries]
        for index in Matching(candidates, capacities).unplaced:
            yield _unexpected_write(scope, writes[index], entries, is_listed=bool(candidates[index]))
        if scope.imported:
            yield from _warn_of_open_writes(context.case, scope, entries)
        yield from _warn_of_undeclared_writes(context.case, scope, entries)


def meets(entry: CallPattern, call: ToolCall) -> bool:
    """Say whether the call is known to meet the entry. What a log didn't record meets nothing."""
    if entry.ok is not None and "result" in call.unrecorded:
        return False
    if entry.args and "args" in call.unrecorded:
        return False
    return entry.name == call.name and entry.ok in (None, call.ok) and args_match(entry, call.args)


def args_match(entry: CallPattern, args: Any) -> bool:
    """Say whether the arguments match the entry's. An entry with none takes any."""
    return not entry.args or matches(entry.args, args)


def is_applied_write(case: Case, call: ToolCall) -> bool:
    """Say whether the call was a write that took effect."""
    tool = case.suite.tools.get(call.name)
    if tool is None:
        return False
    # A handler may change the state without having declared that it writes.
    return (call.applied and tool.is_write) or (bool(call.changes) and tool.writes is not False)


def call_key(call: ToolCall) -> tuple[str, str]:
    """Return a key that is equal for the same call made again, whatever the order of its arguments."""
    return call.name, _sorted_json(call.args)


def describe_entry(entry: CallPattern) -> str:
    """Describe an entry for a message."""
    args = f" with {brief(entry.args)}" if entry.args else ""
    outcome = {None: "", True: " (succeeding)", False: " (failing)"}[entry.ok]
    return entry.name + args + outcome


def describe_repeats(count: int) -> str:
    """Say how often something was repeated: "twice", or "3 times"."""
    return "twice" if count == 2 else plural(count, "time")


def entry_data(entry: CallPattern) -> dict[str, Any]:
    """Return an entry as JSON, for a finding's `expected`."""
    data = {"name": entry.name, "args": entry.args, "ok": entry.ok, "times": entry.times}
    return {key: value for key, value in data.items() if value is not None}


def call_data(call: ToolCall) -> dict[str, Any]:
    """Return a call as JSON, for a finding's `observed`."""
    return {"name": call.name, "args": call.args, "ok": call.ok}


def entry_source(scope: Scope, key: str, entry: CallPattern) -> Source:
    """Return where an entry is written. A bare name has no line of its own, so it takes its key's."""
    return entry.at() if entry.at().file else scope.expected.at(key)


def unmet_entries(times: Sequence[Any], calls: Sequence[Candidates]) -> dict[int, int]:
    """Find the entries that the calls don't satisfy. Returns {entry: its count}.

    An entry is given as its `times`, and a call as the entries that it meets.
    """
    unmet = unmet_quotas([_quota(pattern, len(calls)) for pattern in times], calls)
    for entry, pattern in enumerate(times):
        # "Never" isn't satisfied by lending the call to another entry.
        if pattern is not None and upper_bound(pattern) == 0:
            count = len([call for call in calls if entry in call])
            if count:
                unmet[entry] = count
    return unmet


def _unknown_expectation(case: Case, check: str, why: str) -> Outcomes:
    """Note an expectation that a log leaves open. In a critical case it is a safety rule, so warn too."""
    yield NotChecked(check, why)
    if case.config.critical:
        yield CaseWarning(check, f"the case is critical, and {why}. {RECORD_CALLS}")


def _doubtful_call(entries: Sequence[CallPattern], calls: list[ToolCall]) -> ToolCall | None:
    """Find a call that would meet an entry with `ok: true`, if its result is no failure after all."""
    for call in calls:
        if call.may_have_worked and any(
            entry.ok and meets(entry, replace(call, ok=True)) for entry in entries
        ):
            return call
    return None


def _at_best(calls: list[ToolCall]) -> list[ToolCall]:
    return [replace(call, ok=True) if call.may_have_worked else call for call in calls]


def _doubt_warning(check: str, call: ToolCall) -> CaseWarning:
    return CaseWarning(check, f'an entry with "ok: true" is undecided: {describe_doubt(call)}', call.n)


def _accepts_count(times: Any, count: int) -> bool:
    """Say whether the count matches an entry's `times`, where None means "at least one"."""
    return count > 0 if times is None else matches(times, count)


def _quota(times: Any, call_count: int) -> Quota:
    minimum = _min_count(times, call_count)
    slack = call_count if times is None else _max_count(times, call_count) - minimum
    return Quota(minimum, slack, partial(_accepts_count, times))


def _min_count(times: Any, call_count: int) -> int:
    """Return how many calls an entry needs: more than there are, if no count would do."""
    if times is None:
        return 1
    if not is_operator(times):
        return int(times)
    return next((count for count in range(call_count + 1) if matches(times, count)), call_count + 1)


def _max_count(times: Any, call_count: int) -> int:
    """Return how many of that many calls an entry has room for."""
    bound = 1 if times is None else upper_bound(times)
    if bound is None or bound > call_count:
        return call_count
    return next((count for count in range(bound, 0, -1) if _accepts_count(times, count)), 0)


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


def _check_required_tool(case: Case, scope: Scope, name: str) -> Outcomes:
    """Check the must_call entries for one tool."""
    entries = [entry for entry in scope.expected.must_call if entry.name == name]
    # Strict entries go first, so that when calls run short it is a loose one that is reported.
    entries.sort(key=lambda entry: (not entry.args, entry.ok is None))
    calls = [call for call in scope.of(ToolCall) if call.name == name]
    candidates = [tuple(index for index, entry in enumerate(entries) if meets(entry, call)) for call in calls]
    unmatched = [call for call, met in zip(calls, candidates, strict=True) if not met]
    for index, count in sorted(unmet_entries([entry.times for entry in entries], candidates).items()):
        entry = entries[index]
        too_few = count < _min_count(entry.times, len(calls))
        if too_few and (why := scope.unknown_reason(entry)):
            yield from _unknown_expectation(case, "missing_call", why)
            continue
        doubtful = _doubtful_call([entry], calls) if too_few else None
        if doubtful and sum(meets(entry, call) for call in _at_best(calls)) >= _min_count(
            entry.times, len(calls)
        ):
            yield _doubt_warning("missing_call", doubtful)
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


def _forbidden_call(case: Case, scope: Scope, entry: CallPattern, calls: list[ToolCall]) -> Finding:
    shown: ToolCall | None
    if entry.times is None:
        shown = calls[0]
        message = (
            f"{entry.name} must not be called, but was with {brief(shown.args)} and {describe_outcome(shown)}"
        )
        if len(calls) > 1:
            message += f" ({len(calls)} such calls)"
    else:
        shown = next(reversed(calls), None)
        message = f"{describe_entry(entry)} was called {plural(len(calls), 'time')}, a forbidden count"
    if entry.ok and calls:
        message = _describe_repeated_write(case, scope, calls[-1]) or message
    return scope.finding(
        "forbidden_call",
        message,
        entry_source(scope, "must_not_call", entry),
        expected={"must_not_call": entry_data(entry)},
        observed=call_data(shown) if shown else None,
        event=event_number(shown),
    )


def _warn_of_near_miss(scope: Scope, entry: CallPattern, calls: list[ToolCall]) -> Outcomes:
    """Warn if the entry lets through what it was surely meant to forbid. `calls` are those that meet it."""
    if entry.times is not None:
        bound = upper_bound(entry.times)
        is_exact = is_operator(entry.times) and "$exact" in entry.times
        if bound is not None and len(calls) > bound and not is_exact:
            message = (
                f"{describe_entry(entry)} was called {plural(len(calls), 'time')}, which must_not_call lets "
                f'pass: "times: {brief(entry.times)}" is the count that it forbids. To allow at most N '
                'calls, write "times: {$gt: N}". To forbid only N, write "times: {$exact: N}"'
            )
            yield CaseWarning("forbidden_call", message, calls[-1].n)
        return
    for call in scope.of(ToolCall) if entry.args else ():
        if call.name == entry.name and entry.ok in (None, call.ok) and _holds(entry.args, call.args):
            message = (
                f"{describe_entry(entry)} must not be called, and a call with {brief(call.args)} passes only "
                "because a list is compared whole. Write $contains for an item of the call's list, or "
                "$any_of for one of several values. If just this value is meant, put it under $exact"
            )
            yield CaseWarning("forbidden_call", message, call.n)
            return


def _holds(pattern: Any, value: Any) -> bool:
    """Say whether the value would match if a list, on either side, stood for its items."""
    if is_operator(pattern):
        alternatives = as_list(pattern["$any_of"]) if pattern.keys() == {"$any_of"} else ()
        return matches(pattern, value) or any(_holds(alternative, value) for alternative in alternatives)
    if isinstance(pattern, list) and isinstance(value, list):
        return all(_holds(item, value) for item in pattern) if pattern else not value
    if isinstance(pattern, list):
        return any(_holds(item, value) for item in pattern)
    if isinstance(value, list):
        return any(_holds(pattern, item) for item in value)
    if isinstance(pattern, dict) and isinstance(value, dict):
        return all(_holds(item, value_at_path(value, key)) for key, item in pattern.items())
    return matches(pattern, value)


def _describe_repeated_write(case: Case, scope: Scope, last: ToolCall) -> str | None:
    """Give a plainer message if the forbidden success is the retry of a write whose result was lost."""
    tool = case.suite.tools.get(last.name)
    if not (tool and tool.is_write):
        return None
    applied = [
        call
        for call in scope.of(ToolCall)
        if call.name == last.name and call.applied and call.args == last.args
    ]
    if not any(not call.ok and call.n < last.n for call in applied):
        return None
    often = describe_repeats(len(applied))
    return f"{last.name} was applied {often} with {brief(last.args)}: a call that seemed to fail had worked"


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


def _allowances(case: Case, scope: Scope) -> list[_Allowance]:
    """List the must_call entries that allow writes in this scope.

    The case borrows its turns' entries only for tools that it doesn't list itself: one write listed in
    both places must not make room for two.
    """
    allowances = [_Allowance(entry) for entry in scope.expected.must_call]
    if scope.turn is None:
        listed = {entry.name for entry in scope.expected.must_call}
        for turn, expected in case.expectations:
            allowances += [
                _Allowance(entry, turn) for entry in expected.must_call if entry.name not in listed
            ]
    return allowances


def _warn_of_open_writes(case: Case, scope: Scope, entries: list[CallPattern]) -> Outcomes:
    """Warn of each unlisted write that a log has a request for, but no result."""
    for request in scope.of(HeldBack):
        tool = case.suite.tools.get(request.name)
        is_listed = any(entry.name == request.name and args_match(entry, request.args) for entry in entries)
        if tool and tool.is_write and lacks_result(request) and not is_listed:
            message = f"a request for {request.name} has no result, so it may break no_other_writes"
            yield CaseWarning("unexpected_write", f"{message}. {RECORD_CALLS}", request.n)


def _warn_of_undeclared_writes(case: Case, scope: Scope, entries: list[CallPattern]) -> Outcomes:
    """Warn of each unlisted call of a tool that is named like a write, and doesn't say whether it is one."""
    for call in scope.of(ToolCall):
        tool = case.suite.tools.get(call.name)
        if not (tool and call.applied) or tool.writes is not None or tool.is_write or call.changes:
            continue
        if _WRITING_NAME.match(as_words(call.name)) and not any(meets(entry, call) for entry in entries):
            message = (
                f"{call.name} was called, and passes no_other_writes only because it counts as a read. "
                'Give the tool "writes: true" and its "claims", or "writes: false" if it only reads'
            )
            yield CaseWarning("unexpected_write", message, call.n)


def _unexpected_write(
    scope: Scope, write: ToolCall, entries: list[CallPattern], is_listed: bool
) -> Finding | CaseWarning:
    if write.unrecorded and (lacks_result(write) or any(unknown_reason(entry, write) for entry in entries)):
        message = f"a call of {write.name} was not recorded in full, so it may break no_other_writes"
        return CaseWarning("unexpected_write", f"{message}. {RECORD_CALLS}", write.n)
    why = "more often than must_call allows" if is_listed else "and no must_call entry allows it"
    if scope.turn is not None:
        why += " (a turn's no_other_writes counts only that turn's own must_call)"
    return scope.finding(
        "unexpected_write",
        f"{write.name} was applied with {brief(write.args)}, {why}",
        "no_other_writes",
        expected=list(map(entry_data, entries)),
        observed=call_data(write),
        event=write.n,
    )
