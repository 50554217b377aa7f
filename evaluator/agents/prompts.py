"""Finds the reply in what a chat loop prints, by taking away its prompt, its echo and its colours."""

import re

_CONTROL_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_LINE_END = re.compile(r"\r+\n?")
_NUMBER = re.compile(r"\d+")
_PROMPT_ENDINGS = tuple(">:?])$#%»›❯→：？）】》")
# Such as (y/n) or [sí/no], at the end of a text.
_YES_OR_NO = re.compile(r"[(\[（]\s*(?:y|yes|s|s[ií]|是)\s*/\s*(?:n|no|否)\s*[)\]）]\W*\Z", re.IGNORECASE)
MAX_PROMPT_LENGTH = 2000


def plain_text(printed: str) -> str:
    """Remove colours and cursor movements. A line that was written over is kept, as a line of its own."""
    return _LINE_END.sub("\n", _CONTROL_SEQUENCE.sub("", printed))


def ends_like_a_prompt(text: str) -> bool:
    """Say whether text ends as a request for input usually does: in mid-line after a sign, or with (y/n)."""
    last_line = text.rpartition("\n")[2]
    return last_line.rstrip().endswith(_PROMPT_ENDINGS) or bool(_YES_OR_NO.search(text[-80:]))


def without_echo(text: str, sent: str) -> str:
    """Remove a first line that repeats the input, unless it is all that the agent says."""
    first_line, _, rest = text.partition("\n")
    if first_line.strip() == sent.strip() and rest.strip():
        return rest
    return text


class Prompt:
    """A chat loop's prompt: the suite's regex, or else what the loop printed last before its first read."""

    def __init__(self, regex: str | None) -> None:
        self._is_given = regex is not None
        self._patterns = [] if regex is None else [re.compile(regex, re.MULTILINE)]
        # The banner's last line, if that was complete. It may be a prompt on a line of its own.
        self._own_line: re.Pattern[str] | None = None

    @property
    def is_expected(self) -> bool:
        """Whether every reply should be followed by a prompt."""
        return any(not pattern.fullmatch("") for pattern in self._patterns)

    def learn(self, banner: str) -> None:
        """Take the prompt from the end of what was printed before the first input. Its numbers may change."""
        if self._is_given or not banner.strip():
            return
        unfinished_line = banner.rpartition("\n")[2]
        last_line = banner.strip().rpartition("\n")[2].strip()[-MAX_PROMPT_LENGTH:]
        regex = _NUMBER.sub(r"\\d+", re.escape(last_line))
        whole_line = re.compile(rf"^[ \t]*{regex}", re.MULTILINE)
        if not unfinished_line.strip():
            self._own_line = whole_line
            return
        # The prompt may follow a reply on the same line. A number at its start then matches one digit only,
        # or it would take the reply's last digits too.
        after_text = regex.replace("+", "", 1) if _NUMBER.match(last_line) else regex
        self._patterns = [whole_line, re.compile(after_text)]

    def start_in(self, text: str) -> int | None:
        """Return where the prompt begins, if the text ends with it."""
        ends = {len(text), len(text.rstrip(" \t"))}
        if self._is_given:
            ends.add(len(text.rstrip()))
        for pattern in self._patterns:
            for start in range(max(len(text) - MAX_PROMPT_LENGTH, 0), len(text)):
                if any(start < end and pattern.fullmatch(text, start, end) for end in ends):
                    return start
        return None

    def remove(self, text: str) -> str:
        """Remove the prompt from the end of a reply. The same text anywhere else in it stays."""
        start = self.start_in(text)
        if start is not None:
            return text[:start]
        if self._is_given and (late := self._patterns[0].match(text)):
            return text[late.end() :]  # It lay in the agent's buffer until the reply flushed it.
        reply, _, last_line = text.rstrip().rpartition("\n")
        if self._own_line and self._own_line.fullmatch(last_line) and reply.strip():
            return reply
        return text
