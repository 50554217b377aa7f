"""What an agent puts around the model's text when all is well, such as a prefix or JSON.

A reply that has the same frame around cut-off text gives no sign that anything went wrong, in any language.
"""

import re
from dataclasses import dataclass

# Ids, times and counts differ from run to run.
_WORD = re.compile(r"([A-Za-z0-9_.:+-]+|\s+)")
_CHANGING = r"[\w.:+-]+"


@dataclass(frozen=True)
class Frame:
    """`pieces` are regular expressions for the text before, between and after the model's."""

    pieces: tuple[str, ...]

    def around(self, body: str) -> dict[str, str]:
        return {"$regex": rf"\A\s*{body.join(self.pieces)}\s*\Z"}

    def around_nothing(self) -> dict[str, str]:
        """Also where nothing is written as None, or a JSON string gives way to null."""
        pieces = tuple(re.sub(r'^"|"$', '"?', piece) for piece in self.pieces)
        return Frame(pieces).around(r"\s*(None|null|nil|undefined|\[\])?\s*")


def frame_of(reply: str, answer: str) -> Frame | None:
    """None if the reply doesn't hold the answer."""
    pieces = re.split(r"\s+".join(map(re.escape, answer.split())), reply.strip(), flags=re.IGNORECASE)
    return Frame(tuple(map(_loosely, pieces))) if len(pieces) > 1 else None


def _loosely(text: str) -> str:
    return "".join(
        r"\s*" if part.isspace() else _CHANGING if re.search("[0-9]", part) else re.escape(part)
        for part in _WORD.split(text)
    )


def any_start_of(text: str) -> str:
    """A regular expression for the text's first letters, however many."""
    return re.escape(text[0]) + "".join(f"{re.escape(letter)}?" for letter in text[1:]).replace("\\ ", " ")
