"""Anyone's text in Markdown. Only code is safe from mentions, links, images and HTML."""

import re
from collections.abc import Iterable

from evaluator.reports.text import one_line, visible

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
