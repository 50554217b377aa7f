"""Decides whether a statement is false, doubtful or fine.

The trace selects the list of rules. After a failed write, even vague words count as a false claim. If the
tool was never tried, only clear words do.
"""

from evaluator.checks.claims import first_match
from evaluator.checks.claims.evidence import Evidence
from evaluator.checks.claims.objections import Objection, explain
from evaluator.checks.claims.rules.applied import APPLIED_RULES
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
    return explain(kind, evidence) if kind else None
