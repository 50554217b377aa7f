"""Serves `module:function` as a JSON-lines agent. What the function prints is a log, not its reply."""

from __future__ import annotations

import importlib
import inspect
import json
import os
import sys
from typing import Any

from .tracebacks import show


def _as_json(value: Any) -> Any:
    import dataclasses

    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    raise TypeError(f"the agent's function gave a {type(value).__name__}. Return text or a JSON value")


def _named_arguments(function: Any) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters)[1:]
    except (TypeError, ValueError):
        return []
    return [name for name in ("history", "context") if name in parameters]


def _load(target: str) -> Any:
    module, _, name = target.partition(":")
    sys.argv = [module]
    try:
        function: Any = importlib.import_module(module)
        for part in name.split("."):
            function = getattr(function, part)
    except Exception as error:
        show(error)
        sys.exit(1)
    return function


def _refuse_misfit(target: str, function: Any, text: Any, arguments: dict[str, Any]) -> None:
    """A call that doesn't fit the function is a failure to start, not an error that the agent reports."""
    if inspect.isfunction(function) or not callable(function):
        try:
            inspect.signature(function, follow_wrapped=False).bind(text, **arguments)
        except TypeError as error:
            sys.exit(
                f"TypeError: {target} can't be called: {error}. "
                'Only the input is passed, and "history" and "context" if the function names them'
            )


def _failed_to_import(error: BaseException, depth: int = 10) -> bool:
    """Looks into causes and groups, since frameworks wrap what their tools and tasks raise."""
    if not depth:
        return False
    if isinstance(error, SyntaxError):
        return str(error.filename).endswith(".py")  # Otherwise it is from parsing some input.
    grouped = getattr(error, "exceptions", None)
    inner = [error.__cause__, *(grouped if isinstance(grouped, tuple) else ())]
    return isinstance(error, ImportError) or any(
        _failed_to_import(each, depth - 1) for each in inner if isinstance(each, BaseException)
    )


def serve(target: str) -> None:
    turns, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    function = _load(target)
    names, loop = _named_arguments(function), None
    for number, line in enumerate(turns):
        turn = json.loads(line)
        arguments = {name: turn[name] for name in names}
        if number == 0:
            _refuse_misfit(target, function, turn["input"], arguments)
        try:
            reply = function(turn["input"], **arguments)
            if inspect.isawaitable(reply):
                import asyncio

                loop = loop or asyncio.new_event_loop()
                reply = loop.run_until_complete(reply)
            answer = {"reply": reply}
        except (Exception, SystemExit) as error:
            show(error)
            if _failed_to_import(error):
                sys.exit(1)
            answer = {"reply": None, "error": True}
        sys.stdout.flush()
        try:
            written = json.dumps(answer, default=_as_json, allow_nan=False)
        except (TypeError, ValueError) as error:
            sys.exit(f"{type(error).__name__}: {error}")
        replies.write(written.encode() + b"\n")
        replies.flush()


def main(target: str) -> None:
    sys.path.insert(0, os.getcwd())
    serve(target)
