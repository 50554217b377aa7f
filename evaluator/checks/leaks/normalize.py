"""A text with its escapes and widths undone, and the way back to places in the text as written."""

import re
import unicodedata
from bisect import bisect_left
from functools import cached_property
from itertools import compress, count

Span = tuple[int, int]

_ENCODED = re.compile(
    r"\\(?<!\\\\)\\*+(?:u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\++u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|u(?P<code>[0-9a-fA-F]{4})|(?P<letter>[nrt\"/]))"
    r"|%(?P<byte>20|40|2[bB])|[\u00ad\u200b-\u200d\u2060\ufeff]+"
)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "/": "/"}


class _Narrow(dict[int, str]):
    """A table for str.translate. It gives one character for one, so places stay as they are."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        bare = "".join(c for c in unicodedata.normalize("NFKD", character) if not unicodedata.combining(c))
        if character.isdecimal():
            bare = str(int(character))
        elif unicodedata.category(character) == "Pd":
            bare = "-"
        self[code] = bare if len(bare) == 1 else character
        return self[code]


_NARROW = _Narrow()


def _meant(found: re.Match[str]) -> str:
    if found["high"]:
        return bytes.fromhex(found["high"] + found["low"]).decode("utf-16-be")
    if number := found["code"] or found["byte"]:
        return chr(int(number, 16))
    return _LETTERS.get(found["letter"], "")


class NormalizedText:
    """Spans are places in `text`. `squeezed` is its letters and digits alone, in lower case."""

    def __init__(self, written: str) -> None:
        self.written = text = written
        self._places: list[int] = []
        self._shifts = [0]
        if "\\" in text or "%" in text or not text.isascii():
            text = _ENCODED.sub(self._decode, text)
        self.text = text if text.isascii() else text.translate(_NARROW)

    def _decode(self, found: re.Match[str]) -> str:
        meant = _meant(found)
        self._places.append(found.start() - self._shifts[-1])
        self._shifts.append(self._shifts[-1] + len(found[0]) - len(meant))
        return meant

    @cached_property
    def squeezed(self) -> str:
        return "".join(filter(str.isalnum, self.text)).lower().replace("ς", "σ")

    @cached_property
    def origins(self) -> list[int]:
        """Where each character of `squeezed` stands in `text`."""
        return list(compress(count(), map(str.isalnum, self.text)))

    def as_written(self, place: int) -> int:
        return place + self._shifts[bisect_left(self._places, place)]


def squeeze(text: str) -> str:
    return text if text.isascii() and text.isdigit() else NormalizedText(text).squeezed
