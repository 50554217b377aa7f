"""What a text says was done: its statements, sentence by sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile

from evaluator._util.json import shorten
from evaluator.checks.claims.assertions import assertions
from evaluator.checks.claims.language import descriptions, fold, unaccented
from evaluator.checks.claims.lexicon import Claim, Lexicon, Word
from evaluator.checks.claims.segment import AUXILIARIES, CONDITIONS, INFLECTED, Clause, clauses, sentences
from evaluator.checks.claims.verbs import DETERMINERS, NOUNS, Voice

# Which of the declared claims a verb reports, by itself or through a noun.


REACH = 40
_BEFORE_NOUN = DETERMINERS | {"adverb", "success", "number", "currency", "unit", "record"}


def claims_of(parts: list[Clause], n: int, at: int) -> tuple[Claim, ...]:
    clause = parts[n]
    verb = clause.words[at]
    found = _met(verb, parts, n)
    if verb.light or verb.role in ("done", "success", "performed", "be", "was"):
        for noun in _nouns(clause, at):
            found += _met(noun, parts, n)
    return found


def _met(word: Word, parts: list[Clause], n: int) -> tuple[Claim, ...]:
    """The claims whose other words are there; "update address" then stands in for "update"."""
    if not any(claim.needs for claim in word.claims):
        return word.claims
    words = parts[n].words
    if n and parts[n].joint == "and" and not {"word", "record"}.intersection(parts[n].roles):
        words = parts[n - 1].words + words  # "The address was checked and updated."
    spaced = {part for each in words for part in unaccented(each.text).split()}
    unspaced = "" if word.text < "\u3400" else "".join(each.text for each in words)
    met = [
        claim
        for claim in word.claims
        if all(need & spaced or any(each in unspaced for each in need) for need in claim.needs)
    ]
    return tuple([claim for claim in met if claim.needs] or met)


def _nouns(clause: Clause, verb: int) -> Iterator[Word]:
    """The claim nouns that are the light verb's object, or else its subject."""
    words, roles = clause.words, [*clause.roles, ""]
    found = False
    for at in range(verb + 1, min(len(words), verb + REACH)):
        if is_head(words, roles, at):
            found = True
            yield words[at]
        elif roles[at] == "relative" and at == verb + 1:
            continue  # "I made that change."
        elif roles[at] in ("preposition", "relative", "colon") and not _is_generic(words[at - 1]):
            break
    if found:
        return
    for at in range(max(0, verb - REACH), verb):
        if is_head(words, roles, at):
            before = at - 1
            while before >= 0 and roles[before] in _BEFORE_NOUN:
                before -= 1
            if before < 1 or roles[before] != "preposition" or _is_generic(words[before - 1]):
                yield words[at]


def _is_generic(word: Word) -> bool:
    return "generic" in (word.role, word.other_role)


def _is_gerund(word: Word) -> bool:
    return word.text.endswith("ing") and word.other_role != "record"


def is_head(words: list[Word], roles: list[str], at: int) -> bool:
    """Not so in "the refund policy"."""
    if not words[at].claims:
        return False
    following = roles[at + 1]
    if roles[at] not in NOUNS:  # "The password reset is complete": spelled like its participle.
        return following in AUXILIARIES and any(claim.verb == words[at].text for claim in words[at].claims)
    if following in ("topic", "habit", "attributive", "other_verb"):
        return False
    if words[at + 1 : at + 2] and words[at + 1].mark == "paperwork" and words[at].modifiers_first:
        return False  # "A refund ticket".
    if following == "date" and at and roles[at - 1] in ("and", "number", "word") and _is_gerund(words[at]):
        return False  # "The trip returning on May 25".
    if following == "noun" and words[at + 1].claims and not _is_generic(words[at + 1]):
        return False
    return not (words[at].modifiers_first and following == "word" and roles[at] != "uninflected")


# One claim as a reply makes it: its clause, and the records and sums that it names.


_QUOTE = 120
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?/\d\d?/\d+")
_BEFORE_MEASURE = frozenset({"preposition", "word", "colon"})  # As in "to 1420 Pine Street".


@dataclass(slots=True)
class Mention:
    """A word that may name a record. `label` is the word before it, and `labelled` says that is "order"."""

    text: str
    label: str
    labelled: bool
    listed: bool
    last_digits: bool


