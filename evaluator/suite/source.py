"""Where a value was written, and the errors that say so."""

import difflib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple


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


class LocatedDict(dict[str, Any]):
    """A mapping that knows where it and each of its keys were written."""

    __slots__ = ("source", "sources")

    def __init__(self, items: Iterable[Any] = (), *, source: Source = UNKNOWN_SOURCE) -> None:
        if items:
            self.update(items)
        self.source = source
        self.sources: dict[str, Source] = {}

    def put(self, key: str, value: Any, source: Source) -> None:
        self[key] = value
        self.sources[key] = source


class LocatedList(list[Any]):
    __slots__ = ("source", "sources")

    def __init__(self, items: Iterable[Any] = (), *, source: Source = UNKNOWN_SOURCE) -> None:
        if items:
            self.extend(items)
        self.source = source
        self.sources: list[Source] = []

    def put(self, value: Any, source: Source) -> None:
        self.sources.append(source)
        self.append(value)


class TypedNumber(float):
    """A decimal such as `1.10`, which is still `1.10` where text is wanted."""

    text = ""


def source_of(container: Any, key: Any, default: Source = UNKNOWN_SOURCE) -> Source:
    if isinstance(container, LocatedDict):
        return container.sources.get(key, default)
    if isinstance(container, LocatedList) and key in range(len(container.sources)):
        source: Source = container.sources[key]
        return source
    return default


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
