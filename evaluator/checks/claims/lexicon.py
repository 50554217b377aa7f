"""Turns a sentence into tagged words, for one set of claims."""

import re
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from evaluator.checks.claims.language import (
    Language,
    default_language,
    fold,
    language_of_claim,
    languages,
    strip_accents,
)
from evaluator.checks.claims.tags import THINGS, Mark, Role
from evaluator.checks.text import plain

_LETTER = r"[^\W_\u2e80-\U0003ffff]"
# What may stand inside a token: "it's", "a@b", "1.50", "notes.txt", "ORD-1001", "7-a".
_INNER_PUNCTUATION = rf"(?>['_@]|(?<=\d)[.,:/](?=\d)|(?<=[\w])\.(?=[a-z])|-(?={_LETTER}{{0,12}}\d)|(?<=\d)-)"
# One Chinese character, a word or an id, or a punctuation mark.
TOKEN = re.compile(
    rf"[\u3400-\u9fff]|{_LETTER}+(?:{_INNER_PUNCTUATION}{_LETTER}+)*|[,:?¿()$€£¥#、—–~]|(?<= )-(?= )"
)
# In chat, an emoji or a space between Chinese words stands where a comma would.
_PAUSE = re.compile(r"[\u2600-\u27bf\u301c\U0001f300-\U0001faff]+|(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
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
_ADVERBS = frozenset({Role.ADVERB, Role.ALREADY, Role.SUCCESS})
_AFTER_PREDICATE = _ADVERBS | {Role.PREPOSITION, Role.COMMA, Role.AND, Role.BUT, Role.PAUSE}
_REPORTS_OUTCOME = frozenset({Role.DONE, Role.SUCCESS, Role.PERFORMED, Role.FAILURE, Role.ALREADY})
# These outrank a claim's noun: with a claim "confirm", "please confirm that it was sent" asserts nothing.
_KEPT_ROLES = frozenset(
    {
        Role.HEDGE,
        Role.TELL,
        Role.MODAL,
        Role.WISH,
        Role.PREPOSITION,
        Role.BE,
        Role.DEFINITE,
        Role.TIME_CONDITION,
    }
)


@dataclass(frozen=True, slots=True)
class Claim:
    """One way to read an entry of a tool's `claims`."""

    text: str
    verb: str
    language: Language
    needs: tuple[frozenset[str], ...] = ()  # The spellings of each word that must share the verb's clause.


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


@dataclass(slots=True)
class _PhraseNode:
    """A node in the tree of phrases. It has a `word` if a phrase ends here."""

    word: Word | None = None
    children: dict[str, "_PhraseNode"] = field(default_factory=dict)


class Lexicon:
    """The words of every language, so that mixed text is read, and the forms of a suite's claims.

    Where two languages spell a word alike, the `preferred` one wins.
    """

    def __init__(self, claims: tuple[str, ...], preferred: Language) -> None:
        self._words = dict(_grammar_words(preferred))
        for text in claims:
            self._add_claim(text)
        self._codes = self._compile_codes(preferred)
        self._phrases = self._build_phrase_tree()
        self._triggers = frozenset(
            _split_phrase(text)[0]
            for text, word in self._words.items()
            if word.claims or word.is_light_verb or word.role in _REPORTS_OUTCOME
        )

    def read(self, sentence: str) -> list[Word]:
        """Return the words of a sentence."""
        return self._look_up(self._tokenize(sentence))

    def read_if_relevant(self, sentence: str) -> list[Word]:
        """Return the words of a sentence, or none if no word of it could report an action or a failure."""
        tokens = self._tokenize(sentence)
        if self._triggers.isdisjoint(tokens):
            return []
        return self._look_up(tokens)

    def _add_claim(self, text: str) -> None:
        folded = fold(plain(text))
        language = language_of_claim(folded)
        if language is None:
            return
        for verb, needed in _split_claim(folded, language):
            claim = Claim(text, verb, language, tuple(_spellings(word, language) for word in needed))
            forms = dict(language.forms(verb))
            if len(verb) == 1:  # 款项已退回 holds both halves of 退款.
                forms |= {light: Role.UNINFLECTED for light in language.light_verbs if light[0] == verb}
            for spelling, form in forms.items():
                self._add_form(spelling, form, claim)

    def _add_form(self, spelling: str, form: Role, claim: Claim) -> None:
        word = self._words.get(spelling, Word(spelling, form))
        if not (word.claims or word.is_light_verb):
            word = replace(word, original_role=word.role)
        # An entry "cancelled" must not turn the past of "cancel" into a noun.
        is_verb_form = form is Role.NOUN and any(other.verb != claim.verb for other in word.claims)
        is_kept = word.role in _KEPT_ROLES and form in (Role.NOUN, Role.UNACCENTED_PAST)
        if not (is_verb_form or is_kept):
            word = replace(word, role=form)
        self._words[spelling] = replace(
            word, claims=(*word.claims, claim), modifiers_first=claim.language.modifiers_first
        )

    def _compile_codes(self, preferred: Language) -> re.Pattern[str]:
        """Match codes that are spelled like a foreign word: the airport SEA is not the Spanish "sea"."""
        native = _listed_words(preferred).keys() | _listed_words(default_language()).keys()
        codes = [
            re.escape(text.upper())
            for text, word in self._words.items()
            if len(text) == 3 and text.isascii() and text not in native and not word.claims
        ]
        return re.compile(rf"(?<=[a-z:] )(?:{'|'.join(codes) or '(?!)'})\b")

    def _build_phrase_tree(self) -> _PhraseNode:
        root = _PhraseNode()
        for text, word in self._words.items():
            tokens = _split_phrase(text)
            if len(tokens) < 2:
                continue
            if word.mark is Mark.IDIOM and tokens[0] in self._words and self._words[tokens[0]].claims:
                continue  # With a claim "lock", "locked in" is that claim.
            node = root
            for token in tokens:
                node = node.children.setdefault(token, _PhraseNode())
            node.word = word
        return root

    def _tokenize(self, sentence: str) -> list[str]:
        text = fold(self._codes.sub("code", sentence)).replace("'s been", " has been")
        if not text.isascii():
            text = _PAUSE.sub("~", text)
        tokens = TOKEN.findall(text)
        if "'s " not in text:
            return tokens
        expanded = []
        for index, token in enumerate(tokens):
            if token.endswith("'s") and self._is_contracted_is(token, tokens[index + 1 : index + 6]):
                expanded += [token[:-2], "is"]
            else:
                expanded.append(token)
        return expanded

    def _is_contracted_is(self, token: str, following: list[str]) -> bool:
        """Tell "your plan's renewed too", which has an "is", from "your plan's renewed price"."""
        subject, *rest = [word.role for word in self._look_up([token[:-2], *following])]
        while rest and rest[0] in _ADVERBS:
            del rest[0]
        if subject not in THINGS or subject is Role.UNIT:
            return False
        if not rest or rest[0] not in (Role.PAST_OR_PARTICIPLE, Role.DONE):
            return False
        return len(rest) == 1 or rest[1] in _AFTER_PREDICATE

    def _look_up(self, tokens: list[str]) -> list[Word]:
        """Turn tokens into words. The longest phrase wins."""
        words = []
        start = 0
        while start < len(tokens):
            word = self._words.get(tokens[start])
            end = ahead = start + 1
            node = self._phrases.children.get(tokens[start])
            while node and ahead < len(tokens):
                node = node.children.get(tokens[ahead])
                ahead += 1
                if node and node.word:
                    word = node.word
                    end = ahead
            words.append(word or _unlisted_word(tokens[start]))
            start = end
        return words


@lru_cache(maxsize=64)
def lexicon_for(claims: tuple[str, ...], preferred: Language) -> Lexicon:
    """Return the lexicon for these claims. It is slow to build, so the cases of a suite share it."""
    return Lexicon(claims, preferred)


def is_chinese(text: str) -> bool:
    """Tell whether a text starts with a Chinese character, or one of a later script."""
    return text >= "\u3400"


@cache
def _grammar_words(preferred: Language) -> dict[str, Word]:
    """Return the punctuation and the listed words of every language."""
    words: dict[str, Word] = {}
    for role, signs in _PUNCTUATION.items():
        words |= {sign: Word(sign, role) for sign in signs.split()}
    for language in languages():
        if language is not preferred:
            words |= _listed_words(language)
    return words | _listed_words(preferred)


@cache
def _listed_words(language: Language) -> dict[str, Word]:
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
    return words


@lru_cache(maxsize=4096)
def _unlisted_word(token: str) -> Word:
    endings = tuple(language.adverb_ending for language in languages() if language.adverb_ending)
    if len(token) > 4 and token.isalpha() and token.endswith(endings):
        return Word(token, Role.ADVERB)
    if token.isalpha() or "'" in token:
        return Word(token, Role.WORD, placeholder="<word>")
    if token.startswith("0"):  # A rule looks for zero: "Amount refunded: 0.00".
        return Word(token, Role.NUMBER)
    return Word(token, Role.NUMBER, placeholder="<number>")


def _split_claim(text: str, language: Language) -> list[tuple[str, list[str]]]:
    """Return each way to read a claim as a verb and the words that it needs."""
    verb, *rest = text.replace("_", " ").replace("-", " ").split() or [text]
    if language.has_spaces:
        readings = [(verb, [word for word in rest if not _is_article(word, language)])]
        if len(rest) == 1:  # "Roll back" is also written "rollback".
            readings.append((verb + rest[0], []))
        return readings
    # Without spaces, the verb may end after its first or second character: 开发票, 修改地址, 退款.
    readings = [(verb, rest)]
    if len(verb) == 3 or (len(verb) == 2 and verb[1] in language.separable):
        readings.append((verb[0], [verb[1:], *rest]))
    if len(verb) > 2:
        readings.append((verb[:2], [verb[2:], *rest]))
    return readings


def _is_article(text: str, language: Language) -> bool:
    word = _listed_words(language).get(text)
    return word is not None and word.role in (Role.DEFINITE, Role.INDEFINITE)


def _spellings(word: str, language: Language) -> frozenset[str]:
    """Return what may stand for a word that a claim needs."""
    spellings = [word, *language.inflect(word, "plural"), *language.inflect(word, "substitutes")]
    return frozenset(map(strip_accents, spellings))


def _split_phrase(text: str) -> list[str]:
    if is_chinese(text):
        return list(text)
    return text.split()
