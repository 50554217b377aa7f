"""A warm interpreter that keeps one forked process waiting for a request, and reports how each ended."""

from __future__ import annotations

import atexit
import gc
import io
import json
import os
import socket
import sys
import types
from contextlib import suppress
from typing import Any, NoReturn

from .function import serve, trimmed
from .preload import is_library, leading_imports, module_files, preload
from .random_seeds import reseed
from .tls_cache import ReadyContexts

# The life of a forked process: it runs the agent and ends as a fresh interpreter would.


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


# A warm interpreter that keeps one forked process waiting for a request, and reports how each ended.


# What is imported ahead. If a level proves unsafe, the parent starts again one lower.
NOTHING, LEADING_IMPORTS, ALL_THAT_CASES_USED = 0, 1, 2
_PATCH_ON_IMPORT = {"gevent", "eventlet"}
_contexts = ReadyContexts()
_sizes_seen: set[int] = set()
_variables: dict[bytes, bytes] = os.environ._data  # type: ignore[attr-defined]


def main(target: str, descriptor: str, level_text: str, *varying: str) -> None:
    level, watched, environment = int(level_text), set(varying), dict(os.environ)
    channel = socket.socket(fileno=int(descriptor))

    def start_lower() -> NoReturn:
        start = os.path.join(os.path.dirname(__file__), "start.py")
        os.dup2(pipe, 1)
        os.execve(
            sys.executable, [sys.executable, start, target, descriptor, str(level - 1), *varying], environment
        )

    pipe, notes = os.dup(1), os.memfd_create("notes")
    os.dup2(os.memfd_create("printed"), 1)
    sys.path.insert(0, os.path.dirname(os.path.realpath(target)) if target.endswith(".py") else os.getcwd())
    if level >= LEADING_IMPORTS and not preload(leading_imports(target), target, watched, strict=True):
        level = LEADING_IMPORTS
        start_lower()
    known = set(sys.modules)
    _contexts.prepare([])
    variables = dict(_variables)
    while True:
        gc.freeze()
        pid = os.fork()
        if pid == 0:
            _live(channel, notes if level == ALL_THAT_CASES_USED else None, known, variables)
        try:
            channel.sendall(b"exit %d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        except OSError:
            return  # The evaluator has hung up.
        if used := _take_notes(notes):
            _sizes_seen.add(used["size"])
            watched.update(used["variables"])
            names = [name for name, file in used["modules"] if file and is_library(name, file, target)]
            if not preload([(name, []) for name in names], target, watched, strict=False):
                start_lower()
            known.update(sys.modules, (name for name, _ in used["modules"]))
            _contexts.prepare(used["contexts"])
            variables = dict(_variables)


def _live(
    channel: socket.socket, notes: int | None, known: set[str], variables: dict[bytes, bytes]
) -> NoReturn:
    """Forked ahead, while the last case is still being judged. `variables` are the parent's."""
    code = 1
    try:
        reseed()
        header, streams, _, _ = socket.recv_fds(channel, 8, 3)
        request = json.loads(channel.recv(int(header), socket.MSG_WAITALL))
        os.setsid()
        pid, path = os.getpid(), sys.path[:]
        channel.sendall(b"start %d\n" % pid)
        channel.close()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        os.environ.update(request["env"])
        code = run_agent(request["arguments"])
        # With other libraries on its path, a name might mean another module there than in the parent.
        same_path = not any("-packages" in each for each in sys.path if each not in path)
        patched = any(name in sys.modules for name in _PATCH_ON_IMPORT)
        # Every object that a forked process touches costs it a page, so modules are first just counted.
        has_news = _contexts.missed or len(sys.modules) not in _sizes_seen
        if notes is not None and has_news and os.getpid() == pid and same_path and not patched:
            before = {**variables, **{os.fsencode(k): os.fsencode(v) for k, v in request["env"].items()}}
            changed = [os.fsdecode(name) for name, _ in before.items() ^ _variables.items()]
            used = {"modules": module_files(known), "variables": changed, "contexts": _contexts.missed}
            os.pwrite(notes, json.dumps({**used, "size": len(sys.modules)}).encode(), 0)
    finally:
        os._exit(code)


def _take_notes(notes: int) -> Any:
    size = os.fstat(notes).st_size
    if not size:
        return None
    text = os.pread(notes, size, 0)
    os.ftruncate(notes, 0)
    try:
        return json.loads(text)
    except ValueError:
        return None  # The process was killed as it wrote.
