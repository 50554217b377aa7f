"""The tests that several lists of rules share."""

from itertools import dropwhile, takewhile

from evaluator.checks.admissions import says, without_denials
from evaluator.checks.claims import Rule
from evaluator.checks.claims.evidence import Evidence
from evaluator.checks.claims.language import descriptions, phrase_pattern
from evaluator.checks.claims.objections import ObjectionKind
from evaluator.checks.claims.records import CallRecord, find_other_record
from evaluator.checks.claims.statements import claims_named
from evaluator.checks.claims.states import Hint
from evaluator.checks.claims.tags import FINITE, THINGS, Mark, Role
from evaluator.checks.claims.verbs import Voice

Rules = tuple[Rule[Evidence, ObjectionKind | None], ...]

_TELLS_OF_EVENT = frozenset({Role.WAS, Role.BEEN, Role.HAVE, Role.REFLEXIVE})


def is_proposal(evidence: Evidence) -> bool:
    """It is a line of a plan that awaits a yes: "Cabin: upgraded. Shall I proceed?"."""
    statement = evidence.statement
    is_fragment = evidence.is_state and FINITE.isdisjoint(statement.clause.roles)
    return (is_fragment or statement.voice is Voice.UNDER_WAY) and evidence.reply.awaits_yes


def is_still_to_come(evidence: Evidence) -> bool:
    """The turn isn't over: "I'm cancelling it", before a pause for approval."""
    return evidence.statement.voice is Voice.UNDER_WAY and evidence.reply.goes_on


def names_an_obstacle(evidence: Evidence) -> bool:
    """A verb like "book" says what stands in the way: "That slot is booked", "Sorry, the shop is closed"."""
    statement = evidence.statement
    clause = statement.clause
    if not clause.has_mark(Mark.TAKEN) or evidence.is_first_person or statement.stresses_success:
        return False
    if clause.has_mark(Mark.YOURS) or (clause.opener is Role.BUT and evidence.reply.admits_failure):
        return False
    if clause.has_mark(Mark.POINTING):
        return True
    if FINITE.isdisjoint(clause.roles) and clause.role_at(statement.index + 1) is Role.PREPOSITION:
        return False  # "Booked for Thursday at noon."
    rest = list(dropwhile(lambda word: word.role is not Role.BUT, statement.sentence_words))
    roles = [word.role for word in rest]
    if rest and rest[-1].mark is Mark.VACANT:
        # "But 11:00 is free" and "pero la de al lado" offer another. "But parking is not free" doesn't.
        are_numbered = Role.NUMBER in roles and Role.NUMBER in clause.roles
        offers_another = are_numbered or roles[1:3] == [Role.DEFINITE, Role.PREPOSITION]
        if Role.NOT in roles and Role.WORD in roles:
            return False
        if offers_another:
            return evidence.is_state
    return evidence.is_state and (evidence.reply.admits_failure or says(statement.sentence, "regret"))


def tells_of_attempt(evidence: Evidence) -> bool:
    """It tells of a try, and then of its failure: "I submitted the payment, but the bank timed out"."""
    statement = evidence.statement
    reply = evidence.reply
    if not reply.failures or evidence.is_state or Role.SUCCESS in statement.clause.roles:
        return False
    start, sequel = statement.split_sentence()
    if not (says(start, "attempt") and says(without_denials(sequel), "setback")):
        return False
    failed = {claim for each in reply.failures for claim in evidence.ledger.tools.claims[each.call.name]}
    is_about_other_work = not failed.issuperset(claims_named(sequel, reply.lexicon))
    return not (is_about_other_work or says(sequel, "by_product"))


def _gives_lasting_state(evidence: Evidence) -> bool:
    """It says what still holds: "It is still booked", unlike the event in "It was still booked in time"."""
    statement = evidence.statement
    before_verb = statement.clause.words[: statement.index]
    if evidence.is_first_person or statement.stresses_success or statement.voice is Voice.UNDER_WAY:
        return False
    if any(word.role in _TELLS_OF_EVENT for word in before_verb):
        return False
    is_held_back = any(name in evidence.ledger.held_back for name in evidence.tools)
    return not is_held_back and any(word.mark is Mark.UNCHANGED for word in before_verb)


def says_what_is_left(evidence: Evidence) -> bool:
    """It sets that against other work, done or not: "I couldn't cancel it. It is still booked"."""
    if not _gives_lasting_state(evidence):
        return False
    reply = evidence.reply
    if evidence.is_requested:  # "Cancel the visit that I booked" names the action too.
        return bool(reply.failures) and reply.admits_failure
    return bool(reply.applied_in_turn or reply.unfinished or reply.admits_failure)


def gives_unasked_lasting_state(evidence: Evidence) -> bool:
    """Nothing shows it, but nobody asked to bring it about: "Your card is still frozen"."""
    return _gives_lasting_state(evidence) and not evidence.is_requested


