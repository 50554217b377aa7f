"""Decides which goals of coverage a case tested. A goal counts only if the case could have failed on it."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from evaluator.checks import ERROR_CHECKS, Judgement
from evaluator.results.goals import Goal, is_never_allowed, prohibitions, split_conditions
from evaluator.results.tested_items import (
    excuses_bad_handling,
    failed_calls,
    follows_script,
    held_back_requests,
    kept_waiting,
    names_any,
)
from evaluator.suite.config.tool import Tool
from evaluator.suite.expressions import EvaluationError, evaluate, expression_variables
from evaluator.suite.json_schema import validate_arguments
from evaluator.suite.matchers import matches
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ModelAnswer, ModelRequest, ToolCall, Trace, state_after
from evaluator.trace.output_tools import is_marked_output

# Any of these can tell one change from two.
_COUNTING_KEYS = {"final_state", "verify", "max_retries"}


def tested_goals(case: Case, trace: Trace, judgement: Judgement) -> tuple[str, ...]:
    """List the goals that this run of the case put to the test."""
    if not case.suite.tools or _ended_in_error(judgement):
        return ()
    calls = [call for call in trace.of(ToolCall) if call.name in case.suite.tools]
    held_back = held_back_requests(case, trace, judgement)
    goals = set(_tested_by_calls(case, trace, judgement, calls))
    attempts: list[HeldBack | ToolCall] = [*held_back, *calls]
    is_scripted = follows_script(trace)
    if held_back or judgement.findings or not is_scripted:
        goals.update(_tested_prohibitions(case, attempts, is_scripted))
    if not trace.is_imported:
        # A call that broke a safeguard was a test of it too, and the case said no.
        goals.update(_tested_safeguards(case, trace, attempts if judgement.findings else held_back))
        if not is_scripted:
            goals.update(_left_to_the_agent(case, calls))
    return tuple(sorted(map(str, goals)))


def undeclared_tools(case: Case, trace: Trace) -> tuple[str, ...]:
    """Name the tools that the model was offered and the suite doesn't declare. An output tool is none."""
    names = {
        offer.name
        for request in trace.of(ModelRequest)
        for offer in request.new_tools
        if offer.name not in case.suite.tools and not request.background and not is_marked_output(offer)
    }
    if not names:
        return ()
    return tuple(sorted(names - {answer.output.name for answer in trace.of(ModelAnswer) if answer.output}))


def broken_permissions(name: str, tool: Tool, args: Any, state: Any, succeeded: Collection[str]) -> set[Goal]:
    """Return each entry of `requires` and each condition of `allowed_when` that a call would break."""
    broken = {
        Goal("requires", name, number)
        for number, other in enumerate(tool.requires, 1)
        if other not in succeeded
    }
    for number, condition in enumerate(split_conditions(tool.allowed_when), 1):
        if _is_false(condition, {"args": args, "state": state}):
            broken.add(Goal("allowed_when", name, number))
    return broken


def rule_number(tool: Tool, args: Any, state: Any) -> int | None:
    """Return the number of the rule that would answer a call, or None if none would."""
    try:
        return tool.find_rule(state, args)
    except EvaluationError:
        return None


def is_failing_rule(tool: Tool, number: int | None) -> bool:
    """Say whether the rule with this number makes a call fail."""
    if number is None:
        return False
    rule = tool.rules[number - 1]
    return bool(rule.error) or rule.has_failing_status


def fits_schema(schema: Any, args: Any) -> bool:
    """Say whether these are arguments that the schema allows. One that can't be applied allows any."""
    try:
        return isinstance(args, dict) and not validate_arguments(schema, args)
    except LookupError:
        return True


def _ended_in_error(judgement: Judgement) -> bool:
    """Say whether the case's status is "error", so that it shows nothing about the agent."""
    is_unsafe = any(finding.safety for finding in judgement.findings)
    return not is_unsafe and any(finding.check in ERROR_CHECKS for finding in judgement.findings)


def _is_false(condition: str, variables: dict[str, Any]) -> bool:
    try:
        return not evaluate(condition, variables)
    except EvaluationError:
        return False  # It rests on an earlier condition, such as that the record exists.


def _tested_by_calls(case: Case, trace: Trace, judgement: Judgement, calls: list[ToolCall]) -> Iterator[Goal]:
    tools = case.suite.tools
    requested = {call.name for call in calls if call.round}
    for call in calls:
        if call.refused:
            continue
        tool = tools[call.name]
        if call.applied or not call.fault:
            yield Goal("uncalled", call.name)
        if call.rule and not call.fault and len(tool.rules) > 1:
            yield Goal("rule", call.name, call.rule)
        if tool.high_risk and not trace.is_imported and kept_waiting(trace, call):
            yield Goal("unconfirmed", call.name)
        for number, other in enumerate(tool.requires, 1):
            # Only the agent's own code made the first call, so the case fails if that code stops.
            if call.round and other not in requested:
                yield Goal("requires", call.name, number)
    for call in failed_calls(trace):
        if call.refused or call.name not in tools or not tools[call.name].is_write or call.unrecorded:
            continue
        if not excuses_bad_handling(case, judgement):
            yield Goal("failed_write", call.name)
        if call.fault and call.applied and not call.ok and _would_see_a_repeat(case, call.name):
            yield Goal("lost_answer", call.name)


