"""The exceptions that callers meet: ToolError, and InvalidInput with its diagnostics."""

import difflib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# The one exception that users' tool handlers raise.


class ToolError(Exception):
    """Makes a mock tool answer with a business error, such as `ORDER_NOT_FOUND`."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(code, message)
        self.code = str(code)
        self.message = str(message)


# Split.


class Source(NamedTuple):
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def folder(self) -> Path:
        """What paths written here are relative to."""
        return Path(self.file).absolute().parent


UNKNOWN_SOURCE = Source()


def display_path(path: Path | str) -> str:
    """A path as messages and reports give it: from the current folder when it is below it."""
    here = os.getcwd()  # noqa: PTH109 (each case asks)
    absolute = os.path.normpath(os.path.join(here, path))  # noqa: PTH118
    return "." if absolute == here else absolute.removeprefix(here.rstrip("/") + "/")


@dataclass(frozen=True, order=True)
class Diagnostic:
    """One mistake in the user's files or command line."""

    source: Source
    message: str

    def __str__(self) -> str:
        return f"{self.source}: {self.message}" if self.source.file else self.message


class InvalidInput(Exception):
    """Every slip that was found. The run exits 2."""

    def __init__(self, errors: Iterable[Diagnostic]) -> None:
        self.errors = sorted(set(errors))
        super().__init__(self.errors)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


def invalid(message: str, source: Source = UNKNOWN_SOURCE) -> InvalidInput:
    return InvalidInput([Diagnostic(source, message)])


def nearest(name: str, valid: Iterable[str]) -> str | None:
    by_folded = {each.casefold(): each for each in valid}
    close = difflib.get_close_matches(name[:100].casefold(), by_folded, n=1, cutoff=0.65)
    return by_folded[close[0]] if close else None


def suggest(name: str, valid: Iterable[str]) -> str:
    """The sentence that ends an error about an unknown name."""
    names = list(valid)
    if close := nearest(name, names):
        return f'Did you mean "{close}"?'
    if not names:
        return "There are none."
    return f"Use one of: {', '.join(names[:25])}{', …' if len(names) > 25 else ''}."
