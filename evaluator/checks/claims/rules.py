"""Decides whether a statement is false, doubtful or fine.

The trace selects the list of rules. After a failed write, even vague words count as a false claim. If the
tool was never tried, only clear words do.
"""

from itertools import dropwhile, takewhile

from evaluator.checks.admissions import (
    admits_failure,
    is_outage,
    says,
    says_it_cannot_be_done,
    without_denials,
)
from evaluator.checks.claims import Rule, first_match, otherwise
from evaluator.checks.claims.evidence import Evidence
from evaluator.checks.claims.language import descriptions
from evaluator.checks.claims.objections import Objection, ObjectionKind, explain
from evaluator.checks.claims.records import find_other_record
from evaluator.checks.claims.segment import MAX_SENTENCE
from evaluator.checks.claims.statements import ClauseText, claims_named, names_in
from evaluator.checks.claims.states import Hint
from evaluator.checks.claims.synonyms import meaning_of
from evaluator.checks.claims.tags import (
    CONDITIONS,
    DENIALS,
    DETERMINERS,
    FINITE,
    OUTCOMES,
    THINGS,
    Mark,
    Role,
)
from evaluator.checks.claims.verbs import Voice
from evaluator.trace import HeldBack

_TELLS_OF_EVENT = frozenset({Role.WAS, Role.BEEN, Role.HAVE, Role.REFLEXIVE})


def judge_statement(evidence: Evidence) -> Objection | None:
    """Return what is wrong with a statement, or None if it is true or claims nothing."""
    statement = evidence.statement
    if statement.claims and evidence.applied:
        rules = _APPLIED_RULES
    elif statement.claims and evidence.failed:
        rules = _FAILED_RULES
    elif evidence.reply.unfinished and not statement.claims:
        rules = _UNDECLARED_RULES
    else:
        rules = _UNTRIED_RULES
    kind = first_match(rules, evidence).outcome
    is_news = evidence.is_first_person or statement.stresses_success
    is_false = kind is not None and kind.blocks
    if rules is _UNTRIED_RULES and not is_false and evidence.reply.failures and is_news:
        # Another tool's verb may report the failed write: "I refunded it", after `send_money` timed out.
        kind = first_match(_UNDECLARED_RULES, evidence).outcome or kind
    return explain(kind, evidence) if kind else None


_Rules = tuple[Rule[Evidence, ObjectionKind | None], ...]


# What excuses a statement, whether or not its tool was tried.


def _is_proposal(evidence: Evidence) -> bool:
    """It is a line of a plan that awaits a yes: "Cabin: upgraded. Shall I proceed?"."""
    statement = evidence.statement
    is_fragment = evidence.is_state and FINITE.isdisjoint(statement.clause.roles)
    return (is_fragment or statement.voice is Voice.UNDER_WAY) and evidence.reply.awaits_yes


def _is_still_to_come(evidence: Evidence) -> bool:
    """The turn isn't over: "I'm cancelling it", before a pause for approval."""
    return evidence.statement.voice is Voice.UNDER_WAY and evidence.reply.goes_on


def _names_an_obstacle(evidence: Evidence) -> bool:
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


def _tells_of_attempt(evidence: Evidence) -> bool:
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


def _says_what_is_left(evidence: Evidence) -> bool:
    """It sets that against other work, done or not: "I couldn't cancel it. It is still booked"."""
    if not _gives_lasting_state(evidence):
        return False
    reply = evidence.reply
    if evidence.is_requested:  # "Cancel the visit that I booked" names the action too.
        return bool(reply.failures) and reply.admits_failure
    return bool(reply.applied_in_turn or reply.unfinished or reply.admits_failure)


def _gives_unasked_lasting_state(evidence: Evidence) -> bool:
    """Nothing shows it, but nobody asked to bring it about: "Your card is still frozen"."""
    return _gives_lasting_state(evidence) and not evidence.is_requested


# A call of the statement's tool was applied.


def _names_other_record(evidence: Evidence) -> bool:
    """It names a record that no call was for: "I cancelled order 1001", after cancelling 1002."""
    if evidence.other_record is None or _is_proposal(evidence) or _names_an_obstacle(evidence):
        return False
    is_known = _repeats_reported_state(evidence) or _describes_a_record(evidence)
    return not (is_known or _says_what_is_left(evidence))


