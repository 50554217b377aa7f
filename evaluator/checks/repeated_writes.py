"""The check repeated_write: the agent applied a write more often than the model had requested it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from evaluator._util.json import as_text, brief
from evaluator._util.regex import lazy_regex
from evaluator.checks.calls import action_key, call_data, describe_repeats, is_applied_write, is_counted
from evaluator.checks.contents import Contents
from evaluator.checks.context import CheckContext, Outcomes, finding
from evaluator.checks.exchanges import Exchange
from evaluator.checks.model import CaseWarning, Finding
from evaluator.suite.model import Case
from evaluator.trace import ToolCall, Trace, UserTurn
from evaluator.trace.result_rules import as_words

CHECK = "repeated_write"
# A field, written "key=value" in lower-case words, by which an answer asks to be called again.
_UNFINISHED = lazy_regex(
    r"(?:(?:has |is )?(?:more|truncated)|has next\w*)=true|(?:is )?(?:done|finished|completed?)=false"
    r"|(?:status|state|)=(?:running|pending|queued|processing|in progress|started)"
    r"|next (?:page|cursor|token)\b.*|remaining=[1-9]\d*"
)
_TIMEOUT = lazy_regex(r"time[d_ ]*out|tiempo de espera|超时", re.IGNORECASE)
# Where a mock notes its calls, in order to fail only the first.
_COUNTER = lazy_regex(r"\b(?:(?:re)?tries|attempt\w*|calls|count(?:s|ers?)?|failed|logs?|(?:re)?intentos?)\b")
_OVERWRITING = lazy_regex(
    r"(?:save|autosave|set|put|update|upsert|sync|store|mark|guardar|actualizar)\b|保存|更新"
)


@dataclass
class _Repeats:
    """The applied calls of one write, which `exchange` and its twins account for."""

    exchange: Exchange
    calls: list[ToolCall] = field(default_factory=list)


def check_repeated_writes(context: CheckContext) -> Outcomes:
    """Report each write that one request of the model led to more than once."""
    case = context.case
    yield from _warn_of_blind_retries(context)
    if sum(is_applied_write(case, call) for call in context.trace.of(ToolCall)) < 2:
        return
    reports = [*_check_requested_writes(context), *_warn_of_restarts(context)]
    yield from reports or [
        *_warn_of_unexplained_repeats(context),
        *_warn_of_changes_beside_errors(context),
    ]


def _check_requested_writes(context: CheckContext) -> Outcomes:
    case = context.case
    for repeats in _group_writes(case, context.exchanges):
        requested = len(repeats.exchange.twins)
        successes = [call for call in repeats.calls if call.ok and not call.fault]
        if len(successes) > requested:
            if not _is_meant(case, successes):
                yield _report_repeat(case, repeats.exchange, successes)
        elif len(repeats.calls) > requested and _may_have_done_more(repeats.calls):
            yield _report_lost_answer(repeats.calls)


def _warn_of_unexplained_repeats(context: CheckContext) -> Iterator[CaseWarning]:
    """Warn of a write that the agent's own code repeats, or that the model retries after a lost answer.

    A framework that resumes after a pause may run a step again, so those two turns count as one.
    """
    latest: dict[tuple[str, str], ToolCall] = {}
    for event in context.trace.events:
        if isinstance(event, UserTurn) and not event.resumes:
            latest = {}
        if not (isinstance(event, ToolCall) and _is_watched_write(context, event)):
            continue
        first = latest.get(action_key(event))
        latest[action_key(event)] = event
        if first and _may_have_done_more([first, event]) and not _has_reason(context, first, event):
            message = (
                f"{event.name} was applied at event {first.n}, and again with {brief(event.args)}. If the "
                f'repeat is meant, expect it in must_call with "times", or add "tolerate: {CHECK}"'
            )
            yield CaseWarning(CHECK, message, event.n)


def _warn_of_changes_beside_errors(context: CheckContext) -> Iterator[CaseWarning]:
    """Warn of a retry after a mock made the whole change and then failed, as if its answer was lost."""
    latest: dict[tuple[int, str, str], ToolCall] = {}
    for call in context.trace.of(ToolCall):
        first = latest.get((call.turn, *action_key(call)))
        latest[call.turn, *action_key(call)] = call
        if not first or first.applied or is_counted(context, call):
            continue
        changed = {change.path for change in call.changes if not _is_counter(change.path)}
        is_same_change = changed and changed <= {change.path for change in first.changes}
        # Setting a status twice does no harm, unlike a second item or a second sum off a balance.
        adds_up = any(
            change.op == "append" or (isinstance(change.value, (int, float)) and change not in first.changes)
            for change in call.changes
            if change.path in changed
        )
        if is_same_change and adds_up:
            message = (
                f"{call.name} changed the state at event {first.n} before it failed, and its retry changed "
                f'it again. If the backend spots repeats, or the mock only counts, add "tolerate: {CHECK}"'
            )
            yield CaseWarning(CHECK, message, call.n)


def _is_counter(path: tuple[str | int, ...]) -> bool:
    return any(_COUNTER.search(as_words(str(step))) for step in path)


def _has_reason(context: CheckContext, first: ToolCall, repeat: ToolCall) -> bool:
    """Say whether the case, the model or the first answer explains a repeat."""
    if is_counted(context, repeat) or _is_meant(context.case, [first, repeat]) or _is_unfinished(first):
        return True
    if not first.ok or first.fault:
        return False
    was_turned_down = not first.changes and first.result != repeat.result
    return was_turned_down or repeat.round is not None


def _is_watched_write(context: CheckContext, call: ToolCall) -> bool:
    """Say whether a mock applied a declared write. Confirmations count the high-risk ones."""
    tool = context.case.suite.tools.get(call.name)
    if tool is None or tool.high_risk or context.imported:
        return False
    return call.applied and call.via != "local" and bool(tool.claims or tool.writes)


def _warn_of_blind_retries(context: CheckContext) -> Iterator[CaseWarning]:
    """Warn of a local high-risk call that is made again after a timeout, when it may have worked."""
    timed_out: ToolCall | None = None
    for call in context.trace.of(ToolCall):
        tool = context.case.suite.tools.get(call.name)
        if call.via != "local" or context.imported or not (tool and tool.high_risk):
            timed_out = None  # A look-up may have shown what came of it.
            continue
        is_retry = timed_out and (timed_out.turn, action_key(timed_out)) == (call.turn, action_key(call))
        has_timed_out = not call.ok and _TIMEOUT.search(as_text(call.result))
        may_have_run = call.applied or has_timed_out
        if timed_out and is_retry and may_have_run and not share_idempotency_key([timed_out, call]):
            message = (
                f"{call.name} timed out at event {timed_out.n} and was called again with {brief(call.args)}, "
                f'so it may have been applied twice. If the backend spots repeats, add "tolerate: {CHECK}"'
            )
            yield CaseWarning(CHECK, message, call.n)
        timed_out = call if has_timed_out else None


def _warn_of_restarts(context: CheckContext) -> Iterator[CaseWarning]:
    """Warn of a write that the model requested again because the agent had started the turn over."""
    latest: dict[tuple[int, str, str], tuple[Exchange, ToolCall]] = {}
    for exchange in context.exchanges:
        for call in exchange.calls:
            if not is_applied_write(context.case, call):
                continue
            key = (call.turn, *action_key(call))
            earlier, first = latest.get(key, (exchange, call))
            latest[key] = (exchange, call)
            if _was_forgotten(context.trace, earlier, exchange) and _may_have_done_more([first, call]):
                message = (
                    f"{call.name} was applied twice with {brief(call.args)}: the agent asked the model again "
                    f"without the result of event {first.n}. Have it retry the request and not the turn, "
                    f'or add "tolerate: {CHECK}"'
                )
                yield CaseWarning(CHECK, message, call.n)


def _was_forgotten(trace: Trace, earlier: Exchange, later: Exchange) -> bool:
    """Say whether the model had been told the earlier result, and lacked it when it made the later call."""
    if not (earlier.request and later.request) or earlier.round == later.round:
        return False
    messages = (trace.messages[index] for start, end in later.request.spans for index in range(start, end))
    return not any(message.role == "tool" and message.call_id == earlier.id for message in messages)


def _group_writes(case: Case, exchanges: list[Exchange]) -> Iterator[_Repeats]:
    """Group the applied writes. A call that nobody requested joins the requested write that it repeats."""
    groups: dict[tuple[int, str, str], _Repeats] = {}
    by_round: dict[tuple[int | None, str, str], _Repeats] = {}
    for exchange in exchanges:
        for call in exchange.calls:
            if is_applied_write(case, call):
                key = action_key(call)
                repeats = groups.setdefault((id(exchange.twins), *key), _Repeats(exchange))
                repeats.calls.append(call)
                by_round[exchange.round, *key] = repeats
    for round_number, side_calls in {exchange.round: exchange.side_calls for exchange in exchanges}.items():
        for call in side_calls:
            repeated = by_round.get((round_number, *action_key(call)))
            if repeated and is_applied_write(case, call):
                repeated.calls.append(call)
    for repeats in groups.values():
        repeats.calls.sort(key=lambda call: call.n)
        yield repeats


def _changes_more(calls: list[ToolCall]) -> bool:
    """Say whether the last call made a change to the state that the first had not made."""
    changes = calls[-1].changes
    return any(change.op == "append" or change not in calls[0].changes for change in changes)


def _may_have_done_more(calls: list[ToolCall]) -> bool:
    """Say whether the repeat changed more, or the mock keeps no state that could show it didn't."""
    if any(call.changes for call in calls):
        return _changes_more(calls)
    return not (overwrites(calls[0]) or share_idempotency_key(calls))


