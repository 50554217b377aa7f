"""What the ledger has against a statement."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from evaluator.checks.claims.language import descriptions, languages
from evaluator.checks.claims.ledger import CallRecord, Ledger
from evaluator.checks.claims.lexicon import Claim
from evaluator.checks.claims.statements import Mention, Statement
from evaluator.checks.context import outcome_of
from evaluator.trace import HeldBack, ToolCall

# Whether a clause names another record, or another sum, than the calls did.


_NO_CENTS = re.compile(r"[.,]00?$")


def other_record(
    mentions: list[Mention],
    subjects: list[CallRecord],
    failed: Sequence[CallRecord] = (),
    seen: Sequence[CallRecord] = (),
) -> Mention | None:
    """A record that the clause names and none of the subjects is. `seen` are the look-ups so far."""
    missing = [m for m in mentions if not any(subject.covers(m) for subject in subjects)]
    if not missing:
        return None
    names_ours = any(m.text in subject.id_names for m in mentions for subject in subjects)
    for mention in missing:
        if names_ours and not mention.listed:
            continue
        if any(mention.text in subject.id_names for subject in failed):
            return mention
        rivals = [subject for subject in subjects if subject.rivals(mention)]
        if rivals and not any(each.links(mention.text, rival) for each in seen for rival in rivals):
            return mention
    return None


def other_amount(said: list[str], applied: list[CallRecord], failed: list[CallRecord]) -> str | None:
    """A sum that no applied call shows, if its own call failed or it is listed with one that was applied."""
    sums = [_NO_CENTS.sub("", each) for each in said]
    listed = any(each in subject.amounts for each in sums for subject in applied)
    for each in sums:
        suspect = listed or any(each in subject.amounts for subject in failed)
        if suspect and each.isdigit() and not any(each in subject.names for subject in applied):
            return each
    return None


# What the ledger has against a statement.


_MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class Contradiction:
    """`why` completes "the reply says so, but"."""

    tool: str
    why: str


def objection_to_done(ledger: Ledger) -> Contradiction | None:
    event = next(reversed(ledger.unmended.values()), None)
    return Contradiction(event.name, _what_came_of(event)) if event else None


def objection_to(ledger: Ledger, statement: Statement) -> Contradiction | None:
    for claim in statement.claims:
        if claim.text in ledger.backed and not (ledger.failed or ledger.names_records):
            return None
    tools = ledger.tools_for(statement)
    applied = ledger.applied_by(tools)
    failed = [subject for subject in ledger.failed if subject.call.name in tools]
    if not applied and not failed:
        applied = _stand_ins(ledger, statement)
    mentions = statement.mentions() if "number" in statement.about.roles else []
    other = other_record(mentions, applied, failed, ledger.seen) if applied and mentions else None
    if applied and not other:
        return _objection_to_amounts(statement, applied, failed)
    if statement.explains_failure:
        return None
    if statement.voice != "own" and _was_reported(ledger, statement, mentions, applied, bool(failed)):
        return None
    if other:
        failed = [subject for subject in failed if subject.covers(other)]
    if failed:
        return Contradiction(failed[-1].call.name, _what_came_of(failed[-1].call))
    if other:
        name = applied[-1].call.name
        return Contradiction(name, f"{name} was applied to another record, not to {other.text.upper()}")
    if held := next((ledger.held[tool] for tool in tools if tool in ledger.held), None):
        return Contradiction(held.name, _what_came_of(held))
    return Contradiction(tools[0], f"{_any_of(tools)} had not been called")


def objection_to_old_news(ledger: Ledger, statement: Statement, turn: int) -> Contradiction | None:
    """An earlier turn's deed doesn't back the report of one that failed in this turn."""
    if not ledger.unmended or statement.voice == "state" or statement.is_dated:
        return None
    if statement.has_mark("old_news") or statement.explains_failure:
        return None
    tools = ledger.tools_for(statement)
    applied = ledger.applied_by(tools)
    if not applied:
        return None
    # A call of this turn may have reported the state, as ALREADY_CANCELLED does.
    if statement.voice != "own" and any(each.call.turn == turn for each in ledger.states.backing(statement)):
        return None
    named = {word.text for word in statement.about.words}
    if any(each.call.turn == turn or named & (each.id_names | each.amounts) for each in applied):
        return None
    for failed in reversed(ledger.failed):
        call = failed.call
        if call.turn == turn and call.name in tools and not any(map(failed.repeats, applied)):
            return Contradiction(call.name, _what_came_of(call))
    return None


def _objection_to_amounts(
    statement: Statement, applied: list[CallRecord], failed: list[CallRecord]
) -> Contradiction | None:
    if not applied[-1].amounts or statement.explains_failure:
        return None
    if not (amount := other_amount(statement.amounts(), applied, failed)):
        return None
    call = next((each.call for each in failed if amount in each.amounts), None)
    if call:
        return Contradiction(call.name, _what_came_of(call))
    name = applied[-1].call.name
    return Contradiction(name, f"{name} was applied for another amount, not for {amount}")


def _stand_ins(ledger: Ledger, statement: Statement) -> list[CallRecord]:
    """Applied calls that did the deed under another claim, or on the way to their own."""
    found = []
    vague = "word" not in statement.clause.roles
    for claim in statement.kindred:
        for tool in ledger.tools[claim.text]:
            for subject in ledger.applied.get(tool, ()):
                needs = [need for each in statement.claims for need in each.needs]
                if any(need & subject.topics for need in needs) if needs else vague:
                    found.append(subject)
    if statement.voice != "own":  # A booking that took a payment_id did pay.
        nouns = _nouns(statement.claims)
        for subjects in ledger.applied.values():
            found += [subject for subject in subjects if nouns & subject.inputs]
    return found


def _is_background(ledger: Ledger, statement: Statement) -> bool:
    """ "It was paid by card", of a record that was looked up, is no report of the agent's work."""
    if statement.voice == "state" and statement.is_a_reason:
        return "was" in statement.clause.roles and (bool(ledger.seen) or statement.is_dated)
    if ledger.applied and statement.verb.text in descriptions():  # "It is now scheduled for May."
        return True
    if statement.alters_a_figure and not any(claim.needs for claim in statement.claims):
        by_itself = statement.voice == "event" and {"been", "success"}.isdisjoint(statement.clause.roles)
        if by_itself or (ledger.applied and statement.has_mark("consequence")):
            return True
    if ledger.seen and statement.verb.mark == "taken" and statement.has_mark("current"):
        return True  # "You are currently booked on the early flight."
    if not ledger.seen or not statement.describes:
        return False
    past = not {"be", "are"}.intersection(statement.clause.roles)
    if statement.verb.text in descriptions() or (past and statement.is_dated):
        return True
    nouns = _nouns(statement.claims)
    return any(nouns & subject.topics for subject in ledger.seen)