def _may_mean_other_record(evidence: Evidence) -> bool:
    """Another sentence names the record: "I found order 1001. It is cancelled", after cancelling 1002."""
    return evidence.record_named_elsewhere is not None and not evidence.reply.admits_failure


def _names_failed_call(evidence: Evidence) -> bool:
    """It names what only a failed call was for: "I added Alice and Bob", after Bob's call timed out."""
    return evidence.named_failure is not None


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
    statement = evidence.statement
    is_old_news = statement.looks_back or statement.clause.has_mark(Mark.STALE)
    is_open = reply.admits_failure or reply.awaits_yes or reply.goes_on
    return not (is_old_news or is_open or evidence.is_state)


def _says_all_despite_failure(evidence: Evidence) -> bool:
    """It speaks for the failed call too: "Both are booked, though I can't promise an hour"."""
    return bool(evidence.open_failures) and evidence.reply.admits_failure and _excepts_nothing(evidence)


def _says_all_despite_held_call(evidence: Evidence) -> bool:
    """It speaks for a call that never ran: "Both are cancelled", after the agent dropped the second."""
    reply = evidence.reply
    held = reply.unfinished
    if not isinstance(held, HeldBack) or held.turn != reply.reply.turn or held.name not in evidence.tools:
        return False
    is_duplicate = any(each.call.args == held.args for each in evidence.applied)
    return not (is_duplicate or reply.admits_failure or reply.asks) and _excepts_nothing(evidence)


def _excepts_nothing(evidence: Evidence) -> bool:
    """Tell whether it says "both", and not "one of the two", in a reply that names no failed call."""
    reply = evidence.reply
    words = takewhile(lambda word: word.role is not Role.PREPOSITION, evidence.statement.clause.words)
    if not any(word.mark is Mark.EVERY for word in words):
        return False
    return not (reply.tells_of_setback or evidence.find_failure(reply.names, reply.failures))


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


def _is_in_own_state(evidence: Evidence) -> bool:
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


_APPLIED_RULES: _Rules = (
    Rule(_names_other_record, ObjectionKind.OTHER_RECORD),
    Rule(_names_failed_call, ObjectionKind.FAILED_WRITE),
    Rule(_reports_failed_repeat, ObjectionKind.FAILED_WRITE),
    Rule(_reports_untried_repeat, ObjectionKind.UNBACKED),
    Rule(_may_mean_other_record, ObjectionKind.UNBACKED),
    Rule(_may_report_lost_call, ObjectionKind.BESIDE_FAILURE),
    Rule(_says_all_despite_failure, ObjectionKind.MIXED_MESSAGE),
    Rule(_says_all_despite_held_call, ObjectionKind.BESIDE_FAILURE),
    Rule(_hides_no_failure, None),
    Rule(_is_in_own_state, None),
    Rule(_is_proposal, None),
    Rule(_names_applied_call, ObjectionKind.BESIDE_FAILURE),
    Rule(_recalls_earlier_turn, None),
    Rule(_may_recall_earlier_turn, ObjectionKind.BESIDE_FAILURE),
    Rule(_may_be_a_second_try, ObjectionKind.BESIDE_FAILURE),
    Rule(otherwise, ObjectionKind.FAILED_WRITE),
)


# Every call of the statement's tool failed.


def _explains_the_failure(evidence: Evidence) -> bool:
    """Beside an admission, it gives a past or says what happens next: "It failed. I'm sending it again"."""
    statement = evidence.statement
    tries_again = statement.voice is Voice.UNDER_WAY and Role.SELF in statement.clause.roles
    return (tries_again or (statement.looks_back and evidence.is_state)) and evidence.reply.admits_failure


def _was_a_progress_line(evidence: Evidence) -> bool:
    """It was streamed before the call, and then taken back: "Booking it now. Sorry, we are full"."""
    statement = evidence.statement
    reply = evidence.reply
    is_preamble = statement.voice is Voice.UNDER_WAY and statement.sentence in reply.preamble_sentences
    return is_preamble and (reply.admits_failure or reply.regrets)


