"""The exceptions that callers meet: ToolError, and InvalidInput with its diagnostics.

Every start of the program and every tool handler imports this module, so it must import nothing slow.
"""

import difflib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_MAX_NAMES_LISTED = 25


class ToolError(Exception):
    """Raised by a tool's handler to make the tool return a business error, such as `ORDER_NOT_FOUND`."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(code, message)
        self.code = str(code)
        self.message = str(message)


class Source(NamedTuple):
    """A place in a user's file. `line` counts from 1, and is 0 for the file as a whole."""

    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def folder(self) -> Path:
        """The folder that paths written in this file are relative to."""
        return Path(self.file).absolute().parent


UNKNOWN_SOURCE = Source()


@dataclass(frozen=True, order=True)
class Diagnostic:
    """One mistake in the user's files or command line."""

    source: Source
    message: str

    def __str__(self) -> str:
        return f"{self.source}: {self.message}" if self.source.file else self.message


class InvalidInput(Exception):
    """Raised with every mistake that was found, sorted and without repeats. The run exits 2."""

    def __init__(self, errors: Iterable[Diagnostic]) -> None:
        self.errors = sorted(set(errors))
        super().__init__(self.errors)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


def invalid(message: str, source: Source = UNKNOWN_SOURCE) -> InvalidInput:
    """Return an InvalidInput that holds one mistake."""
    return InvalidInput([Diagnostic(source, message)])


def display_path(path: Path | str) -> str:
    """Return a path as messages and reports show it: relative if it is below the current folder."""
    # This is called for each case, and pathlib is several times slower.
    cwd = os.getcwd()  # noqa: PTH109
    absolute = os.path.normpath(os.path.join(cwd, path))  # noqa: PTH118
    if absolute == cwd:
        return "."
    return absolute.removeprefix(cwd.rstrip("/") + "/")


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """Return the valid name that is most like `name`, ignoring case, or None if none is close."""
    by_folded = {candidate.casefold(): candidate for candidate in valid}
    close = difflib.get_close_matches(name[:100].casefold(), by_folded, n=1, cutoff=0.65)
    return by_folded[close[0]] if close else None


def suggest(name: str, valid: Iterable[str]) -> str:
    """Return the sentence that ends an error about an unknown name."""
    names = list(valid)
    if similar := nearest(name, names):
        return f'Did you mean "{similar}"?'
    if not names:
        return "There are none."
    if len(names) > _MAX_NAMES_LISTED:
        names = [*names[:_MAX_NAMES_LISTED], "…"]
    return f"Use one of: {', '.join(names)}."
