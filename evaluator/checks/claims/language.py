"""Reads the language files, inflects verbs, and tells which language a claim or a reply is in."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import yaml

from evaluator._util.regex import lazy_regex
from evaluator.checks.claims.tags import Mark, Role
from evaluator.checks.text import strip_accents

FOLDER = Path(__file__).parent / "languages"
# Of two forms that are spelled alike, the later one counts.
_FORMS = (
    Role.NOUN,
    Role.PAST_OR_PARTICIPLE,
    Role.PARTICIPLE,
    Role.PAST,
    Role.FIRST_PERSON_PAST,
    Role.FIRST_PERSON_PAST_OR_PRESENT,
)
# The base loader leaves every value a text, so "no" and "yes" stay words.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PROSE_WORD = lazy_regex(r"(?<![\w@/.#-])[^\W\d_]+(?:'[a-z]+)?(?![\w@/-])")
_NON_LATIN_LETTER = lazy_regex(r"[^\W\d_a-zà-ÿ]")
_SAMPLE_LENGTH = 2_000

_Tag = TypeVar("_Tag", Role, Mark)


class Language:
    """The contents of one language file. Comments in those files explain the keys."""

    def __init__(self, data: dict[str, Any]) -> None:
        """Raise ValueError if the file has a role or a mark that `tags` doesn't define."""
        self.name: str = data["name"]
        self.letters = re.compile(f"[{data['letters']}]")
        self.has_spaces = data.get("spaces") != "false"
        self.modifiers_first = data.get("modifiers_first") == "true"
        self.common_words = frozenset(data.get("common", "").split())
        self.adverb_ending: str = data.get("adverb_ending", "")
        self.particles = frozenset(data.get("particles", "").split())
        self.contractions: dict[str, str] = data.get("contractions", {})
        self.past_endings = {Role(form): re.compile(text) for form, text in data["past_endings"].items()}
        self.inquiries = re.compile(data["inquiries"])
        self.verbs = _read_lists(data["verbs"])
        self.nouns = _read_lists(data["nouns"])
        self.descriptions = frozenset(data.get("descriptions", "").split())
        self.light_verbs: list[str] = data["light_verbs"].split()
        self.separable = frozenset(data.get("separable", "").split())
        self.simplified = {ord(pair[0]): pair[1] for pair in data.get("simplified", "").split()}
        self.roles = self._read_word_lists(Role, data["roles"])
        self.marks = self._read_word_lists(Mark, data.get("marks", {}))
        self.claim_pattern: str | None = data.get("claim_pattern")
        self.doubt_pattern: str | None = data.get("doubt")
        self.failure_phrases: dict[str, str] = data.get("failure_phrases", {})
        self._data = data

    def forms(self, verb: str) -> Iterator[tuple[str, Role]]:
        """Yield each spelling of a verb with its form, with and without accents."""
        if "inflections" not in self._data:
            for spelling in (verb, *self.inflect(verb, "clipped")):
                yield spelling, Role.UNINFLECTED
            return
        forms = dict.fromkeys(self.inflect(verb, "gerund"), Role.NOUN)
        forms |= {spelling: form for form in _FORMS for spelling in self.inflect(verb, form)}
        yield from forms.items()
        for spelling, form in forms.items():
            unaccented = strip_accents(spelling)
            if unaccented == spelling:
                continue
            is_past = form in (Role.PAST, Role.FIRST_PERSON_PAST)
            if is_past and unaccented[-1] in "eo":  # "Cancele" and "cancelo" are other forms too.
                yield unaccented, Role.UNACCENTED_PAST
            elif is_past or unaccented not in forms:
                yield unaccented, form

    def inflect(self, word: str, form: str) -> list[str]:
        """Return the spellings of one form. Too many do no harm, since nobody writes the wrong ones."""
        spellings = self._inflect_regular(word, form)
        irregular = self._irregular.get(form, {})
        for prefix in ("", *self._data.get("prefixes", "").split()):
            if word.startswith(prefix) and (listed := irregular.get(word[len(prefix) :])):
                spellings += [prefix + spelling for spelling in listed.split(",")]
        return spellings

    def _inflect_regular(self, word: str, form: str) -> list[str]:
        for ending, replacements in self._data.get("inflections", {}).get(form, ()):
            if match := re.search(ending, word):
                stem = word[: match.start()]
                return [stem + match.expand(new) for new in replacements.replace("_", "").split(" ")]
        return []

    @cached_property
    def _irregular(self) -> dict[str, dict[str, str]]:
        tables = self._data.get("irregular", {})
        return {form: dict(entry.split(":") for entry in text.split()) for form, text in tables.items()}

    def _read_word_lists(self, kind: type[_Tag], lists: dict[str, str]) -> dict[_Tag, list[str]]:
        words = {}
        for name, entries in _read_lists(lists).items():
            try:
                tag = kind(name)
            except ValueError:
                what = kind.__name__.lower()
                raise ValueError(f'{self.name} has an unknown {what}, "{name}": see tags.py') from None
            words[tag] = entries
        return words


