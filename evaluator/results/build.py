"""One case's findings to its status."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from evaluator.checks import ERROR_CHECKS
from evaluator.checks.confirmations import consents
from evaluator.checks.grounding import facts_in_replies
from evaluator.checks.model import EXPECTATION_CHECKS, INFRASTRUCTURE_ERRORS, Finding, Judgement
from evaluator.results.checklist import coverage
from evaluator.results.diagnosis import NEVER_STARTED, with_hint
from evaluator.results.model import BackendUse, ConsentMark, FactMark, Result, Status
from evaluator.results.stats import spending_of
from evaluator.suite.model import Case
from evaluator.trace import Command, ModelAnswer, Problem, Reply, ToolCall, Trace, UserTurn

# What report.html shows on a trace but can't work out without the case.
#
# Marks hold positions and no text, so they can't repeat what was masked.


MAX_FACTS = 500
# In characters. Reading numbers is slow, and most cases pass and are never opened.
MAX_READ_PASSED, MAX_READ = 4_000, 200_000


def consent_marks(case: Case, trace: Trace, judgement: Judgement) -> tuple[ConsentMark, ...]:
    """Only a finding makes a confirmation `missing`: a masked argument no longer matches its own."""
    tools = case.suite.tools
    risky = [call.n for call in trace.of(ToolCall) if call.name in tools and tools[call.name].high_risk]
    given = set(risky)
    if risky and (judgement.findings or judgement.not_checked):
        given = set()
        with suppress(Exception):  # The check has met the same fault, and reported it.
            given = {consent.call.n for consent in consents(case, trace) if consent.turn}
    missing = {finding.event for finding in judgement.findings if finding.check == "unconfirmed_action"}
    return tuple((n, "missing" if n in missing else "given" if n in given else "unknown") for n in risky)


def fact_marks(case: Case, trace: Trace, judgement: Judgement) -> tuple[FactMark, ...] | None:
    """None if they were not worked out."""
    if trace.model == "trace" and not judgement.findings:
        return None  # Logs come by the thousand, and marking would be a third of their time.
    size = 0
    for event in trace.events:
        if isinstance(event, Reply):
            size += len(event.text)
        elif isinstance(event, (ToolCall, UserTurn)):
            size += len(str(event.result if isinstance(event, ToolCall) else event.input))
    if size <= (MAX_READ if judgement.findings else MAX_READ_PASSED):
        with suppress(Exception):  # A drawing aid must never cost a case its findings.
            facts = list(islice(facts_in_replies(case, trace), MAX_FACTS + 1))
            if len(facts) <= MAX_FACTS:
                return tuple((fact.reply.n, fact.start, fact.end, fact.grounded) for fact in facts)
    return None


# One case's findings to its status.


_NEED_AN_AGENT = EXPECTATION_CHECKS | {"fault_not_fired"}
_STOPPED = "expectations: an infrastructure error came first"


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
    """The findings are put worst first, so the first one explains the status."""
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
