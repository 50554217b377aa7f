"""What a text says was done: its statements, sentence by sentence."""

import re
from collections.abc import Callable, Iterator

from evaluator.checks.claims.clauses import AUXILIARIES, CONDITIONS, INFLECTED, Clause, clauses
from evaluator.checks.claims.deeds import claims_of, is_head
from evaluator.checks.claims.grammar import assertions
from evaluator.checks.claims.language import descriptions
from evaluator.checks.claims.lexicon import Lexicon, Word
from evaluator.checks.claims.sentences import sentences
from evaluator.checks.claims.statement import Statement
from evaluator.checks.claims.verbs import DETERMINERS, Voice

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

    def statements(self, is_settled: Callable[..., bool] | None = None) -> Iterator[Statement]:
        """`is_settled` is given each sentence's tokens and all else that decides how it is read."""
        for lead, sentence in sentences(self.text):
            if not (tokens := self.lexicon.tokens(sentence)):
                continue
            if is_settled and is_settled(tokens, lead, sentence[-1], self.admits_failure):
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
