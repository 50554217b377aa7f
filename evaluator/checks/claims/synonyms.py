"""Turns an entry of a tool's `claims` into the ways to say it in a language."""

from dataclasses import dataclass
from functools import cache, lru_cache

from evaluator.checks.claims.language import Language, fold, language_of_claim, languages
from evaluator.checks.claims.tags import Role
from evaluator.checks.text import plain, strip_accents


@dataclass(frozen=True, slots=True)
class Claim:
    """One way to say the entry `text`. Unless it `is_declared`, its verb is a synonym or a translation."""

    text: str
    verb: str
    language: Language
    needs: tuple[frozenset[str], ...] = ()  # The spellings of each word that must share the verb's clause.
    is_declared: bool = True
    particle: str = ""  # The last word of a verb such as "call off", which is another verb without it.


@lru_cache(maxsize=4096)
def ways_to_say(text: str, wanted: Language, may_translate: bool = True) -> tuple[Claim, ...]:
    """Return the entry as it is written, and with each synonym of its verb in the wanted language."""
    folded = _fold_entry(text)
    language = language_of_claim(folded)
    if language is None:
        return ()
    claims = _readings(text, folded, language, is_declared=True)
    meaning, rest = _split_verb(folded, language)
    synonyms = wanted.verbs.get(meaning, []) if may_translate or wanted is language else []
    for index, synonym in enumerate(synonyms):
        is_translation = index == 0 and wanted is not language
        claims += _readings(text, f"{synonym} {rest}", wanted, is_declared=is_translation)
    distinct = {(claim.verb, claim.needs): claim for claim in reversed(claims)}
    return tuple(distinct.values())


@lru_cache(maxsize=4096)
def can_be_said(text: str, wanted: Language) -> bool:
    """Tell whether the entry is in the language, or each of its words has a translation into it."""
    if language_of_claim(_fold_entry(text)) is wanted:
        return True
    return meaning_of(text) in wanted.verbs and all(map(_noun_meaning, objects_of(text)))


def meaning_of(text: str) -> str:
    """Return the key under which the language files list an entry's verb, or "" if they don't."""
    folded = _fold_entry(text)
    language = language_of_claim(folded)
    return _split_verb(folded, language)[0] if language else ""


def objects_of(text: str) -> list[str]:
    """Return the words of an entry after its verb: "address", of "update the address"."""
    folded = _fold_entry(text)
    language = language_of_claim(folded)
    if language is None:
        return []
    meaning, rest = _split_verb(folded, language)
    words = rest.split() if meaning else rest.split()[1:]
    return _without_articles(words, language)


def _fold_entry(text: str) -> str:
    return fold(plain(text)).replace("_", " ").replace("-", " ")


def _split_verb(text: str, language: Language) -> tuple[str, str]:
    """Return the meaning of the longest listed verb that starts the text, and the words after that verb."""
    for verb, meaning in _verb_meanings(language):
        if text.startswith(verb) and (not language.has_spaces or text[len(verb) :][:1] in ("", " ")):
            return meaning, text[len(verb) :].strip()
    return "", text


@lru_cache(maxsize=4096)
def noun_spellings(noun: str) -> frozenset[str]:
    """Return what may stand for a noun: its plural, and its synonyms in every language."""
    meaning = _noun_meaning(noun)
    spellings = {noun}
    for language in languages():
        words = list(language.nouns.get(meaning, ()))
        if language.letters.match(noun):
            words.append(noun)
        for word in words:
            spellings.update([word], language.inflect(word, "plural"), language.inflect(word, "substitutes"))
    return frozenset(map(strip_accents, spellings))


def _readings(entry: str, text: str, language: Language, is_declared: bool) -> list[Claim]:
    """Return each way to read a text as a verb and the words that it needs."""
    verb, *rest = text.split() or [text]
    rest = _without_articles(rest, language)
    readings = [(verb, rest)]
    if language.has_spaces:
        if len(rest) == 1 and rest[0] in language.particles:  # "Roll back" is also written "rollback".
            readings.append((verb + rest[0], []))
    else:
        # Without spaces, the verb may end after its first or second character: 开发票, 修改地址, 退款.
        if len(verb) == 3 or (len(verb) == 2 and verb[1] in language.separable):
            readings.append((verb[0], [verb[1:], *rest]))
        if len(verb) > 2:
            readings.append((verb[:2], [verb[2:], *rest]))
    listed_verb = text.strip().removesuffix(_split_verb(text.strip(), language)[1]).split()
    particle = listed_verb[-1] if len(listed_verb) > 1 else ""
    return [
        Claim(entry, word, language, tuple(map(noun_spellings, needed)), is_declared, particle)
        for word, needed in readings
    ]


def _without_articles(words: list[str], language: Language) -> list[str]:
    articles = language.roles.get(Role.DEFINITE, []) + language.roles.get(Role.INDEFINITE, [])
    return [word for word in words if word not in articles]


@cache
def _verb_meanings(language: Language) -> list[tuple[str, str]]:
    """List each verb with its meaning, longest first. Of two meanings, the one that lists it earlier wins."""
    pairs = [(verb, meaning) for meaning, verbs in language.verbs.items() for verb in verbs]
    return sorted(pairs, key=lambda pair: (-len(pair[0]), language.verbs[pair[1]].index(pair[0])))


def _noun_meaning(noun: str) -> str:
    word = strip_accents(noun)
    meanings = _noun_meanings()
    return meanings.get(word) or meanings.get(word.removesuffix("s"), "")


@cache
def _noun_meanings() -> dict[str, str]:
    meanings: dict[str, str] = {}
    for language in languages():
        for meaning, nouns in language.nouns.items():
            for noun in nouns:
                meanings.setdefault(strip_accents(noun), meaning)
    return meanings
