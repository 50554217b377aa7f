"""Makes every usual way of running a target's file compile it with the bodies swapped.

The file's bytecode is neither read nor written. bypasses.py stops the other ways.
"""

from __future__ import annotations

import json
import os
import runpy
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType
from typing import Any

from . import bypasses, client

_targets_by_file: dict[str, list[dict[str, Any]]] = {}
_file_names: set[str] = set()


def install() -> None:
    """Hook this process, and then say so to the evaluator."""
    for target in json.loads(os.environ["AGENT_EVAL_FUNCTIONS"]):
        if target["language"] == "python":
            _targets_by_file.setdefault(target["file"], []).append(target)
            _file_names.add(os.path.basename(target["file"]))
    _hook_source_loader()
    vars(runpy)["compile"] = compile_source  # For `run_path`, which multiprocessing uses too.
    if sys.argv and _targets_in(sys.argv[0]):
        sys.path_hooks.insert(0, _ScriptFinder.claim)
    bypasses.install(_targets_by_file)
    with suppress(client.HookError):  # A process may start between two cases.
        client.announce()


def compile_source(source: Any, path: Any, mode: str = "exec") -> Any:
    """Compile a file's source, with the bodies swapped if it holds targets."""
    if targets := _targets_in(os.fsdecode(path)):
        from .rewrite import compile_swapped

        return compile_swapped(source, os.fsdecode(path), targets)
    return compile(source, path, mode, dont_inherit=True)


def _targets_in(path: str) -> list[dict[str, Any]]:
    if os.path.basename(path) in _file_names or os.path.islink(path):
        return _targets_by_file.get(os.path.realpath(path), [])
    return []


def _hook_source_loader() -> None:
    """Hook the class, not a finder, so that `-m`, editable installs and loading by path are covered."""
    usual_get_code = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> Any:
        path = os.fsdecode(self.get_filename(fullname))
        if _targets_in(path):
            return compile_source(self.get_data(path), path)
        return usual_get_code(self, fullname)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


class _ScriptFinder(SourceFileLoader):
    """Runs the script of `python script.py`, which no import loads.

    Python first asks the path hooks whether the script is an archive. If one claims it, Python puts it on
    `sys.path`, and runs the `__main__` that is found there.
    """

    @classmethod
    def claim(cls, path: str) -> _ScriptFinder:
        if os.path.abspath(path) != os.path.abspath(sys.argv[0]):
            raise ImportError
        return cls("__main__", path)

    def find_spec(self, name: str, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, origin=self.path) if name == "__main__" else None

    def get_code(self, fullname: str) -> CodeType:
        """Undo the claim, and return the script's code."""
        from .rewrite import compile_swapped

        sys.path_hooks.remove(self.claim)
        sys.path_importer_cache.pop(self.path, None)
        sys.path.remove(self.path)
        if not getattr(sys.flags, "safe_path", False):
            sys.path.insert(0, os.path.dirname(os.path.realpath(self.path)))
        return compile_swapped(self.get_data(self.path), self.path, _targets_in(self.path), is_script=True)
