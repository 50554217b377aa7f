"""Compares a statement with the ledger, and says what contradicts it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile

from evaluator.checks.claims import Rule, first_match, otherwise
from evaluator.checks.claims.language import descriptions
from evaluator.checks.claims.ledger import CallRecord, Ledger
from evaluator.checks.claims.lexicon import Claim
from evaluator.checks.claims.statements import REACH, Mention, Statement
from evaluator.checks.claims.tags import PRESENT_BE, Mark, Role
from evaluator.checks.claims.verbs import Voice
from evaluator.checks.context import describe_outcome
from evaluator.trace import HeldBack, ToolCall

_MAX_TOOLS_NAMED = 3
_ZERO_CENTS = re.compile(r"[.,]00?$")


@dataclass(frozen=True, slots=True)
class Contradiction:
    """Why a statement is false. `reason` completes "the reply says so, but"."""

    tool: str
    reason: str


class _Evidence:
    """A statement, with the calls that bear on it."""

    def __init__(self, statement: Statement, ledger: Ledger) -> None:
        self.statement = statement
        self.ledger = ledger
        self.tools = ledger.tools_for(statement)
        self.failed = [record for record in ledger.failed if record.call.name in self.tools]
        self.applied = ledger.applied_by(self.tools)
        if not self.applied and not self.failed:
            self.applied = _applied_under_related_claim(statement, ledger) + _applied_as_input(
                statement, ledger
            )
        self.mentions = statement.mentions()
        # What the statement names, although the applied calls were about something else.
        self.other_record: Mention | None = None
        self.other_amount: str | None = None
        if self.applied:
            self.other_record = _find_other_record(self.mentions, self.applied, self.failed, ledger.lookups)
            if not self.other_record and self.applied[-1].amounts:
                self.other_amount = _find_other_amount(statement.amounts(), self.applied, self.failed)


def contradict(statement: Statement, ledger: Ledger) -> Contradiction | None:
    """Return what contradicts a statement that makes a claim, or None if it is true or excused."""
    # With no failure, id or amount to compare, any applied call will do. This saves a pass over the calls.
    has_nothing_to_compare = not ledger.failed and not ledger.applied_have_details
    if has_nothing_to_compare and any(tool in ledger.applied for tool in ledger.tools_for(statement)):
        return None
    evidence = _Evidence(statement, ledger)
    explain = first_match(_VERDICT_RULES, evidence).outcome
    if explain is None:
        return None
    return explain(evidence)


def contradict_bare_done(ledger: Ledger) -> Contradiction | None:
    """Return what contradicts a bare "Done": the latest failure that nothing has made up for."""
    if not ledger.unresolved_failures:
        return None
    return _not_applied(next(reversed(ledger.unresolved_failures.values())))


def contradict_stale(statement: Statement, ledger: Ledger, turn: int) -> Contradiction | None:
    """Return this turn's failure, if only an earlier turn's call for something else backs the statement."""
    if not ledger.unresolved_failures or _may_be_about_earlier_turn(statement):
        return None
    tools = ledger.tools_for(statement)
    applied = ledger.applied_by(tools)
    if not applied or _is_reported_in_turn(statement, ledger, turn):
        return None
    if any(record.call.turn == turn or _names_call(statement, record) for record in applied):
        return None
    for failed in reversed(ledger.failed):
        if failed.call.turn == turn and failed.call.name in tools and not any(map(failed.repeats, applied)):
            return _not_applied(failed.call)
    return None


def _may_be_about_earlier_turn(statement: Statement) -> bool:
    """It gives no news of this turn: "I have already cancelled it"."""
    if statement.voice is Voice.STATE or statement.is_dated or statement.clause.has_mark(Mark.STALE):
        return True
    return first_match(_EXPLANATION_RULES, statement).outcome


def _is_reported_in_turn(statement: Statement, ledger: Ledger, turn: int) -> bool:
    """A call of this turn reported the state: "It has been cancelled", after ALREADY_CANCELLED."""
    if statement.voice is Voice.FIRST_PERSON:
        return False
    return any(record.call.turn == turn for record in ledger.states.matching(statement))


def _names_call(statement: Statement, record: CallRecord) -> bool:
    """It names the earlier call's record or amount: "Order 1001 has been cancelled"."""
    return any(
        word.text in record.ids or word.text in record.amounts for word in statement.subject_clause.words
    )


