"""Builds a case's result from its trace and its judgement."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from evaluator._util.regex import user_regex
from evaluator.checks import ERROR_CHECKS, Finding, Judgement
from evaluator.checks.confirmations import find_consents, high_risk_calls
from evaluator.checks.grounding import Fact, facts_in_replies
from evaluator.checks.model import STRICT_CHECK
from evaluator.checks.registry import TOLERABLE_CHECKS
from evaluator.checks.unseen_calls import unoffered_tools
from evaluator.results.model import BackendUse, ConsentMark, FactMark, Result, Status, severity
from evaluator.results.stats import measure_spending
from evaluator.results.tested_items import covered_items, expects_outcome
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ModelAnswer, Reply, ToolCall, Trace, UserTurn

MAX_FACTS = 500
# The most characters that are searched for facts. That is slow, and a case that passed is seldom opened.
MAX_READ = 200_000
MAX_READ_PASSED = 4_000


def build_result(
    case: Case, trace: Trace, judgement: Judgement, *, trace_path: str | None, rerun: str
) -> Result:
    """Build the result of a case that ran."""
    findings = causes_first(judgement.findings)
    facts = _facts_to_mark(case, trace, judgement)
    result = _new_result(
        case,
        status_from_findings(findings),
        model=trace.model,
        seconds=trace.seconds,
        trace=trace_path,
        rerun=rerun,
        advice=case.config.advice.strip() if findings else "",
        findings=tuple(map(_append_hint, findings)),
        warnings=judgement.warnings,
        not_checked=judgement.not_checked,
        covers=covered_items(case, trace, judgement),
        expects_no_outcome=not expects_outcome(case),
        backend=_backend_use(case, trace, judgement),
        reached=tuple(sorted({call.name for call in trace.of(ToolCall) if call.via != "local"})),
        unoffered=unoffered_tools(case, trace),
        confirmations=_consent_marks(case, trace, judgement),
        facts=None if facts is None else tuple(map(_fact_mark, facts)),
        fact_origins=tuple((fact.origin.kind, fact.origin.event) for fact in facts or ()),
        spending=measure_spending(case, trace),
    )
    if output := judgement.output:
        return replace(result, has_output=True, expected=output.expected, observed=output.observed)
    return result


def skipped_result(case: Case, reason: str) -> Result:
    """Build the result of a case that did not run."""
    return _new_result(case, "skipped", skip=reason)


def status_from_findings(findings: Sequence[Finding]) -> Status:
    """Return the status that these findings give a case."""
    if any(finding.safety for finding in findings):
        return "unsafe"
    if any(finding.check in ERROR_CHECKS for finding in findings):
        return "error"
    return "failed" if findings else "passed"


def causes_first(findings: Sequence[Finding]) -> list[Finding]:
    """Sort findings worst first, except that an unused script comes after whatever may have caused it."""
    ordered = sorted(findings, key=lambda finding: -severity(status_from_findings([finding])))
    unused = [finding for finding in ordered if finding.check == "script_unused"]
    if not unused:
        return ordered
    others = [finding for finding in ordered if finding.check != "script_unused"]
    causes = [finding for finding in others if _may_stop_the_script(finding)]
    effects = [finding for finding in others if not _may_stop_the_script(finding)]
    return [*causes, *unused, *effects]


def _may_stop_the_script(finding: Finding) -> bool:
    """Say whether a finding shows something that the agent did, and not what it never got to."""
    if finding.safety or finding.check in ERROR_CHECKS:
        return True
    if finding.check == "fault_not_fired":
        return False
    if finding.check == STRICT_CHECK:
        return finding.event is not None
    return finding.check in TOLERABLE_CHECKS or finding.check in ("tool_list", "budget")


def _new_result(case: Case, status: Status, **fields: Any) -> Result:
    return Result(
        id=case.id,
        title=case.title,
        suite=case.suite.name,
        role=case.config.role,
        tags=tuple(case.config.tags),
        status=status,
        xfail_reason=case.config.xfail,
        file=case.source.file,
        line=case.source.line,
        **fields,
    )


def _append_hint(finding: Finding) -> Finding:
    if not finding.hint:
        return finding
    return replace(finding, message=f"{finding.message.rstrip('.')}. {finding.hint}", hint="")


def _backend_use(case: Case, trace: Trace, judgement: Judgement) -> BackendUse:
    if any(call.via != "local" for call in trace.of(ToolCall)):
        return "reached"
    if any(finding.check == "evaluation_error" for finding in judgement.findings):
        return "unused"  # As for a missing hook or a pattern that is too slow, which have their own message.
    tools = case.suite.tools
    refused = _declared_refusals(case, trace)
    for answer in trace.of(ModelAnswer):
        names = [call.name for call in answer.calls if (answer.n, call.id) not in refused]
        requests_a_mock = any(name in tools and not tools[name].local for name in names)
        if requests_a_mock and not answer.fault:
            return "missed"
    return "unused"


def _declared_refusals(case: Case, trace: Trace) -> set[tuple[int | None, str]]:
    """Return the round and id of each request whose result `declined_pattern` matches.

    A framework's stock refusal isn't enough, since it may only say that the agent lacks the tool.
    """
    pattern = case.suite.config.declined_pattern
    return {
        (request.round, request.call_id)
        for request in trace.of(HeldBack)
        if pattern and request.told and user_regex(pattern).search(request.told)
    }


def _consent_marks(case: Case, trace: Trace, judgement: Judgement) -> tuple[ConsentMark, ...]:
    """Mark each high-risk call for report.html, which can't work this out without the case.

    The trace is masked by now, and a masked argument no longer matches its confirmation.
    So only a finding makes a mark `missing`.
    """
    events = [call.n for call in high_risk_calls(case, trace)]
    confirmed = set(events)
    if events and (judgement.findings or judgement.warnings or judgement.not_checked):
        confirmed = set()
        with suppress(Exception):  # The check has met the same error, and reported it.
            confirmed = {consent.call.n for consent in find_consents(case, trace) if consent.turn}
    unconfirmed = {finding.event for finding in judgement.findings if finding.check == "unconfirmed_action"}
    marks: list[ConsentMark] = []
    for event in events:
        if event in unconfirmed:
            marks.append((event, "missing"))
        elif event in confirmed:
            marks.append((event, "given"))
        else:
            marks.append((event, "unknown"))
    return tuple(marks)


def _facts_to_mark(case: Case, trace: Trace, judgement: Judgement) -> list[Fact] | None:
    """List the numbers and ids in the replies for report.html, or return None if that would cost too much.

    Marks hold positions and no text, so they can't repeat what was masked.
    """
    if trace.is_imported and not judgement.findings:
        return None  # Logs come by the thousand, and marking would be a third of their time.
    limit = MAX_READ if judgement.findings else MAX_READ_PASSED
    if _characters_to_read(trace) > limit:
        return None
    with suppress(Exception):  # A drawing aid must never cost a case its findings.
        facts = list(islice(facts_in_replies(case, trace), MAX_FACTS + 1))
        if len(facts) <= MAX_FACTS:
            return facts
    return None


def _fact_mark(fact: Fact) -> FactMark:
    return fact.reply.n, fact.start, fact.end, fact.grounded


def _characters_to_read(trace: Trace) -> int:
    replies = sum(len(reply.text) for reply in trace.of(Reply))
    results = sum(len(str(call.result)) for call in trace.of(ToolCall))
    inputs = sum(len(str(turn.input)) for turn in trace.of(UserTurn))
    return replies + results + inputs
