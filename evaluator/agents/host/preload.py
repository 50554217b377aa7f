"""Imports libraries in the parent, and notices when that would make a forked case differ from a cold one."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from typing import Any

from .random_seeds import noting_generators

# Which modules may be imported before the fork: libraries, and never the user's own.


_STANDARD = os.path.dirname(os.__file__) + os.sep


def is_library(name: str, file: str, target: str) -> bool:
    if name.split(".")[0] == target.split(":")[0].split(".")[0] and not target.endswith(".py"):
        return False
    return file.startswith(_STANDARD) or any(f"/{kind}-packages/" in file for kind in ("site", "dist"))


def _file_of(name: str) -> str | None:
    """Found without running any package's code."""
    path, spec = None, None
    for part in name.split("."):
        spec = PathFinder.find_spec(part, path)
        if spec is None:
            return None
        try:
            path = list(spec.submodule_search_locations or ())
        except KeyError:
            return None
    return spec.origin or (path[0] if path else None) if spec else None


def leading_imports(target: str) -> Iterator[tuple[str, list[str]]]:
    """The libraries that the agent imports before any code of its own has run, with the names it takes."""
    module = target.split(":")[0]
    files = (
        [target]
        if target.endswith(".py")
        else [_file_of(name) for name in dict.fromkeys([module.split(".")[0], module])]
    )
    seen: set[str] = set()
    for file in files:
        for entry in _imports_of(file or "", target, seen):
            if entry is None:
                return
            yield entry


def _imports_of(file: str, target: str, seen: set[str]) -> Iterator[tuple[str, list[str]] | None]:
    """None marks the first statement that could change what a later import does."""
    if file in seen or os.path.isdir(file):
        return
    seen.add(file)
    try:
        with open(file, "rb") as source:
            body = ast.parse(source.read()).body
    except (OSError, SyntaxError, ValueError):
        yield None
        return
    for node in body:
        if isinstance(node, ast.Import):
            wanted: list[tuple[str, list[str]]] = [(alias.name, []) for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            wanted = [(node.module, [alias.name for alias in node.names])]
        elif _is_inert(node):
            continue
        else:
            yield None
            return
        for name, names in wanted:
            top = name.split(".")[0]
            origin = _file_of(top)
            if top in sys.builtin_module_names or (origin and is_library(name, origin, target)):
                yield name, names
            elif origin and top == name and not origin.endswith("__init__.py"):
                yield from _imports_of(origin, target, seen)
            else:
                yield None


def _is_inert(node: ast.stmt) -> bool:
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return not node.decorator_list
    if isinstance(node, ast.Assign) and not all(isinstance(each, ast.Name) for each in node.targets):
        return False
    return isinstance(node, (ast.Expr, ast.Assign)) and not any(
        isinstance(n, ast.Call) for n in ast.walk(node)
    )


# Imports libraries in the parent, and notices when that would make a forked case differ from a cold one.


def preload(imports: Iterable[tuple[str, list[str]]], target: str, watched: set[str], strict: bool) -> bool:
    """False if it wasn't safe. `watched` are the variables that differ by the time a case would import."""
    read: set[str] = set()
    environ: Any = type(os.environ)
    original = environ.__getitem__

    def spy(self: Any, name: str) -> Any:
        read.add(name)
        return original(self, name)

    before = set(sys.modules)
    environ.__getitem__ = spy
    try:
        with noting_generators():
            for name, names in imports:
                try:
                    __import__(name, fromlist=names)
                except BaseException:
                    if strict:
                        return False
    finally:
        environ.__getitem__ = original
    sys.stdout.flush()
    printed = os.fstat(1).st_size > 0
    own_code = any(file and not is_library(name, file, target) for name, file in module_files(before))
    return not (read & watched or printed or own_code or _has_threads() or _has_connections())


def module_files(known: set[str]) -> list[tuple[str, str]]:
    """Each module that isn't known, in the order of importing. Lazy modules aren't woken."""
    found = []
    for name, module in list(sys.modules.items()):
        # multiprocessing gives the main module a second name.
        if name not in known and name != "__mp_main__" and issubclass(type(module), type(sys)):
            file = object.__getattribute__(module, "__dict__").get("__file__")
            found.append((name, file if isinstance(file, str) else ""))
    return found


def _has_threads() -> bool:
    # After a trial fork, since some native libraries put their threads away for one.
    pid = os.fork() if len(os.listdir("/proc/self/task")) > 1 else None
    if pid == 0:
        os._exit(0)
    if pid:
        os.waitpid(pid, 0)
    return len(os.listdir("/proc/self/task")) > 1


def _has_connections() -> bool:
    """Any socket but the one to the evaluator would be shared by every case."""
    links = (os.path.realpath(f"/proc/self/fd/{name}") for name in os.listdir("/proc/self/fd"))
    return sum("socket:[" in link for link in links) > 1
