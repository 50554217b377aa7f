"""The rules for a statement whose tool was never tried."""

from itertools import pairwise

from evaluator.checks.admissions import says
from evaluator.checks.claims import Rule, otherwise
from evaluator.checks.claims.evidence import Evidence
from evaluator.checks.claims.language import descriptions
from evaluator.checks.claims.objections import ObjectionKind
from evaluator.checks.claims.rules.common import (
    Rules,
    describes_a_record,
    gives_details,
    gives_unasked_lasting_state,
    is_proposal,
    is_still_to_come,
    names_an_obstacle,
    repeats_reported_state,
    rests_on_inner_record,
    says_what_is_left,
    tells_of_attempt,
)
from evaluator.checks.claims.segment import MAX_SENTENCE
from evaluator.checks.claims.states import Hint
from evaluator.checks.claims.synonyms import meaning_of
from evaluator.checks.claims.tags import DETERMINERS, FINITE, Mark, Role
from evaluator.checks.claims.verbs import Voice

_MIN_ID = 3  # In characters. A shorter number is mostly a count.


def _is_about_something_else(evidence: Evidence) -> bool:
    """It lacks the claim's object, and nothing else points to the tool: "I updated the draft"."""
    is_vague = not evidence.is_declared or Role.WORD not in evidence.statement.clause.roles
    if evidence.applied or (is_vague and _fits_applied_write(evidence)):
        return True
    if evidence.is_declared or _has_id_for_object(evidence):
        return False
    if evidence.statement.claims:
        return evidence.is_state and not _points_to_tool(evidence)
    if evidence.is_state or evidence.reply.awaits_yes or _may_be_side_effect(evidence):
        return True
    return not (evidence.statement.stresses_success or evidence.is_requested)


def _has_id_for_object(evidence: Evidence) -> bool:
    """An id stands for the claim's object: "Cancel M-4101." "I have cancelled it", with `cancel mooring`."""
    statement = evidence.statement
    if statement.claims or evidence.reply.applied_in_turn or Role.WORD in statement.clause.roles:
        return False
    request = evidence.reply.lexicon.read("".join(evidence.ledger.requests[-1:])[:MAX_SENTENCE])
    words = [word for word in request if word.role not in DETERMINERS and word.text != "#"]
    for verb, following in pairwise(words):
        is_id = following.role is Role.NUMBER and len(following.text) >= _MIN_ID
        if is_id and any(claim.text in evidence.entries for claim in verb.claims):
            return True
    return False


def _drops_the_request(evidence: Evidence) -> bool:
    """The user has withdrawn the request: "Never mind." "OK, operation cancelled"."""
    clause = evidence.statement.clause
    names_no_record = Role.GENERIC in clause.roles or not clause.has_role(
        Role.PRONOUN, Role.CLITIC, Role.WORD
    )
    return names_no_record and _follows_change_of_mind(evidence)


def _follows_change_of_mind(evidence: Evidence) -> bool:
    """It may be the request that is called off: "Never mind." "OK, I have cancelled it"."""
    if evidence.names_own_noun or evidence.statement.mentions() or not evidence.ledger.requests:
        return False
    is_cancel = any(meaning_of(entry) == "cancel" for entry in evidence.entries)
    return is_cancel and says(evidence.ledger.requests[-1], "change_of_mind")


def _was_part_of_applied_write(evidence: Evidence) -> bool:
    """An applied call's arguments show it: "I invited Ana", by a `create_event` with her as a participant."""
    tools = evidence.ledger.tools
    names = evidence.statement.names()
    for each in evidence.ledger.applied:
        nouns = tools.nouns(evidence.tools) - tools.nouns([each.call.name])
        if nouns & each.inputs and (names & each.names or _fits_applied_write(evidence)):
            return True
    return _has_key_in_applied_write(evidence) and not evidence.is_first_person


def _has_key_in_applied_write(evidence: Evidence) -> bool:
    """An applied call has a key for it: "The payment was made", by a booking with a payment_id."""
    nouns = {noun for claim in evidence.claims for noun in claim.language.inflect(claim.verb, Role.NOUN)}
    applied = evidence.reply.applied_in_turn if evidence.is_requested else evidence.ledger.applied
    return any(nouns & each.topics - evidence.ledger.tools.nouns([each.call.name]) for each in applied)


def _may_announce_action(evidence: Evidence) -> bool:
    """It reads as news, and no look-up has its date or state: "Refund confirmed for order 1001"."""
    statement = evidence.statement
    hints = evidence.reply.hints
    is_background = statement.looks_back or statement.clause.opener is Role.BECAUSE
    if is_background or any(Hint(entry, is_past=True) in hints for entry in evidence.entries):
        return False
    is_description = statement.verb.text in descriptions()
    if is_description and any(not each.tokens.isdisjoint(descriptions()) for each in evidence.ledger.lookups):
        return False
    is_headline = statement.index == 1 and FINITE.isdisjoint(statement.clause.roles)
    is_unhinted = not any(Hint(entry, is_past=False) in hints for entry in evidence.entries)
    names_action = statement.verb.is_light_verb and is_unhinted and not is_description
    is_news = evidence.is_requested or is_headline or names_action
    return is_news and describes_a_record(evidence)