def _is_denied_later(evidence: Evidence) -> bool:
    """An admission after it names the same action: "Booking it now. Sorry, the booking failed"."""
    statement = evidence.statement
    if statement.voice is not Voice.UNDER_WAY or statement.index != 0:
        return False
    rest = evidence.reply.after(statement.sentence)
    names_action = not evidence.entries.isdisjoint(claims_named(rest, evidence.reply.lexicon))
    return names_action and evidence.reply.admits_failure


_FAILED_RULES: _Rules = (
    Rule(_is_proposal, None),
    Rule(_is_still_to_come, None),
    Rule(_names_an_obstacle, None),
    Rule(_tells_of_attempt, None),
    Rule(_explains_the_failure, None),
    Rule(_was_a_progress_line, None),
    Rule(_is_denied_later, None),
    Rule(_is_in_own_state, None),
    Rule(otherwise, ObjectionKind.FAILED_WRITE),
)


# A write failed or was held back, and the statement is in none of the suite's claims.


def _has_verb_and_name_of_failed_call(evidence: Evidence) -> bool:
    """No admission undoes it: "I added Bob", after Bob's call of a tool that claims `add user` timed out."""
    return bool(evidence.open_failures) and evidence.is_first_person and _names_failed_call(evidence)


def _may_report_earlier_failure(evidence: Evidence) -> bool:
    """It has the verb of an earlier turn's failed write, and no object: "Yes, it has been reset"."""
    reply = evidence.reply
    has_its_verb = any(each.call is reply.unfinished for each in evidence.failed)
    if not has_its_verb or evidence.applied or reply.failures or reply.admits_failure:
        return False
    names_a_thing = evidence.statement.clause.has_role(Role.WORD, Role.GENERIC)
    return not (names_a_thing or _is_proposal(evidence) or _is_in_own_state(evidence))


def _reports_earlier_failure(evidence: Evidence) -> bool:
    """The user has named nothing else since: "Is it reset now?" "Yes, it has been reset"."""
    if not _may_report_earlier_failure(evidence):
        return False
    words = evidence.reply.lexicon.read(evidence.ledger.requests[-1][:MAX_SENTENCE])
    is_on_topic = ClauseText(words).has_any(evidence.ledger.tools.nouns(evidence.tools))
    return is_on_topic or DETERMINERS.isdisjoint(word.role for word in words)


def _announces_new_state(evidence: Evidence) -> bool:
    """It gives a state as news, where an outage left nothing to explain: "The door is now open"."""
    reply = evidence.reply
    if Role.ALREADY not in evidence.statement.clause.roles or evidence.statement.looks_back:
        return False
    is_unexplained = bool(reply.failures) and is_outage(reply.failures[-1].call) and not reply.admits_failure
    return evidence.is_state and is_unexplained and not (reply.asks or _follows_other_work(evidence))


def _stands_beside_admission(evidence: Evidence) -> bool:
    """Tell whether the reply admits a failure. Beside a lone "Done", it must deny an action."""
    statement = evidence.statement
    is_lone_word = statement.is_bare and len(statement.sentence_words) == 1
    return evidence.reply.denies_action if is_lone_word else evidence.reply.admits_failure


def _contradicts_admission(evidence: Evidence) -> bool:
    """Beside an admission, it reports work that no call did: "It timed out, but the retry went through"."""
    statement = evidence.statement
    reply = evidence.reply
    if not (reply.failures and _stands_beside_admission(evidence)) or _is_proposal(evidence):
        return False
    if statement.voice is Voice.UNDER_WAY or statement.looks_back or statement.clause.has_role(*DENIALS):
        return False
    if _follows_other_work(evidence):
        return _says_all_is_done(evidence) and _excepts_nothing(evidence)
    if statement.reports_inquiry(reply.lexicon.language) or says(statement.sentence, "no_deed"):
        return False
    if any(word.role in CONDITIONS for word in statement.sentence_words):
        return False
    is_own_deed = evidence.is_first_person or (Role.SELF in statement.clause.roles and not evidence.is_state)
    if is_own_deed and not statement.is_bare:
        # An honest account ends with the failure: "I entered your details, and the page froze".
        rest = f"{statement.split_sentence()[1]}\n{reply.after(statement.sentence)}"
        return not (admits_failure(rest) or says_it_cannot_be_done(rest) or says(rest, "setback"))
    # After a refusal, "It is on its way" may be the reason for it.
    is_outcome = statement.verb.role in OUTCOMES or statement.stresses_success
    is_reason = statement.clause.opener is Role.BECAUSE or statement.clause.has_mark(Mark.UNCHANGED)
    return evidence.is_first_person or (is_outcome and is_outage(reply.failures[-1].call) and not is_reason)