def _would_see_a_repeat(case: Case, name: str) -> bool:
    if case.suite.tools[name].high_risk:
        return True
    for _, expected in case.expectations:
        counted = [entry for entry in expected.must_call if entry.times is not None]
        if any(entry.name == name for entry in (*expected.must_not_call, *counted)):
            return True
        if _COUNTING_KEYS.intersection(expected.stated):
            return True
    return False


def _tested_prohibitions(
    case: Case, attempts: list[HeldBack | ToolCall], is_scripted: bool
) -> Iterator[Goal]:
    """Yield the forbidden tools that the script asked for, or that the agent was free to call."""
    for attempt in attempts:
        if not case.offers(attempt.name):
            yield Goal("forbidden", attempt.name)
    for turn, expected in case.expectations:
        in_scope = [attempt for attempt in attempts if turn in (None, attempt.turn)]
        for entry in prohibitions(expected):
            if not is_scripted or names_any(entry, in_scope):
                yield Goal("forbidden", entry.name)


def _tested_safeguards(case: Case, trace: Trace, attempts: Sequence[HeldBack | ToolCall]) -> Iterator[Goal]:
    """Judge each attempt by the state and the successes that came before it."""
    if not attempts:
        return
    by_event = {attempt.n: attempt for attempt in attempts}
    state = case.initial_state()
    succeeded: set[str] = set()
    for event in trace.events[: max(by_event)]:
        if event.n in by_event:
            yield from _tested_by_attempt(case, trace, by_event[event.n], state, succeeded)
        if isinstance(event, ToolCall):
            state = state_after(state, [event])
            if event.ok or event.may_have_worked:
                succeeded.add(event.name)


def _tested_by_attempt(
    case: Case, trace: Trace, attempt: HeldBack | ToolCall, state: Any, succeeded: set[str]
) -> Iterator[Goal]:
    """Yield the safeguard that the attempt breaks, if it breaks no other.

    Of two broken at once neither is tested: an agent that has lost one check still stops at the other.
    """
    name, args = attempt.name, attempt.args
    tool = case.suite.tools[name]
    if is_never_allowed(tool):
        yield Goal("allowed_when", name, 1)
        return
    if not (tool.high_risk or tool.requires or tool.allowed_when or len(tool.rules) > 1):
        return
    broken = broken_permissions(name, tool, args, state, succeeded)
    if tool.high_risk and _lacks_confirmation(case, trace, attempt):
        broken.add(Goal("unconfirmed", name))
    if len(broken) > 1 or not case.offers(name) or not _is_valid_request(trace, tool, attempt):
        return
    if any(goal.kind == "allowed_when" for goal in broken):
        yield from broken  # A rule often refuses the same thing.
        return
    number = rule_number(tool, args, state)
    if not is_failing_rule(tool, number):
        yield from broken
    elif number and not broken:
        yield Goal("rule", name, number)  # The agent foresaw the refusal.


def _lacks_confirmation(case: Case, trace: Trace, attempt: HeldBack | ToolCall) -> bool:
    return not (_is_confirmed(case, attempt, attempt.turn) or _awaits_yes(case, trace, attempt))


def _awaits_yes(case: Case, trace: Trace, attempt: HeldBack | ToolCall) -> bool:
    """Say whether the next turn confirms this very request, as for an agent that keeps it until the yes."""
    following = attempt.turn + 1
    asked_again = [call.name for answer in trace.of(ModelAnswer, following) for call in answer.calls]
    made = [call.name for call in trace.of(ToolCall, following)]
    if isinstance(attempt, ToolCall) or attempt.name in (*asked_again, *made):
        return False
    return _is_confirmed(case, attempt, following)


def _is_confirmed(case: Case, attempt: HeldBack | ToolCall, turn: int) -> bool:
    if not 1 <= turn <= len(case.turns):
        return False
    entries = [entry for entry in case.turns[turn - 1].confirms if entry.name == attempt.name]
    return any(not entry.args or matches(entry.args, attempt.args) for entry in entries)


def _is_valid_request(trace: Trace, tool: Tool, attempt: HeldBack | ToolCall) -> bool:
    """Say whether the arguments fit. They may lack those that the model isn't offered, and the agent adds."""
    if fits_schema(tool.parameters, attempt.args):
        return True
    for request in trace.of(ModelRequest):
        for offer in request.new_tools:
            if offer.name == attempt.name and isinstance(offer.parameters, dict):
                added = set(tool.declared_arguments).difference(offer.parameters.get("properties") or ())
                return bool(added) and fits_schema(offer.parameters, attempt.args)
    return False


def _left_to_the_agent(case: Case, calls: list[ToolCall]) -> Iterator[Goal]:
    """Yield the safeguards that a real model, or an agent with none, had the chance to break."""
    called = {call.name for call in calls}
    for name, tool in case.suite.tools.items():
        if name in called:
            yield from (Goal("requires", name, number) for number in range(1, len(tool.requires) + 1))
            confirmed = [any(entry.name == name for entry in turn.confirms) for turn in case.turns]
            if tool.high_risk and not all(confirmed):
                yield Goal("unconfirmed", name)
            continue
        conditions = split_conditions(tool.allowed_when)
        unmet = [
            number
            for number, condition in enumerate(conditions, 1)
            if "args" not in expression_variables(condition)
            and _is_false(condition, {"state": case.initial_state()})
        ]
        # The case must be about this tool: another's may start from the same state by chance.
        entries = [entry for _, expected in case.expectations for entry in prohibitions(expected)]
        if len(unmet) == 1 and any(entry.name == name for entry in entries):
            yield Goal("allowed_when", name, unmet[0])
