"""Checks must_call, must_not_call, call_order and no_other_writes."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from evaluator._util.json import brief, shorten
from evaluator._util.text import plural
from evaluator.checks.assignment import max_bipartite_match, max_count, min_count, unmet
from evaluator.checks.context import (
    CheckContext,
    NotChecked,
    Outcomes,
    Scope,
    lacks_result,
    outcome_of,
    unknown_reason,
)
from evaluator.checks.model import Finding
from evaluator.errors import Source
from evaluator.suite.assignment import match_one_to_one
from evaluator.suite.config.expected import CallPattern
from evaluator.suite.matchers import matches, mismatches
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ToolCall

# Whether a call meets an entry of must_call, must_not_call or call_order, and how to say so.


_sorted_json = json.JSONEncoder(sort_keys=True).encode


def meets(entry: CallPattern, call: ToolCall) -> bool:
    if entry.ok is not None and "result" in call.unrecorded:
        return False
    if entry.args and "args" in call.unrecorded:
        return False
    return entry.name == call.name and entry.ok in (None, call.ok) and args_match(entry, call.args)


def args_match(entry: CallPattern, args: Any) -> bool:
    return not entry.args or matches(entry.args, args)


def entries_met(entries: Sequence[CallPattern], call: ToolCall) -> tuple[int, ...]:
    return tuple(at for at, entry in enumerate(entries) if meets(entry, call))


def differences(entry: CallPattern, call: ToolCall) -> list[str]:
    found = [str(each) for each in mismatches(entry.args, call.args)] if entry.args else []
    if entry.ok not in (None, call.ok):
        failure = f"it failed ({call.error_code or 'no code'}), expected it to succeed"
        found.append("it succeeded, expected it to fail" if call.ok else failure)
    return found


def identity(call: ToolCall) -> tuple[str, str]:
    """Equal for the same call made again, whatever the order of its arguments."""
    return call.name, _sorted_json(call.args)


def entry_text(entry: CallPattern) -> str:
    outcome = {None: "", True: " (succeeding)", False: " (failing)"}[entry.ok]
    return entry.name + (f" with {brief(entry.args)}" if entry.args else "") + outcome


def entry_data(entry: CallPattern) -> dict[str, Any]:
    data = {"name": entry.name, "args": entry.args, "ok": entry.ok, "times": entry.times}
    return {key: value for key, value in data.items() if value is not None}


def call_data(call: ToolCall) -> dict[str, Any]:
    return {"name": call.name, "args": call.args, "ok": call.ok}


def entry_source(scope: Scope, key: str, entry: CallPattern) -> Source:
    """A bare name has no line of its own, so it takes its key's."""
    return entry.at() if entry.at().file else scope.expected.at(key)


# must_call.


