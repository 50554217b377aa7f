"""Serves `module:function` as a JSON-lines agent. What the function prints is a log, not its reply."""

from __future__ import annotations

import importlib
import inspect
import json
import os
import sys
import traceback
from typing import Any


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


def serve(target: str) -> None:
    turns, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    module, _, name = target.partition(":")
    sys.argv = [module]
    function: Any = importlib.import_module(module)
    for part in name.split("."):
        function = getattr(function, part)
    names, loop = _named_arguments(function), None
    for line in turns:
        turn = json.loads(line)
        # A call that doesn't fit the function is a failure to start, not an error that the agent reports.
        arguments = {name: turn[name] for name in names}
        if inspect.isfunction(function) or not callable(function):
            inspect.signature(function, follow_wrapped=False).bind(turn["input"], **arguments)
        try:
            reply = function(turn["input"], **arguments)
            if inspect.isawaitable(reply):
                import asyncio

                loop = loop or asyncio.new_event_loop()
                reply = loop.run_until_complete(reply)
            answer = {"reply": reply}
        except (Exception, SystemExit):
            traceback.print_exc()
            answer = {"reply": None, "error": True}
        sys.stdout.flush()
        replies.write(json.dumps(answer, default=_as_json, allow_nan=False).encode() + b"\n")
        replies.flush()


def main(target: str) -> None:
    sys.path.insert(0, os.getcwd())
    serve(target)