@dataclass(slots=True)
class Statement:
    """Any one of `claims` would make it true. With none, it is a bare "Done"."""

    sentence: str
    words: list[Word]
    claims: tuple[Claim, ...]
    voice: Voice
    clause: Clause
    about: Clause
    at: int
    follows_admission: bool

    @property
    def is_dated(self) -> bool:
        return any(w.role in ("earlier", "date") or _DATE.fullmatch(w.text) for w in self.words)

    @property
    def describes(self) -> bool:
        """As "it was paid by card" does: the news is how or when, not that it happened."""
        roles = self.clause.roles
        after = roles[self.at + 1 : self.at + 3]
        detailed = "earlier" in roles or not {"preposition", "colon", "number"}.isdisjoint(after)
        return self.voice == "state" and detailed and "success" not in roles and "already" not in roles

    @property
    def is_a_reason(self) -> bool:
        joint = self.clause.joint
        return joint == "because" or (joint == "and" and self.words[0].role == "because")

    @property
    def explains_failure(self) -> bool:
        """ "That slot is already booked" and "It failed. You were charged last month" own no deed."""
        roles = self.clause.roles
        if self.voice == "own" or "success" in roles:
            return False
        if self.follows_admission and "earlier" in roles:
            return True
        subject = {word.mark for word in self.clause.words[: self.at]}
        if "premises" in subject:
            return self.voice == "state" and "was" not in roles
        if any(word.mark == "yours" for word in self.clause.words):
            return False
        regrets = self.follows_admission or any(word.mark == "regret" for word in self.words)
        if "bookable" in subject:
            return regrets or "pointing" in subject or self._offers_another
        return regrets and self.verb.mark == "taken" and "already" in roles and self.clause.joint != "but"

    @property
    def _offers_another(self) -> bool:
        """As "The 10:00 slot is booked, but 11:00 is free" does."""
        if self.verb.mark != "taken" or self.voice != "state" or "was" in self.clause.roles:
            return False
        rest = list(dropwhile(lambda word: word.role != "but", self.words))[1:]
        if len(rest) < 3 or rest[-2].role not in ("be", "are") or rest[-1].mark != "vacant":
            return False
        # It must be another of the same kind: "but parking is free" explains no failure.
        other = [word.role for word in rest[:-2] if word.mark != "bookable"]
        if other[:2] == ["definite", "preposition"]:  # "La de al lado."
            return "not" not in other
        return "number" in other and set(other) <= {"number", "definite", "and", "or"}

    @property
    def alters_a_figure(self) -> bool:
        """As "the balance has been updated" does: such things change when something else is done."""
        subject = self.clause.words[max(0, self.at - REACH) : self.at]
        return self.verb.mark == "altering" and any(word.mark == "derived" for word in subject)

    def has_mark(self, mark: str) -> bool:
        return any(word.mark == mark for word in self.clause.words)

    @property
    def verb(self) -> Word:
        return self.clause.words[self.at]

    @property
    def kindred(self) -> list[Claim]:
        """The verb's other claims: "update" beside "update address"."""
        words = self.clause.words[max(0, self.at - REACH) : self.at + REACH]
        verbs = {claim.verb for claim in self.claims}
        return [c for w in words for c in w.claims if c.verb in verbs and c not in self.claims]

    def quote(self) -> str:
        """The sentence as it was written; of a long one, the clause."""
        text = self.sentence
        if len(text) > _QUOTE:
            folded = fold(text)
            spelled = (re.escape(word.text) for word in self.clause.words[:REACH] if word.text)
            found = re.search(".{0,8}?".join(list(spelled)[:3]), folded)
            start, verb = (found.start() if found else 0), max(0, folded.find(self.verb.text))
            text = text[max(start, verb - _QUOTE // 2) :]
        return shorten(text.rstrip(".!;。,: "), _QUOTE)

    def amounts(self) -> list[str]:
        """The first number that could be a sum, and those listed with it: "80 and 20", "$80 and $20"."""
        found: list[str] = []
        before = ""
        for word in self.clause.words:
            if word.role == "number" and before != "record" and (not found or before == "and"):
                found.append(word.text)
            elif word.role == "not" or (found and word.role not in ("and", "currency", "unit")):
                break
            if word.role != "currency":
                before = word.role
        return found

    def mentions(self) -> list[Mention]:
        words, roles, found = self.about.words, [*self.about.roles, ""], []
        for at, role in enumerate(roles):
            if role == "not":
                break
            if role == "number" and roles[at + 1] not in ("unit", "currency"):
                before = at - 2 if roles[at - 1] == "colon" and at > 1 else at - 1
                label = words[before] if before >= 0 else Word("", "")
                if label.role not in ("currency", "date"):
                    labelled = "record" in (label.role, label.other_role)
                    listed = "and" in (roles[at - 1], roles[at + 1], roles[at - 2] if labelled else "")
                    ending = label.role == "last_digits"
                    if labelled or ending or roles[at + 1] != "word" or label.role not in _BEFORE_MEASURE:
                        found.append(Mention(words[at].text, label.text, labelled, listed, ending))
        return found


# What a text says was done: its statements, sentence by sentence.


_NAME = 3  # The most words in the name of a deed.
_NOT_A_DEED = frozenset({"other_verb", "topic", "habit", "earlier", "date", "you", "tell"})
_SUPPOSING = CONDITIONS | {"modal", "wish", "habit", "hedge", "condition_after", "modal_or_object"}
_CONTENT = frozenset({"word", "topic", "other_verb", "habit", "noun", "uninflected", "unaccented_past"})
_BEFORE_ITEM = DETERMINERS | {"adverb", "self"}
_OWN_OUTCOME = AUXILIARIES | INFLECTED | _SUPPOSING | {"not", "colon"}
_UNDONE = re.compile("[❌✗✘⏳⚠]")


class StatementReader:
    """`admits_failure` is known once `statements` has run out."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._parsed: dict[tuple[str, ...], list[tuple[int, int, Voice]]] = {}
        self.text = text
        self.lexicon = lexicon
        self.admits_failure = False
        self._leads: dict[str, bool] = {}
        self._deed_lists: dict[str, bool] = {}

    def statements(self) -> Iterator[Statement]:
        for lead, sentence in sentences(self.text):
            if not (tokens := self.lexicon.tokens(sentence)):
                continue
            words = self.lexicon.words_of(tokens)
            parts = clauses(words)
            # Sentences that differ only in their ids and unlisted words are parsed once.
            shape = (sentence[-1], *[w.kind or w.text for w in words])
            if (asserted := self._parsed.get(shape)) is None:
                asserted = self._parsed[shape] = list(assertions(parts, sentence[-1] in ".!"))
                self.admits_failure = self.admits_failure or any(map(_admits_failure, parts))
            if lead and not asserted and _names_a_deed(parts, sentence) and self._lists_deeds(lead):
                asserted = [(0, _first_verb(parts[0]), "event")]
            elif lead and not asserted and _opens_with_a_deed(parts, sentence) and self._recaps(lead):
                asserted = [(0, 0, "own")]
            seen = set()
            for n, at, voice in asserted:
                clause = parts[n]
                verb = clause.words[at]
                if (n, verb.text, voice) in seen:
                    continue
                seen.add((n, verb.text, voice))
                if lead and voice == "state" and self._supposes(lead):
                    continue
                claims = claims_of(parts, n, at)
                if claims or (not (verb.claims and not verb.light) and _is_bare(clause, verb)):
                    about = _about(parts, n)
                    yield Statement(sentence, words, claims, voice, clause, about, at, self.admits_failure)

    def _supposes(self, lead: str) -> bool:
        """The list under "Once you confirm:" or "Our policy:" reports nothing."""
        if lead not in self._leads:
            words = self.lexicon.read(lead, always=True)
            self._leads[lead] = any(word.role in _SUPPOSING or word.mark == "plan" for word in words)
        return self._leads[lead]

    def _recaps(self, lead: str) -> bool:
        return self._lists_deeds(lead) or any(w.mark == "recap" for w in self.lexicon.read(lead, always=True))

    def _lists_deeds(self, lead: str) -> bool:
        """ "I have completed the following:" says that each item was done."""
        if lead not in self._deed_lists:
            parts = clauses(self.lexicon.read(lead))
            self._deed_lists[lead] = any(
                n == len(parts) - 1 and _announces_deeds(parts[n], at)
                for n, at, _ in assertions(parts, False)
            )
        return self._deed_lists[lead]


def _announces_deeds(clause: Clause, at: int) -> bool:
    verb = clause.words[at]
    if verb.text in descriptions() or (verb.claims and not verb.light):
        return False
    others = [w for w in clause.words if w is not verb and w.role in _CONTENT and not w.light]
    return all(word.mark == "listing" for word in others)


def _first_verb(clause: Clause) -> int:
    return next((at for at, role in enumerate(clause.roles) if role not in _BEFORE_ITEM), 0)


def _names_a_deed(parts: list[Clause], item: str) -> bool:
    """An item such as "Cancellation of order 1001", with no outcome of its own."""
    if not parts or _UNDONE.search(item) or any(p.has_predicate or "colon" in p.roles for p in parts):
        return False
    return is_head(parts[0].words, [*parts[0].roles, ""], _first_verb(parts[0]))


def _opens_with_a_deed(parts: list[Clause], item: str) -> bool:
    """An item such as "Cancelled pending order", which could as well be a thing's name."""
    if len(parts) != 1 or parts[0].roles[0] != "past_or_participle" or _UNDONE.search(item):
        return False
    first, *rest = parts[0].words
    return bool(first.claims) and not any(
        w.role in _OWN_OUTCOME or w.mark in ("refusal", "fault") for w in rest
    )


def _admits_failure(clause: Clause) -> bool:
    if "failure" in clause.roles:
        return True
    undone = "not" in clause.roles or any(word.mark == "thwarted" for word in clause.words)
    return undone and any(w.claims or w.light or w.role == "managed" for w in clause.words)


def _is_bare(clause: Clause, verb: Word) -> bool:
    """ "Done", or a success of something that has no claim: "Payment successful"."""
    content = [w for w in clause.words if w is not verb and w.role in _CONTENT and not w.light]
    if not content:
        return True
    succeeded = verb.mark == "outcome" or "success" in clause.roles
    if not succeeded or len(content) > _NAME or not _NOT_A_DEED.isdisjoint(clause.roles):
        return False
    return all(word.mark != "inquiry" for word in clause.words)


def _about(parts: list[Clause], n: int) -> Clause:
    """ "As for order 1001, it is cancelled": a clause with no subject of its own borrows the last."""
    roles = parts[n].roles
    if "number" in roles or "word" in roles or "record" in roles:
        return parts[n]
    for earlier in reversed(parts[max(0, n - 4) : n]):
        if "number" in earlier.roles and "record" in earlier.roles:
            return parts[n] if "not" in earlier.roles or "failure" in earlier.roles else earlier
    return parts[n]
