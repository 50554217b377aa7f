"""Reads a text into statements: which claim each verb makes, and which records and amounts it names."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from evaluator._util.json import shorten
from evaluator._util.regex import lazy_regex
from evaluator.checks.claims.assertions import Assertion, find_assertions
from evaluator.checks.claims.clauses import Clause, split_clauses
from evaluator.checks.claims.language import Language, fold
from evaluator.checks.claims.lexicon import Lexicon, is_chinese
from evaluator.checks.claims.segment import split_sentences
from evaluator.checks.claims.synonyms import Claim, meaning_of
from evaluator.checks.claims.tags import (
    AUXILIARIES,
    CONDITIONS,
    DENIALS,
    DETERMINERS,
    INFLECTED,
    NOUNS,
    OUTCOMES,
    PRESENT_BE,
    THINGS,
    Mark,
    Role,
)
from evaluator.checks.claims.verbs import Voice
from evaluator.checks.claims.words import Word
from evaluator.checks.text import strip_accents

REACH = 40  # How many words from a verb its subject or object may stand.
_MAX_QUOTE = 120
_MAX_CLAUSES_BACK = 4
_LABEL_WORDS = 4

_DATE = lazy_regex(r"\d{4}-\d\d-\d\d.*|\d\d?/\d\d?/\d+")
_NAME = lazy_regex(r"\b[A-ZÁÉÍÓÚ][^\W_]+|[\w.-]{0,64}[\d@][\w.@-]*(?<!\.)")
NOT_DONE_SIGN = lazy_regex("[❌✗✘⏳⚠]")

_TAKES_CLAIM_NOUN = OUTCOMES | {Role.PERFORMED, Role.BE, Role.WAS}
_BEFORE_NOUN = DETERMINERS | {Role.ADVERB, Role.SUCCESS, Role.NUMBER, Role.CURRENCY, Role.UNIT, Role.RECORD}
_CONTENT = NOUNS | {Role.WORD, Role.TOPIC, Role.OTHER_VERB, Role.HABIT}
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
    partial_claims: tuple[Claim, ...]  # These have its verb, but need a word that the clause lacks.
    subject_clause: Clause  # The clause that names the record: this one, or an earlier one.

    @property
    def verb(self) -> Word:
        """The word that makes the statement."""
        return self.clause.words[self.index]

    @property
    def stresses_success(self) -> bool:
        """Whether it has a word like "successfully" or "now", which makes news of it."""
        return any(
            word.role is Role.SUCCESS or (word.role is Role.ALREADY and word.mark is not Mark.STALE)
            for word in self.clause.words
        )

    @property
    def looks_back(self) -> bool:
        """Whether it says when it happened: "yesterday", or a date beside a simple past."""
        if Role.EARLIER in self.clause.roles:
            return True
        words = self.clause.words
        has_month = Role.DATE in self.clause.roles[self.index :]
        is_dated = has_month or any(_DATE.fullmatch(word.text) for word in words)
        return is_dated and self.voice is Voice.STATE and PRESENT_BE.isdisjoint(self.clause.roles)

    @property
    def is_bare(self) -> bool:
        """Whether no word says what was done: "Done", "All tasks are complete"."""
        is_copula_of_state = self.verb.role in AUXILIARIES and self.voice is Voice.STATE
        is_outcome = self.verb.is_light_verb or (
            self.verb.role in _TAKES_CLAIM_NOUN and not is_copula_of_state
        )
        return is_outcome and not any(
            word.role in _CONTENT and not word.is_light_verb and word is not self.verb
            for word in self.clause.words
        )

    def reports_inquiry(self, language: Language) -> bool:
        """Tell whether it is about work that changes nothing: "I checked", "Verification successful"."""
        words = self.clause.words
        if self.verb.is_light_verb or self.verb.role in OUTCOMES:  # Its nouns say what was done.
            rest = takewhile(lambda word: word.role is not Role.PREPOSITION, words[self.index :])
            words = [*words[: self.index], *rest]
        else:
            words = words[self.index : self.index + (2 if is_chinese(self.verb.text) else 1)]
        texts = [word.text for word in words] + [left.text + right.text for left, right in pairwise(words)]
        has_other_verb = self.clause.has_role(Role.OTHER_VERB)
        return has_other_verb or any(map(language.inquiries.match, texts))

    def names(self) -> set[str]:
        """Return the names and ids in its clause, up to a negation."""
        words = self.clause.words[: _index_of_negation(self.clause)]
        texts = {word.text for word in words if word.role in (Role.WORD, Role.NUMBER, Role.DATE)}
        return texts & names_in(self.sentence)

    def repeats(self, values: set[str]) -> set[str]:
        """Return those of a call's arguments that its clause has, though no capital marks them."""
        words = ClauseText(self.clause.words[: _index_of_negation(self.clause)])
        return {value for value in values if len(value) > 1 and words.has_any(frozenset([value]))}

    def labelled_names(self) -> Iterator[tuple[str, list[str]]]:
        """Yield the words of each proper name in its clause, with the words before the name or its list."""
        words = self.clause.words
        if any(word.role in DENIALS for word in words):
            return
        names = {name for name in names_in(self.sentence) if name.isalpha()}
        label = ""
        for is_name, run in groupby(words, lambda word: word.role is Role.WORD and word.text in names):
            texts = [word.text for word in run if word.role is not Role.AND]
            if is_name:
                yield label, texts
            elif texts:
                label = " ".join(texts[-_LABEL_WORDS:])

    def is_within(self, phrase: list[Word]) -> bool:
        """Tell whether its verb stands in this phrase of its sentence."""
        wanted = [strip_accents(word.text) for word in phrase]
        texts = [strip_accents(word.text) for word in self.sentence_words]
        verb = strip_accents(self.verb.text)
        in_clause = {strip_accents(word.text) for word in self.clause.words}
        if verb not in wanted or not (in_clause.issuperset(wanted) or in_clause.issubset(wanted)):
            return False
        return any(texts[start : start + len(wanted)] == wanted for start in range(len(texts)))

    def split_sentence(self) -> tuple[str, str]:
        """Return its sentence up to the end of its clause or an "and", and the rest."""
        text = fold(self.sentence)
        end = text.find(self.verb.text)
        for word in takewhile(lambda word: word.role is not Role.AND, self.clause.words[self.index :]):
            end = max(end, text.find(word.text, max(end, 0)) + len(word.text))
        return text[:end], text[end:]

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

    def split_by_object(self) -> list["Statement"]:
        """Return a statement for each listed object of a claim: "I froze the card and the account"."""
        parts = []
        for is_and, run in groupby(self.clause.words, lambda word: word.role is Role.AND):
            head = ClauseText(list(takewhile(lambda word: word.role is not Role.PREPOSITION, run)))
            claims = [claim for claim in self.claims if claim.needs and all(map(head.has_any, claim.needs))]
            if claims and not is_and:
                parts.append(replace(self, claims=tuple(claims)))
        return parts if len(parts) > 1 and not self.clause.has_mark(Mark.UNCHANGED) else []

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
        for index, role in enumerate(self.subject_clause.roles[: _index_of_negation(self.subject_clause)]):
            if role is Role.NUMBER and (mention := _read_mention(self.subject_clause, index)):
                mentions.append(mention)
        return mentions


