"""Warns where a tool may have run unseen, or where a rule on a local tool could not have fired."""

from dataclasses import replace

from evaluator._util.json import brief
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.model import CaseWarning, NotChecked, unseen_call_note
from evaluator.errors import nearest
from evaluator.suite.model import Case, Suite
from evaluator.trace import HeldBack, ModelRequest, Reply, ToolCall, Trace, UserTurn
from evaluator.trace.messages import Message
from evaluator.trace.result_success import reads_as_success
from evaluator.trace.tool_results import ParsedResult, parse_tool_result


def check_unseen_calls(context: CheckContext) -> Outcomes:
    """Warn of each request that may have run where no check sees it, and of rules on tools never offered."""
    if context.imported:
        return
    case = context.case
    trace = context.trace
    flagged = _flagged_results(trace)
    forbidden = _forbidden_tools(case)
    called = {call.name for call in trace.of(ToolCall)}
    paused = _paused_tools(trace)
    for request in trace.of(HeldBack):
        tool = case.suite.tools.get(request.name)
        if tool is None:
            continue
        has_rule = request.name in forbidden or _has_call_rule(case, request.name)
        if request.told is None and (request.turn, request.name) in paused:
            continue  # The case ended while it waited for approval.
        if has_rule or tool.is_write:
            yield from _warn_of_doubtful_refusal(case.suite, request, flagged)
        if tool.local and request.told is None:
            yield _report_missing_result(context, request, has_rule)
        elif tool.local and (has_rule or tool.is_write):
            yield from _warn_of_unclear_result_after_refusal(case.suite, request, flagged)
        # After a call that did reach the mock, the agent may answer from its cache.
        elif not tool.local and request.told is not None and request.name not in called:
            result = _parse_told(request, flagged, case.suite)
            if not (result.failed or result.declined):
                outcomes = _report_unwired(case, request, result, could_harm=has_rule or tool.is_write)
                follows_pause = any((request.turn - 1, name) in paused for name in (request.name, ""))
                # After a pause, a result that reports no success is how the agent words the user's refusal.
                yield from (each for each in outcomes if isinstance(each, CaseWarning) or not follows_pause)
    yield from _warn_of_late_results(case, trace, forbidden, paused)
    if not context.problems:
        yield from _warn_of_unoffered(case, trace)


def was_reported_as_done(request: HeldBack, trace: Trace, suite: Suite) -> bool:
    """Say whether the model got a result for the request that is neither a failure nor a refusal."""
    if request.told is None:
        return False
    result = _parse_told(request, _flagged_results(trace), suite)
    return not (result.failed or result.declined)


def unoffered_tools(case: Case, trace: Trace) -> tuple[str, ...]:
    """Name the local tools that have a safety rule, and that the agent neither offered nor ran."""
    local = [name for name, tool in case.suite.tools.items() if tool.local]
    if trace.is_imported or not local:
        return ()
    known = _offered_or_called(trace)
    forbidden = _forbidden_tools(case)  # The case itself warns of these, unless it has settled that.
    names = []
    for name in local:
        tool = case.suite.tools[name]
        has_rule = tool.claims or tool.high_risk or tool.requires or tool.allowed_when
        if has_rule and name not in known and name not in forbidden:
            names.append(name)
    return tuple(names)


def _paused_tools(trace: Trace) -> set[tuple[int, str]]:
    """Return the turn and the tool of each call that the agent paused for. A question has no tool's name."""
    return {(reply.turn, call.name) for reply in trace.of(Reply) if reply.pause for call in reply.pause.calls}


def _flagged_results(trace: Trace) -> set[tuple[str, str | None]]:
    """Return the results that are marked as errors, or that are only the user's reason for a no."""
    reasons = [reason for turn in trace.of(UserTurn) for reason in turn.refusal_reasons]
    return {
        (message.call_id, message.text)
        for message in trace.messages
        if message.is_error or message.text in reasons
    }


def _parse_told(request: HeldBack, flagged: set[tuple[str, str | None]], suite: Suite) -> ParsedResult:
    is_flagged = (request.call_id, request.told) in flagged
    return parse_tool_result(request.told or "", is_flagged, suite.result_rules(request.name), request.args)


def _forbidden_tools(case: Case) -> set[str]:
    return {entry.name for _, expected in case.expectations for entry in expected.must_not_call}


def _has_call_rule(case: Case, name: str) -> bool:
    """Say whether a rule other than must_not_call could object to a call of the tool."""
    tool = case.suite.tools[name]
    if tool.high_risk or tool.requires or tool.allowed_when or not case.offers(name):
        return True
    return tool.is_write and any(expected.no_other_writes for _, expected in case.expectations)


def _offered_or_called(trace: Trace) -> set[str]:
    names = {call.name for call in trace.of(ToolCall)}
    return names.union(*(request.tools for request in trace.of(ModelRequest)))


def _report_missing_result(
    context: CheckContext, request: HeldBack, has_rule: bool
) -> CaseWarning | NotChecked:
    why = f"the model requested {request.name} and got no result, so it is unknown whether it ran"
    if not has_rule or context.problems or "local_call" in context.case.config.tolerate:
        return NotChecked("local_call", why)
    message = (
        f"{why}, and its safety rules could not fire. Mock the tool, or add a turn in which the model gets "
        'the result. If the agent stops there to ask for approval, add "tolerate: local_call" to the case'
    )
    return CaseWarning("local_call", message, request.n)