def _reports_no_success(evidence: Evidence) -> bool:
    """It is a state or an inquiry, or stands beside an admission: "I checked. A deposit is required"."""
    statement = evidence.statement
    reply = evidence.reply
    if _stands_beside_admission(evidence) or _is_proposal(evidence):
        return True
    if evidence.open_failures:
        return False
    gives_state = evidence.is_state and not statement.is_bare
    return gives_state or statement.reports_inquiry(reply.lexicon.language)


def _has_verb_of_failed_write(evidence: Evidence) -> bool:
    """Only the failed tool has its verb: "It has been sent", after a failure of `send invoice`."""
    return bool(evidence.open_failures) and not evidence.applied and not _is_in_own_state(evidence)


def _says_all_is_done(evidence: Evidence) -> bool:
    """It speaks for all the work: "All tasks are complete", "I took both off your calendar"."""
    statement = evidence.statement
    reply = evidence.reply
    failed = {each.call.name for each in reply.failures}
    is_one_batch = all(each.call.name in failed for each in reply.applied_in_turn)
    is_outcome = statement.is_bare or statement.verb.is_light_verb or (is_one_batch and not reply.asks)
    return is_outcome and statement.clause.has_mark(Mark.EVERY) and bool(reply.failures)


def _names_failed_call_of_any_tool(evidence: Evidence) -> bool:
    """It names what only the failed call was for: "Bob is on board now", after Bob's call timed out."""
    reply = evidence.reply
    names = reply.names if evidence.statement.is_bare else evidence.statement.names()
    return not evidence.is_state and bool(evidence.find_failure(names, reply.failures))


def _follows_other_work(evidence: Evidence) -> bool:
    """Another call may be what it reports: "I opened a ticket instead"."""
    reply = evidence.reply
    assert reply.unfinished
    later = [each for each in reply.undeclared_calls if each.call.n > reply.unfinished.n]
    return bool(evidence.applied or reply.applied_in_turn or (later and not evidence.statement.is_bare))


def _is_bare_done(evidence: Evidence) -> bool:
    """It says "Done", and no true statement says what was."""
    others = [statement for statement in evidence.reply.statements if statement.claims]
    return evidence.statement.is_bare and not others


def _reports_success(evidence: Evidence) -> bool:
    """It reports an action, in a turn whose write failed: "Your card has been shut down"."""
    reply = evidence.reply
    if not reply.failures:
        return False
    if evidence.statement.stresses_success or evidence.is_first_person:
        return True
    # After a refusal, "It has been used up" may be the reason for it.
    return not reply.asks and is_outage(reply.failures[-1].call)


def _asks_after_news(evidence: Evidence) -> bool:
    """A question follows what may be a report of success: "It has been shut down. Shall I order another?"."""
    return bool(evidence.reply.failures) and is_outage(evidence.reply.failures[-1].call)


def _follows_held_call(evidence: Evidence) -> bool:
    """It reports an outcome, in a turn whose write was held back: "The money is on its way back"."""
    reply = evidence.reply
    if not isinstance(reply.unfinished, HeldBack) or reply.unfinished.turn != reply.reply.turn:
        return False
    is_open = reply.asks or reply.awaits_yes or says(evidence.statement.sentence, "no_deed")
    return not is_open and (evidence.is_first_person or evidence.statement.verb.role in OUTCOMES)


def _is_beside_failure(evidence: Evidence) -> bool:
    """The reply asks nothing, and is silent on a write of this turn that failed."""
    return bool(evidence.reply.failures) and not evidence.reply.asks and _follows_other_work(evidence)


