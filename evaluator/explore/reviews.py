"""The guesses of `new-case` that nobody has seen to yet."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from evaluator.phrases import plural
from evaluator.suite.model import Case

_COMMENT = re.compile(rb"(?:^|\r)[ \t]*# REVIEW:", re.MULTILINE)


def open_reviews(cases: Iterable[Case]) -> Iterator[str]:
    """A line for each file that has some."""
    for file in dict.fromkeys(case.source.file for case in cases):
        count = 0
        with suppress(OSError):
            # Without its zero bytes, ASCII in UTF-16 reads as it does in UTF-8.
            count = len(_COMMENT.findall(Path(file).read_bytes().replace(b"\0", b"")))
        if count:
            yield f"""{file} still has {plural(count, '"# REVIEW:" comment')}."""
