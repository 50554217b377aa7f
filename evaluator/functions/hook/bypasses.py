"""Stops the case before a real body could run: in code that we didn't compile, or in a child process."""

from __future__ import annotations

import _posixsubprocess
import os
import re
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from . import client
from .launches import why_unhooked

# The module that a swapped body imports. Its name among a function's constants marks that body.
CALLS_MODULE = "agent_eval_hook.calls"
_STARTUP_FOLDER = os.path.join(os.path.dirname(__file__), "startup")


def install(targets_by_file: dict[str, list[dict[str, Any]]]) -> None:
    """Watch the interpreter's audit events."""
    watcher = _Watcher(targets_by_file)
    handlers: dict[str, Any] = {
        "exec": watcher.check_code,
        "subprocess.Popen": lambda _program, words, _cwd, env: watcher.prepare_child(words, env),
        "os.exec": lambda _program, words, env: watcher.prepare_child(words, env),
        "os.posix_spawn": lambda _program, words, env: watcher.prepare_child(words, env),
        "os.system": lambda line: watcher.prepare_child(["sh", "-c", line], None),
    }

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event in handlers:
            handlers[event](*arguments)

    sys.addaudithook(on_event)
    usual_fork_exec = _posixsubprocess.fork_exec

    def fork_exec(*arguments: Any) -> int:
        watcher.restore_hook_variables(os.environ)
        return usual_fork_exec(*arguments)

    # multiprocessing starts its processes with this, and raises no event.
    _posixsubprocess.fork_exec = fork_exec


class _Watcher:
    def __init__(self, targets_by_file: dict[str, list[dict[str, Any]]]) -> None:
        self._targets = [target for targets in targets_by_file.values() for target in targets]
        self._file_names = {os.path.basename(file) for file in targets_by_file}
        self._targets_json = os.environ["AGENT_EVAL_FUNCTIONS"]

    def check_code(self, code: Any) -> None:
        """Stop the case if code that is about to run defines a target with its real body."""
        if not isinstance(code, CodeType):
            return
        path = code.co_filename
        if not (path == "<string>" or os.path.basename(path) in self._file_names):
            return
        functions = dict(_functions_in(code))
        for target in self._targets:
            function = functions.get(target["name"])
            if function is None or CALLS_MODULE in function.co_consts:
                continue
            if cause := _why_not_swapped(path, function, target):
                client.stop_case(f"the real body of {target['tool']} could run: {cause}")

    def prepare_child(self, command: Any, environment: Any) -> None:
        """Make sure that a child process will load the hook, or else stop the case."""
        given = [command] if isinstance(command, (str, bytes, os.PathLike)) else command
        words = [os.fsdecode(word) for word in given]
        if (cause := why_unhooked(words)) and self._may_reach_targets(words):
            started = " ".join(words)[:200]
            client.stop_case(f'the agent starts "{started}", where a real "function" could run: {cause}')
        self.restore_hook_variables(os.environ if environment is None else environment)

    def restore_hook_variables(self, variables: Any) -> None:
        """Put the hook's variables back where the agent has left them out, as MCP clients do."""
        wanted = {"AGENT_EVAL_FUNCTIONS": self._targets_json, client.URL_VARIABLE: client.url}
        path = os.fsdecode(variables.get("PYTHONPATH", ""))
        if path.split(os.pathsep)[0] != _STARTUP_FOLDER:
            others = [entry for entry in path.split(os.pathsep) if entry not in ("", _STARTUP_FOLDER)]
            wanted["PYTHONPATH"] = os.pathsep.join([_STARTUP_FOLDER, *others])
        for name, value in wanted.items():
            if value and variables.get(name) != value:
                variables[name] = value

    def _may_reach_targets(self, words: list[str]) -> bool:
        """Whether a command may load a target. `python -I -c CODE` is a common sandbox, and seldom does."""
        options = [word for word in words[1:] if re.fullmatch(r"-[bBdEIOPqsSuv]*c", word)]  # Also -Ic.
        if not options or not os.path.basename(words[0]).startswith(("python", "pypy")):
            return True
        code = words[words.index(options[0]) + 1 :]
        return any(target["name"].rpartition(".")[2] in word for target in self._targets for word in code)


def _functions_in(code: CodeType, prefix: str = "") -> Iterator[tuple[str, CodeType]]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            # Python 3.12 wraps a generic function in code named "<generic parameters of ...>".
            is_wrapper = inner.co_name.startswith("<")
            yield prefix + inner.co_name, inner
            yield from _functions_in(inner, prefix if is_wrapper else f"{prefix}{inner.co_name}.")


def _why_not_swapped(path: str, function: CodeType, target: dict[str, Any]) -> str | None:
    """Say how a target came to be loaded as it is, or return None if this is another function of its name."""
    file = target["file"]
    if os.path.realpath(path) == file or (path == "<string>" and function.co_firstlineno == target["line"]):
        return f"{file} is run by exec() or by a loader of its own. Move the function to an imported module"
    _, is_installed, module_path = path.rpartition("-packages/")
    if is_installed and file.endswith(f"/{module_path}"):
        return f'the agent imports {path}, an installed copy of {file}. Install it with "pip install -e ."'
    if _has_same_content(path, file):
        return f'the agent loads {path}, a copy of {file}. Name that file in "function"'
    return None


def _has_same_content(path: str, other: str) -> bool:
    try:
        with open(path, "rb") as first, open(other, "rb") as second:
            return first.read() == second.read()
    except OSError:
        return False
