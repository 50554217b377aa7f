"""Mappings and lists that know the line on which each of their values was written."""

from collections.abc import Iterable
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Source


class LocatedDict(dict[str, Any]):
    """A mapping that knows where it and each of its keys were written."""

    __slots__ = ("source", "sources")

    def __init__(self, items: Iterable[Any] = (), *, source: Source = UNKNOWN_SOURCE) -> None:
        super().__init__(items)
        self.source = source
        self.sources: dict[str, Source] = {}

    def put(self, key: str, value: Any, source: Source) -> None:
        """Set a key, with the place where it was written."""
        self[key] = value
        self.sources[key] = source


class LocatedList(list[Any]):
    """A list that knows where it and each of its items were written."""

    __slots__ = ("source", "sources")

    def __init__(self, items: Iterable[Any] = (), *, source: Source = UNKNOWN_SOURCE) -> None:
        super().__init__(items)
        self.source = source
        self.sources: list[Source] = []

    def put(self, value: Any, source: Source) -> None:
        """Append an item, with the place where it was written."""
        self.sources.append(source)
        self.append(value)


class TypedNumber(float):
    """A decimal that keeps the text that was typed, so that `1.10` is still `1.10` where text is wanted."""

    text = ""


def find_source(container: Any, key: Any, default: Source = UNKNOWN_SOURCE) -> Source:
    """Return where a key or an index of a container was written, or `default` if that is not known."""
    if isinstance(container, LocatedDict):
        return container.sources.get(key, default)
    if isinstance(container, LocatedList) and key in range(len(container.sources)):
        source: Source = container.sources[key]
        return source
    return default
