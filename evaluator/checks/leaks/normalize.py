"""Undoes a text's escapes, markup, widths and accents, and maps positions back to how it was written."""

import unicodedata
from functools import cached_property

from evaluator._util.text import alphanumeric
from evaluator.checks import markup
from evaluator.checks.markup import EditedText, Span, Step

_DECODED: tuple[Step, ...] = (markup.escapes, markup.percent_codes)
# These keep all that a user could get at: tags with their links, and what is overwritten.
_AS_SENT = (*_DECODED, markup.terminal_codes_as_gaps, markup.entities, markup.invisibles)
_AS_SHOWN = (*_DECODED, *markup.AS_SHOWN, markup.emphasis, markup.repeated_labels)


class NormalizedText(EditedText):
    """A text in three forms: as it was `written`, normalised as `text`, and `squeezed`.

    Every span is a position in `text`.
    """

    def __init__(self, written: str, as_shown: bool = False) -> None:
        self._is_plain = not ("\\" in written or "%" in written or markup.may_hold_markup(written))
        as_sent = () if self._is_plain else _AS_SENT
        super().__init__(written, _AS_SHOWN if as_shown else as_sent)
        if not self.text.isascii():
            self.text = self.text.translate(_PLAIN_CHARACTERS)

    def views(self) -> list["NormalizedText"]:
        """Return this text, and the text as it is shown if that differs. Markup can hide a value in each."""
        has_marks = markup.has_emphasis(self.written) or any(markup.repeated_labels(self.written))
        if self._is_plain and not has_marks:
            return [self]
        shown = NormalizedText(self.written, as_shown=True)
        return [self] if shown.text == self.text else [self, shown]

    @cached_property
    def squeezed(self) -> str:
        """The letters and digits alone, in lower case."""
        return alphanumeric(self.text).lower().replace("ς", "σ")

    @cached_property
    def origins(self) -> list[int]:
        """Where each character of `squeezed` stands in `text`."""
        return [index for index, character in enumerate(self.text) if character.isalnum()]

    def at(self, span: Span) -> str:
        """Return the normalised text of a span."""
        start, end = span
        return self.text[start:end]


def squeeze(text: str) -> str:
    """Return the letters and digits of a text, normalised and in lower case."""
    if text.isascii() and text.isdigit():
        return text
    return NormalizedText(text).squeezed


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
