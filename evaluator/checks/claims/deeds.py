"""Which of the declared claims a verb reports, by itself or through a noun."""

from collections.abc import Iterator

from evaluator.checks.claims.clauses import AUXILIARIES, Clause
from evaluator.checks.claims.language import unaccented
from evaluator.checks.claims.lexicon import Claim, Word
from evaluator.checks.claims.verbs import DETERMINERS, NOUNS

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
