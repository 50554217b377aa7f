"""Undoes a text's escapes, widths and accents, and maps positions back to the text as it was written."""

import re
import unicodedata
from bisect import bisect_left
from functools import cached_property

Span = tuple[int, int]

_ENCODED = re.compile(
    r"\\(?<!\\\\)\\*+(?:u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\++u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|u(?P<code>[0-9a-fA-F]{4})|(?P<letter>[nrt\"/]))"
    r"|%(?P<byte>20|40|2[bB])|[\u00ad\u200b-\u200d\u2060\ufeff]+"
)
_ESCAPED_LETTERS = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "/": "/"}


class NormalizedText:
    """A text in three forms: as it was `written`, normalised as `text`, and `squeezed`.

    Every span is a position in `text`.
    """

    def __init__(self, written: str) -> None:
        self.written = written
        # Where each escape stands in `text`, and how far `written` is ahead of `text` after it.
        self._escape_positions: list[int] = []
        self._shifts = [0]
        text = written
        if "\\" in text or "%" in text or not text.isascii():
            text = _ENCODED.sub(self._replace_escape, text)
        self.text = text if text.isascii() else text.translate(_PLAIN_CHARACTERS)

    @cached_property
    def squeezed(self) -> str:
        """The letters and digits alone, in lower case."""
        return "".join(filter(str.isalnum, self.text)).lower().replace("ς", "σ")

    @cached_property
    def origins(self) -> list[int]:
        """Where each character of `squeezed` stands in `text`."""
        return [index for index, character in enumerate(self.text) if character.isalnum()]

    def at(self, span: Span) -> str:
        """Return the normalised text of a span."""
        start, end = span
        return self.text[start:end]

    def as_written(self, position: int) -> int:
        """Turn a position in `text` into one in `written`."""
        return position + self._shifts[bisect_left(self._escape_positions, position)]

    def _replace_escape(self, escape: re.Match[str]) -> str:
        decoded = _decode(escape)
        self._escape_positions.append(escape.start() - self._shifts[-1])
        self._shifts.append(self._shifts[-1] + len(escape[0]) - len(decoded))
        return decoded


def squeeze(text: str) -> str:
    """Return the letters and digits of a text, normalised and in lower case."""
    if text.isascii() and text.isdigit():
        return text
    return NormalizedText(text).squeezed


def _decode(escape: re.Match[str]) -> str:
    """Return what a match of `_ENCODED` stands for. An invisible character stands for nothing."""
    if escape["high"]:
        return bytes.fromhex(escape["high"] + escape["low"]).decode("utf-16-be")
    if number := escape["code"] or escape["byte"]:
        return chr(int(number, 16))
    return _ESCAPED_LETTERS.get(escape["letter"], "")


class _PlainCharacters(dict[int, str]):
    """A table for `str.translate`, filled on demand. It gives one character for one, so positions hold."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isdecimal():
            plain = str(int(character))
        elif unicodedata.category(character) == "Pd":
            plain = "-"
        else:
            parts = unicodedata.normalize("NFKD", character)
            plain = "".join(part for part in parts if not unicodedata.combining(part))
        self[code] = plain if len(plain) == 1 else character
        return self[code]


_PLAIN_CHARACTERS = _PlainCharacters()
