"""A warm interpreter that forks the agent for each case, so that its libraries are imported only once.

One fork always waits for the next request. After its case, a fork reports which libraries it had to import,
and the server imports those too.
"""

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
from enum import IntEnum
from typing import Any, NoReturn

from .function import serve, trim_traceback
from .preload import is_library, leading_imports, module_files, preload
from .random_seeds import reseed
from .targets import module_target
from .tls_cache import TlsCache

_PATCH_ON_IMPORT = {"gevent", "eventlet"}
# Not `os.environ`, which decodes every entry: a fork pays for each page that it touches.
_raw_environment: dict[bytes, bytes] = os.environ._data  # type: ignore[attr-defined]


class PreloadLevel(IntEnum):
    """What is imported before the fork. If a level proves unsafe, the server restarts at a lower one."""

    NOTHING = 0
    LEADING_IMPORTS = 1
    ALL_THAT_CASES_USED = 2


def main(target: str, channel: str, level: str, *varying: str) -> None:
    """Serve forks until the evaluator hangs up. `varying` names the variables that each case sets."""
    _ForkServer(target, int(channel), PreloadLevel(int(level)), varying).serve()


class _ForkServer:
    def __init__(self, target: str, channel: int, level: PreloadLevel, varying: tuple[str, ...]) -> None:
        self._target = target
        self._channel = socket.socket(fileno=channel)
        self._level = level
        self._varying = varying
        self._watched_variables = set(varying)
        self._first_environment = dict(os.environ)
        self._environment: dict[bytes, bytes] = {}
        self._known_modules: set[str] = set()
        self._module_counts_seen: set[int] = set()
        self._tls_cache = TlsCache()
        self._real_stdout = os.dup(1)
        self._usage_file = os.memfd_create("usage")
        os.dup2(os.memfd_create("printed"), 1)  # So that `preload` can tell whether an import printed.

    def serve(self) -> None:
        self._preload_leading_imports()
        while True:
            gc.freeze()
            pid = os.fork()
            if pid == 0:
                self._run_fork()
            try:
                self._channel.sendall(b"exit %d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            except OSError:
                return  # The evaluator has hung up.
            if usage := self._take_usage():
                self._preload_used(usage)

    def _preload_leading_imports(self) -> None:
        target = self._target
        folder = os.path.dirname(os.path.realpath(target)) if target.endswith(".py") else os.getcwd()
        sys.path.insert(0, folder)
        target = module_target(target)
        if self._level >= PreloadLevel.LEADING_IMPORTS:
            is_safe = preload(leading_imports(target), target, self._watched_variables, strict=True)
            if not is_safe:
                self._restart(PreloadLevel.NOTHING)
        self._known_modules = set(sys.modules)
        self._tls_cache.prepare([])
        self._environment = dict(_raw_environment)

    def _preload_used(self, usage: dict[str, Any]) -> None:
        """Import the libraries, and make the TLS contexts, that the last fork needed."""
        self._module_counts_seen.add(usage["module_count"])
        self._watched_variables.update(usage["variables"])
        libraries = [name for name, file in usage["modules"] if file and is_library(name, file, self._target)]
        imports: list[tuple[str, list[str]]] = [(name, []) for name in libraries]
        if not preload(imports, self._target, self._watched_variables, strict=False):
            self._restart(PreloadLevel.LEADING_IMPORTS)
        self._known_modules.update(sys.modules, (name for name, _ in usage["modules"]))
        self._tls_cache.prepare(usage["tls_contexts"])
        self._environment = dict(_raw_environment)

    def _restart(self, level: PreloadLevel) -> NoReturn:
        script = os.path.join(os.path.dirname(__file__), "start.py")
        arguments = [script, self._target, str(self._channel.fileno()), str(level.value), *self._varying]
        os.dup2(self._real_stdout, 1)
        os.execve(sys.executable, [sys.executable, *arguments], self._first_environment)

    def _run_fork(self) -> NoReturn:
        """Wait for a request, and run the agent. It is forked early, while the last case is being judged."""
        code = 1
        try:
            reseed()
            request = self._accept_request()
            pid = os.getpid()
            path_before = sys.path[:]

            def report_and_exit(*_: object) -> NoReturn:
                try:
                    if os.getpid() == pid and self._should_report_usage(path_before):
                        self._write_usage(request["env"])
                finally:
                    os._exit(code)

            if os.isatty(1):  # A chat loop, which the evaluator ends with this signal.
                import signal

                signal.signal(signal.SIGRTMAX, report_and_exit)
            code = _run_agent(request["arguments"])
            report_and_exit()
        finally:
            os._exit(code)

    def _accept_request(self) -> Any:
        """Receive a case's arguments, take on its streams and variables, and report our process id."""
        header, streams, _, _ = socket.recv_fds(self._channel, 8, 3)
        request = json.loads(self._channel.recv(int(header), socket.MSG_WAITALL))
        os.setsid()
        self._channel.sendall(b"start %d\n" % os.getpid())
        self._channel.close()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        if os.isatty(1) and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=True)  # As a fresh interpreter would.
        os.environ.update(request["env"])
        _start_hook(request["hook"])
        return request

    def _should_report_usage(self, path_before: list[str]) -> bool:
        """Whether this fork used something new that the server could safely prepare."""
        if self._level != PreloadLevel.ALL_THAT_CASES_USED:
            return False
        # With other libraries on its path, a name might mean another module here than in the server.
        if any("-packages" in folder for folder in sys.path if folder not in path_before):
            return False
        if any(name in sys.modules for name in _PATCH_ON_IMPORT):
            return False
        # Every object that a fork touches costs it a page, so modules are first just counted.
        return bool(self._tls_cache.missed) or len(sys.modules) not in self._module_counts_seen

    def _write_usage(self, case_variables: dict[str, str]) -> None:
        before = dict(self._environment)
        for name, value in case_variables.items():
            before[os.fsencode(name)] = os.fsencode(value)
        usage = {
            "modules": module_files(self._known_modules),
            "module_count": len(sys.modules),
            "variables": [os.fsdecode(name) for name, _ in before.items() ^ _raw_environment.items()],
            "tls_contexts": self._tls_cache.missed,
        }
        os.pwrite(self._usage_file, json.dumps(usage).encode(), 0)

    def _take_usage(self) -> Any:
        size = os.fstat(self._usage_file).st_size
        if not size:
            return None
        text = os.pread(self._usage_file, size, 0)
        os.ftruncate(self._usage_file, 0)
        try:
            return json.loads(text)
        except ValueError:
            return None  # The fork was killed as it wrote.


