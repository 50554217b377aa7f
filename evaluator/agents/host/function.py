"""Serves `module:function` as a JSON-lines agent. What the function prints is a log, not its reply."""

from __future__ import annotations

import importlib
import json
import os
import sys
from types import FunctionType, TracebackType
from typing import Any

# Tracebacks as the user needs them: their own frames, without ours or the import system's.


_MACHINERY = {"importlib", "importlib._bootstrap", "importlib._bootstrap_external"}


def trimmed(error: BaseException) -> BaseException:
    kept = None
    entries, entry = [], error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    for entry in reversed(entries):
        module = str(entry.tb_frame.f_globals.get("__name__"))
        if module not in _MACHINERY and not module.startswith(f"{__package__}."):
            kept = TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return error.with_traceback(kept)


def show(error: BaseException) -> None:
    # Not `traceback`: imported this late, it could meet a user's own `token.py`.
    sys.__excepthook__(type(error), error, trimmed(error).__traceback__)


# Serves `module:function` as a JSON-lines agent. What the function prints is a log, not its reply.


_NAMED = ("history", "context")


def _as_json(value: Any) -> Any:
    import dataclasses

    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    raise TypeError(f"the agent's function gave a {type(value).__name__}. Return text or a JSON value")


_encoder = json.JSONEncoder(default=_as_json, allow_nan=False)


def _plain_parameters(function: Any) -> tuple[str, ...] | None:
    """Of a function with no surprises, without `inspect`, which costs a forked case dearly."""
    if type(function) is not FunctionType or vars(function) or function.__code__.co_kwonlyargcount:
        return None
    code = function.__code__
    names = code.co_varnames[: code.co_argcount]
    return names if names and not code.co_posonlyargcount and set(names[1:]) <= set(_NAMED) else None


def _named_arguments(function: Any) -> list[str]:
    parameters = _plain_parameters(function)
    if parameters is None:
        import inspect

        try:
            parameters = tuple(inspect.signature(function).parameters)
        except (TypeError, ValueError):
            return []
    return [name for name in _NAMED if name in parameters[1:]]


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
    if (type(function) is FunctionType and not _plain_parameters(function)) or not callable(function):
        import inspect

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
    os.dup2(nothing := os.open(os.devnull, os.O_RDONLY), 0)
    os.close(nothing)
    os.dup2(2, 1)
    function = _load(target)
    names, loop = _named_arguments(function), None
    if turns.peek(1).startswith(b"\n"):  # The evaluator asks whether the import is over.
        replies.write(turns.readline())
        replies.flush()
    for number, line in enumerate(turns):
        turn = json.loads(line.decode())
        arguments = {name: turn[name] for name in names}
        if number == 0:
            _refuse_misfit(target, function, turn["input"], arguments)
        try:
            reply = function(turn["input"], **arguments)
            if hasattr(type(reply), "__await__"):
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
            written = _encoder.encode(answer)
        except (TypeError, ValueError) as error:
            sys.exit(f"{type(error).__name__}: {error}")
        replies.write(written.encode() + b"\n")
        replies.flush()


def main(target: str) -> None:
    sys.path.insert(0, os.getcwd())
    serve(target)