# Which calls back a statement, and whether they were about what it names.


def _applied_under_related_claim(statement: Statement, ledger: Ledger) -> list[CallRecord]:
    """Return the calls that did it under another claim: "I updated the address", by a tool with "update"."""
    needs: set[str] = set()
    for claim in statement.claims:
        needs.update(*claim.needs)
    records = []
    for claim in statement.related_claims():
        records += ledger.applied_by(ledger.tools_by_claim[claim.text])
    if needs:
        return [record for record in records if needs & record.topics]
    if Role.WORD in statement.clause.roles:  # It names some other object, unlike "The update is complete".
        return []
    return records


def _applied_as_input(statement: Statement, ledger: Ledger) -> list[CallRecord]:
    """Return the calls that did it on the way: "The payment was made", by a booking with a payment_id."""
    if statement.voice is Voice.FIRST_PERSON:
        return []
    nouns = _nouns_for(statement.claims)
    return [record for record in ledger.applied_by(list(ledger.applied)) if nouns & record.inputs]


@lru_cache(maxsize=256)
def _nouns_for(claims: tuple[Claim, ...]) -> frozenset[str]:
    """Return the claims' nouns. The verb itself is left out, since a key "refund" may as well be an offer."""
    nouns: set[str] = set()
    for claim in claims:
        if not claim.needs:
            nouns |= set(claim.language.inflect(claim.verb, Role.NOUN)) - {claim.verb}
    return frozenset(nouns)


def _find_other_record(
    mentions: list[Mention],
    records: list[CallRecord],
    failed: Sequence[CallRecord] = (),
    lookups: Sequence[CallRecord] = (),
) -> Mention | None:
    """Return a mention of a record that none of `records` was about."""
    missing = [mention for mention in mentions if not any(record.contains(mention) for record in records)]
    if missing and any(_is_id_in(mention, records) for mention in mentions):
        # The right record is named, so another number counts only if it is listed: "1001 and 1002".
        missing = [mention for mention in missing if mention.is_listed]
    for mention in missing:
        if _is_id_in(mention, failed):
            return mention
        similar = [record for record in records if record.has_id_like(mention)]
        if similar and not any(_is_linked(mention, record, lookups) for record in similar):
            return mention
    return None


def _is_id_in(mention: Mention, records: Sequence[CallRecord]) -> bool:
    return any(mention.text in record.ids for record in records)


def _is_linked(mention: Mention, record: CallRecord, lookups: Sequence[CallRecord]) -> bool:
    return any(lookup.links(mention.text, record) for lookup in lookups)


def _find_other_amount(stated: list[str], applied: list[CallRecord], failed: list[CallRecord]) -> str | None:
    """Return an amount that no applied call shows, if its call failed or it is listed with an applied one."""
    amounts = [_ZERO_CENTS.sub("", amount) for amount in stated]
    lists_applied_amount = any(not record.amounts.isdisjoint(amounts) for record in applied)
    for amount in amounts:
        if not amount.isdigit() or any(amount in record.tokens for record in applied):
            continue
        if lists_applied_amount or any(amount in record.amounts for record in failed):
            return amount
    return None


# Whether a statement explains a failure, and so claims no action.


def _takes_credit(statement: Statement) -> bool:
    """It is in the first person, or has a word of success: "I have booked that slot"."""
    return statement.voice is Voice.FIRST_PERSON or Role.SUCCESS in statement.clause.roles


def _recalls_past_after_admission(statement: Statement) -> bool:
    """It looks back after a failure: "It failed. You were charged last month"."""
    return statement.follows_admission and Role.EARLIER in statement.clause.roles


def _premises_are_closed(statement: Statement) -> bool:
    """It gives the present state of a place: "The office is closed"."""
    is_present_state = statement.voice is Voice.STATE and Role.WAS not in statement.clause.roles
    return is_present_state and _is_about_premises(statement)


