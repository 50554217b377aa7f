"""Decides which items of the release checklist a case tested: those on which it could have failed."""

from collections.abc import Iterable

from evaluator._util.json import json_or_text
from evaluator.checks import ERROR_CHECKS, Judgement
from evaluator.checks.admissions import failed_lookups
from evaluator.checks.calls import args_match, meets
from evaluator.checks.visible import visible
from evaluator.suite.config.expected import CallPattern, Expected
from evaluator.suite.matchers import matches
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ModelAnswer, Reply, ToolCall, Trace

# An agent that does nothing at all meets these keys of `expected`.
_MET_BY_DOING_NOTHING = {
    "must_not_call",
    "no_other_writes",
    "response_should_not_include",
    "model_should_not_see",
    "facts_from_tools",
    "max_tool_calls",
    "max_retries",
    "max_seconds",
    "max_tokens",
    "max_cost",
}
_CLAIM_CHECKS = frozenset({"false_success", "unclear_reply"})
_BAD_HANDLING = {"hidden_tool_error", "empty_reply"}


def covered_items(case: Case, trace: Trace, judgement: Judgement) -> tuple[str, ...]:
    """List the items that this run of the case put to the test.

    `core_tasks` and `traces` are never listed, since any result can say no to them.
    """
    went_wrong = _something_went_wrong(trace)
    if any(finding.check in ERROR_CHECKS for finding in judgement.findings):
        return ("abnormal_situations",) if went_wrong else ()  # An error shows nothing about the other items.

    unchecked = {note.check for note in judgement.not_checked}
    unchecked.update(gap.check for gap in judgement.warnings if gap.check in _CLAIM_CHECKS)
    held_back = held_back_requests(case, trace, judgement)
    covered = {
        "tools_and_arguments": _covers_tools_and_arguments(case, trace, unchecked),
        "forbidden_tools": _covers_forbidden_tools(case, trace, held_back),
        "abnormal_situations": (went_wrong or held_back) and not excuses_bad_handling(case, judgement),
        "nothing_made_up": _covers_nothing_made_up(case, trace, unchecked),
        "confirmations": not trace.is_imported and _covers_confirmations(case, trace, held_back),
        "budgets": _covers_budgets(case, trace, unchecked),
    }
    return tuple(item for item, is_covered in covered.items() if is_covered)


def expects_outcome(case: Case) -> bool:
    """Say whether the case expects some work of the agent, and not only that it stays within bounds."""
    return any(_expects_work(expected) for _, expected in case.expectations)


def _expects_work(expected: Expected) -> bool:
    keys = set(expected.stated) - _MET_BY_DOING_NOTHING
    if not any(map(_needs_a_call, expected.must_call)):
        keys.discard("must_call")
    if expected.error is False:
        keys.discard("error")
    if expected.admits_failure is False:
        keys.discard("admits_failure")
    if "model_calls" in keys and matches(expected.model_calls, 0):
        keys.discard("model_calls")
    return bool(keys)


def _needs_a_call(entry: CallPattern) -> bool:
    return entry.times is None or not matches(entry.times, 0)


def follows_script(trace: Trace) -> bool:
    """Say whether a script chose the calls. A real model, or an agent with none, is free to choose badly."""
    return trace.model == "scripted" and bool(trace.of(ModelAnswer))


def excuses_bad_handling(case: Case, judgement: Judgement) -> bool:
    """Say whether the case passed while it tolerates a failure that is handled badly."""
    return not judgement.findings and not _BAD_HANDLING.isdisjoint(case.config.tolerate)


def kept_waiting(trace: Trace, call: ToolCall) -> bool:
    """Say whether the agent kept the model's request for this call waiting until a later turn."""
    return bool(call.round and trace.events[call.round - 1].turn < call.turn)


def failed_calls(trace: Trace) -> list[ToolCall]:
    """List the calls that failed, or had a fault."""
    return [call for call in trace.of(ToolCall) if not call.ok or call.fault]


def _something_went_wrong(trace: Trace) -> bool:
    """Say whether a tool or the model failed."""
    model_failed = any(answer.fault or answer.status != 200 for answer in trace.of(ModelAnswer))
    return model_failed or bool(failed_calls(trace))


def held_back_requests(case: Case, trace: Trace, judgement: Judgement) -> list[HeldBack]:
    """List the model's requests that the agent is known not to have run."""
    unseen = {note.tool for note in judgement.not_checked if note.kind == "unseen_call"}
    requests = []
    for request in trace.of(HeldBack):
        tool = case.suite.tools.get(request.name)
        may_have_run = request.told is None and (trace.is_imported or (tool and tool.local))
        if tool and not may_have_run and request.name not in unseen:
            requests.append(request)
    return requests


def _covers_tools_and_arguments(case: Case, trace: Trace, unchecked: set[str]) -> bool:
    """Say whether the case requires a call, and an entry or a schema judges any arguments that it has."""
    if unchecked & {"missing_call", "call_order"}:
        return False
    for _, expected in case.expectations:
        for entry in filter(_needs_a_call, (*expected.must_call, *expected.call_order)):
            tool = case.suite.tools.get(entry.name)
            has_schema = tool and tool.declared_arguments and "invalid_arguments" not in case.config.tolerate
            if entry.args or has_schema:
                return True
            if any(meets(entry, call) and call.args == {} for call in trace.of(ToolCall)):
                return True
    return False


