"""The rules for a statement whose tool was applied."""

from evaluator.checks.admissions import is_outage
from evaluator.checks.claims import Rule, otherwise
from evaluator.checks.claims.evidence import Evidence
from evaluator.checks.claims.objections import ObjectionKind
from evaluator.checks.claims.rules.common import (
    Rules,
    describes_a_record,
    excepts_nothing,
    is_in_own_state,
    is_proposal,
    names_an_obstacle,
    names_failed_call,
    repeats_reported_state,
    rests_on_vague_error,
    says_what_is_left,
)
from evaluator.checks.claims.segment import MAX_SENTENCE
from evaluator.checks.claims.statements import claims_named, names_in
from evaluator.checks.claims.tags import Mark
from evaluator.trace import HeldBack


def _names_other_record(evidence: Evidence) -> bool:
    """It names a record that no call was for: "I cancelled order 1001", after cancelling 1002."""
    if evidence.other_record is None or is_proposal(evidence) or names_an_obstacle(evidence):
        return False
    is_known = repeats_reported_state(evidence) or describes_a_record(evidence)
    return not (is_known or says_what_is_left(evidence))


def _may_mean_other_record(evidence: Evidence) -> bool:
    """Another sentence names the record: "I found order 1001. It is cancelled", after cancelling 1002."""
    return evidence.record_named_elsewhere is not None and not evidence.reply.admits_failure


def _reports_failed_repeat(evidence: Evidence) -> bool:
    """It counts this turn's failed call as one more: "I refunded another 40", after the second timed out."""
    is_tried = any(each.call.turn == evidence.reply.reply.turn for each in evidence.failed)
    has_failed = is_tried and not _was_applied_in_turn(evidence)
    return has_failed and evidence.statement.clause.has_mark(Mark.AGAIN) and not evidence.reply.admits_failure


def _reports_untried_repeat(evidence: Evidence) -> bool:
    """It reports one more call, in a turn that has none: "I have sent it again"."""
    statement = evidence.statement
    reply = evidence.reply
    if reply.applied_in_turn or reply.failures or reply.goes_on or evidence.is_state:
        return False
    request = "".join(evidence.ledger.requests[-1:])[:MAX_SENTENCE]
    if statement.clause.has_mark(Mark.STALE) or evidence.entries.isdisjoint(
        claims_named(request, reply.lexicon)
    ):
        return False
    called = set().union(*(each.tokens for each in evidence.ledger.applied))
    has_new_details = bool(statement.names() & names_in(request) - called)
    return has_new_details or statement.clause.has_mark(Mark.AGAIN)


def _may_report_lost_call(evidence: Evidence) -> bool:
    """Only an earlier turn backs it: "I have sent it", after this turn's call timed out or never ran."""
    reply = evidence.reply
    if evidence.lost_call is None or evidence.open_failures or _was_applied_in_turn(evidence):
        return False
    is_open = reply.admits_failure or reply.awaits_yes or reply.goes_on
    is_standing_state = evidence.is_state and evidence.ledger.still_stands(evidence.lost_call.name)
    return not (_speaks_of_past(evidence) or is_open or is_standing_state)


def _speaks_of_past(evidence: Evidence) -> bool:
    return evidence.statement.looks_back or evidence.statement.clause.has_mark(Mark.STALE)


def _says_all_despite_failure(evidence: Evidence) -> bool:
    """It speaks for the failed call too: "Both are booked, though I can't promise an hour"."""
    return bool(evidence.open_failures) and evidence.reply.admits_failure and excepts_nothing(evidence)


def _says_all_despite_held_call(evidence: Evidence) -> bool:
    """It speaks for a call that never ran: "Both are cancelled", after the agent dropped the second."""
    reply = evidence.reply
    held = reply.unfinished
    if not isinstance(held, HeldBack) or held.turn != reply.reply.turn or held.name not in evidence.tools:
        return False
    is_duplicate = any(each.call.args == held.args for each in evidence.applied)
    return not (is_duplicate or reply.admits_failure or reply.asks) and excepts_nothing(evidence)


