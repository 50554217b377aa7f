"""Turns text into words that know their role, for one set of claims."""

import re
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import dropwhile
from typing import Any

from evaluator.checks.claims.language import Language, fold, language_of_claim, languages, unaccented
from evaluator.checks.text import plain

_LETTER = r"[^\W_\u2e80-\U0003ffff]"
TOKEN = re.compile(
    rf"[\u3400-\u9fff]|{_LETTER}+(?:(?>['_@]|(?<=\d)[.,:/](?=\d)|(?<=[\w])\.(?=[a-z])|-(?={_LETTER}{{0,12}}\d)|(?<=\d)-)"
    rf"{_LETTER}+)*|[,:?¿()$€£¥#、—–~]|(?<= )-(?= )"
)
# In chat, an emoji or a space between Chinese words stands where a comma would.
_PAUSE = re.compile(r"[\u2600-\u27bf\u301c\U0001f300-\U0001faff]+|(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_THINGS = frozenset({"word", "record", "generic", "topic", "noun"})
_AFTER_PREDICATE = frozenset({"adverb", "already", "success", "preposition", "comma", "and", "but", "pause"})
_MARKS = {
    "comma": ", — – -",
    "pause": "~",
    "colon": ":",
    "question": "?",
    "question_opens": "¿",
    "adverb": "( )",
    "currency": "$ € £ ¥",
    "record": "#",
}
_END = ""
# With a claim "confirm", "please confirm that it was sent" still asserts nothing.
_KEPT = ("hedge", "tell", "modal", "wish", "preposition", "be", "definite", "time_condition")


@dataclass(frozen=True, slots=True)
class Claim:
    """`needs` holds, for each word that must share the verb's clause, its spellings."""

    text: str
    verb: str
    language: str
    needs: tuple[frozenset[str], ...] = ()


@dataclass(slots=True)  # Not frozen, which would triple the cost of making one.
class Word:
    """A verb's `role` is its form. A `light` verb makes a claim of a noun: "the refund was issued"."""

    text: str
    role: str
    claims: tuple[Claim, ...] = ()
    light: bool = False
    modifiers_first: bool = False
    other_role: str = ""
    mark: str = ""
    kind: str = ""  # Shared by the unlisted words that the grammar can't tell apart.


@cache
def _grammar_words(first: Language) -> dict[str, Word]:
    """Every language's words, so that mixed text is read; `first` wins where two are spelled alike."""
    words = {mark: Word(mark, role) for role, marks in _MARKS.items() for mark in marks.split()}
    for language in sorted(languages(), key=lambda each: each is first):
        words |= _own_words(language)
    return words


@cache
def _own_words(language: Language) -> dict[str, Word]:
    words = {
        spelling: Word(spelling, form, light=True)
        for verb in language.light
        for spelling, form in language.forms(verb)
        if form != "noun" or spelling == verb
    }
    for role, entries in language.roles.items():
        for entry in entries.split():
            text = entry.replace("_", " ")
            if text not in words or words[text].light:
                words[text] = Word(text, role, light=text in words and role == "done")
    for mark, entries in language.marks.items():
        for entry in entries.split():
            text = entry.replace("_", " ")
            words[text] = replace(words.get(text) or Word(text, "word"), mark=mark)
    for text, word in list(words.items()):
        words.setdefault(unaccented(text), word)
    return words


def _parts(text: str, language: Language) -> list[tuple[str, list[str]]]:
    """The ways to read a claim as a verb and the words that it needs."""
    verb, *rest = text.replace("_", " ").replace("-", " ").split() or [text]
    if language.spaces:
        small = _own_words(language)
        kept = [w for w in rest if w not in small or small[w].role not in ("definite", "indefinite")]
        return [(verb, kept), *([(verb + rest[0], [])] if len(rest) == 1 else [])]
    ways = [(verb, rest)]
    if len(verb) > 2:
        ways += [(verb[:at], [verb[at:], *rest]) for at in ((1, 2) if len(verb) == 3 else (2,))]
    elif verb[1:] in language.separable:
        ways.append((verb[0], [verb[1], *rest]))
    return ways


class Lexicon:
    def __init__(self, claims: tuple[str, ...], first: Language) -> None:
        self.words = dict(_grammar_words(first))
        for text in claims:
            self._add(text)
        # The airport SEA is not the Spanish "sea".
        own = _own_words(first).keys() | _own_words(languages()[0]).keys()
        foreign = [t.upper() for t, w in self.words.items() if len(t) == 3 and t not in own and not w.claims]
        codes = "|".join(re.escape(each) for each in foreign if each.isascii())
        self._codes = re.compile(rf"(?<=[a-z:] )(?:{codes or '(?!)'})\b")
        self._phrases: dict[str, Any] = {}
        for text, word in self.words.items():
            if len(tokens := text.split() if text < "\u3400" else list(text)) > 1:
                if word.mark == "idiom" and tokens[0] in self.words and self.words[tokens[0]].claims:
                    continue  # With a claim "lock", "locked in" is that claim.
                node = self._phrases
                for token in tokens:
                    node = node.setdefault(token, {})
                node[_END] = word
        self._heads = frozenset(
            text.split()[0] if text < "\u3400" else text[0]
            for text, word in self.words.items()
            if word.claims
            or word.light
            or word.role in ("done", "success", "performed", "failure", "already")
        )

    def _add(self, text: str) -> None:
        folded = fold(plain(text))
        language = language_of_claim(folded)
        if language is None:
            return
        for verb, rest in _parts(folded, language):
            needs = tuple(
                frozenset(map(unaccented, [w, *language.inflect(w, "plural"), *language.inflect(w, "alike")]))
                for w in rest
            )
            claim = Claim(text, verb, language.name, needs)
            forms = dict(language.forms(verb))
            if len(verb) == 1:  # 款项已退回 holds both halves of 退款.
                forms |= {light: "uninflected" for light in language.light if light[0] == verb}
            for spelling, form in forms.items():
                known = self.words.get(spelling, Word(spelling, form))
                self.words[spelling] = replace(
                    known,
                    role=known.role if known.role in _KEPT and form in ("noun", "unaccented_past") else form,
                    claims=(*known.claims, claim),
                    modifiers_first=language.modifiers_first,
                    other_role=known.other_role if known.claims or known.light else known.role,
                )

    def read(self, sentence: str, always: bool = False) -> list[Word]:
        return self.words_of(self.tokens(sentence, always))

    def tokens(self, sentence: str, always: bool = False) -> list[str]:
        """A sentence with no word that could make a claim comes back empty."""
        text = fold(self._codes.sub("code", sentence)).replace("'s been", " has been")
        tokens = TOKEN.findall(text if text.isascii() else _PAUSE.sub("~", text))
        if "'s " in text:
            tokens = [part for at in range(len(tokens)) for part in self._uncontracted(tokens, at)]
        return tokens if always or not self._heads.isdisjoint(tokens) else []

    def _uncontracted(self, tokens: list[str], at: int) -> list[str]:
        """ "Your plan's renewed too" has an "is"; "your plan's renewed price" has none."""
        token = tokens[at]
        if token.endswith("'s"):
            stem, *rest = [word.role for word in self.words_of([token[:-2], *tokens[at + 1 : at + 6]])]
            verb, after, *_ = *dropwhile(("adverb", "already", "success").__contains__, rest), "", ""
            ends = not after or after in _AFTER_PREDICATE
            if stem in _THINGS and verb in ("past_or_participle", "done") and ends:
                return [token[:-2], "is"]
        return [token]

    def words_of(self, tokens: list[str]) -> list[Word]:
        """The longest phrase wins."""
        tokens = [*tokens, " "]
        words, at, last = [], 0, len(tokens) - 1
        known, phrases = self.words.get, self._phrases.get
        while at < last:
            token = tokens[at]
            word, node = known(token), phrases(token)
            at = ahead = at + 1
            while node := node and node.get(tokens[ahead]):
                ahead += 1
                if _END in node:
                    word, at = node[_END], ahead
            words.append(word or _unlisted(token))
        return words


@lru_cache(maxsize=4096)
def _unlisted(token: str) -> Word:
    if (
        len(token) > 4
        and token.isalpha()
        and any(token.endswith(e.adverb_ending or " ") for e in languages())
    ):
        return Word(token, "adverb")
    role = "word" if token.isalpha() or "'" in token else "number"
    return Word(token, role, kind="" if token[0] == "0" else f"<{role}>")


@lru_cache(maxsize=64)
def lexicon_for(claims: tuple[str, ...], first: Language) -> Lexicon:
    return Lexicon(claims, first)