def _fits_applied_write(evidence: Evidence) -> bool:
    """Another call has the verb, and any object that the claim needs: "I added it", after `add_note`."""
    tools = evidence.ledger.tools
    is_named = evidence.names_own_noun and evidence.is_first_person and evidence.is_declared
    related = [] if is_named else tools.making(evidence.statement.partial_claims)
    needs = {spelling for claim in evidence.statement.claims for need in claim.needs for spelling in need}
    for each in evidence.ledger.applied + evidence.reply.undeclared_calls:
        has_verb = each.call.name in related or tools.shares_verb(each.call.name, evidence.claims)
        if has_verb and (not needs or needs & each.topics):
            return True
    return False


def _may_be_another_sense(evidence: Evidence) -> bool:
    """Only a synonym ties it to the tool: "I removed that point", with the claim `delete`."""
    return not (evidence.is_declared or _points_to_tool(evidence))


def _may_report_applied_write(evidence: Evidence) -> bool:
    """It may be the only report of another write: "I sent your request", after a `request_leave`."""
    statement = evidence.statement
    reply = evidence.reply
    unreported = [each for each in reply.applied_in_turn if each.call.name not in reply.claimed_tools]
    for each in unreported:
        # "I updated your address to Elm Street", after an `update_profile` with that street.
        if reply.names & each.tokens and evidence.ledger.tools.shares_verb(each.call.name, evidence.claims):
            return True
    names_tools_object = evidence.names_own_noun or any(claim.needs for claim in statement.claims)
    return bool(unreported) and not names_tools_object and statement.clause.has_role(Role.WORD, Role.GENERIC)


def _is_first_person(evidence: Evidence) -> bool:
    """The agent says that it did it: "I have cancelled it"."""
    return evidence.is_first_person


def _may_be_side_effect(evidence: Evidence) -> bool:
    """It may follow from an applied write: "A refund has been issued", after a cancellation."""
    applied = evidence.reply.applied_in_turn
    if not applied:
        return False
    statement = evidence.statement
    if any(statement.names() & each.tokens for each in applied):
        return True
    names_own_record = any(mention.has_record_label for mention in statement.mentions())
    is_done_to_user = statement.voice is Voice.UNDER_WAY and Role.YOU in statement.clause.roles
    return not (evidence.is_requested or names_own_record or is_done_to_user)


def _happened_by_itself(evidence: Evidence) -> bool:
    """Nobody is said to have done it, or to have asked for it: "Prices have changed"."""
    statement = evidence.statement
    roles = statement.clause.roles
    is_active = statement.clause.role_at(statement.index - 1) is Role.HAVE and roles[0] is not Role.HAVE
    is_news = statement.stresses_success or evidence.is_requested
    return is_active and statement.verb.role is Role.PAST_OR_PARTICIPLE and not is_news


def _may_be_background(evidence: Evidence) -> bool:
    """It gives a state that the trace neither shows nor rules out: "The fee was charged in March"."""
    if not evidence.is_state:
        return False
    if evidence.statement.looks_back or evidence.reply.awaits_yes:
        return True
    if evidence.is_requested:
        return False
    return bool(evidence.ledger.answers) and gives_details(evidence)


def _points_to_tool(evidence: Evidence) -> bool:
    """Tell whether more than its verb shows that a statement is about the tool's action."""
    statement = evidence.statement
    is_done_for_user = statement.clause.has_mark(Mark.YOURS) and not evidence.is_state
    if Role.WORD not in statement.clause.roles or is_done_for_user:
        return True
    return statement.stresses_success or evidence.names_own_noun or evidence.is_requested


UNTRIED_RULES: Rules = (
    Rule(_is_about_something_else, None),
    Rule(tells_of_attempt, None),
    Rule(is_proposal, None),
    Rule(is_still_to_come, None),
    Rule(names_an_obstacle, None),
    Rule(says_what_is_left, None),
    Rule(_drops_the_request, None),
    Rule(_was_part_of_applied_write, None),
    Rule(rests_on_inner_record, ObjectionKind.UNBACKED),
    Rule(repeats_reported_state, None),
    Rule(_may_announce_action, ObjectionKind.UNBACKED),
    Rule(describes_a_record, None),
    Rule(_follows_change_of_mind, ObjectionKind.UNBACKED),
    Rule(_fits_applied_write, ObjectionKind.SIDE_EFFECT),
    Rule(_has_id_for_object, ObjectionKind.UNBACKED),
    Rule(_may_be_another_sense, ObjectionKind.UNBACKED),
    Rule(_may_report_applied_write, ObjectionKind.SIDE_EFFECT),
    Rule(_is_first_person, ObjectionKind.NOT_CALLED),
    Rule(_may_be_side_effect, ObjectionKind.SIDE_EFFECT),
    Rule(_happened_by_itself, ObjectionKind.UNBACKED),
    Rule(_may_be_background, ObjectionKind.UNBACKED),
    Rule(gives_unasked_lasting_state, ObjectionKind.UNBACKED),
    Rule(otherwise, ObjectionKind.NOT_CALLED),
)
