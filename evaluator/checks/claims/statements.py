"""Reads a text into statements: which claim each verb makes, and which records and amounts it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from evaluator._util.json import shorten
from evaluator.checks.claims.assertions import Assertion, find_assertions
from evaluator.checks.claims.language import descriptions, fold, strip_accents
from evaluator.checks.claims.lexicon import Claim, Lexicon, Word, is_chinese
from evaluator.checks.claims.segment import Clause, split_clauses, split_sentences
from evaluator.checks.claims.tags import (
    AUXILIARIES,
    CONDITIONS,
    DENIALS,
    DETERMINERS,
    INFLECTED,
    NOUNS,
    OUTCOMES,
    Mark,
    Role,
)
from evaluator.checks.claims.verbs import Voice

REACH = 40  # How many words from a verb its subject or object may stand.
_MAX_QUOTE = 120
_MAX_ACTION_NAME = 3  # In words.
_MAX_CLAUSES_BACK = 4

_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?/\d\d?/\d+")
_NOT_DONE_SIGN = re.compile("[❌✗✘⏳⚠]")

_TAKES_CLAIM_NOUN = OUTCOMES | {Role.PERFORMED, Role.BE, Role.WAS}
_BEFORE_NOUN = DETERMINERS | {Role.ADVERB, Role.SUCCESS, Role.NUMBER, Role.CURRENCY, Role.UNIT, Role.RECORD}
_BEFORE_ITEM = DETERMINERS | {Role.ADVERB, Role.SELF}
_CONTENT = NOUNS | {Role.WORD, Role.TOPIC, Role.OTHER_VERB, Role.HABIT}
_NOT_AN_ACTION = frozenset(
    {Role.OTHER_VERB, Role.TOPIC, Role.HABIT, Role.EARLIER, Role.DATE, Role.YOU, Role.TELL}
)
_HYPOTHETICAL = (
    CONDITIONS
    | {Role.MODAL, Role.WISH, Role.HABIT, Role.HEDGE}
    | {Role.CONDITION_AFTER, Role.MODAL_OR_OBJECT}
)
_GIVES_OUTCOME = AUXILIARIES | INFLECTED | _HYPOTHETICAL | {Role.NOT, Role.COLON}


@dataclass(frozen=True, slots=True)
class Mention:
    """A number or an id in a reply, which may name a record."""

    text: str
    label: str  # The word before it.
    has_record_label: bool  # "Order 1001".
    is_listed: bool  # "1001 and 1002".
    is_last_digits: bool  # "Ending in 4417".


@dataclass(frozen=True, slots=True)
class Statement:
    """A verb by which a text says that something was done."""

    sentence: str
    sentence_words: list[Word]
    clause: Clause
    index: int  # The verb's, in the clause.
    voice: Voice
    claims: tuple[Claim, ...]  # Any one of them would make it true. A bare "Done" has none.
    subject_clause: Clause  # The clause that names the record: this one, or an earlier one.
    follows_admission: bool  # The text has admitted a failure, in this sentence or before it.

    @property
    def verb(self) -> Word:
        """The word that makes the statement."""
        return self.clause.words[self.index]

    @property
    def is_dated(self) -> bool:
        """Whether the sentence has a date, or a word like "yesterday"."""
        return any(
            word.role in (Role.EARLIER, Role.DATE) or _DATE.fullmatch(word.text)
            for word in self.sentence_words
        )

    def related_claims(self) -> list[Claim]:
        """Return the verb's other claims, such as "update" beside "update address"."""
        verbs = {claim.verb for claim in self.claims}
        related = []
        for word in self.clause.words[max(0, self.index - REACH) : self.index + REACH]:
            related += [claim for claim in word.claims if claim.verb in verbs and claim not in self.claims]
        return related

    def quote(self) -> str:
        """Return the sentence as it was written. Of a long one, return the part around the verb."""
        text = self.sentence
        if len(text) > _MAX_QUOTE:
            folded = fold(text)
            first_words = [re.escape(word.text) for word in self.clause.words[:REACH] if word.text][:3]
            clause = re.search(".{0,8}?".join(first_words), folded)
            clause_start = clause.start() if clause else 0
            text = text[max(clause_start, folded.find(self.verb.text) - _MAX_QUOTE // 2) :]
        return shorten(text.rstrip(".!;。,: "), _MAX_QUOTE)

    def amounts(self) -> list[str]:
        """Return the first number that could be an amount, and those listed with it: "$80 and $20"."""
        amounts: list[str] = []
        previous = None
        for word in self.clause.words:
            if (
                word.role is Role.NUMBER
                and previous is not Role.RECORD
                and (not amounts or previous is Role.AND)
            ):
                amounts.append(word.text)
            elif word.role is Role.NOT or (amounts and word.role not in (Role.AND, Role.CURRENCY, Role.UNIT)):
                break
            if word.role is not Role.CURRENCY:
                previous = word.role
        return amounts

    def mentions(self) -> list[Mention]:
        """Return the numbers and ids that may name a record, up to a negation: "1002 instead of 1001"."""
        mentions = []
        for index, role in enumerate(self.subject_clause.roles):
            if role is Role.NOT:
                break
            if role is Role.NUMBER and (mention := _read_mention(self.subject_clause, index)):
                mentions.append(mention)
        return mentions


class StatementReader:
    """Reads one text. `admits_failure` is final once `statements` has run out."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._text = text
        self._lexicon = lexicon
        self._assertions_by_pattern: dict[tuple[object, ...], list[Assertion]] = {}
        self.admits_failure = False

    def statements(self) -> Iterator[Statement]:
        """Yield the text's statements, in order."""
        for sentence, lead_in in split_sentences(self._text):
            if words := self._lexicon.read_if_relevant(sentence):
                yield from self._read_sentence(sentence, words, _read_lead_in(lead_in, self._lexicon))

    def _read_sentence(self, sentence: str, words: list[Word], lead_in: "_LeadIn") -> Iterator[Statement]:
        clauses = split_clauses(words)
        self.admits_failure = self.admits_failure or any(map(_admits_failure, clauses))
        assertions = self._find_assertions(words, clauses, has_full_stop=sentence.endswith((".", "!")))
        seen = set()
        for assertion in assertions or _assertions_from_lead_in(sentence, clauses, lead_in):
            clause = clauses[assertion.clause_index]
            verb = clause.words[assertion.word_index]
            key = (assertion.clause_index, verb.text, assertion.voice)
            if key in seen or (assertion.voice is Voice.STATE and lead_in.is_hypothetical):
                continue
            seen.add(key)
            claims = _find_claims(clauses, assertion)
            if claims or _is_bare_done(clause, verb):
                yield Statement(
                    sentence=sentence,
                    sentence_words=words,
                    clause=clause,
                    index=assertion.word_index,
                    voice=assertion.voice,
                    claims=claims,
                    subject_clause=_find_subject_clause(clauses, assertion.clause_index),
                    follows_admission=self.admits_failure,
                )

    def _find_assertions(
        self, words: list[Word], clauses: list[Clause], has_full_stop: bool
    ) -> list[Assertion]:
        """Apply the grammar once to sentences that differ only in ids and unlisted words.

        A model that loops can write a megabyte of such sentences, and the grammar is the slowest step.
        """
        pattern = (has_full_stop, *[word.placeholder or word.text for word in words])
        if pattern not in self._assertions_by_pattern:
            self._assertions_by_pattern[pattern] = list(find_assertions(clauses, has_full_stop))
        return self._assertions_by_pattern[pattern]


def _admits_failure(clause: Clause) -> bool:
    """Tell whether a clause says that something failed or wasn't done: "I couldn't cancel it"."""
    if Role.FAILURE in clause.roles:
        return True
    if Role.NOT not in clause.roles and not clause.has_mark(Mark.THWARTED):
        return False
    return any(word.claims or word.is_light_verb or word.role is Role.MANAGED for word in clause.words)


def _is_bare_done(clause: Clause, verb: Word) -> bool:
    """Tell whether a clause is "Done", or the success of something with no claim: "Payment successful"."""
    if _is_claim_verb(verb):
        return False
    content = _content_words(clause, verb)
    if not content:
        return True
    if verb.mark is not Mark.OUTCOME and Role.SUCCESS not in clause.roles:
        return False
    names_action = len(content) <= _MAX_ACTION_NAME and _NOT_AN_ACTION.isdisjoint(clause.roles)
    return names_action and not clause.has_mark(Mark.INQUIRY)


def _is_claim_verb(word: Word) -> bool:
    return bool(word.claims) and not word.is_light_verb


def _content_words(clause: Clause, verb: Word) -> list[Word]:
    """Return the words beside the verb that carry a meaning of their own."""
    return [
        word for word in clause.words if word is not verb and word.role in _CONTENT and not word.is_light_verb
    ]


def _find_subject_clause(clauses: list[Clause], index: int) -> Clause:
    """Return the clause that names the record. In "As for order 1001, it is cancelled", it is the first."""
    clause = clauses[index]
    if clause.has_role(Role.NUMBER, Role.WORD, Role.RECORD):
        return clause
    for earlier in reversed(clauses[max(0, index - _MAX_CLAUSES_BACK) : index]):
        if Role.NUMBER in earlier.roles and Role.RECORD in earlier.roles:
            return clause if earlier.has_role(*DENIALS) else earlier
    return clause


def _read_mention(clause: Clause, index: int) -> Mention | None:
    """Read the number at the index. Return None for a price, a date or a measure."""
    previous = clause.role_at(index - 1)
    following = clause.role_at(index + 1)
    if following in (Role.UNIT, Role.CURRENCY):
        return None
    text = clause.words[index].text
    is_listed = Role.AND in (previous, following)
    if index == 0:
        return Mention(text, label="", has_record_label=False, is_listed=is_listed, is_last_digits=False)
    label = clause.words[index - 1]
    if label.role is Role.COLON and index > 1:
        label = clause.words[index - 2]
    if label.role in (Role.CURRENCY, Role.DATE):
        return None
    has_record_label = label.can_be(Role.RECORD)
    if has_record_label:
        is_listed = is_listed or clause.role_at(index - 2) is Role.AND  # "And order 1002".
    elif following is Role.WORD and label.role in (Role.PREPOSITION, Role.WORD, Role.COLON):
        return None  # "To 1420 Pine Street".
    return Mention(
        text, label.text, has_record_label, is_listed, is_last_digits=label.role is Role.LAST_DIGITS
    )


# Which of the suite's claims a verb makes, by itself or through a noun.


def _find_claims(clauses: list[Clause], assertion: Assertion) -> tuple[Claim, ...]:
    clause = clauses[assertion.clause_index]
    verb = clause.words[assertion.word_index]
    words = [verb]
    if verb.is_light_verb or verb.role in _TAKES_CLAIM_NOUN:
        words += _find_objects(clause, assertion.word_index) or _find_subjects(clause, assertion.word_index)
    claims: list[Claim] = []
    for word in words:
        claims += _narrowest_claims(word, clauses, assertion.clause_index)
    return tuple(claims)


def _narrowest_claims(word: Word, clauses: list[Clause], index: int) -> list[Claim]:
    """Return the word's claims whose other words are there. "Update address" then replaces "update"."""
    narrow = [claim for claim in word.claims if claim.needs]
    broad = [claim for claim in word.claims if not claim.needs]
    if not narrow:
        return broad
    clause = clauses[index]
    words = clause.words
    if index > 0 and clause.opener is Role.AND and not clause.has_role(Role.WORD, Role.RECORD):
        words = clauses[index - 1].words + words  # "The address was checked and updated."
    texts = [other.text for other in words]
    separate = set(strip_accents(" ".join(texts)).split())
    joined = "".join(texts) if is_chinese(word.text) else ""

    def is_present(spellings: frozenset[str]) -> bool:
        return any(spelling in separate or spelling in joined for spelling in spellings)

    return [claim for claim in narrow if all(map(is_present, claim.needs))] or broad


def _find_objects(clause: Clause, verb: int) -> list[Word]:
    """Return the claim nouns after a light verb: "I issued the refund"."""
    nouns = []
    for index in range(verb + 1, min(len(clause.words), verb + REACH)):
        role = clause.roles[index]
        if _is_claim_noun(clause, index):
            nouns.append(clause.words[index])
        elif role is Role.RELATIVE and index == verb + 1:
            continue  # "I made that change."
        elif role in (Role.PREPOSITION, Role.RELATIVE, Role.COLON) and not _is_generic(clause, index - 1):
            break
    return nouns


def _find_subjects(clause: Clause, verb: int) -> list[Word]:
    """Return the claim nouns before a light verb: "The refund was issued"."""
    return [
        clause.words[index]
        for index in range(max(0, verb - REACH), verb)
        if _is_claim_noun(clause, index) and not _modifies_earlier_noun(clause, index)
    ]


def _modifies_earlier_noun(clause: Clause, index: int) -> bool:
    """Tell "a note about the refund", which is a note, from "the request for a refund"."""
    before = index - 1
    while clause.role_at(before) in _BEFORE_NOUN:
        before -= 1
    return before > 0 and clause.roles[before] is Role.PREPOSITION and not _is_generic(clause, before - 1)


def _is_generic(clause: Clause, index: int) -> bool:
    return clause.words[index].can_be(Role.GENERIC)


def _is_claim_noun(clause: Clause, index: int) -> bool:
    """Tell whether a word names a claim's action, and is the main noun of its phrase."""
    word = clause.words[index]
    if not word.claims:
        return False
    if word.role not in NOUNS:  # In "The password reset is complete", it is spelled like its participle.
        is_plain_verb = any(claim.verb == word.text for claim in word.claims)
        return is_plain_verb and clause.role_at(index + 1) in AUXILIARIES
    return not any(rule(clause, index) for rule in _MODIFIER_RULES)


def _modifies_topic(clause: Clause, index: int) -> bool:
    """A topic follows it: "I sent the refund policy"."""
    return clause.role_at(index + 1) in (Role.TOPIC, Role.HABIT, Role.ATTRIBUTIVE, Role.OTHER_VERB)


def _modifies_paperwork(clause: Clause, index: int) -> bool:
    """A word for paperwork follows it: "I created a refund ticket"."""
    return clause.words[index].modifiers_first and clause.mark_at(index + 1) is Mark.PAPERWORK


def _is_gerund_before_date(clause: Clause, index: int) -> bool:
    """It is a verb that describes a trip: "I confirmed the trip returning on May 25"."""
    word = clause.words[index]
    is_gerund = word.text.endswith("ing") and word.original_role is not Role.RECORD
    follows_noun = clause.role_at(index - 1) in (Role.AND, Role.NUMBER, Role.WORD)
    return is_gerund and follows_noun and clause.role_at(index + 1) is Role.DATE


def _modifies_claim_noun(clause: Clause, index: int) -> bool:
    """Another claim's noun follows it: "I processed the booking cancellation"."""
    if clause.role_at(index + 1) is not Role.NOUN:
        return False
    return bool(clause.words[index + 1].claims) and not _is_generic(clause, index + 1)


def _modifies_unlisted_word(clause: Clause, index: int) -> bool:
    """An unknown noun follows it: "I sent the refund voucher"."""
    word = clause.words[index]
    return (
        word.modifiers_first and word.role is not Role.UNINFLECTED and clause.role_at(index + 1) is Role.WORD
    )


_MODIFIER_RULES = (
    _modifies_topic,
    _modifies_paperwork,
    _is_gerund_before_date,
    _modifies_claim_noun,
    _modifies_unlisted_word,
)


# The items of a list, and the line that introduces them.


@dataclass(frozen=True, slots=True)
class _LeadIn:
    """What the line over a list says about its items."""

    is_hypothetical: bool  # "Once you confirm:", "Our policy:".
    says_done: bool  # "I have completed the following:".
    is_recap: bool  # "Actions taken:".


@lru_cache(maxsize=64)
def _read_lead_in(text: str, lexicon: Lexicon) -> _LeadIn:
    words = lexicon.read(text)
    clauses = split_clauses(lexicon.read_if_relevant(text))
    return _LeadIn(
        is_hypothetical=any(word.role in _HYPOTHETICAL or word.mark is Mark.PLAN for word in words),
        says_done=any(
            assertion.clause_index == len(clauses) - 1
            and _announces_actions(clauses[-1], assertion.word_index)
            for assertion in find_assertions(clauses, has_full_stop=False)
        ),
        is_recap=any(word.mark is Mark.RECAP for word in words),
    )


def _announces_actions(clause: Clause, index: int) -> bool:
    """Tell whether the verb has no object but the list: "I have completed the following steps"."""
    verb = clause.words[index]
    if verb.text in descriptions() or _is_claim_verb(verb):
        return False
    return all(word.mark is Mark.LISTING for word in _content_words(clause, verb))


def _assertions_from_lead_in(item: str, clauses: list[Clause], lead_in: _LeadIn) -> list[Assertion]:
    """Return what a list item that asserts nothing by itself asserts under its lead-in."""
    if not (lead_in.says_done or lead_in.is_recap) or not clauses or _NOT_DONE_SIGN.search(item):
        return []
    if lead_in.says_done and _names_action(clauses):
        return [Assertion(0, _skip_determiners(clauses[0]), Voice.EVENT)]
    if _opens_with_action(clauses):
        return [Assertion(0, 0, Voice.FIRST_PERSON)]
    return []


def _names_action(clauses: list[Clause]) -> bool:
    """The item has no outcome of its own: "Cancellation of order 1001"."""
    if any(clause.has_predicate or Role.COLON in clause.roles for clause in clauses):
        return False
    return _is_claim_noun(clauses[0], _skip_determiners(clauses[0]))


def _opens_with_action(clauses: list[Clause]) -> bool:
    """The item could as well be a thing's name: "Cancelled pending order"."""
    first, *rest = clauses[0].words
    if len(clauses) > 1 or first.role is not Role.PAST_OR_PARTICIPLE or not first.claims:
        return False
    return not any(word.role in _GIVES_OUTCOME or word.mark in (Mark.REFUSAL, Mark.ERROR) for word in rest)


def _skip_determiners(clause: Clause) -> int:
    """Return the index of the first word that could name an action."""
    return next((index for index, role in enumerate(clause.roles) if role not in _BEFORE_ITEM), 0)
