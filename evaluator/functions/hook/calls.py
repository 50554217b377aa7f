"""What a swapped function runs in place of its body.

It posts the call, and the answer's "action" is to "return" a value, to "raise", or to "run" the real body. It
then posts that body's result. The final answer is to "keep" that, or to return or raise what a fault made.
"""

from __future__ import annotations

import json
import sys
from collections.abc import AsyncIterator, Callable, Generator
from typing import Any

from . import client
from .arguments import arguments_by_name, to_json
from .envelopes import strands_call, strands_result
from .return_types import Scope, from_json, item_type

# What a body raises to wait for the user, in LangGraph, Pydantic AI and Strands.
_PAUSES = ("GraphInterrupt", "ApprovalRequired", "CallDeferred", "InterruptException")


class ToolError(Exception):
    """A mock's failure, as the agent gets it. Its text is `CODE: message`."""


class Call:
    """One call of a swapped function. `body` is the real one, and is given only if it is observed."""

    def __init__(
        self,
        function: dict[str, Any],
        values: list[Any],
        closures: dict[str, Callable[[], Any]],
        body: Any,
    ) -> None:
        self._tool = function["tool"]
        self._values = values
        self._body = body
        self._strands_call = strands_call(function, values)
        receiver = values[0] if function["has_receiver"] else None
        self._scope = Scope(sys._getframe(1).f_globals, closures, receiver)
        self._returns = function["annotations"].get("return")
        self._request = {"tool": self._tool, "args": arguments_by_name(function, values, self._scope)}

    def run(self) -> Any:
        """Stand in for a plain function."""
        answer = client.post("call", self._request)
        if answer["action"] != "run":
            return self._value(answer)
        try:
            value = self._body(*self._values)
        except BaseException as error:
            return self._after_error(client.post("result", _failure(answer, error)), error)
        return self._after_value(client.post("result", _success(answer, value)), value)

    async def run_async(self) -> Any:
        """Stand in for a coroutine function."""
        answer = await client.post_async("call", self._request)
        if answer["action"] != "run":
            return self._value(answer)
        try:
            value = await self._body(*self._values)
        except Exception as error:
            return self._after_error(await client.post_async("result", _failure(answer, error)), error)
        return self._after_value(await client.post_async("result", _success(answer, value)), value)

    def iterate(self) -> Generator[Any, Any, Any]:
        """Stand in for a generator. An observed one's result is the list of what it yielded."""
        answer = client.post("call", self._request)
        if answer["action"] != "run":
            yield from self._items(answer)
            return None
        items: list[Any] = []
        returned = None
        try:
            if answer["hold"]:
                items.extend(self._body(*self._values))
            else:
                returned = yield from _RecordingGenerator(self._body(*self._values), items)
        except GeneratorExit:
            client.post("result", _success(answer, items))
            raise
        except Exception as error:
            final = client.post("result", _failure(answer, error))
            if final["action"] == "keep":
                raise
        else:
            final = client.post("result", _success(answer, items))
        yield from self._remaining_items(answer, final, items)
        return returned

    async def iterate_async(self) -> AsyncIterator[Any]:
        """Stand in for an async generator, as `iterate` does."""
        answer = await client.post_async("call", self._request)
        if answer["action"] != "run":
            for item in self._items(answer):
                yield item
            return
        items = []
        try:
            async for item in self._body(*self._values):
                items.append(item)
                if not answer["hold"]:
                    yield item
        except GeneratorExit:
            client.post("result", _success(answer, items))
            raise
        except Exception as error:
            final = await client.post_async("result", _failure(answer, error))
            if final["action"] == "keep":
                raise
        else:
            final = await client.post_async("result", _success(answer, items))
        for item in self._remaining_items(answer, final, items):
            yield item

    def _after_value(self, final: dict[str, Any], value: Any) -> Any:
        return value if final["action"] == "keep" else self._value(final)

    def _after_error(self, final: dict[str, Any], error: BaseException) -> Any:
        if final["action"] == "keep":
            raise error
        return self._value(final)

    def _remaining_items(self, answer: dict[str, Any], final: dict[str, Any], items: list[Any]) -> Any:
        if final["action"] != "keep":
            return self._items(final)
        return items if answer["hold"] else []

    def _value(self, answer: dict[str, Any]) -> Any:
        """Return the mock's answer as the function's return type, or raise its failure."""
        if self._strands_call:
            return strands_result(self._strands_call, _returned(answer), answer["failed"])
        return self._convert(_returned(answer), self._scope.evaluate(self._returns), answer)

    def _items(self, answer: dict[str, Any]) -> list[Any]:
        """Return what a generator yields: each item of a list, or else the one answer."""
        value = _returned(answer)
        kind = item_type(self._scope.evaluate(self._returns))
        return [self._convert(item, kind, answer) for item in (value if isinstance(value, list) else [value])]

    def _convert(self, value: Any, kind: Any, answer: dict[str, Any]) -> Any:
        if kind is str and value is not None and not isinstance(value, str):
            return json.dumps(value, ensure_ascii=False)
        if answer["failed"]:
            return value
        try:
            return from_json(value, kind, self._scope)
        except (TypeError, ValueError, ArithmeticError) as error:
            if answer["fault"]:
                raise  # As the real function would, on such an answer from its service.
            cause = " ".join(str(error).split())[:300]
            client.stop_case(
                f"the answer of {self._tool} doesn't fit its return type, {self._returns}: {cause}. "
                'Fix "returns" in its rules'
            )


class _RecordingGenerator:
    """Passes on all that a generator is asked to do, and adds what it yields to `items`."""

    def __init__(self, generator: Any, items: list[Any]) -> None:
        self._generator = generator
        self._items = items
        self.close = generator.close

    def __iter__(self) -> _RecordingGenerator:
        return self

    def __next__(self) -> Any:
        return self.send(None)

    def send(self, value: Any) -> Any:
        self._items.append(self._generator.send(value))
        return self._items[-1]

    def throw(self, *error: Any) -> Any:
        self._items.append(self._generator.throw(*error))
        return self._items[-1]


def _returned(answer: dict[str, Any]) -> Any:
    if answer["action"] == "raise":
        raise ToolError(f"{answer['code']}: {answer['message']}")
    return answer["value"]


def _success(answer: dict[str, Any], value: Any) -> dict[str, Any]:
    return {"id": answer["id"], "value": to_json(value)}


def _failure(answer: dict[str, Any], error: BaseException) -> dict[str, Any]:
    if any(kind.__name__ in _PAUSES for kind in type(error).__mro__):
        return {"id": answer["id"], "paused": True}
    return {"id": answer["id"], "error": {"type": type(error).__name__, "message": str(error)}}
