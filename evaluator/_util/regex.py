"""Compiles regular expressions: our own when they are first used, and users' as they mean them."""

import re
from functools import lru_cache
from typing import Any, cast

_ESCAPE_OR_SET = r"(?s)\\.|\[\^?\]?(?:\\.|[^\\\]])*+\]"
# To `re`, a Chinese character is a letter that joins the word beside it.
_CHINESE = "[\u3400-\u9fff]"
_WORD_BOUNDARY = rf"(?:\b|(?<={_CHINESE})(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?={_CHINESE}))"


def lazy_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return a stand-in for `re.compile(pattern, flags)`. Call its methods: the functions of `re` refuse it.

    The checks have hundreds of patterns. Compiling them all takes a fifth of a short run, which uses few.
    """
    return cast(re.Pattern[str], LazyRegex(pattern, flags))


@lru_cache(maxsize=1024)
def user_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Compile a suite's pattern, in which `\\b` also holds between Chinese and a Latin letter or a digit."""
    widened = re.sub(_ESCAPE_OR_SET, lambda part: _WORD_BOUNDARY if part[0] == r"\b" else part[0], pattern)
    return re.compile(widened, flags)


class LazyRegex:
    """Compiles its pattern at the first use of a method."""

    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value
