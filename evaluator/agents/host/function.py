"""Serves a function or an agent object as a JSON-lines agent. What it prints is a log, not its reply."""

from __future__ import annotations

import json
import os
import sys
from io import BufferedReader, BufferedWriter
from types import FunctionType, TracebackType
from typing import Any

from .leftovers import Leftovers
from .targets import WrongTarget, import_target

# Passed by name, to a function that has parameters of these names.
_OPTIONAL_ARGUMENTS = ("history", "context")
_LOOP_SECONDS = 0.005
_IMPORT_SYSTEM = {"importlib", "importlib._bootstrap", "importlib._bootstrap_external"}


def main(target: str) -> None:
    """Serve the function from a fresh interpreter."""
    sys.path.insert(0, os.getcwd())
    serve(target)


def serve(target: str) -> None:
    """Import the function, and call it for each line of stdin. A line of "?" asks what it left running."""
    turns, replies = _take_over_streams()
    function = _AgentFunction(target)
    if turns.peek(1).startswith(b"\n"):  # The evaluator asks whether the import is over.
        replies.write(turns.readline())
        replies.flush()
    for number, line in enumerate(turns):
        if line == b"?\n":
            outcome = function.look_at_leftovers()
        else:
            turn = json.loads(line.decode())
            if number == 0:
                function.require_callable(turn)
            outcome = function.take_turn(turn)
        sys.stdout.flush()
        try:
            encoded = json.dumps(outcome, default=_to_json, allow_nan=False)
        except (TypeError, ValueError) as error:
            sys.exit(f"{type(error).__name__}: {error}")
        replies.write(encoded.encode() + b"\n")
        replies.flush()


def _take_over_streams() -> tuple[BufferedReader, BufferedWriter]:
    """Keep stdin and stdout for ourselves. The function then reads nothing, and prints to stderr."""
    turns = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    devnull = os.open(os.devnull, os.O_RDONLY)
    os.dup2(devnull, 0)
    os.close(devnull)
    os.dup2(2, 1)
    return turns, replies


class _AgentFunction:
    """The user's function, which may be async, or their agent object, which an adapter runs."""

    def __init__(self, target: str) -> None:
        self._target = target
        self._loop: Any = None
        self._leftovers = Leftovers(None)
        self._function: Any = None
        self._adapter: Any = None
        self._problem = ""
        try:
            self._load()
        except WrongTarget as error:
            self._problem = str(error)
        except Exception as error:
            _print_traceback(error)
            sys.exit(1)
        parameters = _parameters(self._function) if callable(self._function) else ()
        self._optional = [name for name in _OPTIONAL_ARGUMENTS if name in parameters[1:]]

    def _load(self) -> None:
        agent = import_target(self._target)
        if type(agent) is not FunctionType:
            from .objects import describe_class, describe_unknown, find_adapter

            if adapter := find_adapter(agent):
                self._adapter = adapter(agent, self._wait)
                return
            if isinstance(agent, type):
                raise WrongTarget(describe_class(self._target, agent))
            if not callable(agent):
                raise WrongTarget(describe_unknown(self._target, agent))
        self._function = agent

    def require_callable(self, turn: dict[str, Any]) -> None:
        """Exit if the call doesn't fit. That is a failure to start, not an error that the agent reports."""
        if type(self._function) is FunctionType and not _simple_parameters(self._function):
            import inspect

            try:
                signature = inspect.signature(self._function, follow_wrapped=False)
                signature.bind(turn["input"], **self._keywords(turn))
            except TypeError as error:
                sys.exit(
                    f"TypeError: {self._target} can't be called: {error}. "
                    'Only the input is passed, and "history" and "context" if the function names them'
                )

    def take_turn(self, turn: dict[str, Any]) -> dict[str, Any]:
        """Call the function, and return its outcome with whether it left anything running."""
        self._leftovers = Leftovers(self._loop)
        outcome = self._call(turn)
        self._leftovers.note_reply(self._loop)
        if self._adapter:
            outcome["sample_context"] = self._adapter.sample_context
        return {**outcome, "running": self._leftovers.exist()}

    def look_at_leftovers(self) -> dict[str, Any]:
        """Let the function's tasks run for a moment, and describe what is left."""
        if self._loop:
            self._loop.run_until_complete(sys.modules["asyncio"].sleep(_LOOP_SECONDS))
        work = list(self._leftovers.ending_work())
        return {"reply": None, "work": work, "running": self._leftovers.exist()}

    def _call(self, turn: dict[str, Any]) -> dict[str, Any]:
        """Return the turn's reply, an error if the function raised, or why it can't be called."""
        if self._problem:
            return {"reply": None, "problem": self._problem}
        try:
            if self._adapter:
                return dict(self._adapter.take_turn(turn))
            reply = self._function(turn["input"], **self._keywords(turn))
            if hasattr(type(reply), "__await__"):
                reply = self._wait(reply)
        except (Exception, SystemExit) as error:
            _print_traceback(error)
            if _is_import_failure(error):
                sys.exit(1)
            return {"reply": None, "error": True}
        return {"reply": reply}

    def _wait(self, awaitable: Any) -> Any:
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(awaitable)

    def _keywords(self, turn: dict[str, Any]) -> dict[str, Any]:
        return {name: turn[name] for name in self._optional}


def _parameters(function: Any) -> tuple[str, ...]:
    """Return the names of a function's parameters, or none if they can't be found."""
    if simple := _simple_parameters(function):
        return simple
    import inspect

    try:
        return tuple(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return ()


def _simple_parameters(function: Any) -> tuple[str, ...] | None:
    """Return the parameters of an ordinary function that fits our call, and None for any other.

    This avoids `inspect`, whose import is a large part of a forked case's time.
    """
    if type(function) is not FunctionType or vars(function):
        return None
    code = function.__code__
    names = code.co_varnames[: code.co_argcount]
    if code.co_kwonlyargcount or code.co_posonlyargcount or not names:
        return None
    return names if set(names[1:]) <= set(_OPTIONAL_ARGUMENTS) else None


def _to_json(value: Any) -> Any:
    """Convert a pydantic model or a dataclass in a reply."""
    import dataclasses

    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    raise TypeError(f"the agent's function gave a {type(value).__name__}. Return text or a JSON value")


def _is_import_failure(error: BaseException, depth: int = 10) -> bool:
    """Whether the error, its cause or one in its group is a failed import. Frameworks wrap such errors."""
    if not depth:
        return False
    if isinstance(error, SyntaxError):
        return str(error.filename).endswith(".py")  # Otherwise it is from parsing some input.
    if isinstance(error, ImportError):
        return True
    wrapped = [error.__cause__]
    grouped = getattr(error, "exceptions", None)
    if isinstance(grouped, tuple):
        wrapped += grouped
    return any(_is_import_failure(inner, depth - 1) for inner in wrapped if isinstance(inner, BaseException))


def trim_traceback(error: BaseException) -> BaseException:
    """Remove our frames and the import system's from an error's traceback, and leave the user's."""
    entries = []
    entry = error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    kept = None
    for entry in reversed(entries):
        module = str(entry.tb_frame.f_globals.get("__name__"))
        if module not in _IMPORT_SYSTEM and not module.startswith(f"{__package__}."):
            kept = TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return error.with_traceback(kept)


def _print_traceback(error: BaseException) -> None:
    # Not `traceback`: imported this late, it could meet a user's own `token.py`.
    sys.__excepthook__(type(error), error, trim_traceback(error).__traceback__)
