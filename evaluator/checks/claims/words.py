"""A tagged word, and the words that the language files list."""

from dataclasses import dataclass, replace
from functools import cache

from evaluator.checks.claims.language import Language, languages
from evaluator.checks.claims.synonyms import Claim
from evaluator.checks.claims.tags import Mark, Role
from evaluator.checks.text import strip_accents

_PUNCTUATION = {
    Role.COMMA: ", — – -",
    Role.PAUSE: "~",
    Role.COLON: ":",
    Role.QUESTION: "?",
    Role.QUESTION_OPENS: "¿",
    Role.ADVERB: "( )",
    Role.CURRENCY: "$ € £ ¥",
    Role.RECORD: "#",
}


@dataclass(frozen=True, slots=True)
class Word:
    """A word or a fixed phrase, with its tags and the claims that it is a form of."""

    text: str
    role: Role
    mark: Mark | None = None
    claims: tuple[Claim, ...] = ()
    is_light_verb: bool = False  # It makes a claim of a noun: "the refund was issued".
    modifiers_first: bool = False  # In its language, a "refund policy" is a policy.
    original_role: Role | None = None  # Its role before a claim took the word: "booking" is also a record.
    placeholder: str = ""  # Shared by the unlisted words that no rule of grammar can tell apart.

    def can_be(self, role: Role) -> bool:
        """Tell whether the word has this role, or had it before a claim took the word."""
        return role in (self.role, self.original_role)


@cache
def grammar_words(preferred: Language) -> dict[str, Word]:
    """Return the punctuation and the listed words of every language."""
    words: dict[str, Word] = {}
    for role, signs in _PUNCTUATION.items():
        words |= {sign: Word(sign, role) for sign in signs.split()}
    for language in languages():
        if language is not preferred:
            words |= listed_words(language)
    return words | listed_words(preferred)


@cache
def listed_words(language: Language) -> dict[str, Word]:
    """Return the words of one language file, with and without their accents."""
    words = _light_verbs(language)
    for role, texts in language.roles.items():
        for text in texts:
            if text not in words:
                words[text] = Word(text, role)
            elif words[text].is_light_verb:
                words[text] = Word(text, role, is_light_verb=role is Role.DONE)
    for mark, texts in language.marks.items():
        for text in texts:
            words[text] = replace(words.get(text, Word(text, Role.WORD)), mark=mark)
    for text, word in list(words.items()):
        words.setdefault(strip_accents(text), word)
    return words


def _light_verbs(language: Language) -> dict[str, Word]:
    words = {}
    for verb in language.light_verbs:
        for spelling, form in language.forms(verb):
            if form is not Role.NOUN or spelling == verb:
                words[spelling] = Word(spelling, form, is_light_verb=True)
        for spelling in language.inflect(verb, "gerund"):
            words[spelling] = Word(spelling, Role.NOUN, Mark.GERUND, is_light_verb=True)
    return words
