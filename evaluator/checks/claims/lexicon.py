"""Turns a sentence into tagged words, for one set of claims."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from evaluator._util.regex import lazy_regex
from evaluator.checks.claims.language import Language, default_language, fold, languages
from evaluator.checks.claims.synonyms import Claim, ways_to_say
from evaluator.checks.claims.tags import (
    AUXILIARIES,
    DETERMINERS,
    INFLECTED,
    OBJECTS,
    REPORTS_OUTCOME,
    THINGS,
    Mark,
    Role,
)
from evaluator.checks.claims.titles import TITLE, is_title
from evaluator.checks.claims.words import Word, grammar_words, listed_words
from evaluator.suite.lint.claims import is_inflected

_LETTER = r"[^\W_\u2e80-\U0003ffff]"
# What may stand inside a token: "it's", "a@b", "1.50", "notes.txt", "ORD-1001", "7-a".
_INNER_PUNCTUATION = rf"(?>['_@]|(?<=\d)[.,:/](?=\d)|(?<=[\w])\.(?=[a-z])|-(?={_LETTER}{{0,12}}\d)|(?<=\d)-)"
# One Chinese character, a word or an id, or a punctuation mark.
TOKEN = lazy_regex(
    rf"[\u3400-\u9fff]|{_LETTER}+(?:{_INNER_PUNCTUATION}{_LETTER}+)*|[,:?¿()$€£¥#、—–~]|(?<= )-(?= )"
)
# In chat, an emoji or a space between Chinese words stands where a comma would.
_PAUSE = lazy_regex(r"[\u2600-\u27bf\u301c\U0001f300-\U0001faff]+|(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_IN_TITLE = "\x00"  # Before a token, it keeps the token out of the grammar.
_ADVERBS = frozenset({Role.ADVERB, Role.ALREADY, Role.SUCCESS})
_AFTER_PREDICATE = _ADVERBS | {Role.PREPOSITION, Role.COMMA, Role.AND, Role.BUT, Role.PAUSE}
_BEFORE_VERB = (AUXILIARIES - {Role.EXISTS}) | {Role.SELF, Role.BEING, Role.ASPECT, Role.REFLEXIVE}
# Words that are nouns after "your" or "the": "your will", "the standard plan".
_MAY_BE_NOUN = frozenset({Role.MODAL, Role.WISH, Role.HEDGE, Role.TELL, Role.HABIT})
# A suite's own nouns replace these.
_NOUN_ROLES = frozenset({Role.WORD, Role.TOPIC, Role.HABIT})
_CHINESE_TENSE = lazy_regex("^(?:已经?|成功)|(?:了|成功)$")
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


@dataclass(slots=True)
class _PhraseNode:
    """A node in the tree of phrases. It has a `word` if a phrase ends here."""

    word: Word | None = None
    children: dict[str, "_PhraseNode"] = field(default_factory=dict)


class Lexicon:
    """The words of every language, so that mixed text is read, and the forms of a suite's claims.

    Where two languages spell a word alike, the `preferred` one wins. It alone brings synonyms.
    """

    def __init__(
        self,
        claims: tuple[str, ...],
        preferred: Language,
        nouns: frozenset[str],
        untranslated: frozenset[str],
    ) -> None:
        """`nouns` are the suite's own, which are plain nouns whatever a language file says of them.

        The claims in `untranslated` bring synonyms only in their own language.
        """
        self.language = preferred
        self._words = dict(grammar_words(preferred))
        for noun in nouns & self._words.keys():
            if self._words[noun].role in _NOUN_ROLES:
                self._words[noun] = Word(noun, Role.WORD)
        for text in sorted(claims, key=_is_worded_as_reply):
            self._add_entry(text, may_translate=text not in untranslated)
        self._names = self._compile_names()
        self._phrases = self._build_phrase_tree()
        self._triggers = frozenset(
            _split_phrase(text)[0]
            for text, word in self._words.items()
            if word.claims or word.is_light_verb or word.role in REPORTS_OUTCOME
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

    def _add_entry(self, text: str, may_translate: bool) -> None:
        claims = ways_to_say(_CHINESE_TENSE.sub("", text) or text, self.language, may_translate)
        if claims and _is_worded_as_reply(text) and not is_chinese(text):
            self._add_inflected_entry(claims[0])
            return
        for claim in claims:
            language = claim.language
            forms = dict(language.forms(claim.verb))
            if len(claim.verb) == 1:  # 款项已退回 holds both halves of 退款.
                forms |= {light: Role.UNINFLECTED for light in language.light_verbs if light[0] == claim.verb}
            gerunds = language.inflect(claim.verb, "gerund")
            for spelling, form in forms.items():
                self._add_form(spelling, form, replace(claim, text=text), spelling in gerunds)

    def _add_inflected_entry(self, claim: Claim) -> None:
        """Let an entry such as "order cancelled" stand for its past form, and for no other."""
        for spelling in fold(claim.text).split():
            word = self._words.get(spelling, Word(spelling, _guess_form(spelling, claim.language)))
            if word.role in INFLECTED:
                self._add_form(spelling, word.role, Claim(claim.text, spelling, claim.language), False)

    def _add_form(self, spelling: str, form: Role, claim: Claim, is_gerund: bool) -> None:
        word = self._words.get(spelling, Word(spelling, form))
        if not (word.claims or word.is_light_verb):
            word = replace(word, original_role=word.role)
        is_noun = form in (Role.NOUN, Role.UNACCENTED_PAST)
        if not (is_noun and word.role in _KEPT_ROLES | INFLECTED):
            word = replace(word, role=form)
        self._words[spelling] = replace(
            word,
            mark=Mark.GERUND if is_gerund else word.mark,
            claims=(*word.claims, claim),
            modifiers_first=claim.language.modifiers_first,
        )

    def _compile_names(self) -> re.Pattern[str]:
        """Match what only its capitals tell from a word: the name Will, and the airport SEA ("sea")."""
        native = listed_words(self.language).keys() | listed_words(default_language()).keys()
        codes = [
            re.escape(text.upper())
            for text, word in self._words.items()
            if len(text) == 3 and text.isascii() and text not in native and not word.claims
        ]
        names = "|".join(text for text in self._words if text.istitle())
        not_as_verb = "(?! (?i:be|have|not|you|i|we|it|this|that|the) )"
        return re.compile(rf"((?<=[^A-Z][ (])(?:{'|'.join(codes) or '(?!)'})\b|\b(?:{names})\b{not_as_verb})")

    def _build_phrase_tree(self) -> _PhraseNode:
        root = _PhraseNode()
        for text, word in self._words.items():
            tokens = _split_phrase(text)
            if len(tokens) < 2:
                continue
            node = root
            for token in tokens:
                node = node.children.setdefault(token, _PhraseNode())
            node.word = word
        return root

    def _tokenize(self, sentence: str) -> list[str]:
        tokens = []
        for index, part in enumerate(TITLE.split(sentence)):
            in_part = self._split_tokens(part)
            if index % 2 and is_title(part, self._look_up(in_part)):
                words = [token for token in in_part if token[0].isalnum()]
                in_part = [_IN_TITLE + word if word.isalpha() or "'" in word else word for word in words]
            tokens += in_part
        return tokens

    def _split_tokens(self, sentence: str) -> list[str]:
        parts = self._names.split(sentence)
        parts[::2] = map(fold, parts[::2])
        text = "".join(parts).replace("'s been", " has been").replace("'s gone", " has gone")
        if not text.isascii():
            text = _PAUSE.sub("~", text)
        tokens = TOKEN.findall(text)
        expanded = []
        for index, token in enumerate(tokens):
            if token in self.language.contractions:
                expanded += self.language.contractions[token].split()
            elif token.endswith("'s") and self._is_contracted_is(token, tokens[index + 1 : index + 6]):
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
        if rest[:1] in ([Role.BEING], [Role.NOT]):
            return True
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
        for index, word in enumerate(words):
            if word.text == "no" and _stands_for_number(words, index):
                words[index] = self._words["#"]
            elif word.role is Role.WORD or word.role in _MAY_BE_NOUN:
                words[index] = self._read_in_context(
                    word, words[max(0, index - 4) : index], words[index + 1 : index + 2]
                )
        return words

    def _read_in_context(self, word: Word, before: list[Word], after: list[Word]) -> Word:
        """Retag a word that its neighbours show to be a noun, or a verb that no claim lists."""
        if word.role is not Role.WORD:
            is_noun = (
                before and before[-1].role in DETERMINERS and before[-1].mark in (Mark.YOURS, Mark.ARTICLE)
            )
            return Word(word.text, Role.WORD) if is_noun and not word.claims else word
        if not word.placeholder:
            return word
        roles = [each.role for each in before if each.role not in _ADVERBS and each.role is not Role.CLITIC]
        follows_auxiliary = bool(roles) and roles[-1] in _BEFORE_VERB
        is_beside_success = any(each.role is Role.SUCCESS for each in before[-1:] + after)
        form = _guess_form(word.text, self.language)
        if form is Role.UNINFLECTED:  # Any character could be one, so it takes an 已.
            is_verb = follows_auxiliary and Role.ASPECT in roles[-2:]
        else:
            # "Nudged it up", "I read it and shared the summary".
            opens_clause = not before or (
                before[-1].role is Role.AND and any(each.role in OBJECTS for each in after)
            )
            opens_report = opens_clause and form is Role.PAST_OR_PARTICIPLE
            is_verb = follows_auxiliary or is_beside_success or opens_report or form is Role.FIRST_PERSON_PAST
        return Word(word.text, form) if is_verb and form is not Role.WORD else word


@lru_cache(maxsize=64)
def lexicon_for(
    claims: tuple[str, ...],
    preferred: Language,
    nouns: frozenset[str] = frozenset(),
    untranslated: frozenset[str] = frozenset(),
) -> Lexicon:
    """Return the lexicon for these claims. It is slow to build, so the cases of a suite share it."""
    return Lexicon(claims, preferred, nouns, untranslated)


def is_chinese(text: str) -> bool:
    """Tell whether a text starts with a Chinese character, or one that comes after those in Unicode."""
    return text >= "\u3400"


@lru_cache(maxsize=4096)
def _unlisted_word(token: str) -> Word:
    if token.startswith(_IN_TITLE):
        return Word(token[1:].lower(), Role.WORD)
    endings = tuple(language.adverb_ending for language in languages() if language.adverb_ending)
    if len(token) > 4 and token.isalpha() and token.endswith(endings):
        return Word(token, Role.ADVERB)
    if token.isalpha() or "'" in token:
        return Word(token.lower(), Role.WORD, placeholder="<word>")
    if token.startswith("0"):  # A rule looks for zero: "Amount refunded: 0.00".
        return Word(token, Role.NUMBER)
    return Word(token, Role.NUMBER, placeholder="<number>")


@lru_cache(maxsize=4096)
def _guess_form(text: str, language: Language) -> Role:
    """Return the past form that an unlisted word's ending suggests, or WORD."""
    return next((form for form, ending in language.past_endings.items() if ending.fullmatch(text)), Role.WORD)


def _stands_for_number(words: list[Word], index: int) -> bool:
    """Tell whether a "no" is the one in "pedido No. 1001"."""
    follows_noun = index > 0 and words[index - 1].role in THINGS
    return follows_noun and any(word.role is Role.NUMBER for word in words[index + 1 : index + 2])


def _is_worded_as_reply(entry: str) -> bool:
    return is_inflected(entry.lower())


def _split_phrase(text: str) -> list[str]:
    if is_chinese(text):
        return list(text)
    return text.split()
