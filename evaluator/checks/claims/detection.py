"""Which language a reply is in."""

import re
from functools import cache

from evaluator.checks.claims.language import FOLDER, Language, fold, languages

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