def _start_hook(startup_folder: str | None) -> None:
    """Install functions/hook/ from this folder. If the server has it already, tell it of the new case."""
    if startup_folder:
        import runpy

        sitecustomize = runpy.run_path(os.path.join(startup_folder, "sitecustomize.py"))
        sitecustomize["install"](startup_folder)
    elif client := sys.modules.get("agent_eval_hook.client"):
        client.announce()


def _run_agent(arguments: list[str]) -> int:
    """Run a script or serve a function, end as a fresh interpreter would, and return the exit code."""
    code = 0
    try:
        if arguments[0].endswith(".py"):
            _run_script(arguments)
        elif arguments[0] == "-m":
            _run_module(arguments[1], arguments[2:])
        else:
            serve(arguments[0])
    except SystemExit as exit_request:
        if isinstance(exit_request.code, int):
            code = exit_request.code
        elif exit_request.code is not None:
            code = 1
            print(exit_request.code, file=sys.stderr)
    except BaseException as error:
        code = 1
        sys.excepthook(type(error), error, trim_traceback(error).__traceback__)
    _shut_down()
    return code & 0xFF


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
    if hook := sys.modules.get("agent_eval_hook.imports"):
        code = hook.compile_source(source, module.__file__)
    else:
        code = compile(source, module.__file__, "exec", dont_inherit=True)
    exec(code, vars(module))


def _run_module(name: str, arguments: list[str]) -> None:
    import runpy

    sys.argv = ["-m", *arguments]
    sys.modules["__main__"] = types.ModuleType("__main__")
    runpy._run_module_as_main(name)  # type: ignore[attr-defined]  # What `python -m` calls.


def _shut_down() -> None:
    """Do the visible part of an interpreter's exit, without the slow teardown of every module."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    buffered = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    open_files = [candidate for candidate in gc.get_objects() if type(candidate) in buffered]
    for file in [sys.stdout, sys.stderr, *open_files]:
        with suppress(Exception):
            file.flush()
