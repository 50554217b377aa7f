"""Escapes untrusted text for a terminal, a CI log, XML and Markdown.

In Markdown, only code is safe from mentions, links, images and HTML, so doubtful text becomes code.
"""

import re
from collections.abc import Iterable

from evaluator._util.json import shorten

# Controls, line separators, marks that reorder text, surrogates and the non-characters that XML forbids.
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_LEADING_COMMAND = re.compile(r"^(\s*):(?=:)")
# Words, and punctuation that means nothing to Markdown. A dot or colon inside a word could make a link.
_PLAIN_SENTENCE = re.compile(r"""[^\W_](?:[^\W_]|[ ,;%()'"-]|[.:](?= |$)|(?<=\d)\.(?=\d))*""")
_LIST_ITEM = re.compile(r"\d+[.)]")


def visible(text: str) -> str:
    """Replace line breaks and other invisible characters with escapes such as `\\x1b`."""
    return _INVISIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, limit: int = 200) -> str:
    """Escape text as one line, and cut it to `limit` characters."""
    return shorten(visible(text[: limit + 1]), limit)


def split_lines(text: str) -> list[str]:
    """Split text into lines, with tabs expanded and no empty lines at the end."""
    return text.replace("\r\n", "\n").expandtabs(4).rstrip("\n").split("\n")


def log_line(text: str) -> str:
    """Escape a line so that a CI runner can't take it for a command.

    GitHub's runner obeys `::name` at the start of a line, however indented, and `##[name]` anywhere.
    """
    return _LEADING_COMMAND.sub(r"\1: ", visible(text)).replace("##[", "## [")


def code(text: str, limit: int = 600) -> str:
    """Format text as a Markdown code span."""
    line = one_line(text, limit).strip() or " "
    ticks = _backtick_fence(line, min_length=1)
    if len(ticks) > 1:
        line = f" {line} "
    return f"{ticks}{line}{ticks}"


def inline(text: str, limit: int = 600) -> str:
    """Format text for the middle of a Markdown line: a plain sentence as it is, and anything else as code."""
    if len(text) <= limit and _PLAIN_SENTENCE.fullmatch(text):
        return text
    return code(text, limit)


def prose(text: str, limit: int = 600) -> str:
    """Format text that may start a Markdown line, where a number could start a list."""
    if _LIST_ITEM.match(text):
        return code(text, limit)
    return inline(text, limit)


def table_cell(text: str) -> str:
    """Format text for a Markdown table, where a pipe ends a cell even inside code."""
    return prose(text).replace("|", "\\|")


def fenced(lines: Iterable[str]) -> str:
    """Format lines as a Markdown code block."""
    body = "\n".join(map(visible, lines))
    fence = _backtick_fence(body, min_length=3)
    return f"{fence}text\n{body}\n{fence}"


def collapsible(label: str, markdown: str, *, is_open: bool = False) -> str:
    """Wrap Markdown in a `<details>` element. `label` is not escaped, so it must be our own text."""
    tag = "<details open>" if is_open else "<details>"
    # The blank lines make what is between them Markdown again.
    return f"{tag}<summary>{label}</summary>\n\n{markdown}\n\n</details>"


def _backtick_fence(text: str, min_length: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(min_length, longest + 1)
