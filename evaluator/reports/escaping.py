"""Escapes anyone's text for a terminal, a CI log, XML and Markdown."""

import re
from collections.abc import Iterable

from evaluator._util.json import shorten

# Anyone's text, made harmless to a terminal, a CI log and an XML parser.


# Controls, line separators, marks that reorder text, surrogates and the non-characters that XML forbids.
_HIDDEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_LEADING_COMMAND = re.compile(r"^(\s*):(?=:)")


def visible(text: str) -> str:
    """One line, in which what would act rather than show is spelled as an escape such as `\\x1b`."""
    return _HIDDEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, limit: int = 200) -> str:
    return shorten(visible(text[: limit + 1]), limit)


def split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").expandtabs(4).rstrip("\n").split("\n")


def log_line(text: str) -> str:
    """GitHub's runner obeys `::name` at the start of a line, however indented, and `##[name]` anywhere."""
    return _LEADING_COMMAND.sub(r"\1: ", visible(text)).replace("##[", "## [")


# Anyone's text in Markdown. Only code is safe from mentions, links, images and HTML.


# Words, and punctuation that means nothing to Markdown. A dot or colon inside a word could make a link.
_PLAIN = re.compile(r"""[^\W_](?:[^\W_]|[ ,;%()'"-]|[.:](?= |$)|(?<=\d)\.(?=\d))*""")
_LIST_ITEM = re.compile(r"\d+[.)]")


def _longer_than_any_run(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str, limit: int = 600) -> str:
    line = one_line(text, limit).strip() or " "
    ticks = _longer_than_any_run(line, 1)
    pad = " " if len(ticks) > 1 else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def mid_line(text: str, limit: int = 600) -> str:
    """A plain sentence as it is, and anything else as code."""
    return text if len(text) <= limit and _PLAIN.fullmatch(text) else code(text, limit)


def prose(text: str, limit: int = 600) -> str:
    """For text that may start a line, where a number could start a list."""
    return code(text, limit) if _LIST_ITEM.match(text) else mid_line(text, limit)


def cell(text: str) -> str:
    """A pipe ends a table's cell even inside code."""
    return prose(text).replace("|", "\\|")


def fenced(lines: Iterable[str]) -> str:
    body = "\n".join(map(visible, lines))
    fence = _longer_than_any_run(body, 3)
    return f"{fence}text\n{body}\n{fence}"


def folded(label: str, markdown: str, *, is_open: bool = False) -> str:
    """`label` is our own text. The blank lines make what is between them Markdown again."""
    return f"<details{' open' * is_open}><summary>{label}</summary>\n\n{markdown}\n\n</details>"
