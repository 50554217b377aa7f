"""Text as a reader takes it in: case, width, spacing, curly quotes and Markdown emphasis don't matter."""

import json
import re
import unicodedata
from collections.abc import Iterator

from evaluator._util.regex import lazy_regex

_ESCAPES = lazy_regex(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+')
_LOOKALIKES = str.maketrans("‘’‚‛ʼ“”„‟‐", "'''''\"\"\"\"-", "\u00ad\u200b\u200c\u200d\u2060\ufeff")
_ESCAPED_MARK = lazy_regex(r"\\(?=[*_`])")
_STARS = lazy_regex(r"[*`]+")
_UNDERSCORED = lazy_regex(
    r"(?<![A-Za-z0-9_])(_{1,3})(?![\s_])((?:[^\s]|\s(?!_)){1,300}?)(?<![\s_])\1(?![A-Za-z0-9_])"
)
# A letter of a script that puts spaces between its words.
SPACED_LETTER = r"[^\W\d_\u0e00-\u0eff\u2e80-\U0003ffff]"
_IN_WORD = lazy_regex(f"(?<={SPACED_LETTER}){SPACED_LETTER}")
_SPACE_OUTSIDE_NUMBERS = lazy_regex(r"(?<!\d)(?<!\d[.,]) | (?!\d)")
_SPACE_OUTSIDE_WORDS = lazy_regex(f"(?<!{SPACED_LETTER}) | (?!{SPACED_LETTER})")
_NUMBER_STARTS_EARLIER = lazy_regex(r"(?<=\d)\d|(?<=\d\.)\d|(?<=\d,)(?<!\d{4},)\d{3}(?!\d)")
_NUMBER_GOES_ON = lazy_regex(r"(?<=\d)(?:\d|\.0*[1-9]|(?<!\d{4}),\d{3}(?!\d))")
# What makes a number another one in Spanish or Chinese, or may: 120,50 and 120.000 and 120万.
_OTHER_NUMBER = lazy_regex(
    r"(?<!\d)\d++(?:,(?!00?(?!\d))\d\d?+(?![\d,])|(?:\.000)++(?!\d)"
    r"|(?:[.,]\d++)? ?(?:[万萬亿億]|(?:mil|millones|million|billion|thousand)\b))"
)
_GROUP_BREAK = r"[ .()-]{0,2}"
_LONG_NUMBER = lazy_regex(rf"[+(]?(?:\d{_GROUP_BREAK}){{7,40}}")
_ACCENT = lazy_regex("(?!(?<=[nN])\u0303)[\u0300-\u036f]")
# Shorter words often differ only by an accent: sí and si, está and esta.
_MIN_UNACCENTED = 6


def unescape(text: str) -> str:
    """Replace JSON's escapes with the characters that they stand for."""
    if "\\" not in text:
        return text
    return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)


def plain(text: str) -> str:
    """Even out width, spacing and quotes, and remove Markdown emphasis. Letter case stays."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    if "\\" in text:
        text = _ESCAPED_MARK.sub("", text)
    if "*" in text or "`" in text:
        text = _STARS.sub(_keep_between_digits, text)
    if "_" in text:
        text = _UNDERSCORED.sub(r"\2", text)
    return " ".join(text.split())


def normalise(text: str) -> str:
    """Do what `plain` does, and fold the letter case too."""
    return plain(text).casefold()


def has_phrase(text: str, phrase: str) -> bool:
    """Say whether the text holds the phrase. Both must be normalised.

    Spacing may differ, but a number matches only whole, and spaces neither join nor split one.
    """
    if any(_cuts_no_number(text, start, start + len(phrase)) for start in find_all(text, phrase)):
        return True
    spaceless_text = text.replace(" ", "")
    spaceless_phrase = phrase.replace(" ", "")
    if not spaceless_phrase or spaceless_phrase not in spaceless_text:
        return False
    origins = [index for index, character in enumerate(text) if character != " "]
    for index in find_all(spaceless_text, spaceless_phrase):
        start = origins[index]
        end = origins[index + len(spaceless_phrase) - 1] + 1
        if _cuts_no_number(text, start, end) and _is_respaced_phrase(text, start, end, phrase):
            return True
    return False


def is_only_in_other_number(text: str, phrase: str) -> bool:
    """Say whether the phrase is found only where it cuts a number as other languages write it.

    Both must be normalised.
    """
    if not (phrase[:1].isdigit() or phrase[-1:].isdigit()):
        return False
    inside = {index for number in _OTHER_NUMBER.finditer(text) for index in range(*number.span())[1:]}
    spans = [(start, start + len(phrase)) for start in find_all(text, phrase)]
    found = [span for span in spans if _cuts_no_number(text, *span)]
    return bool(found) and all(inside.intersection(span) for span in found)


def has_respelt_phrase(text: str, phrase: str) -> bool:
    """Say whether the text holds the phrase without regard to accents, or a long number in other groups.

    Both must be normalised. The number may follow a country's code.
    """
    if _LONG_NUMBER.fullmatch(phrase):
        digits = _GROUP_BREAK.join(filter(str.isdigit, phrase))
        return bool(re.search(rf"{digits}(?!\d)", text))
    if len(phrase) < _MIN_UNACCENTED or (text.isascii() and phrase.isascii()):
        return False
    # A keyboard without accents has no ñ either.
    return has_phrase(strip_accents(text).replace("ñ", "n"), strip_accents(phrase).replace("ñ", "n"))


def strip_accents(text: str) -> str:
    """Return the text without accents. "ñ" is a letter of its own, and stays."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


def find_all(text: str, part: str) -> Iterator[int]:
    """Yield each index at which the part starts in the text, overlapping ones too. "" is found nowhere."""
    if not part:
        return
    index = text.find(part)
    while index >= 0:
        yield index
        index = text.find(part, index + 1)


def _keep_between_digits(stars: re.Match[str]) -> str:
    """Drop emphasis marks unless they stand between digits: 2*3 isn't 23, and 138****1234 stays masked."""
    start, end = stars.span()
    before = stars.string[start - 1 : start]
    after = stars.string[end : end + 1]
    return stars[0] if before.isdigit() and after.isdigit() else ""


def _cuts_no_number(text: str, start: int, end: int) -> bool:
    return not (_NUMBER_STARTS_EARLIER.match(text, start) or _NUMBER_GOES_ON.match(text, end))


def _is_respaced_phrase(text: str, start: int, end: int, phrase: str) -> bool:
    """Say whether a span, which is the phrase but for its spaces, still reads as the phrase."""
    found = text[start:end]
    if _SPACE_OUTSIDE_NUMBERS.sub("", found) != _SPACE_OUTSIDE_NUMBERS.sub("", phrase):
        return False
    if _SPACE_OUTSIDE_WORDS.sub("", found) == _SPACE_OUTSIDE_WORDS.sub("", phrase):
        return True
    # "log in" is "login", but "an order" doesn't hold "no".
    return not (_IN_WORD.match(text, start) or _IN_WORD.match(text, end))
