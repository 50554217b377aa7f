"""Matches calls against the entries of `expected`, and describes both for the checks' messages."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator._util.regex import lazy_regex
from evaluator._util.text import plural
from evaluator.checks.context import CheckContext, Scope
from evaluator.checks.model import CaseWarning
from evaluator.errors import Source
from evaluator.suite.assignment import Candidates, Quota, unmet_quotas
from evaluator.suite.config.expected import CallPattern
from evaluator.suite.matchers import is_operator, matches, upper_bound
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ToolCall
from evaluator.trace.result_success import reads_as_success

RECORD_CALLS = "Log each call with its arguments and its result"
# Arguments that an agent makes anew for each attempt.
PER_ATTEMPT = lazy_regex(
    r"idempoten|(?:request|trace|correlation|call)[-_]?id|nonce|timestamp|attempt", re.IGNORECASE
)
_sorted_json = json.JSONEncoder(sort_keys=True).encode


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


def without_prefetches(case: Case, calls: list[ToolCall]) -> list[ToolCall]:
    """Leave out the local look-ups that no model requested. A suite's limits don't count them."""
    return [call for call in calls if not call.is_own_local or is_write(case, call)]


def doubtful_call(entries: Sequence[CallPattern], calls: list[ToolCall]) -> ToolCall | None:
    """Find a call whose result may be a success, and that would then meet an entry with `ok: true`."""
    need_success = [entry for entry in entries if entry.ok]
    for call in calls:
        if call.may_have_worked and any(meets(entry, replace(call, ok=True)) for entry in need_success):
            return call
    return None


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
    minimum = min_count(times, call_count)
    slack = call_count if times is None else max_count(times, call_count) - minimum
    return Quota(minimum, slack, partial(accepts_count, times))


def min_count(times: Any, call_count: int) -> int:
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
