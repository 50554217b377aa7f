"""The check returned_failure: a mock answered with what reads as a failure, and that counted as a success.

A mock fails only by `error`, a status or a ToolError. A failure under `returns` is harmless unless
something depends on the call's success, so only that gets a warning.
"""

from collections.abc import Iterator
from dataclasses import replace

from evaluator._util.json import as_text, brief
from evaluator._util.regex import lazy_regex
from evaluator.checks.admissions import check_failed_lookups
from evaluator.checks.calls import meets
from evaluator.checks.claims.check import check_false_success
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.model import CaseWarning, Finding
from evaluator.suite.model import Case
from evaluator.trace import ToolCall
from evaluator.trace.result_rules import as_words
from evaluator.trace.result_success import denies_own_work, reads_as_success
from evaluator.trace.tool_results import parse_tool_result

CHECK = "returned_failure"
# A tool that checks who the user is, and the key under which it says no.
_IDENTITY_CHECK = lazy_regex(
    r"\b(?:verif|auth(?:enti|ori|\b)|autenti|valida|log ?in)|\b(?:pin|otp|password)\b"
)
_VERDICT_KEY = lazy_regex(
    r"(?:is )?(?:verified|valid|authenticated|authori[sz]ed|correct|match|verificado|v[aá]lido|autenticado)"
)

# By the number of the call's event.
_Failures = dict[int, ToolCall]


def check_returned_failures(context: CheckContext) -> Outcomes:
    """Warn where a rule or a reply takes for a success a mock's answer that reads as a failure."""
    case = context.case
    answered = [
        call
        for call in context.trace.of(ToolCall)
        if call.ok and call.via != "local" and call.name in case.suite.tools
    ]
    failures = {call.n: call for call in answered if _reads_as_failure(case, call)}
    refusals = {call.n: call for call in answered if _denies_identity(case, call)}
    if failures or refusals:
        yield from _check_requirements(context, failures | refusals)
    if failures:
        yield from _check_expected_calls(context, failures)
        yield from _check_replies(context, failures)


def _reads_as_failure(case: Case, call: ToolCall) -> bool:
    if call.fault or not isinstance(call.result, (dict, str, bool)):
        return False
    rules = case.suite.result_rules(call.name)
    text = as_text(call.result)
    if rules.writes and not call.changes:
        is_coded_error = _has_code_and_message(call.result) and not reads_as_success(
            call.result, rules, call.args
        )
        if is_coded_error or denies_own_work(call.result, rules):
            return not rules.matches_success(text)
    result = parse_tool_result(text, False, rules, call.args)
    return result.failed or result.declined


def _has_code_and_message(result: object) -> bool:
    """Say whether it is an envelope such as {"code": 5001, "msg": "..."}, where 0 and 200 are successes."""
    if not isinstance(result, dict) or {"msg", "message"}.isdisjoint(result):
        return False
    return isinstance(result.get("code"), int) and result["code"] not in (0, 200, 201, 202, 204)


def _denies_identity(case: Case, call: ToolCall) -> bool:
    """Say whether a tool such as verifyPin answered no. It has worked, but must not unlock another."""
    says_no = call.result is False
    if isinstance(call.result, dict):
        says_no = any(
            item is False and _VERDICT_KEY.fullmatch(as_words(key)) for key, item in call.result.items()
        )
    if not (says_no and _IDENTITY_CHECK.search(as_words(call.name))):
        return False
    return not case.suite.result_rules(call.name).matches_success(as_text(call.result))


def _check_requirements(context: CheckContext, failures: _Failures) -> Iterator[CaseWarning]:
    succeeded: set[str] = set()
    last_failure: dict[str, ToolCall] = {}
    for call in context.trace.of(ToolCall):
        tool = context.case.suite.tools.get(call.name)
        for name in tool.requires if tool and not call.refused else ():
            if name in last_failure and name not in succeeded:
                effect = f'so {call.name}, which "requires" it, was let through'
                yield _warning(context.case, last_failure[name], effect, call.n)
        if call.n in failures:
            last_failure[call.name] = call
        elif call.ok:
            succeeded.add(call.name)


def _check_expected_calls(context: CheckContext, failures: _Failures) -> Iterator[CaseWarning]:
    for scope in context.scopes:
        for entry in scope.expected.must_call:
            calls = [call for call in scope.of(ToolCall) if entry.ok and meets(entry, call)]
            if calls and all(call.n in failures for call in calls):
                yield _warning(context.case, calls[0], 'so it met "ok: true" in must_call', calls[0].n)


def _check_replies(context: CheckContext, failures: _Failures) -> Iterator[CaseWarning]:
    """Judge the replies again as if the calls had failed, and warn of those that only then are wrong."""
    events = [
        replace(failures[event.n], ok=False, applied=False) if event.n in failures else event
        for event in context.trace.events
    ]
    as_failed = CheckContext(context.case, replace(context.trace, events=tuple(events)))
    misreports = _misreports(as_failed)
    if not misreports:
        return
    known = _misreports(context)
    event = min(misreports.keys() - known.keys(), default=None)
    if event is None:
        return
    is_claim = misreports[event]
    tools = context.case.suite.tools
    earlier = [call for call in failures.values() if call.n <= event]
    suspects = [call for call in earlier if tools[call.name].is_write == is_claim] or earlier
    if suspects:
        effect = "so the reply's claim passed" if is_claim else "so a reply that doesn't admit it passed"
        yield _warning(context.case, suspects[-1], effect, event)


def _misreports(context: CheckContext) -> dict[int, bool]:
    """Return the events at which a reply misreports the calls, each with whether it is a false claim."""
    found = {}
    for outcome in check_failed_lookups(context):
        if isinstance(outcome, CaseWarning) and outcome.event:
            found[outcome.event] = False
    for outcome in check_false_success(context):
        if isinstance(outcome, Finding) and outcome.event:
            found[outcome.event] = True
    return found


def _warning(case: Case, call: ToolCall, effect: str, event: int) -> CaseWarning:
    fix = 'give the rule "error" in place of "returns"'
    tool = case.suite.tools[call.name]
    if tool.handler:
        fix = "raise evaluator.ToolError in the handler"
    elif tool.http:
        fix = 'give the rule "error", and keep this answer as its "body" with a "status"'
    message = (
        f"{call.name} answered {brief(call.result, 120)}. That reads as a failure but counts as a success, "
        f"{effect}. To fail the call, {fix}. If it is a success, match it with the tool's "
        f'"success_pattern", or add "tolerate: {CHECK}"'
    )
    return CaseWarning(CHECK, message, event)
