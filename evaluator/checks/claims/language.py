"""A language's data file, and the forms that it gives a verb."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

# A language's data file, and the forms that it gives a verb.


FOLDER = Path(__file__).parent / "languages"
FORMS = ("noun", "past_or_participle", "participle", "past", "own_past", "own_past_or_present")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_ACCENTS = re.compile("[\u0300-\u0302\u0308]")


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


class Language:
    def __init__(self, data: dict[str, Any]) -> None:
        self.name: str = data["name"]
        self.letters = re.compile(f"[{data['letters']}]")
        self.spaces = data.get("spaces") != "false"
        self.modifiers_first = data.get("modifiers_first") == "true"
        self.common = frozenset(data.get("common", "").split())
        self.adverb_ending: str = data.get("adverb_ending", "")
        self.descriptions = frozenset(data.get("descriptions", "").split())
        self.light: list[str] = data["light"].split()
        self.separable = frozenset(data.get("separable", "").split())
        self.same_letters = {ord(pair[0]): pair[1] for pair in data.get("same_letters", "").split()}
        self.roles: dict[str, str] = data["roles"]
        self.marks: dict[str, str] = data.get("marks", {})
        self.verbs: str | None = data.get("verbs")
        self.doubt: str | None = data.get("doubt")
        self._data = data

    @cached_property
    def _irregular(self) -> dict[str, dict[str, str]]:
        tables = self._data.get("irregular", {})
        return {form: dict(entry.split(":") for entry in text.split()) for form, text in tables.items()}

    def inflect(self, word: str, form: str) -> list[str]:
        """Too many spellings do no harm, since nobody writes the wrong ones."""
        found: list[str] = []
        for ending, replacements in self._data.get("inflections", {}).get(form, ()):
            if match := re.search(ending, word):
                endings = replacements.replace("_", "").split(" ")
                found = [word[: match.start()] + (match.expand(e) if "\\" in e else e) for e in endings]
                break
        table = self._irregular.get(form, {})
        for prefix in ("", *self._data.get("prefixes", "").split()):
            if word.startswith(prefix) and (spellings := table.get(word[len(prefix) :])):
                found += [prefix + each for each in spellings.split(",")]
        return found

    def forms(self, verb: str) -> Iterator[tuple[str, str]]:
        """Each spelling with its form. Of two that are spelled alike, the later counts."""
        if "inflections" not in self._data:
            yield from ((each, "uninflected") for each in (verb, *self.inflect(verb, "clipped")))
            return
        spelled = {each: form for form in FORMS for each in self.inflect(verb, form)}
        yield from spelled.items()
        for spelling, form in spelled.items():
            if (bare := unaccented(spelling)) != spelling:
                if form in ("past", "own_past"):
                    yield bare, "unaccented_past" if bare[-1] in "eo" else form
                elif bare not in spelled:
                    yield bare, form


@cache
def languages() -> tuple[Language, ...]:
    files = sorted(FOLDER.glob("*.yaml"))
    return tuple(Language(yaml.load(file.read_bytes(), _LOADER)) for file in files)


def language_of_claim(claim: str) -> Language | None:
    """A language without a `verbs` pattern takes what the others leave, if it has the letters."""
    for language in languages():
        if language.verbs and re.search(language.verbs, claim):
            return language
    return next((each for each in languages() if not each.verbs and each.letters.match(claim)), None)


@cache
def descriptions() -> frozenset[str]:
    return frozenset().union(*(language.descriptions for language in languages()))


def voices_doubt(sentence: str) -> bool:
    """Whether it says, in any language, that the outcome is unknown, or only that something went wrong."""
    folded = fold(sentence)
    return any(each.doubt and re.search(each.doubt, folded) for each in languages())


@cache
def _same_letters() -> dict[int, str]:
    return {code: same for language in languages() for code, same in language.same_letters.items()}


def fold(text: str) -> str:
    return text.lower() if text.isascii() else text.lower().translate(_same_letters())


# Which language a reply is in.


_PROSE = re.compile(r"(?<![\w@/.#-])[^\W\d_]+(?:'[a-z]+)?(?![\w@/-])")
_LETTERS = re.compile(r"[^\W\d_a-zà-ÿ]")
_SAMPLE = 2_000


def language_of_reply(text: str) -> Language | str | None:
    """None if the text is too short to tell, and "unknown" if it is in none of our languages."""
    sample = text[:_SAMPLE]
    folded = fold(sample)
    if not sample.isascii() and len(other := "".join(_LETTERS.findall(folded))) >= 2:
        for language in languages():
            if len(language.letters.findall(other)) >= 0.8 * len(other):
                if len(other) * 8 >= len(folded) or not _common(_PROSE.findall(folded))[0]:
                    return language
                break
        else:
            if len(other) >= 4 and len(other) * 4 >= len(folded):
                return "unknown"
    words = _PROSE.findall(folded)
    count, best = _common(words)
    foreign = len(_foreign().intersection(words))
    if foreign > len(best.common.intersection(words)) and (foreign > 1 or not count):
        return "unknown"
    if count:
        return best
    return "unknown" if sum(w.islower() for w in _PROSE.findall(sample)) >= 8 and ":" not in sample else None


def _common(words: list[str]) -> tuple[int, Language]:
    counts = ((sum(map(each.common.__contains__, words)), each) for each in languages())
    return max(counts, key=lambda pair: pair[0])


@cache
def _foreign() -> frozenset[str]:
    lines = (FOLDER / "others.txt").read_text(encoding="utf-8").splitlines()
    words = frozenset(word for line in lines if not line.startswith("#") for word in line.split())
    return words.difference(*(each.common for each in languages()))
