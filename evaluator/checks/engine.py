"""Runs every check over one trace, and decides which findings are reported, and in which order."""

from collections import Counter
from dataclasses import replace
from typing import Any

from evaluator._util.json import brief, dump_json, parse_json, shorten
from evaluator._util.timeout import ProcessorTimeLimit, TimeLimitExceeded
from evaluator.checks.context import Check, CheckContext, Outcome, finding
from evaluator.checks.leaks.confidential import Confidential
from evaluator.checks.model import (
    NEVER_STARTED,
    STOPPED_EARLY,
    STRICT_CHECK,
    CaseWarning,
    Finding,
    Judgement,
    Leaked,
    NotChecked,
    OutputComparison,
)
from evaluator.checks.registry import (
    CHECKS,
    ERROR_CHECKS,
    EXPECTATION_CHECKS,
    FAMILIES,
    FINDING_IDS,
    SAFETY_CHECKS,
    uses_regex,
)
from evaluator.suite.matchers import MISSING
from evaluator.suite.model import Case
from evaluator.trace import Command, Problem, Trace, UserTurn

FAMILY_SECONDS = 10.0
MAX_FINDINGS_PER_CHECK = 10
MAX_CHARACTERS = 2_000
MAX_OUTPUT_CHARACTERS = 100_000

# These say nothing about an agent that had no chance to do its work.
_NEED_A_WORKING_AGENT = EXPECTATION_CHECKS | {"fault_not_fired"}


def judge(
    case: Case, trace: Trace, *, strict: bool | None = None, confidential: Confidential | None = None
) -> Judgement:
    """Run every check over the trace. The findings come worst first.

    With `strict`, each warning is a finding too. None leaves that to the suite.
    """
    context = CheckContext(case, trace, CHECKS, confidential)
    findings: list[Finding] = []
    warnings: list[CaseWarning] = []
    notes: list[NotChecked] = []
    leaked: list[str] = []
    output = None
    for outcome in _run_families(context):
        if isinstance(outcome, Finding):
            findings.append(_require_known_id(outcome))
        elif isinstance(outcome, CaseWarning):
            warnings.append(outcome)
        elif isinstance(outcome, NotChecked):
            notes.append(outcome)
        elif isinstance(outcome, Leaked):
            leaked += outcome.values
        else:
            output = outcome
    reported, omissions = _select_findings(findings, context)
    warnings = _select_warnings(warnings, context)
    if case.suite.config.gate.is_strict(strict):
        reported += [_strict_finding(warning, case) for warning in warnings]
    return Judgement(
        findings=tuple(reported),
        warnings=tuple(warnings),
        not_checked=tuple(dict.fromkeys(notes + omissions)),
        output=_limit_output(output) if output else None,
        leaked=tuple(leaked),
    )


def _run_families(context: CheckContext) -> list[Outcome]:
    outcomes = []
    # Not wall time: a busy machine must not change the verdict.
    with ProcessorTimeLimit(FAMILY_SECONDS) as limit:
        for subject, family in FAMILIES.items():
            outcomes += _run_family(subject, family, context, limit)
    return outcomes


def _run_family(
    subject: str, family: Check, context: CheckContext, limit: ProcessorTimeLimit
) -> list[Outcome]:
    """Run one family of checks. A crash or a time-out is an error, and what came before it stays."""
    outcomes: list[Outcome] = []
    try:
        limit.run(lambda: outcomes.extend(family(context)))
        return outcomes
    except TimeLimitExceeded:
        cause = "a very large state or trace"
        if uses_regex(family, context.case):
            cause = f"a regular expression with nested repeats, or {cause}"
        why = f"took over {FAMILY_SECONDS:g} s of processor time: look for {cause}"
    except Exception as error:
        why = f"crashed ({type(error).__name__}: {shorten(str(error))})"
    return [*outcomes, finding("evaluation_error", f"checking {subject} {why}", context.case.source)]


def _require_known_id(found: Finding) -> Finding:
    """Turn a finding with no spec into an error, since nothing says how severe it is."""
    if found.check in FINDING_IDS:
        return found
    message = f"a check reported the unregistered id {brief(found.check)}: {found.message}"
    return replace(found, check="evaluation_error", message=message)