def _read_lists(lists: dict[str, str]) -> dict[str, list[str]]:
    return {name: [entry.replace("_", " ") for entry in text.split()] for name, text in lists.items()}


class Undetected(Enum):
    """Why a reply was given no language."""

    TOO_SHORT = auto()
    UNSUPPORTED = auto()


@cache
def languages() -> tuple[Language, ...]:
    """Return every language that has a file, in the order of the files' names."""
    files = sorted(FOLDER.glob("*.yaml"))
    return tuple(Language(yaml.load(file.read_bytes(), _LOADER)) for file in files)


def default_language() -> Language:
    """Return English, in which tool results and very short replies are read."""
    return languages()[0]


@cache
def descriptions() -> frozenset[str]:
    """Return the participles of every language that mostly describe a record, such as "scheduled"."""
    return frozenset().union(*(language.descriptions for language in languages()))


def fold(text: str) -> str:
    """Return the text in lower case and in simplified Chinese characters."""
    if text.isascii():
        return text.lower()
    return text.lower().translate(_simplified_characters())


def expresses_doubt(sentence: str) -> bool:
    """Tell whether a sentence says that the outcome is unknown, or that something went wrong."""
    folded = fold(sentence)
    patterns = (language.doubt_pattern for language in languages())
    return any(pattern and re.search(pattern, folded) for pattern in patterns)


@cache
def phrase_pattern(key: str) -> re.Pattern[str]:
    """Compile one of the `failure_phrases` of every language into one, so that mixed text is read."""
    sources = [language.failure_phrases[key] for language in languages() if key in language.failure_phrases]
    return re.compile("|".join(sources), re.VERBOSE)


def language_of_claim(claim: str) -> Language | None:
    """Return the language of a claim. One without a `claim_pattern` takes the rest, if it has the letters."""
    for language in languages():
        if language.claim_pattern and re.search(language.claim_pattern, claim):
            return language
    for language in languages():
        if not language.claim_pattern and language.letters.match(claim):
            return language
    return None


def language_of_reply(text: str) -> Language | Undetected:
    """Return the language of a reply, by its script or else by its common words."""
    sample = text[:_SAMPLE_LENGTH]
    folded = fold(sample)
    words = _PROSE_WORD.findall(folded)
    return _detect_by_script(folded, words) or _detect_by_words(sample, words)


def _detect_by_script(folded: str, words: list[str]) -> Language | Undetected | None:
    """Return None if the letters don't decide, as with one Chinese name in an English reply."""
    letters = "".join(_NON_LATIN_LETTER.findall(folded))
    if len(letters) < 2:
        return None
    for language in languages():
        if len(language.letters.findall(letters)) >= 0.8 * len(letters):
            if len(letters) * 8 >= len(folded) or not any(_count_common_words(words).values()):
                return language
            return None
    if len(letters) >= 4 and len(letters) * 4 >= len(folded):
        return Undetected.UNSUPPORTED
    return None


def _detect_by_words(sample: str, words: list[str]) -> Language | Undetected:
    counts = _count_common_words(words)
    best = max(counts, key=lambda language: counts[language])
    foreign = len(_foreign_words().intersection(words))
    if foreign > len(best.common_words.intersection(words)) and (foreign > 1 or not counts[best]):
        return Undetected.UNSUPPORTED
    if counts[best]:
        return best
    lower_case_words = [word for word in _PROSE_WORD.findall(sample) if word.islower()]
    if len(lower_case_words) >= 8 and ":" not in sample:  # Prose, and not a list of fields.
        return Undetected.UNSUPPORTED
    return Undetected.TOO_SHORT


def _count_common_words(words: list[str]) -> dict[Language, int]:
    return {
        language: len([word for word in words if word in language.common_words]) for language in languages()
    }


@cache
def _foreign_words() -> frozenset[str]:
    """Return the common words of the languages that have no file."""
    words: set[str] = set()
    for line in (FOLDER / "others.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            words.update(line.split())
    return frozenset(words.difference(*(language.common_words for language in languages())))


@cache
def _simplified_characters() -> dict[int, str]:
    table: dict[int, str] = {}
    for language in languages():
        table |= language.simplified
    return table