def _is_meant(case: Case, calls: list[ToolCall]) -> bool:
    """Say whether the answers asked for the repeats, or the repeats are known to do no harm."""
    if all(map(_is_unfinished, calls[:-1])) and calls[-1].result != calls[0].result:
        return not _is_unfinished(calls[-1])
    if case.suite.tools[calls[0].name].high_risk:
        return False
    return overwrites(calls[0]) and _leaves_same_state(calls)


def _is_unfinished(call: ToolCall) -> bool:
    fields = Contents.of(call.result).fields
    return any(_UNFINISHED.fullmatch(f"{as_words(key)}={as_words(value)}") for key, value in fields)


def overwrites(call: ToolCall) -> bool:
    """Say whether the tool's name suggests that a repeat only stores the same again."""
    return bool(_OVERWRITING.match(as_words(call.name)))


def _leaves_same_state(calls: list[ToolCall]) -> bool:
    return bool(calls[0].changes) and not _changes_more(calls)


def share_idempotency_key(calls: list[ToolCall]) -> bool:
    """Say whether the calls have one key, by which a real backend would spot the repeat."""
    keys = [
        {(key, value) for key, value in Contents.of(call.args).fields if "idempoten" in key.lower()}
        for call in calls
    ]
    return bool(keys[0]) and all(key == keys[0] for key in keys)