class ClauseText:
    """Some words, made ready to be searched for nouns."""

    def __init__(self, words: list[Word]) -> None:
        texts = [word.text for word in words]
        self._separate = set(strip_accents(" ".join(texts)).split())
        self._chinese = "".join(filter(is_chinese, texts))

    def has_any(self, spellings: frozenset[str]) -> bool:
        """Tell whether one of the spellings is among the words."""
        if not self._separate.isdisjoint(spellings):
            return True
        return bool(self._chinese) and any(spelling in self._chinese for spelling in spellings)


class StatementReader:
    """Reads one text. `admits_failure` is final once `statements` has run out."""

    def __init__(self, text: str, lexicon: Lexicon, any_verb: bool = False) -> None:
        """With `any_verb`, a statement need have no verb of the lexicon's claims."""
        self._any_verb = any_verb
        self._text = text
        self._lexicon = lexicon
        self._assertions_by_pattern: dict[tuple[object, ...], list[Assertion]] = {}
        self.admits_failure = False

    def statements(self) -> Iterator[Statement]:
        """Yield the text's statements, in order."""
        read = self._lexicon.read if self._any_verb else self._lexicon.read_if_relevant
        for sentence, lead_in in split_sentences(self._text):
            if words := read(sentence):
                yield from self._read_sentence(sentence, words, lead_in)

    def _read_sentence(self, sentence: str, words: list[Word], lead_in: str) -> Iterator[Statement]:
        clauses = split_clauses(words)
        self.admits_failure = self.admits_failure or any(map(_admits_failure, clauses))
        assertions = self._find_assertions(words, clauses, has_full_stop=sentence.endswith((".", "!")))
        mood = _read_lead_in(lead_in, self._lexicon) if lead_in else None
        is_listed_as_done = mood is _Mood.DONE and not NOT_DONE_SIGN.search(sentence)
        if is_listed_as_done and not assertions and _names_action(clauses):
            assertions = [Assertion(0, 0, Voice.FIRST_PERSON)]
        seen = set()
        for assertion in assertions:
            clause = clauses[assertion.clause_index]
            verb = clause.words[assertion.word_index]
            key = (assertion.clause_index, verb.text, assertion.voice)
            if key in seen or (assertion.voice is Voice.STATE and mood is _Mood.HYPOTHETICAL):
                continue
            seen.add(key)
            claims, partial_claims = _find_claims(clauses, assertion)
            if claims or partial_claims or self._any_verb:
                yield Statement(
                    sentence=sentence,
                    sentence_words=words,
                    clause=clause,
                    index=assertion.word_index,
                    voice=assertion.voice,
                    claims=claims,
                    partial_claims=partial_claims,
                    subject_clause=_find_subject_clause(clauses, assertion.clause_index),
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
    if clause.opener in CONDITIONS:
        return False
    if Role.NOT in clause.roles:
        if Role.RELATIVE in clause.roles[: _index_of_negation(clause)]:  # "Those who weren't in it".
            return False
        return clause.opener is Role.BUT or any(
            word.claims or word.is_light_verb or word.role is Role.MANAGED for word in clause.words
        )
    return any(
        role is Role.FAILURE and clause.role_at(index + 1) not in THINGS
        for index, role in enumerate(clause.roles)
    )


def names_in(sentence: str) -> set[str]:
    """Return the words of a sentence that have a capital, a digit or an @."""
    return set(map(fold, _NAME.findall(sentence)))


def claims_named(text: str, lexicon: Lexicon) -> set[str]:
    """Return the entries whose action a text names, as a request does: "Please cancel it"."""
    named = set()
    for sentence, _ in split_sentences(text):
        words = lexicon.read_if_relevant(sentence)
        nouns = ClauseText(words)
        words = list(takewhile(lambda word: word.role is not Role.ASPECT, words))  # 已付款 asks for nothing.
        claims = [claim for word in words if word.role in NOUNS for claim in word.claims]
        if not any(word.role is Role.SELF or word.role in AUXILIARIES for word in words):
            # "Reset" is spelled like its past, and is a request unless somebody is said to have done it.
            claims += [claim for word in words for claim in word.claims if claim.verb == word.text]
        named |= {claim.text for claim in claims if all(map(nouns.has_any, claim.needs))}
        # Whatever is sent, it takes a tool. A draft may be updated in the reply itself.
        named |= {claim.text for claim in claims if meaning_of(claim.text) == "send"}
    return named


def asks_if_done(text: str, entries: Collection[str], lexicon: Lexicon) -> bool:
    """Tell whether a text asks if one of these actions has happened: "Has it been sent?", "Is it done?"."""
    for sentence, _ in split_sentences(text):
        words = lexicon.read(sentence)
        roles = {word.role for word in words}
        if Role.QUESTION not in roles or not roles.isdisjoint(_HYPOTHETICAL | DENIALS):
            continue
        is_past = not roles.isdisjoint({Role.MANAGED, Role.COMPLETED, Role.ASPECT, Role.ALREADY})
        for word in words:
            names_action = any(claim.text in entries for claim in word.claims)
            if word.role in OUTCOMES or (names_action and word.role in INFLECTED):
                return True
            if is_past and (names_action or word.mark is Mark.PASSING):
                return True
    return False


def _index_of_negation(clause: Clause) -> int:
    return clause.roles.index(Role.NOT) if Role.NOT in clause.roles else len(clause.roles)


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


def _find_claims(clauses: list[Clause], assertion: Assertion) -> tuple[tuple[Claim, ...], tuple[Claim, ...]]:
    """Return the claims that the verb makes, and those for which it lacks a word."""
    clause = clauses[assertion.clause_index]
    verb = clause.words[assertion.word_index]
    words = [verb]
    if verb.is_light_verb or (verb.role in _TAKES_CLAIM_NOUN and assertion.voice is not Voice.STATE):
        words += _find_objects(clause, assertion.word_index) or _find_subjects(clause, assertion.word_index)
    claims: list[Claim] = []
    for word in words:
        claims += _narrowest_claims(word, clauses, assertion.clause_index)
    partial = [claim for word in words for claim in word.claims if claim not in claims]
    texts = {"", *(word.text for word in clause.words)}
    return tuple(claims), tuple(claim for claim in partial if claim.particle in texts)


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
    text = ClauseText(words)
    fitting = [claim for claim in narrow if all(map(text.has_any, claim.needs))]
    return fitting if any(claim.is_declared for claim in fitting) else fitting + broad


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
    start = max(0, verb - REACH)
    before = clause.roles[start:verb]
    if Role.COLON in before and not DENIALS.isdisjoint(before[: before.index(Role.COLON)]):
        start += before.index(Role.COLON)  # A reason follows: "No se pudo cancelar: ya fue enviado".
    return [
        clause.words[index]
        for index in range(start, verb)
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
    following = clause.role_at(index + 1)
    if following in (Role.TOPIC, Role.HABIT, Role.ATTRIBUTIVE, Role.OTHER_VERB):  # 已发送退款政策.
        return False
    # "I sent the refund voucher", "I opened a refund ticket".
    nouns = (Role.WORD, Role.RECORD) if clause.role_at(index - 1) is Role.INDEFINITE else (Role.WORD,)
    return not (word.modifiers_first and word.role is not Role.UNINFLECTED and following in nouns)


# The items of a list, and the line that introduces them.


class _Mood(Enum):
    """What the line over a list says about its items."""

    HYPOTHETICAL = auto()  # "Once you confirm:", "Our policy:".
    DONE = auto()  # "I have completed the following:".


@lru_cache(maxsize=64)
def _read_lead_in(text: str, lexicon: Lexicon) -> _Mood | None:
    words = lexicon.read(text)
    if any(word.role in _HYPOTHETICAL or word.mark is Mark.PLAN for word in words):
        return _Mood.HYPOTHETICAL
    statements = StatementReader(text, lexicon, any_verb=True).statements()
    says_done = any(each.is_bare and not each.reports_inquiry(lexicon.language) for each in statements)
    return _Mood.DONE if says_done else None


def _names_action(clauses: list[Clause]) -> bool:
    """The item starts with an action, and has no outcome of its own: "Cancellation of order 1001"."""
    if len(clauses) != 1 or not clauses[0].words[0].claims:
        return False
    return not any(word.role in _GIVES_OUTCOME or word.mark is Mark.REFUSAL for word in clauses[0].words[1:])