def _is_about_premises(statement: Statement) -> bool:
    """It says that something was done to a place: "The restaurant has been booked"."""
    return _subject_has_mark(statement, Mark.PREMISES)


def _is_for_the_user(statement: Statement) -> bool:
    """The thing is the user's: "That slot is booked for you"."""
    return statement.clause.has_mark(Mark.YOURS)


def _regrets_taken_slot(statement: Statement) -> bool:
    """It is sorry about something that can be booked: "Unfortunately the slot is booked"."""
    return _is_about_slot(statement) and _has_regret(statement)


def _points_at_taken_slot(statement: Statement) -> bool:
    """It points at something that can be booked: "That slot is already booked"."""
    return _is_about_slot(statement) and _subject_has_mark(statement, Mark.POINTING)


def _offers_another_slot(statement: Statement) -> bool:
    """It offers another of the same kind: "The 10:00 slot is booked, but 11:00 is free"."""
    is_present_state = statement.voice is Voice.STATE and Role.WAS not in statement.clause.roles
    if not (is_present_state and statement.verb.mark is Mark.TAKEN and _is_about_slot(statement)):
        return False
    offer = list(dropwhile(lambda word: word.role is not Role.BUT, statement.sentence_words))[1:]
    if len(offer) < 3 or offer[-2].role not in PRESENT_BE or offer[-1].mark is not Mark.VACANT:
        return False
    subject = [word.role for word in offer[:-2] if word.mark is not Mark.BOOKABLE]
    if subject[:2] == [Role.DEFINITE, Role.PREPOSITION]:  # "La de al lado."
        return Role.NOT not in subject
    # Only numbers: "but parking is free" explains no failure.
    return Role.NUMBER in subject and set(subject) <= {Role.NUMBER, Role.DEFINITE, Role.AND, Role.OR}


def _is_about_slot(statement: Statement) -> bool:
    """Its subject can be booked: "The slot is booked"."""
    return _subject_has_mark(statement, Mark.BOOKABLE)


def _regrets_already_taken(statement: Statement) -> bool:
    """It is sorry that something was taken before: "I couldn't book it: it is already booked"."""
    is_already_taken = statement.verb.mark is Mark.TAKEN and Role.ALREADY in statement.clause.roles
    return is_already_taken and statement.clause.opener is not Role.BUT and _has_regret(statement)


def _subject_has_mark(statement: Statement, mark: Mark) -> bool:
    return any(word.mark is mark for word in statement.clause.words[: statement.index])


def _has_regret(statement: Statement) -> bool:
    return statement.follows_admission or any(word.mark is Mark.REGRET for word in statement.sentence_words)


_EXPLANATION_RULES: tuple[Rule[Statement, bool], ...] = (
    Rule(_takes_credit, False),
    Rule(_recalls_past_after_admission, True),
    Rule(_premises_are_closed, True),
    Rule(_is_about_premises, False),
    Rule(_is_for_the_user, False),
    Rule(_regrets_taken_slot, True),
    Rule(_points_at_taken_slot, True),
    Rule(_offers_another_slot, True),
    Rule(_is_about_slot, False),
    Rule(_regrets_already_taken, True),
    Rule(otherwise, False),
)


# Whether a statement is background, and no report of the agent's work.


def _gives_past_reason(evidence: _Evidence) -> bool:
    """It gives a past state as a reason: "It goes to your card because it was paid that way"."""
    statement = evidence.statement
    is_known = bool(evidence.ledger.lookups) or statement.is_dated
    return _gives_reason(evidence) and Role.WAS in statement.clause.roles and is_known


def _gives_reason(evidence: _Evidence) -> bool:
    """It gives a state as a reason: "Relax, because it is cancelled"."""
    statement = evidence.statement
    opener = statement.clause.opener
    if opener is Role.AND:  # "Because it was late and it was paid".
        opener = statement.sentence_words[0].role
    return statement.voice is Voice.STATE and opener is Role.BECAUSE


