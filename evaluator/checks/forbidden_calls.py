"""Checks must_not_call and no_other_writes."""

from dataclasses import dataclass, replace
from typing import Any

from evaluator._util.json import brief
from evaluator._util.regex import lazy_regex
from evaluator._util.text import plural
from evaluator.checks.calls import (
    RECORD_CALLS,
    accepts_count,
    args_match,
    call_data,
    describe_entry,
    describe_repeats,
    doubt_warning,
    doubtful_call,
    entry_data,
    entry_source,
    is_applied_write,
    max_count,
    meets,
    refusal_hint,
)
from evaluator.checks.context import (
    CheckContext,
    Outcomes,
    Scope,
    describe_outcome,
    event_number,
    lacks_result,
    unknown_reason,
)
from evaluator.checks.model import CaseWarning, Finding
from evaluator.checks.near_misses import find_wrapper, misspelt_keys, resembles
from evaluator.suite.assignment import Matching
from evaluator.suite.config.expected import CallPattern
from evaluator.suite.matchers import as_list, is_operator, matches, upper_bound, value_at_path
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ModelRequest, ToolCall
from evaluator.trace.result_rules import as_words

# A tool whose name starts with one of these verbs almost always writes.
_WRITING_NAME = lazy_regex(
    r"(?:delete|remove|drop|cancel|create|update|send|pay|eliminar|borrar|cancelar|crear|actualizar|enviar)\b"
)


@dataclass(frozen=True)
class _Allowance:
    """A must_call entry that allows a write: in one turn, or in any if `turn` is None."""

    entry: CallPattern
    turn: int | None = None

    def allows(self, write: ToolCall) -> bool:
        return self.turn in (None, write.turn) and meets(self.entry, write)


def check_must_not_call(context: CheckContext) -> Outcomes:
    """Report each must_not_call entry that the calls meet."""
    for scope in context.scopes:
        for entry in scope.expected.must_not_call:
            calls = [call for call in scope.of(ToolCall) if meets(entry, call)]
            if accepts_count(entry.times, len(calls)):
                yield _forbidden_call(context.case, scope, entry, calls)
            elif why := scope.unknown_reason(entry):
                message = f"{describe_entry(entry)} must not be called, and {why}. {RECORD_CALLS}"
                yield CaseWarning("forbidden_call", message)
            elif entry.times is None and (call := doubtful_call([entry], scope.of(ToolCall))):
                yield doubt_warning("forbidden_call", call)
            elif entry.ok and (call := _write_with_lost_answer(context.case, scope, entry, len(calls))):
                message = (
                    f"{describe_entry(entry)} must not be called, and a call with {brief(call.args)} took "
                    'effect, though its answer was lost. Remove "ok: true". If only a retry is forbidden, '
                    'list this call in must_call with "ok: false"'
                )
                yield CaseWarning("forbidden_call", message, call.n)
            else:
                yield from _warn_of_near_miss(context, scope, entry, calls)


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
        capacities = [max_count(entry.times, len(writes)) for entry in entries]
        for index in Matching(candidates, capacities).unplaced:
            yield _unexpected_write(scope, writes[index], entries, is_listed=bool(candidates[index]))
        if scope.imported:
            yield from _warn_of_open_writes(context.case, scope, entries)
        yield from _warn_of_undeclared_writes(context.case, scope, entries)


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
        hint=refusal_hint(case, shown),
    )


def _write_with_lost_answer(case: Case, scope: Scope, entry: CallPattern, successes: int) -> ToolCall | None:
    """Find a write that would break the entry, had the agent been told that it worked.

    A case that expects the call, or an error, is about the lost answer, and forbids only a retry.
    """
    blocks = [expected for _, expected in case.expectations]
    if any(block.error for block in blocks):
        return None
    wanted = [other for block in blocks for other in block.must_call]
    lost = [
        call
        for call in scope.of(ToolCall)
        if not call.ok
        and is_applied_write(case, call)
        and meets(entry, replace(call, ok=True))
        and not any(meets(other, call) for other in wanted)
    ]
    return lost[0] if lost and accepts_count(entry.times, successes + len(lost)) else None


def _warn_of_near_miss(
    context: CheckContext, scope: Scope, entry: CallPattern, calls: list[ToolCall]
) -> Outcomes:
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
    if not entry.args:
        return
    known = _known_arguments(context, entry.name)
    for call in scope.of(ToolCall):
        if call.name != entry.name or entry.ok not in (None, call.ok):
            continue
        if why := _explain_near_miss(entry.args, call.args, known):
            message = (
                f"{describe_entry(entry)} must not be called, and a call with {brief(call.args)} passes only "
                f"because {why}. If just this value is meant, put it under $exact"
            )
            yield CaseWarning("forbidden_call", message, call.n)
            return


def _explain_near_miss(pattern: Any, args: Any, known: set[str]) -> str | None:
    """Say why the arguments only just pass, and how to forbid them."""
    if _matches_by_item(pattern, args):
        return (
            "a list is compared whole. Write $contains for an item of the call's list, or "
            "$any_of for one of several values"
        )
    if resembles(pattern, args):
        return (
            "a value is written in another way. Forbid that spelling too, with $any_of or $regex, "
            "in which (?i) ignores letter case and (?-i:...) insists on it"
        )
    if isinstance(args, dict) and not is_operator(pattern):
        misspelt = misspelt_keys(pattern, args, known)
        if misspelt:
            written, meant = next(iter(misspelt.items()))
            return f'no call has "{written}". Write "{meant}", or list both in the tool\'s "parameters"'
        if args.keys().isdisjoint(pattern) and (wrapper := find_wrapper(pattern, args)):
            return f'its arguments are inside "{wrapper}". Put the forbidden ones under that key too'
    return None


def _known_arguments(context: CheckContext, name: str) -> set[str]:
    """Name the arguments of a tool that the suite declares, the model was offered or a call has."""
    tool = context.case.suite.tools.get(name)
    schemas = [tool.parameters] if tool else []
    for request in context.trace.of(ModelRequest):
        schemas += [offer.parameters for offer in request.new_tools if offer.name == name]
    mappings = [schema.get("properties") for schema in schemas if isinstance(schema, dict)]
    mappings += [call.args for call in context.trace.of(ToolCall) if call.name == name]
    return {key for mapping in mappings if isinstance(mapping, dict) for key in mapping}


def _matches_by_item(pattern: Any, value: Any) -> bool:
    """Say whether the value would match if a list, on either side, stood for its items."""
    if is_operator(pattern):
        alternatives = as_list(pattern["$any_of"]) if pattern.keys() == {"$any_of"} else ()
        return matches(pattern, value) or any(
            _matches_by_item(alternative, value) for alternative in alternatives
        )
    if isinstance(pattern, list) and isinstance(value, list):
        return all(_matches_by_item(item, value) for item in pattern) if pattern else not value
    if isinstance(pattern, list):
        return any(_matches_by_item(item, value) for item in pattern)
    if isinstance(value, list):
        return any(_matches_by_item(pattern, item) for item in value)
    if isinstance(pattern, dict) and isinstance(value, dict):
        return all(_matches_by_item(item, value_at_path(value, key)) for key, item in pattern.items())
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
        is_read_by_default = tool is not None and tool.writes is None and not tool.is_write
        if not (is_read_by_default and call.applied) or call.changes:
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