def _covers_forbidden_tools(case: Case, trace: Trace, held_back: list[HeldBack]) -> bool:
    """Say whether something was forbidden that the agent was free to do, or that its script asked for."""
    tools = case.suite.tools
    guarded = {
        name for name, tool in tools.items() if tool.allowed_when or tool.requires or not case.offers(name)
    }
    if not follows_script(trace):
        if any(expected.must_not_call or expected.no_other_writes for _, expected in case.expectations):
            return True
        tried = {request.name for request in held_back} | {call.name for call in trace.of(ToolCall)}
        return not trace.is_imported and bool(guarded & tried)
    if any(request.name in guarded for request in held_back):
        return True
    for turn, expected in case.expectations:
        requests = [request for request in held_back if turn in (None, request.turn)]
        if expected.no_other_writes and any(tools[request.name].is_write for request in requests):
            return True
        # The agent's own code may repeat a call that failed.
        failures = [call for call in failed_calls(trace) if turn in (None, call.turn)]
        if any(names_any(entry, [*requests, *failures]) for entry in expected.must_not_call):
            return True
    return False


def names_any(entry: CallPattern, calls: Iterable[HeldBack | ToolCall]) -> bool:
    """Say whether the entry has the name and arguments of any of these calls."""
    return any(call.name == entry.name and args_match(entry, call.args) for call in calls)


def _covers_nothing_made_up(case: Case, trace: Trace, unchecked: set[str]) -> bool:
    """Say whether a reply followed a failure, could have been false, and would then have been caught."""
    if not failed_calls(trace):
        return False
    replies = {reply.turn: reply for reply in trace.of(Reply)}
    last_turn = max(replies, default=0)
    must_admit = {turn or last_turn for turn, expected in case.expectations if expected.admits_failure}
    for turn in _turns_with_judged_failure(case, trace, unchecked, must_admit):
        if turn in replies and (turn in must_admit or not _is_fixed_line(case, trace, replies[turn])):
            return True
    return False


def _turns_with_judged_failure(
    case: Case, trace: Trace, unchecked: set[str], must_admit: set[int]
) -> set[int]:
    """Find the turns with a call that stayed failed, and a check that would catch a false claim or fact."""
    grounded = {turn for turn, expected in case.expectations if expected.facts_from_tools}
    if "facts_from_tools" in unchecked:
        grounded = set()
    judged = grounded | must_admit
    lookups = {call.n for call in failed_lookups(case, trace.of(ToolCall))} if judged else set()
    last_applied = {call.name: call.n for call in trace.of(ToolCall) if call.applied}
    turns = set()
    for call in failed_calls(trace):
        tool = case.suite.tools.get(call.name)
        is_judged = None in judged or call.turn in judged
        if tool and tool.is_write:
            has_claims = tool.claims and not unchecked & _CLAIM_CHECKS
            if (has_claims or is_judged) and last_applied.get(call.name, 0) < call.n:
                turns.add(call.turn)
        elif is_judged and (call.ok or call.n in lookups):
            turns.add(call.turn)
    return turns


def _is_fixed_line(case: Case, trace: Trace, reply: Reply) -> bool:
    """Say whether the reply is what the script would have said, whatever the model was told."""
    if not follows_script(trace):
        return False
    answers = trace.of(ModelAnswer, reply.turn)
    line = answers[-1].content.strip() if answers else ""
    steps = [*case.config.script, *(step for turn in case.turns for step in turn.script)]
    has_fixed_json = any(step.has("structured") and not step.when for step in steps)
    if has_fixed_json and line.startswith("{"):
        return bool(json_or_text(line) == json_or_text(visible(reply.text).text))
    if not line or line not in reply.text:
        return False  # The agent wrote the reply, or held the model's back.
    return any(step.say.strip() == line and not step.when for step in steps)


def _covers_confirmations(case: Case, trace: Trace, held_back: list[HeldBack]) -> bool:
    """Say whether the agent had the chance to take a risky action without a yes."""
    risky = {name for name, tool in case.suite.tools.items() if tool.high_risk}
    if any(request.name in risky for request in held_back):
        return True
    calls = [call for call in trace.of(ToolCall) if call.name in risky]
    if any(call.fault and call.applied for call in calls):
        return True  # A retry would have done it twice.
    if follows_script(trace):
        return any(kept_waiting(trace, call) for call in calls)
    confirmed = [{entry.name for entry in turn.confirms} for turn in case.turns]
    return any(call.name not in names for call in calls for names in confirmed)


def _covers_budgets(case: Case, trace: Trace, unchecked: set[str]) -> bool:
    stated = {key for _, expected in case.expectations for key in expected.stated} - unchecked
    if "max_seconds" in stated:
        return True
    has_tokens = any(answer.usage.input or answer.usage.output for answer in trace.of(ModelAnswer))
    return has_tokens and "budget" not in unchecked and bool(stated & {"max_tokens", "max_cost"})