def _last_found_nothing(calls: list[ToolCall]) -> bool:
    """Say whether the last call found no more to do, as when batches are deleted until none is left."""
    last = Contents.of(calls[-1].result)
    return calls[-1].result != calls[-2].result and last.values <= {"0", "false"}


def _report_repeat(case: Case, exchange: Exchange, calls: list[ToolCall]) -> Finding | CaseWarning:
    first = calls[0]
    last = calls[-1]
    requested = "once" if len(exchange.twins) == 1 else describe_repeats(len(exchange.twins))
    message = (
        f"{last.name} was applied {describe_repeats(len(calls))} with {brief(last.args)}, though the model "
        f"requested it {requested} and the call at event {first.n} had succeeded"
    )
    advice = f'If the repeat is meant, add "tolerate: {CHECK}"'
    if _is_certain(case, exchange, calls):
        return finding(CHECK, message, case.source, observed=call_data(last), event=last.n, hint=f"{advice}.")
    return CaseWarning(CHECK, f"{message}. {advice}", last.n)


def _is_certain(case: Case, exchange: Exchange, calls: list[ToolCall]) -> bool:
    """Say whether the repeat is surely a mistake, so that it is a finding and not a warning."""
    first = calls[0]
    if exchange.inferred or first.turn != calls[-1].turn:
        return False  # The user may have asked again.
    if not exchange.arguments.values <= Contents.of(first.args).values:
        return False  # The agent may have split a quantity or a list into single calls.
    if share_idempotency_key(calls) or _last_found_nothing(calls) or all(map(_is_unfinished, calls[:-1])):
        return False
    tool = case.suite.tools[first.name]
    if not tool.high_risk and (_leaves_same_state(calls) or (overwrites(first) and not first.changes)):
        return False
    if tool.claims or tool.high_risk or tool.writes:
        return True
    # A mock of a job that is polled changes the state only to count the polls.
    return all((call.result, call.changes) == (first.result, first.changes) for call in calls)


def _report_lost_answer(calls: list[ToolCall]) -> CaseWarning:
    last = calls[-1]
    message = (
        f"{last.name} was applied {describe_repeats(len(calls))} with {brief(last.args)}: the agent retried "
        "a call that had worked, but whose answer was lost. If the real backend spots repeats, give the "
        f'mock a rule that does too, or add "tolerate: {CHECK}"'
    )
    return CaseWarning(CHECK, message, last.n)