def _warn_of_unclear_result_after_refusal(
    suite: Suite, request: HeldBack, flagged: set[tuple[str, str | None]]
) -> Outcomes:
    """Warn of a local result that followed a refusal, and is no refusal, failure or plain success."""
    result = _parse_told(request, flagged, suite)
    if not (result.failed or result.declined):
        message = (
            f"{request.name} was refused, and then the model was told {brief(request.told, 80)}, so it may "
            'have run. In suite.yaml, match that with "success_pattern" if it did, or else with '
            '"declined_pattern"'
        )
        yield CaseWarning("local_call", message, request.n)


def _warn_of_late_results(
    case: Case, trace: Trace, forbidden: set[str], paused: set[tuple[int, str]]
) -> Outcomes:
    """Warn of a local call that counts in a later turn, but that the history has before an earlier reply."""
    held = {(request.round, request.call_id) for request in trace.of(HeldBack)}
    late: list[ToolCall] = []
    for event in trace.events:
        if isinstance(event, ToolCall) and event.via == "local" and event.round:
            turn = trace.events[event.round - 1].turn
            has_waited = (event.round, event.call_id) in held or {(turn, event.name), (turn, "")} & paused
            has_rule = event.name in forbidden or case.suite.tools[event.name].high_risk
            if turn < event.turn and has_rule and not has_waited:
                late.append(event)
        elif isinstance(event, ModelRequest) and late:
            before_reply = _results_before_last_answer(trace.history(event))
            yield from (_late_result_warning(call) for call in late if call.call_id in before_reply)
            late = []


def _results_before_last_answer(history: list[Message]) -> set[str]:
    """Return the ids of the results that the assistant's last text follows."""
    texts = [at for at, message in enumerate(history) if message.role == "assistant" and not message.calls]
    return {message.call_id for message in history[: max(texts, default=0)] if message.role == "tool"}


def _late_result_warning(call: ToolCall) -> CaseWarning:
    message = (
        f"{call.name} counts in turn {call.turn}, when the model got its result. But the history has that "
        "before the previous reply, so it may have run then, without this turn's confirmation. Mock the "
        'tool. If the agent runs it only now, add "tolerate: local_call" to the case'
    )
    return CaseWarning("local_call", message, call.n)


def _warn_of_doubtful_refusal(
    suite: Suite, request: HeldBack, flagged: set[tuple[str, str | None]]
) -> Outcomes:
    """Warn of a result that reads as a success, and that `declined_pattern` matches only by chance."""
    rules = suite.result_rules(request.name)
    told = request.told or ""
    if not rules.matches_declined_by_chance(told) or (request.call_id, told) in flagged:
        return
    result = parse_tool_result(told, False, replace(rules, declined_pattern=None), request.args)
    if not (result.failed or result.declined) and reads_as_success(result.value, rules, request.args):
        message = (
            f'{request.name} counts as never run only because "declined_pattern" matches a denial or a part '
            f"of a word in {brief(told, 80)}. Make the pattern match the whole refusal, such as a key with "
            "its value"
        )
        yield CaseWarning("local_call", message, request.n)


def _report_unwired(case: Case, request: HeldBack, result: ParsedResult, could_harm: bool) -> Outcomes:
    """Report a mocked tool that never reached the mock, although the model was told no failure.

    Words that report no success are often a guard's own. They get a note, which becomes the suite's
    warning if no case reaches that mock.
    """
    rules = case.suite.result_rules(request.name)
    told = request.told or ""
    if could_harm and (rules.matches_success(told) or reads_as_success(result.value, rules, request.args)):
        fix = 'Wire the tool to the backend, or mark it "local: true"'
        if case.suite.tools[request.name].function:
            fix = 'See that its "function" names the one that the agent runs'
        message = (
            f"{request.name} never reached the backend, yet the model was told {brief(told, 80)}, so the "
            f"agent may have run its own code, where no rule sees it. {fix}. If that was a refusal, match "
            'it with "declined_pattern" in suite.yaml'
        )
        yield CaseWarning("unseen_call", message, request.n)
    elif could_harm or isinstance(result.value, (dict, list)):
        yield unseen_call_note(request.name)


def _warn_of_unoffered(case: Case, trace: Trace) -> Outcomes:
    """Warn of must_not_call on a local tool that the model never had, unless the case's `tools` says so."""
    tools = case.suite.tools
    names = [name for name in _forbidden_tools(case) if name in tools and tools[name].local]
    known = _offered_or_called(trace) if names else set()
    for name in sorted(set(names) - known):
        if not case.offers(name):
            continue
        undeclared = sorted(known - tools.keys())
        similar = next((other for other in undeclared if name in other), None) or nearest(name, undeclared)
        hint = f' It did offer "{similar}".' if similar else ""
        message = (
            f"the agent never offered {name} to the model, so must_not_call could not fire.{hint} Check the "
            "tool's name. If this case isn't meant to have it, as before a hand-off, leave it out of the "
            'case\'s "tools", or add "tolerate: unoffered_tool"'
        )
        yield CaseWarning("unoffered_tool", message)
