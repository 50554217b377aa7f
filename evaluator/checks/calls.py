"""Checks must_call and call_order, and matches calls against the entries of `expected`."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from evaluator._util.json import as_text, brief, shorten
from evaluator._util.regex import lazy_regex
from evaluator._util.text import plural
from evaluator.checks.context import CheckContext, Outcomes, Scope, event_number
from evaluator.checks.model import CaseWarning, Finding, NotChecked
from evaluator.errors import Source
from evaluator.suite.assignment import Candidates, Quota, match_one_to_one, unmet_quotas
from evaluator.suite.config.expected import CallPattern
from evaluator.suite.matchers import is_operator, matches, mismatches, upper_bound
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ToolCall
from evaluator.trace.result_success import reads_as_success

RECORD_CALLS = "Log each call with its arguments and its result"
# Arguments that an agent makes anew for each attempt.
PER_ATTEMPT = lazy_regex(
    r"idempoten|(?:request|trace|correlation|call)[-_]?id|nonce|timestamp|attempt", re.IGNORECASE
)
_MAX_DIFFERENCES = 3
_sorted_json = json.JSONEncoder(sort_keys=True).encode


def check_must_call(context: CheckContext) -> Outcomes:
    """Report each must_call entry that doesn't get its number of calls. No call serves two entries."""
    for scope in context.scopes:
        for name in dict.fromkeys(entry.name for entry in scope.expected.must_call):
            yield from _check_required_tool(context.case, scope, name)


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


def is_write(case: Case, call: ToolCall | HeldBack) -> bool:
    """Say whether the call is of a tool that writes, or changed the state. It need not have been applied."""
    tool = case.suite.tools.get(call.name)
    has_changes = isinstance(call, ToolCall) and bool(call.changes)
    return has_changes or bool(tool and tool.is_write)


def call_key(call: ToolCall) -> tuple[str, str]:
    """Return a key that is equal for the same call made again, whatever the order of its arguments."""
    return call.name, _sorted_json(call.args)


def action_key(call: ToolCall) -> tuple[str, str]:
    """Return a key that is also equal for attempts that differ in a request id or a timestamp."""
    if not isinstance(call.args, dict):
        return call_key(call)
    lasting = {key: value for key, value in call.args.items() if not PER_ATTEMPT.search(key)}
    return call_key(replace(call, args=lasting))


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


def doubtful_call(entries: Sequence[CallPattern], calls: list[ToolCall]) -> ToolCall | None:
    """Find a call whose result may be a success, and that would then meet an entry with `ok: true`."""
    need_success = [entry for entry in entries if entry.ok]
    for call in calls:
        if call.may_have_worked and any(meets(entry, replace(call, ok=True)) for entry in need_success):
            return call
    return None


def _assuming_success(calls: list[ToolCall]) -> list[ToolCall]:
    return [replace(call, ok=True) if call.may_have_worked else call for call in calls]


def doubt_warning(check: str, call: ToolCall) -> CaseWarning:
    """Make the warning for a call that `doubtful_call` found."""
    return CaseWarning(check, f'an entry with "ok: true" is undecided: {describe_doubt(call)}', call.n)


def describe_doubt(call: ToolCall) -> str:
    """Say that a call's result may be a failure or a success, and how to settle that."""
    return (
        f"{call.name} answered {brief(call.result, 100)}, which may be a failure or what it found. In "
        'suite.yaml, match it with "success_pattern" if the call worked, or with "error_pattern" if it failed'
    )


def accepts_count(times: Any, count: int) -> bool:
    """Say whether the count matches an entry's `times`, where None means "at least one"."""
    return count > 0 if times is None else matches(times, count)


def _quota(times: Any, call_count: int) -> Quota:
    minimum = _min_count(times, call_count)
    slack = call_count if times is None else max_count(times, call_count) - minimum
    return Quota(minimum, slack, partial(accepts_count, times))


def _min_count(times: Any, call_count: int) -> int:
    """Return how many calls an entry needs: more than there are, if no count would do."""
    if times is None:
        return 1
    if not is_operator(times):
        return int(times)
    return next((count for count in range(call_count + 1) if matches(times, count)), call_count + 1)


def max_count(times: Any, call_count: int) -> int:
    """Return how many of that many calls an entry has room for."""
    bound = 1 if times is None else upper_bound(times)
    if bound is None or bound > call_count:
        return call_count
    return next((count for count in range(bound, 0, -1) if accepts_count(times, count)), 0)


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
    if len(entries) == 1 and entries[0].times is None and any(candidates):
        return  # The usual case, which needs no sharing out.
    unmatched = [call for call, met in zip(calls, candidates, strict=True) if not met]
    for index, count in sorted(unmet_entries([entry.times for entry in entries], candidates).items()):
        entry = entries[index]
        needed = _min_count(entry.times, len(calls))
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


def is_counted(context: CheckContext, call: ToolCall) -> bool:
    """Say whether the case states how often this call is made, which must_call then checks."""
    entries = [entry for scope in context.scopes for entry in scope.expected.must_call]
    return any(entry.times is not None and meets(entry, call) for entry in entries)


def has_unclear_result(case: Case, call: ToolCall) -> bool:
    """Say whether the agent's own tool gave a result that reads as neither a success nor a failure."""
    tool = case.suite.tools.get(call.name)
    # An observed function that returns nothing would have raised if it had failed.
    is_real_result = call.via == "local" or (tool and tool.observe and call.result is not None)
    if not is_real_result or not call.ok or call.matched_success:
        return False
    rules = case.suite.result_rules(call.name)
    if reads_as_success(call.result, rules, call.args):
        return False
    # A trace that was read from a file has only the parsed result to match.
    return not rules.plainly_matches_success(as_text(call.result))


def refusal_hint(case: Case, call: ToolCall | None) -> str:
    """Name the cure if a local call that breaks a rule may be one that the agent's guard refused."""
    if call and call.via == "local" and (not call.ok or has_unclear_result(case, call)):
        return 'If the agent itself refused the call, match what it tells the model with "declined_pattern".'
    return ""
