"""Where a value was written, and the errors that say so."""

from collections.abc import Iterable
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Source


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
