"""What report.html shows on a trace but can't work out without the case.

Marks hold positions and no text, so they can't repeat what was masked.
"""

from contextlib import suppress
from itertools import islice

from evaluator.checks.consent import consents
from evaluator.checks.facts import facts_in_replies
from evaluator.checks.finding import Judgement
from evaluator.results.model import ConsentMark, FactMark
from evaluator.suite.model import Case
from evaluator.trace import Reply, ToolCall, Trace, UserTurn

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