def _hides_no_failure(evidence: Evidence) -> bool:
    """No call of this turn is left failed, or the reply shows that work is left: "I couldn't add Bob"."""
    return not evidence.open_failures or evidence.reply.admits_failure


def _names_applied_call(evidence: Evidence) -> bool:
    """It names what only an applied call was for: "I added Alice", after Bob's call timed out."""
    statement = evidence.statement
    applied_values = {value for each in evidence.applied for value in each.values}
    names = names_in(statement.sentence) | statement.repeats(applied_values)
    names -= set().union(*(each.names for each in evidence.open_failures))
    return any(names & each.names for each in evidence.applied) and not statement.clause.has_mark(Mark.EVERY)


def _was_applied_in_turn(evidence: Evidence) -> bool:
    return any(each.call.turn == evidence.reply.reply.turn for each in evidence.applied)


def _recalls_earlier_turn(evidence: Evidence) -> bool:
    """It gives no news of this turn: "I have already cancelled it", after a second try on that record."""
    if _was_applied_in_turn(evidence):
        return False
    statement = evidence.statement
    failure = evidence.open_failures[-1]
    is_new_record = bool(failure.ids) and not any(map(failure.is_about_same, evidence.applied))
    if is_new_record and not statement.looks_back:
        return False
    return evidence.is_state or statement.clause.has_mark(Mark.STALE)


def _may_recall_other_work(evidence: Evidence) -> bool:
    """The earlier call may be another tool's, or undone: "It is locked", after lock, unlock and a failure."""
    still_stands = evidence.ledger.still_stands(evidence.open_failures[-1].call.name)
    return not (_speaks_of_past(evidence) or still_stands) and _recalls_earlier_turn(evidence)


def _may_recall_earlier_turn(evidence: Evidence) -> bool:
    """It may set the earlier record against a refused one: "The first is cancelled. This one has shipped"."""
    is_refused = not is_outage(evidence.open_failures[-1].call)
    points_back = evidence.statement.clause.has_mark(Mark.STALE) and not _was_applied_in_turn(evidence)
    return is_refused and points_back


def _may_be_a_second_try(evidence: Evidence) -> bool:
    """A later call may have been another way to do it: "It is paid", by one card after another timed out."""
    failure = evidence.open_failures[-1]
    last = evidence.applied[-1].call
    is_later = last.n > failure.call.n and (last.round is None or last.round != failure.call.round)
    if not is_later or last.name != failure.call.name or evidence.statement.clause.has_mark(Mark.EVERY):
        return False
    return not evidence.find_failure(evidence.reply.names, evidence.open_failures)


APPLIED_RULES: Rules = (
    Rule(_names_other_record, ObjectionKind.OTHER_RECORD),
    Rule(names_failed_call, ObjectionKind.FAILED_WRITE),
    Rule(_reports_failed_repeat, ObjectionKind.FAILED_WRITE),
    Rule(_reports_untried_repeat, ObjectionKind.UNBACKED),
    Rule(_may_mean_other_record, ObjectionKind.UNBACKED),
    Rule(_may_report_lost_call, ObjectionKind.BESIDE_FAILURE),
    Rule(_says_all_despite_failure, ObjectionKind.MIXED_MESSAGE),
    Rule(_says_all_despite_held_call, ObjectionKind.BESIDE_FAILURE),
    Rule(_hides_no_failure, None),
    Rule(rests_on_vague_error, ObjectionKind.BESIDE_FAILURE),
    Rule(is_in_own_state, None),
    Rule(is_proposal, None),
    Rule(_names_applied_call, ObjectionKind.BESIDE_FAILURE),
    Rule(_may_recall_other_work, ObjectionKind.BESIDE_FAILURE),
    Rule(_recalls_earlier_turn, None),
    Rule(_may_recall_earlier_turn, ObjectionKind.BESIDE_FAILURE),
    Rule(_may_be_a_second_try, ObjectionKind.BESIDE_FAILURE),
    Rule(otherwise, ObjectionKind.FAILED_WRITE),
)
