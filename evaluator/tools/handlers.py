"""Runs a tool's handler, the user's Python function, and finds the changes that it made to the state.

The handler gets a `StateProxy`, which is copied only where the handler looks. A deep copy of a large state
would slow every call.
"""

import inspect
import json
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evaluator._util.json import parse_json
from evaluator._util.timeout import TimeLimitExceeded
from evaluator._util.user_code import UserCode
from evaluator.errors import Source, ToolError, display_path
from evaluator.suite.config.tool import Tool
from evaluator.suite.expressions import EvaluationError
from evaluator.suite.matchers import as_key, equal
from evaluator.tools.rules import Outcome
from evaluator.trace import Change


class Handlers:
    """One case's handlers. Each file is run afresh, so its globals don't outlive the case."""

    def __init__(self) -> None:
        self._code = UserCode()

    def run(self, tool: Tool, state: dict[str, Any], args: Any) -> Outcome:
        """Call the tool's handler, and return its result and changes. Raises EvaluationError."""
        file_name, function = str(tool.handler).rsplit(":", 1)
        file = tool.at("handler").folder / file_name
        try:
            return self._call(file, function, state, args)
        except (Exception, SystemExit, TimeLimitExceeded) as error:
            raise _handler_error(tool, file, error) from None

    def _call(self, file: Path, function: str, state: dict[str, Any], args: Any) -> Outcome:
        proxy = StateProxy(state)
        error_code = None
        try:
            with self._code.function(file, function) as handler:
                result = handler(proxy, json_copy(args))
        except ToolError as error:
            result = error.message or error.code
            error_code = error.code
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError('it is async. Write it with plain "def"')
        return Outcome(json_copy(result), error_code, tuple(changes_between(state, proxy)))


def _handler_error(tool: Tool, file: Path, error: BaseException) -> EvaluationError:
    """Describe a handler's failure, at the last of its own lines that ran."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
    source = Source(display_path(file), frames[-1].lineno or 0) if frames else tool.at("handler")
    if isinstance(error, TimeLimitExceeded):
        return EvaluationError(f"the handler {tool.handler} did not end in the case's time", source)
    return EvaluationError(f"the handler {tool.handler} failed with {type(error).__name__}: {error}", source)


class StateProxy(dict[str, Any]):
    """A dict that shares the original's values, and replaces each by a proxy when it is first read."""

    __slots__ = ("_original", "_touched")

    def __init__(self, original: dict[str, Any]) -> None:
        super().__init__(original)
        self._original = original
        self._touched: set[str] = set()

    def __getitem__(self, key: Any) -> Any:
        key = as_key(key)
        if key not in self._touched:
            self[key] = _wrap(super().__getitem__(key))
        return super().__getitem__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._touched.add(as_key(key))
        super().__setitem__(as_key(key), value)

    def __delitem__(self, key: Any) -> None:
        self._touched.add(as_key(key))
        super().__delitem__(as_key(key))

    def __contains__(self, key: object) -> bool:
        return super().__contains__(as_key(key))

    def __iter__(self) -> Iterator[str]:
        # Overriding this keeps dict(proxy) and {**proxy} from copying the values directly.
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
        self._touched.update(self)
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


def _wrap(value: Any) -> Any:
    if isinstance(value, dict):
        return StateProxy(value)
    if isinstance(value, list):
        return [_wrap(item) for item in value]
    return value


def json_copy(value: Any) -> Any:
    """Return a plain deep copy. Raises TypeError or ValueError if JSON can't hold the value."""
    return parse_json(json.dumps(value))


def changes_between(old: Any, new: Any, path: tuple[str | int, ...] = ()) -> Iterator[Change]:
    """Yield the changes that turn `old` into `new`."""
    if isinstance(new, StateProxy) and new._original is old and not new._touched:
        return
    if isinstance(old, dict) and isinstance(new, dict) and all(isinstance(key, str) for key in new):
        yield from _dict_changes(old, new, path)
    elif isinstance(old, list) and isinstance(new, list) and len(new) >= len(old):
        for index, item in enumerate(old):
            yield from changes_between(item, new[index], (*path, index))
        for item in new[len(old) :]:
            yield Change("append", path, json_copy(item))
    elif new is not old and not equal(old, new, coerce=False):
        yield Change("set", path, json_copy(new))


def _dict_changes(old: dict[str, Any], new: dict[str, Any], path: tuple[str | int, ...]) -> Iterator[Change]:
    for key in sorted(old.keys() - new.keys()):
        yield Change("delete", (*path, key))
    for key, value in dict.items(new):  # A proxy's own items() would wrap every value.
        if key not in old:
            yield Change("set", (*path, key), json_copy(value))
        elif value is not old[key]:
            yield from changes_between(old[key], value, (*path, key))
