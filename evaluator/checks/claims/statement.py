"""One claim as a reply makes it: its clause, and the records and sums that it names."""

import re
from dataclasses import dataclass
from itertools import dropwhile

from evaluator.checks.claims.clauses import Clause
from evaluator.checks.claims.deeds import REACH
from evaluator.checks.claims.language import fold
from evaluator.checks.claims.lexicon import Claim, Word
from evaluator.checks.claims.verbs import Voice
from evaluator.jsontext import shorten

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
