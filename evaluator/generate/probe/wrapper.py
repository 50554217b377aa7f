"""Learns what an agent puts around the model's text, and builds matchers for replies that look the same."""

import re
from dataclasses import dataclass

_WORD_OR_SPACE = re.compile(r"([A-Za-z0-9_.:+-]+|\s+)")
_OPENING_BRACE = re.escape("{")


@dataclass(frozen=True)
class ReplyWrapper:
    """What an agent puts around the model's text when all is well, such as a prefix or JSON.

    A reply with the same wrapping around cut-off text gives no sign, in any language, that something went
    wrong. `pieces` are regular expressions for the text before, between and after the model's.
    """

    pieces: tuple[str, ...]

    def around(self, pattern: str) -> dict[str, str]:
        """Return a matcher for a whole reply in which `pattern` takes the place of the model's text."""
        return {"$regex": rf"\A\s*{pattern.join(self.pieces)}\s*\Z"}

    def around_nothing(self) -> dict[str, str]:
        """Return a matcher for a reply without the model's text, or with None or null in its place."""
        optional_quotes = tuple(re.sub(r'^"|"$', '"?', piece) for piece in self.pieces)
        return ReplyWrapper(optional_quotes).around(r"\s*(None|null|nil|undefined|\[\])?\s*")

    def around_cut_json(self, pattern: str) -> dict[str, str]:
        """Return a matcher as `around` does, which also takes the start of a structured answer alone."""
        start = self.pieces[0]
        endings = [pattern.join(self.pieces), rf"{start}{pattern}\W*"]
        if _OPENING_BRACE in start:
            endings.append(start.partition(_OPENING_BRACE)[0] + r"\{[^}]*")
        return {"$regex": rf"\A\s*(?:{'|'.join(endings)})\s*\Z"}


def find_reply_wrapper(reply: str, answer: str) -> ReplyWrapper | None:
    """Find what the agent put around the model's answer. None if the reply doesn't hold the answer."""
    answer_pattern = r"\s+".join(map(re.escape, answer.split()))
    pieces = re.split(answer_pattern, reply.strip(), flags=re.IGNORECASE)
    if len(pieces) == 1:
        return None
    return ReplyWrapper(tuple(map(loose_pattern, pieces)))


def loose_pattern(text: str) -> str:
    """Return a regular expression for the text, with any spacing and any word where one has a digit."""
    pattern = ""
    for part in _WORD_OR_SPACE.split(text):
        if part.isspace():
            pattern += r"\s*"
        elif re.search("[0-9]", part):
            pattern += r"[\w.:+-]+"  # Ids, times and counts differ from run to run.
        else:
            pattern += re.escape(part)
    return pattern


def any_prefix_pattern(text: str) -> str:
    """Return a regular expression for the text's first letters, however many."""
    optional_letters = "".join(f"{re.escape(letter)}?" for letter in text[1:])
    return re.escape(text[0]) + optional_letters.replace("\\ ", " ")