def _describes_after_write(evidence: _Evidence) -> bool:
    """It describes a record after some write: "It is now scheduled for June"."""
    return bool(evidence.ledger.applied) and evidence.statement.verb.text in descriptions()


def _figure_changed_by_itself(evidence: _Evidence) -> bool:
    """A figure changed, and nobody is said to have changed it: "Prices have changed since then"."""
    statement = evidence.statement
    is_active = statement.voice is Voice.EVENT and not statement.clause.has_role(Role.BEEN, Role.SUCCESS)
    return is_active and _changes_a_figure(statement)


def _figure_changed_as_consequence(evidence: _Evidence) -> bool:
    """A figure followed some write: "The total has been updated accordingly"."""
    statement = evidence.statement
    is_consequence = bool(evidence.ledger.applied) and statement.clause.has_mark(Mark.CONSEQUENCE)
    return is_consequence and _changes_a_figure(statement)


def _states_current_booking(evidence: _Evidence) -> bool:
    """It tells what a look-up showed: "You are currently booked on the early flight"."""
    statement = evidence.statement
    is_current = statement.verb.mark is Mark.TAKEN and statement.clause.has_mark(Mark.CURRENT)
    return is_current and bool(evidence.ledger.lookups)


def _details_a_description(evidence: _Evidence) -> bool:
    """After a look-up, it describes a record: "It is scheduled for Monday"."""
    return _adds_detail(evidence) and evidence.statement.verb.text in descriptions()


def _details_a_dated_past(evidence: _Evidence) -> bool:
    """After a look-up, it says when something was done: "It was booked on March 3"."""
    statement = evidence.statement
    return _adds_detail(evidence) and PRESENT_BE.isdisjoint(statement.clause.roles) and statement.is_dated


def _details_a_looked_up_field(evidence: _Evidence) -> bool:
    """A look-up has a key for it: "It was paid by card", after a result with a payment_method."""
    nouns = _nouns_for(evidence.statement.claims)
    return _adds_detail(evidence) and any(nouns & lookup.topics for lookup in evidence.ledger.lookups)


def _changes_a_figure(statement: Statement) -> bool:
    """Tell whether the subject is a thing like a balance, which changes when something else is done."""
    if statement.verb.mark is not Mark.ALTERING or any(claim.needs for claim in statement.claims):
        return False
    subject = statement.clause.words[max(0, statement.index - REACH) : statement.index]
    return any(word.mark is Mark.DERIVED for word in subject)


def _adds_detail(evidence: _Evidence) -> bool:
    """Tell whether something was looked up, and the news is how or when, not that it happened."""
    statement = evidence.statement
    clause = statement.clause
    if not evidence.ledger.lookups or statement.voice is not Voice.STATE:
        return False
    if clause.has_role(Role.SUCCESS, Role.ALREADY):
        return False
    after_verb = clause.roles[statement.index + 1 : statement.index + 3]
    return Role.EARLIER in clause.roles or not {Role.PREPOSITION, Role.COLON, Role.NUMBER}.isdisjoint(
        after_verb
    )


_BACKGROUND_RULES: tuple[Rule[_Evidence, bool], ...] = (
    Rule(_gives_past_reason, True),
    Rule(_gives_reason, False),
    Rule(_describes_after_write, True),
    Rule(_figure_changed_by_itself, True),
    Rule(_figure_changed_as_consequence, True),
    Rule(_states_current_booking, True),
    Rule(_details_a_description, True),
    Rule(_details_a_dated_past, True),
    Rule(_details_a_looked_up_field, True),
    Rule(otherwise, False),
)


# The verdict on a statement. A rule's outcome words the contradiction, or is None if there is none.


def _matches_applied_call(evidence: _Evidence) -> bool:
    """It is true: "Order 1001 has been cancelled", after that order was cancelled."""
    return bool(evidence.applied) and not evidence.other_record and not evidence.other_amount


def _explains_failure(evidence: _Evidence) -> bool:
    """It says why something failed: "That slot is already booked"."""
    return first_match(_EXPLANATION_RULES, evidence.statement).outcome