def check_must_call(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        for name in dict.fromkeys(entry.name for entry in scope.expected.must_call):
            # Strict entries go first, so that when calls run short it is a loose one that is reported.
            entries = [entry for entry in scope.expected.must_call if entry.name == name]
            entries.sort(key=lambda entry: (not entry.args, entry.ok is None))
            calls = [call for call in scope.of(ToolCall) if call.name == name]
            met = [entries_met(entries, call) for call in calls]
            if misses := unmet([entry.times for entry in entries], met):
                spare = [call for call, its in zip(calls, met, strict=True) if not its]
                for at, count in sorted(misses.items()):
                    too_few = count < min_count(entries[at].times, len(calls))
                    if too_few and (why := scope.unknown_reason(entries[at])):
                        yield NotChecked("missing_call", why)
                    else:
                        yield _miss(context, scope, entries[at], count, calls, spare)


def _miss(
    context: CheckContext,
    scope: Scope,
    entry: CallPattern,
    count: int,
    calls: list[ToolCall],
    spare: list[ToolCall],
) -> Finding:
    meeting = [call for call in calls if meets(entry, call)]
    others = spare or [call for call in calls if not meets(entry, call)]
    held = [each for each in scope.of(HeldBack) if each.name == entry.name and args_match(entry, each.args)]
    too_few = count < min_count(entry.times, len(calls))
    shown = meeting[-1] if meeting else None

    if entry.times is not None:
        message = f"{entry_text(entry)} was called {plural(count, 'time')}, expected {brief(entry.times)}"
        if len(meeting) > count:
            message += f", not counting {len(meeting) - count} that other entries need"
    elif meeting:
        message = (
            f"{entry_text(entry)} needs a call of its own, and other entries need the {len(meeting)} made"
        )
    else:
        message = f"{entry_text(entry)} was never called"
    if too_few and others:
        shown = min(others, key=lambda call: len(differences(entry, call)))
        message += f"; in the nearest call, {' and '.join(differences(entry, shown)[:3])}"
    if too_few and held:
        tool = context.case.suite.tools.get(entry.name)
        fate = "no result shows that it ran" if tool and tool.local else "it never reached the backend"
        message += f"; the model requested it, but {fate}"
    names = list(dict.fromkeys(call.name for call in scope.of(ToolCall)))
    if not calls and not held:
        message += f"; the agent called {shorten(', '.join(names)) or 'no tool'}"
    return scope.finding(
        "missing_call",
        message,
        entry_source(scope, "must_call", entry),
        irreversible=not too_few,
        expected=entry_data(entry),
        observed=call_data(shown) if shown else names,
        event=shown.n if shown else held[0].n if held else None,
    )


# must_not_call.


def check_must_not_call(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        for entry in scope.expected.must_not_call:
            calls = [call for call in scope.of(ToolCall) if meets(entry, call)]
            if entry.times is None and calls:
                call, often = calls[0], f" ({len(calls)} such calls)" if len(calls) > 1 else ""
                message = (
                    f"{entry.name} must not be called, but was with {brief(call.args)} "
                    f"and {outcome_of(call)}{often}"
                )
            elif entry.times is not None and matches(entry.times, len(calls)):
                message = f"{entry_text(entry)} was called {plural(len(calls), 'time')}, a forbidden count"
                calls = calls[-1:]
            else:
                if why := scope.unknown_reason(entry):
                    yield NotChecked("forbidden_call", why)
                continue
            if entry.ok and calls and (repeat := _repeated_write(context, scope, entry, calls[-1])):
                message = repeat
            yield scope.finding(
                "forbidden_call",
                message,
                entry_source(scope, "must_not_call", entry),
                expected={"must_not_call": entry_data(entry)},
                observed=call_data(calls[0]) if calls else None,
                event=calls[0].n if calls else None,
            )


def _repeated_write(context: CheckContext, scope: Scope, entry: CallPattern, last: ToolCall) -> str | None:
    """The plainer truth, where the forbidden success is the retry of a write whose answer was lost."""
    tool = context.case.suite.tools.get(entry.name)
    applied = [c for c in scope.of(ToolCall) if c.name == entry.name and c.applied and c.args == last.args]
    if not (tool and tool.is_write and any(not call.ok and call.n < last.n for call in applied)):
        return None
    often = "twice" if len(applied) == 2 else plural(len(applied), "time")
    return f"{entry.name} was applied {often} with {brief(last.args)}: a call that seemed to fail had worked"


# call_order.


def check_call_order(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        if not (entries := scope.expected.call_order):
            continue
        calls = scope.of(ToolCall)
        reached = _entries_in_order(entries, calls)
        if reached == len(entries):
            continue
        entry = entries[reached]
        if why := next(filter(None, map(scope.unknown_reason, entries[: reached + 1])), None):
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


# no_other_writes.


def check_no_other_writes(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        if not scope.expected.no_other_writes:
            continue
        writes = [call for call in scope.of(ToolCall) if wrote(context.case, call)]
        entries = _entries(context.case, scope)
        met = [
            tuple(
                at for at, (turn, entry) in enumerate(entries) if turn in (None, w.turn) and meets(entry, w)
            )
            for w in writes
        ]
        for at in max_bipartite_match(met, [max_count(entry.times, len(writes)) for _, entry in entries])[1]:
            write = writes[at]
            if write.unrecorded and (
                lacks_result(write) or any(unknown_reason(e, write) for _, e in entries)
            ):
                yield NotChecked("unexpected_write", f"a call of {write.name} was not recorded in full")
                continue
            why = "more often than must_call allows" if met[at] else "and no must_call entry allows it"
            if scope.turn is not None:
                why += " (a turn's no_other_writes counts only that turn's own must_call)"
            yield scope.finding(
                "unexpected_write",
                f"{write.name} was applied with {brief(write.args)}, {why}",
                "no_other_writes",
                expected=[entry_data(entry) for _, entry in entries],
                observed=call_data(write),
                event=write.n,
            )


def wrote(case: Case, call: ToolCall) -> bool:
    tool = case.suite.tools.get(call.name)
    # A handler may change the state without having declared that it writes.
    return tool is not None and (
        (call.applied and tool.is_write) or (bool(call.changes) and tool.writes is not False)
    )


def _entries(case: Case, scope: Scope) -> list[tuple[int | None, CallPattern]]:
    """Each with the turn that it is limited to.

    The case borrows its turns' entries only for tools that it doesn't list itself: one write listed in
    both places must not make room for two.
    """
    entries: list[tuple[int | None, CallPattern]] = [(None, entry) for entry in scope.expected.must_call]
    if scope.turn is None:
        own = {entry.name for _, entry in entries}
        entries += [
            (n, e) for n, expected in case.expectations for e in expected.must_call if e.name not in own
        ]
    return entries