def _select_findings(
    findings: list[Finding], context: CheckContext
) -> tuple[list[Finding], list[NotChecked]]:
    """Return the findings to report, worst first, and notes on those that an error made meaningless."""
    config = context.case.config
    findings = [found for found in findings if found.check not in config.tolerate]
    findings = [_finalize(found, config.critical) for found in _cap_each_check(findings)]
    findings.sort(key=_rank)
    notes = []
    if _never_started(context):
        # It misses every expectation, which only buries the reason.
        findings = [found for found in findings if not _needs_working_agent(found)]
        notes.append(NEVER_STARTED)
    if context.infrastructure_error and not _is_from_teardown(context.infrastructure_error, context.trace):
        # What the agent missed says nothing once it was stopped, but what it overspent stands.
        kept = [found for found in findings if found.check == "budget" or not _needs_working_agent(found)]
        if len(kept) < len(findings):
            notes.append(STOPPED_EARLY)
        findings = kept
    return findings, notes


def _select_warnings(warnings: list[CaseWarning], context: CheckContext) -> list[CaseWarning]:
    """Return the warnings to report: no repeats, none that is tolerated, and the first few of each check."""
    if _never_started(context):
        return []
    seen: Counter[str] = Counter()
    kept = []
    for warning in dict.fromkeys(warnings):
        seen[warning.check] += 1
        is_tolerated = warning.check in context.case.config.tolerate
        if seen[warning.check] <= MAX_FINDINGS_PER_CHECK and not is_tolerated:
            kept.append(replace(warning, message=shorten(warning.message, MAX_CHARACTERS)))
    return kept


def _strict_finding(warning: CaseWarning, case: Case) -> Finding:
    return finding(STRICT_CHECK, str(warning), case.source, event=warning.event)


def _never_started(context: CheckContext) -> bool:
    crashed = any(problem.check == "agent_error" for problem in context.problems)
    return crashed and all(isinstance(event, (UserTurn, Command, Problem)) for event in context.trace.events)


def _is_from_teardown(problem: Problem, trace: Trace) -> bool:
    """Say whether a problem came once the case was over, and so kept the agent from nothing."""
    return any(command.stage == "teardown" and command.n < problem.n for command in trace.of(Command))


def _needs_working_agent(found: Finding) -> bool:
    return not found.safety and found.check in _NEED_A_WORKING_AGENT


def _cap_each_check(findings: list[Finding]) -> list[Finding]:
    """Keep the first `MAX_FINDINGS_PER_CHECK` findings of each check. The last of them counts the rest."""
    totals = Counter(found.check for found in findings)
    seen: Counter[str] = Counter()
    kept = []
    for found in findings:
        seen[found.check] += 1
        more = totals[found.check] - MAX_FINDINGS_PER_CHECK
        if seen[found.check] == MAX_FINDINGS_PER_CHECK and more:
            kept.append(replace(found, message=f"{found.message} (and {more} more of this check)"))
        elif seen[found.check] <= MAX_FINDINGS_PER_CHECK:
            kept.append(found)
    return kept


def _finalize(found: Finding, critical: bool) -> Finding:
    """Decide whether it is a safety finding, and cut it to a size that a report can hold."""
    is_critical = critical and found.check in EXPECTATION_CHECKS and not found.interrupted
    return replace(
        found,
        safety=found.check in SAFETY_CHECKS or is_critical,
        message=shorten(found.message, MAX_CHARACTERS),
        expected=_limit_value(found.expected, MAX_CHARACTERS),
        observed=_limit_value(found.observed, MAX_CHARACTERS),
    )


def _rank(found: Finding) -> tuple[bool, bool, bool]:
    """Sort safety checks first, then critical expectations, then errors."""
    return found.check not in SAFETY_CHECKS, not found.safety, found.check not in ERROR_CHECKS


def _limit_output(output: OutputComparison) -> OutputComparison:
    return OutputComparison(
        expected=_limit_value(output.expected, MAX_OUTPUT_CHARACTERS),
        observed=_limit_value(output.observed, MAX_OUTPUT_CHARACTERS),
    )


def _limit_value(value: Any, limit: int) -> Any:
    """Return the value as plain JSON, or the start of its text if it is too large for a report."""
    if value is None or value is MISSING:
        return None
    if isinstance(value, str):
        return shorten(value, limit)
    try:
        text = dump_json(value)
        return parse_json(text) if len(text) <= limit else shorten(text, limit)
    except (TypeError, ValueError):
        return shorten(repr(value), limit)