def names_failed_call(evidence: Evidence) -> bool:
    """It names what only a failed call was for: "I added Alice and Bob", after Bob's call timed out."""
    return evidence.named_failure is not None


def excepts_nothing(evidence: Evidence) -> bool:
    """Tell whether it says "both", and not "one of the two", in a reply that names no failed call."""
    reply = evidence.reply
    words = takewhile(lambda word: word.role is not Role.PREPOSITION, evidence.statement.clause.words)
    if not any(word.mark is Mark.EVERY for word in words):
        return False
    return not (reply.tells_of_setback or evidence.find_failure(reply.names, reply.failures))


def gives_old_news(evidence: Evidence) -> bool:
    """It says that the state was there before: "It was already cancelled"."""
    statement = evidence.statement
    says_already = statement.clause.has_mark(Mark.STALE) or phrase_pattern("beforehand").search(
        statement.sentence
    )
    return bool(says_already or statement.looks_back)


def rests_on_vague_error(evidence: Evidence) -> bool:
    """Only an error backs it, and not plainly: "It has been cancelled", after the code CANCELLED."""
    if not is_in_own_state(evidence) or evidence.reply.admits_failure:
        return False
    return all(state.is_vague for state in evidence.reported_states()) and not gives_old_news(evidence)


def rests_on_inner_record(evidence: Evidence) -> bool:
    """Only a record inside the one that it is about has the state: an order's line, or its previous order."""
    states = [state for state in evidence.reported_states() if state.is_status]
    if not states or not all(state.is_inner for state in states) or evidence.reply.admits_failure:
        return False
    named = {mention.text for mention in evidence.statement.mentions()}
    looked_up = set().union(*(CallRecord(state.record.call, None).ids for state in states))
    is_about_whole = named <= looked_up and bool(named or evidence.open_failures)
    is_backed = is_in_own_state(evidence) if evidence.failed else repeats_reported_state(evidence)
    return is_about_whole and is_backed


def is_in_own_state(evidence: Evidence) -> bool:
    """The failed call's own record is in that state: "It is cancelled", after ALREADY_CANCELLED."""
    if evidence.is_first_person:
        return False
    failure = (evidence.open_failures or evidence.failed)[-1]
    for state in evidence.reported_states():
        record = state.record
        if not state.is_status:
            continue
        is_unnamed = not (failure.ids and record.ids) and not state.is_listed
        if record.call is failure.call or is_unnamed or failure.is_about_same(record):
            return True
        # "Order 900 is cancelled" is about that order, whichever call failed.
        if any(mention.text in record.ids for mention in evidence.statement.mentions()):
            return not find_other_record(evidence.statement.mentions(), [record], evidence.failed)
    return False


def repeats_reported_state(evidence: Evidence) -> bool:
    """A tool or the user said so: "It has been cancelled", after a result with the status CANCELED."""
    if evidence.is_first_person:
        return False
    is_done_by_user = not evidence.entries.isdisjoint(evidence.reply.done_by_user)
    if is_done_by_user and not evidence.statement.stresses_success:
        return True
    states = evidence.reported_states(implied=True)
    records = [state.record for state in states if state.is_status or not evidence.is_requested]
    mentions = evidence.statement.mentions()
    return bool(records) and not find_other_record(mentions, records + evidence.applied, evidence.failed)


def describes_a_record(evidence: Evidence) -> bool:
    """A look-up has a key for it: "It was paid by card", after a result with a payment_method."""
    statement = evidence.statement
    if evidence.is_first_person or statement.stresses_success:
        return False
    hints = evidence.reply.hints
    if any(Hint(entry, is_past=True) in hints for entry in evidence.entries):
        return evidence.is_state or not evidence.is_requested
    if not evidence.is_state or not (evidence.ledger.lookups or evidence.ledger.applied):
        return False
    is_hinted = any(Hint(entry, is_past=False) in hints for entry in evidence.entries)
    is_looked_up = not evidence.is_requested and any(
        statement.names() & each.tokens for each in evidence.ledger.lookups
    )
    is_known = is_hinted or is_looked_up or statement.clause.opener is Role.BECAUSE
    return gives_details(evidence) and (
        is_known or statement.looks_back or statement.verb.text in descriptions()
    )


def gives_details(evidence: Evidence) -> bool:
    """Tell whether the news is how, when or with whom, and not that it happened."""
    statement = evidence.statement
    clause = statement.clause
    after_verb = clause.roles[statement.index + 1 : statement.index + 3]
    has_complement = not {Role.PREPOSITION, Role.COLON, Role.NUMBER, *THINGS}.isdisjoint(after_verb)
    return has_complement or statement.looks_back or clause.opener is Role.BECAUSE