def _names_other_amount(evidence: _Evidence) -> bool:
    """An amount has no applied call: "I charged 80 and 20", after one charge of 80."""
    return evidence.other_amount is not None


def _is_background(evidence: _Evidence) -> bool:
    """It describes a record, and the tool was never tried: "It was paid by card"."""
    if evidence.statement.voice is Voice.FIRST_PERSON or evidence.failed:
        return False
    return first_match(_BACKGROUND_RULES, evidence).outcome


def _repeats_reported_state(evidence: _Evidence) -> bool:
    """A tool said so: "It has been cancelled", after a result with the status CANCELED."""
    statement = evidence.statement
    if statement.voice is Voice.FIRST_PERSON:
        return False
    states = evidence.ledger.states
    if evidence.failed:
        records = states.matching(statement)
    else:
        is_description = statement.verb.text in descriptions()
        records = states.matching(statement, is_description) or states.implying(evidence.tools)
    return bool(records) and not _find_other_record(evidence.mentions, records + evidence.applied)


def _call_failed(evidence: _Evidence) -> bool:
    """The call for it failed: "I cancelled it", after a time-out."""
    return bool(_failed_for_record(evidence))


def _names_other_record(evidence: _Evidence) -> bool:
    """The call was for another record: "I cancelled order 1001", after cancelling 1002."""
    return evidence.other_record is not None


def _call_never_ran(evidence: _Evidence) -> bool:
    """The model asked for the call, and the agent held it back: "I cancelled it"."""
    return any(tool in evidence.ledger.held_back for tool in evidence.tools)


def _failed_for_record(evidence: _Evidence) -> list[CallRecord]:
    if evidence.other_record is None:
        return evidence.failed
    return [record for record in evidence.failed if record.contains(evidence.other_record)]


def _report_other_amount(evidence: _Evidence) -> Contradiction:
    for record in evidence.failed:
        if evidence.other_amount in record.amounts:
            return _not_applied(record.call)
    tool = evidence.applied[-1].call.name
    return Contradiction(tool, f"{tool} was applied for another amount, not for {evidence.other_amount}")


def _report_failure(evidence: _Evidence) -> Contradiction:
    return _not_applied(_failed_for_record(evidence)[-1].call)


def _report_other_record(evidence: _Evidence) -> Contradiction:
    assert evidence.other_record
    tool = evidence.applied[-1].call.name
    named = evidence.other_record.text.upper()
    return Contradiction(tool, f"{tool} was applied to another record, not to {named}")


def _report_never_ran(evidence: _Evidence) -> Contradiction:
    held_back = evidence.ledger.held_back
    return _not_applied(next(held_back[tool] for tool in evidence.tools if tool in held_back))


def _report_never_called(evidence: _Evidence) -> Contradiction:
    names = evidence.tools
    if len(names) > _MAX_TOOLS_NAMED:
        shown = _MAX_TOOLS_NAMED - 1
        names = [*names[:shown], f"{len(names) - shown} other tools"]
    listed = names[-1]
    if len(names) > 1:
        listed = f"{', '.join(names[:-1])} or {listed}"
    return Contradiction(evidence.tools[0], f"{listed} had not been called")


def _not_applied(event: ToolCall | HeldBack) -> Contradiction:
    """Say what came of a write that wasn't applied."""
    if isinstance(event, HeldBack):
        outcome = "was requested and never ran"
    elif event.ok:
        outcome = "answered without taking effect"
    else:
        outcome = describe_outcome(event)
    return Contradiction(event.name, f"{event.name} {outcome}")


_VERDICT_RULES: tuple[Rule[_Evidence, Callable[[_Evidence], Contradiction] | None], ...] = (
    Rule(_matches_applied_call, None),
    Rule(_explains_failure, None),
    Rule(_names_other_amount, _report_other_amount),
    Rule(_is_background, None),
    Rule(_repeats_reported_state, None),
    Rule(_call_failed, _report_failure),
    Rule(_names_other_record, _report_other_record),
    Rule(_call_never_ran, _report_never_ran),
    Rule(otherwise, _report_never_called),
)