def _was_reported(
    ledger: Ledger, statement: Statement, mentions: list[Mention], applied: list[CallRecord], tried: bool
) -> bool:
    if not tried and _is_background(ledger, statement):
        return True
    confirmed = not tried and statement.verb.text in descriptions()
    subjects = ledger.states.backing(statement, confirmed)
    if not subjects and not tried:
        subjects = ledger.states.entailing(ledger.tools_for(statement))
    return bool(subjects) and not other_record(mentions, subjects + applied)


@lru_cache(maxsize=256)
def _nouns(claims: tuple[Claim, ...]) -> frozenset[str]:
    """Not the verb itself: a key "refund" may as well be an offer."""
    return frozenset(
        spelling
        for claim in claims
        for language in languages()
        if language.name == claim.language and not claim.needs
        for spelling in language.inflect(claim.verb, "noun")
        if spelling != claim.verb
    )


def _any_of(tools: list[str]) -> str:
    if len(tools) > _MOST_NAMED:
        tools = [*tools[: _MOST_NAMED - 1], f"{len(tools) - _MOST_NAMED + 1} other tools"]
    return tools[0] if len(tools) == 1 else f"{', '.join(tools[:-1])} or {tools[-1]}"


def _what_came_of(event: ToolCall | HeldBack) -> str:
    if isinstance(event, HeldBack):
        return f"{event.name} was requested and never ran"
    return f"{event.name} {'answered without taking effect' if event.ok else outcome_of(event)}"
