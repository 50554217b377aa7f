"""Decides whether a statement is false, doubtful or fine.

The trace selects the list of rules. After a failed write, even vague words count as a false claim. If the
tool was never tried, only clear words do.
"""

from evaluator.checks.claims import first_match
from evaluator.checks.claims.evidence import Evidence
from evaluator.checks.claims.objections import Objection, ObjectionKind, explain
from evaluator.checks.claims.rules.applied import APPLIED_RULES
from evaluator.checks.claims.rules.common import is_proposal, repeats_reported_state
from evaluator.checks.claims.rules.failed import FAILED_RULES
from evaluator.checks.claims.rules.undeclared import UNDECLARED_RULES
from evaluator.checks.claims.rules.untried import UNTRIED_RULES


def judge_statement(evidence: Evidence) -> Objection | None:
    """Return what is wrong with a statement, or None if it is true or claims nothing."""
    statement = evidence.statement
    if statement.claims and evidence.applied:
        rules = APPLIED_RULES
    elif statement.claims and evidence.failed:
        rules = FAILED_RULES
    elif evidence.reply.unfinished and not statement.claims:
        rules = UNDECLARED_RULES
    else:
        rules = UNTRIED_RULES
    kind = first_match(rules, evidence).outcome
    is_news = evidence.is_first_person or statement.stresses_success
    is_false = kind is not None and kind.blocks
    if rules is UNTRIED_RULES and not is_false and evidence.reply.failures and is_news:
        # Another tool's verb may report the failed write: "I refunded it", after `send_money` timed out.
        kind = first_match(UNDECLARED_RULES, evidence).outcome or kind
    if kind is None and rules is APPLIED_RULES:
        return _judge_other_objects(evidence)
    return explain(kind, evidence) if kind else None


def _judge_other_objects(evidence: Evidence) -> Objection | None:
    """Doubt an object whose own tool was never tried: "I froze the card and the account", after one call."""
    if len(evidence.statement.claims) < 2:
        return None
    for statement in evidence.statement.split_by_object():
        part = Evidence(statement, evidence.reply)
        if not (part.applied or part.failed or is_proposal(part) or repeats_reported_state(part)):
            return explain(ObjectionKind.SIDE_EFFECT, part)
    return None