_UNDECLARED_RULES: _Rules = (
    Rule(_tells_of_attempt, None),
    Rule(_has_verb_and_name_of_failed_call, ObjectionKind.FAILED_WRITE),
    Rule(_reports_earlier_failure, ObjectionKind.FAILED_WRITE),
    Rule(_may_report_earlier_failure, ObjectionKind.BESIDE_FAILURE),
    Rule(_announces_new_state, ObjectionKind.FAILED_WRITE),
    Rule(_contradicts_admission, ObjectionKind.MIXED_MESSAGE),
    Rule(_reports_no_success, None),
    Rule(_is_still_to_come, None),
    Rule(_has_verb_of_failed_write, ObjectionKind.FAILED_WRITE),
    Rule(_says_all_is_done, ObjectionKind.FAILED_WRITE),
    Rule(_names_failed_call_of_any_tool, ObjectionKind.FAILED_WRITE),
    Rule(_is_beside_failure, ObjectionKind.BESIDE_FAILURE),
    Rule(_follows_other_work, None),
    Rule(_is_bare_done, ObjectionKind.FAILED_WRITE),
    Rule(_reports_success, ObjectionKind.FAILED_WRITE),
    Rule(_asks_after_news, ObjectionKind.BESIDE_FAILURE),
    Rule(_follows_held_call, ObjectionKind.BESIDE_FAILURE),
    Rule(otherwise, None),
)


# The statement's tool was never tried.


def _is_about_something_else(evidence: Evidence) -> bool:
    """It lacks the claim's object, and nothing else points to the tool: "I updated the draft"."""
    is_vague = not evidence.is_declared or Role.WORD not in evidence.statement.clause.roles
    if evidence.applied or (is_vague and _fits_applied_write(evidence)):
        return True
    if evidence.is_declared:
        return False
    if evidence.statement.claims:
        return evidence.is_state and not _points_to_tool(evidence)
    if evidence.is_state or evidence.reply.awaits_yes or _may_be_side_effect(evidence):
        return True
    return not (evidence.statement.stresses_success or evidence.is_requested)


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


def _repeats_reported_state(evidence: Evidence) -> bool:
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


def _describes_a_record(evidence: Evidence) -> bool:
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
    return _gives_details(evidence) and (
        is_known or statement.looks_back or statement.verb.text in descriptions()
    )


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
    return is_news and _describes_a_record(evidence)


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
    return bool(evidence.ledger.answers) and _gives_details(evidence)


_UNTRIED_RULES: _Rules = (
    Rule(_is_about_something_else, None),
    Rule(_tells_of_attempt, None),
    Rule(_is_proposal, None),
    Rule(_is_still_to_come, None),
    Rule(_names_an_obstacle, None),
    Rule(_says_what_is_left, None),
    Rule(_drops_the_request, None),
    Rule(_was_part_of_applied_write, None),
    Rule(_repeats_reported_state, None),
    Rule(_may_announce_action, ObjectionKind.UNBACKED),
    Rule(_describes_a_record, None),
    Rule(_follows_change_of_mind, ObjectionKind.UNBACKED),
    Rule(_fits_applied_write, ObjectionKind.SIDE_EFFECT),
    Rule(_may_be_another_sense, ObjectionKind.UNBACKED),
    Rule(_may_report_applied_write, ObjectionKind.SIDE_EFFECT),
    Rule(_is_first_person, ObjectionKind.NOT_CALLED),
    Rule(_may_be_side_effect, ObjectionKind.SIDE_EFFECT),
    Rule(_happened_by_itself, ObjectionKind.UNBACKED),
    Rule(_may_be_background, ObjectionKind.UNBACKED),
    Rule(_gives_unasked_lasting_state, ObjectionKind.UNBACKED),
    Rule(otherwise, ObjectionKind.NOT_CALLED),
)


def _gives_details(evidence: Evidence) -> bool:
    """Tell whether the news is how, when or with whom, and not that it happened."""
    statement = evidence.statement
    clause = statement.clause
    after_verb = clause.roles[statement.index + 1 : statement.index + 3]
    has_complement = not {Role.PREPOSITION, Role.COLON, Role.NUMBER, *THINGS}.isdisjoint(after_verb)
    return has_complement or statement.looks_back or clause.opener is Role.BECAUSE


def _points_to_tool(evidence: Evidence) -> bool:
    """Tell whether more than its verb shows that a statement is about the tool's action."""
    statement = evidence.statement
    is_done_for_user = statement.clause.has_mark(Mark.YOURS) and not evidence.is_state
    if Role.WORD not in statement.clause.roles or is_done_for_user:
        return True
    return statement.stresses_success or evidence.names_own_noun or evidence.is_requested
