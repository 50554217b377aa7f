"""Regular expressions that are compiled when first used."""

import re
from typing import Any, cast


def lazy_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return a stand-in for `re.compile(pattern, flags)`. Call its methods: the functions of `re` refuse it.

    The checks have hundreds of patterns. Compiling them all takes a fifth of a short run, which uses few.
    """
    return cast(re.Pattern[str], LazyRegex(pattern, flags))


class LazyRegex:
    """Compiles its pattern at the first use of a method."""

    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value
