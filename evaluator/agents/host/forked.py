"""The life of a forked process: it runs the agent and ends as a fresh interpreter would."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
import types
from contextlib import suppress

from .function import serve
from .tracebacks import trimmed


def _run_script(arguments: list[str]) -> None:
    sys.argv = arguments
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = os.path.abspath(arguments[0])
    try:
        with open(module.__file__, "rb") as file:
            source = file.read()
    except OSError as error:
        sys.stderr.write(f"{sys.executable}: can't open file {module.__file__!r}: {error}\n")
        sys.exit(2)
    exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))


def run_agent(arguments: list[str]) -> int:
    """Returns the exit code."""
    code = 0
    try:
        if arguments[0].endswith(".py"):
            _run_script(arguments)
        else:
            serve(arguments[0])
    except SystemExit as leaving:
        if isinstance(leaving.code, int):
            code = leaving.code
        elif leaving.code is not None:
            code = 1
            print(leaving.code, file=sys.stderr)
    except BaseException as error:
        code = 1
        sys.excepthook(type(error), error, trimmed(error).__traceback__)
    _wind_down()
    return code & 0xFF


def _wind_down() -> None:
    """All of an interpreter's exit that can be seen from outside, without taking every module apart."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    buffered = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    for file in [sys.stdout, sys.stderr, *(each for each in gc.get_objects() if type(each) in buffered)]:
        with suppress(Exception):
            file.flush()
