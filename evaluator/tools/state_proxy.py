"""A state that a handler may change freely, copied only where it looks."""

import json
from collections.abc import Iterator
from typing import Any

from evaluator._util.json import parse_json
from evaluator.suite.matchers import as_key, equal
from evaluator.trace import Change


class StateProxy(dict[str, Any]):
    """Holds the original's children until one is reached, and from then on a draft of it."""

    __slots__ = ("_original", "_reached")

    def __init__(self, original: dict[str, Any]) -> None:
        super().__init__(original)
        self._original = original
        self._reached: set[str] = set()

    def __getitem__(self, key: Any) -> Any:
        key = as_key(key)
        if key not in self._reached:
            self[key] = proxy_of(super().__getitem__(key))
        return super().__getitem__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._reached.add(as_key(key))
        super().__setitem__(as_key(key), value)

    def __delitem__(self, key: Any) -> None:
        self._reached.add(as_key(key))
        super().__delitem__(as_key(key))

    def __contains__(self, key: object) -> bool:
        return super().__contains__(as_key(key))

    def __iter__(self) -> Iterator[str]:
        # Overriding this keeps dict(draft) and {**draft} from copying the children directly.
        return super().__iter__()

    def __reduce__(self) -> Any:
        return dict, (self.copy(),)

    def __or__(self, other: Any) -> Any:
        return self.copy() | other

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, *default: Any) -> Any:
        if default and key not in self:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def popitem(self) -> tuple[str, Any]:
        key = next(reversed(self), "")
        return key, self.pop(key)

    def clear(self) -> None:
        self._reached.update(self)
        super().clear()

    def update(self, *others: Any, **more: Any) -> None:
        for key, value in dict(*others, **more).items():
            self[key] = value

    def copy(self) -> dict[str, Any]:
        return {key: self[key] for key in self}

    def values(self) -> Any:
        return self.copy().values()

    def items(self) -> Any:
        return self.copy().items()


def proxy_of(value: Any) -> Any:
    if isinstance(value, dict):
        return StateProxy(value)
    return [proxy_of(item) for item in value] if isinstance(value, list) else value


def as_json(value: Any) -> Any:
    """A plain copy. Raises TypeError or ValueError if JSON can't hold the value."""
    return parse_json(json.dumps(value))


def changes_between(old: Any, new: Any, path: tuple[str | int, ...] = ()) -> Iterator[Change]:
    if isinstance(new, StateProxy) and new._original is old and not new._reached:
        return
    if isinstance(old, dict) and isinstance(new, dict) and all(isinstance(key, str) for key in new):
        yield from (Change("delete", (*path, key)) for key in sorted(old.keys() - new.keys()))
        for key, value in dict.items(new):
            if key not in old:
                yield Change("set", (*path, key), as_json(value))
            elif value is not old[key]:
                yield from changes_between(old[key], value, (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(new) >= len(old):
        for index, item in enumerate(old):
            yield from changes_between(item, new[index], (*path, index))
        yield from (Change("append", path, as_json(item)) for item in new[len(old) :])
    elif new is not old and not equal(old, new, coerce=False):
        yield Change("set", path, as_json(new))
