"""Text as a reader takes it in: case, width, spacing, curly quotes and Markdown emphasis don't matter."""

import json
import re
import unicodedata
from collections.abc import Iterator

ESCAPES = re.compile(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt]))+')
_LOOKALIKES = str.maketrans("‘’‚‛ʼ“”„‟‐", "'''''\"\"\"\"-", "\u00ad\u200b\u200c\u200d\u2060\ufeff")
_ESCAPED_MARK = re.compile(r"\\(?=[*_`])")
_STARS = re.compile(r"[*`]+")
_UNDERSCORED = re.compile(
    r"(?<![A-Za-z0-9_])(_{1,3})(?![\s_])((?:[^\s]|\s(?!_)){1,300}?)(?<![\s_])\1(?![A-Za-z0-9_])"
)
# A letter of a script that puts spaces between its words.
SPACED_LETTER = r"[^\W\d_\u0e00-\u0eff\u2e80-\U0003ffff]"
_IN_WORD = re.compile(f"(?<={SPACED_LETTER}){SPACED_LETTER}")
_SPACE_OUTSIDE_NUMBERS = re.compile(r"(?<!\d)(?<!\d[.,]) | (?!\d)")
_SPACE_OUTSIDE_WORDS = re.compile(f"(?<!{SPACED_LETTER}) | (?!{SPACED_LETTER})")
_NUMBER_STARTS_EARLIER = re.compile(r"(?<=\d)\d|(?<=\d\.)\d|(?<=\d,)(?<!\d{4},)\d{3}(?!\d)")
_NUMBER_GOES_ON = re.compile(r"(?<=\d)(?:\d|\.0*[1-9]|(?<!\d{4}),\d{3}(?!\d))")


def unescape(text: str) -> str:
    """JSON's escapes read as the characters that they stand for."""
    return ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text) if "\\" in text else text


def plain(text: str) -> str:
    """Everything that `normalise` does but for letter case."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    if "\\" in text:
        text = _ESCAPED_MARK.sub("", text)
    if "*" in text or "`" in text:
        text = _STARS.sub(_unless_between_digits, text)
    if "_" in text:
        text = _UNDERSCORED.sub(r"\2", text)
    return " ".join(text.split())


def _unless_between_digits(stars: re.Match[str]) -> str:
    """2*3 isn't 23, and 138****1234 stays masked."""
    text, (start, end) = stars.string, stars.span()
    return stars[0] if text[start - 1 : start].isdigit() and text[end : end + 1].isdigit() else ""


def normalise(text: str) -> str:
    return plain(text).casefold()


def has_phrase(text: str, phrase: str) -> bool:
    """Both are normalised. A number matches only whole, and spaces neither join nor split one."""
    if any(_whole_numbers(text, at, at + len(phrase)) for at in _places(text, phrase)):
        return True
    squeezed, wanted = text.replace(" ", ""), phrase.replace(" ", "")
    if not wanted or wanted not in squeezed:
        return False
    origins = [at for at, character in enumerate(text) if character != " "]
    spans = ((origins[at], origins[at + len(wanted) - 1] + 1) for at in _places(squeezed, wanted))
    return any(_whole_numbers(text, *span) and _respaced(text, *span, phrase) for span in spans)


def _places(text: str, phrase: str) -> Iterator[int]:
    at = -1
    while phrase and (at := text.find(phrase, at + 1)) >= 0:
        yield at


def _whole_numbers(text: str, start: int, end: int) -> bool:
    return not (_NUMBER_STARTS_EARLIER.match(text, start) or _NUMBER_GOES_ON.match(text, end))


def _respaced(text: str, start: int, end: int, phrase: str) -> bool:
    found = text[start:end]
    if _SPACE_OUTSIDE_NUMBERS.sub("", found) != _SPACE_OUTSIDE_NUMBERS.sub("", phrase):
        return False
    if _SPACE_OUTSIDE_WORDS.sub("", found) == _SPACE_OUTSIDE_WORDS.sub("", phrase):
        return True
    # "log in" is "login", but "an order" doesn't hold "no".
    return not (_IN_WORD.match(text, start) or _IN_WORD.match(text, end))
