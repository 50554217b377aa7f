"""One case's findings to its status."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evaluator.checks import ERROR_CHECKS
from evaluator.checks.finding import Finding, Judgement
from evaluator.checks.ids import EXPECTATION_CHECKS, INFRASTRUCTURE_ERRORS
from evaluator.results.checklist import coverage
from evaluator.results.diagnosis import NEVER_STARTED, with_hint
from evaluator.results.marks import consent_marks, fact_marks
from evaluator.results.model import BackendUse, Result, Status
from evaluator.results.spending import spending_of
from evaluator.suite.model import Case
from evaluator.trace import Command, ModelAnswer, Problem, ToolCall, Trace, UserTurn

_NEED_AN_AGENT = EXPECTATION_CHECKS | {"fault_not_fired"}
_STOPPED = "expectations: an error that isn't the agent's came first"


def status_of(findings: Sequence[Finding]) -> Status:
    if any(finding.safety for finding in findings):
        return "unsafe"
    if any(finding.check in ERROR_CHECKS for finding in findings):
        return "error"
    return "failed" if findings else "passed"


def _gravity(finding: Finding) -> tuple[bool, bool]:
    return not finding.safety, finding.check not in ERROR_CHECKS


def _described(case: Case, status: Status, **more: Any) -> Result:
    return Result(
        id=case.id,
        title=case.title,
        suite=case.suite.name,
        role=case.config.role,
        tags=tuple(case.config.tags),
        status=status,
        file=case.source.file,
        line=case.source.line,
        **more,
    )


def _without_noise(trace: Trace, judgement: Judgement) -> Judgement:
    """An agent that never started misses every expectation, which only buries the reason."""
    broke = any(problem.check == "agent_error" for problem in trace.of(Problem))
    if not broke or not all(isinstance(event, (UserTurn, Command, Problem)) for event in trace.events):
        return judgement
    kept = tuple(each for each in judgement.findings if each.safety or each.check not in _NEED_AN_AGENT)
    return replace(judgement, findings=kept, not_checked=(*judgement.not_checked, NEVER_STARTED))


def _without_blame(trace: Trace, judgement: Judgement) -> Judgement:
    """What an agent missed, or wrote to stderr, says nothing once it was stopped. An overspend stands."""
    problems = {each.n: each for each in trace.of(Problem) if each.check in INFRASTRUCTURE_ERRORS}
    stops = [
        each for each in judgement.findings if each.check in INFRASTRUCTURE_ERRORS and each.event in problems
    ]
    if not stops:
        return judgement
    kept = tuple(
        replace(each, message=each.message.partition(" (stderr: ")[0]) if each in stops else each
        for each in judgement.findings
        if each.safety or each.check == "budget" or each.check not in _NEED_AN_AGENT
    )
    left_out = (_STOPPED,) if len(kept) < len(judgement.findings) else ()
    return replace(judgement, findings=kept, not_checked=(*judgement.not_checked, *left_out))


def _backend_use(case: Case, trace: Trace) -> BackendUse:
    if any(call.via != "local" for call in trace.of(ToolCall)):
        return "reached"
    requested = {call.name for answer in trace.of(ModelAnswer) if not answer.fault for call in answer.calls}
    tools = case.suite.tools
    return "missed" if any(name in tools and not tools[name].local for name in requested) else "unused"


def build_result(
    case: Case, trace: Trace, judgement: Judgement, *, trace_path: str | None, rerun: str
) -> Result:
    """The findings are put gravest first, so the first one explains the status."""
    judgement = _without_blame(trace, _without_noise(trace, judgement))
    output = judgement.output
    return _described(
        case,
        status_of(judgement.findings),
        model=trace.model,
        seconds=trace.seconds,
        trace=trace_path,
        rerun=rerun,
        advice=case.config.advice.strip() if judgement.findings else "",
        findings=tuple(sorted(map(with_hint, judgement.findings), key=_gravity)),
        not_checked=judgement.not_checked,
        covers=coverage(case, trace, judgement),
        backend=_backend_use(case, trace),
        reached=tuple(sorted({call.name for call in trace.of(ToolCall) if call.via != "local"})),
        confirmations=consent_marks(case, trace, judgement),
        facts=fact_marks(case, trace, judgement),
        spending=spending_of(case, trace),
        has_output=output is not None,
        expected=output.expected if output else None,
        observed=output.observed if output else None,
    )


def skipped_result(case: Case, reason: str) -> Result:
    return _described(case, "skipped", skip=reason)
