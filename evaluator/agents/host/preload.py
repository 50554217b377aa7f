"""Imports libraries in the fork server, and notices when a forked case would then differ from a cold one.

The user's own modules are never imported before the fork.
"""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from typing import Any

from .random_seeds import track_generators

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def preload(imports: Iterable[tuple[str, list[str]]], target: str, watched: set[str], strict: bool) -> bool:
    """Import each (module, names), and return whether that was safe.

    It isn't if an import reads a `watched` variable, which differs by the time a case would import, or if it
    prints, loads the user's code, or leaves a thread or a connection. If `strict`, no import may fail.
    """
    variables_read: set[str] = set()
    environ: Any = type(os.environ)
    original = environ.__getitem__

    def spy(self: Any, name: str) -> Any:
        # The openai package reads this one again when it makes a client. Frame 1 is `os.environ.get`.
        is_read_again = (
            name == "AZURE_OPENAI_ENDPOINT" and sys._getframe(2).f_globals.get("__name__") == "openai"
        )
        if not is_read_again:
            variables_read.add(name)
        return original(self, name)

    before = set(sys.modules)
    environ.__getitem__ = spy
    try:
        with track_generators():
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
    user_code = any(file and not is_library(name, file, target) for name, file in module_files(before))
    return not (variables_read & watched or printed or user_code or _has_threads() or _has_connections())


def module_files(known: set[str]) -> list[tuple[str, str]]:
    """Return (name, file) for each module that isn't `known`, in import order. Lazy modules stay unloaded."""
    found = []
    for name, module in list(sys.modules.items()):
        # multiprocessing gives the main module a second name.
        if name not in known and name != "__mp_main__" and issubclass(type(module), type(sys)):
            file = object.__getattribute__(module, "__dict__").get("__file__")
            found.append((name, file if isinstance(file, str) else ""))
    return found


def _has_threads() -> bool:
    """Whether other threads remain after a trial fork, for which some native libraries stop theirs."""
    if len(os.listdir("/proc/self/task")) > 1:
        pid = os.fork()
        if pid == 0:
            os._exit(0)
        os.waitpid(pid, 0)
    return len(os.listdir("/proc/self/task")) > 1


def _has_connections() -> bool:
    """Whether a socket is open besides the one to the evaluator. Every case would share it."""
    links = (os.path.realpath(f"/proc/self/fd/{name}") for name in os.listdir("/proc/self/fd"))
    return sum("socket:[" in link for link in links) > 1


def is_library(name: str, file: str, target: str) -> bool:
    """Whether a module is from the standard library or an installed package, and not the agent's own."""
    if name.split(".")[0] == target.split(":")[0].split(".")[0] and not target.endswith(".py"):
        return False
    return file.startswith(_STANDARD_LIBRARY) or any(
        f"/{kind}-packages/" in file for kind in ("site", "dist")
    )


def _find_module_file(name: str) -> str | None:
    """Return a module's file or folder, without running any package's code."""
    path = None
    location = None
    for part in name.split("."):
        spec = PathFinder.find_spec(part, path)
        if spec is None:
            return None
        try:
            path = list(spec.submodule_search_locations or ())
        except KeyError:
            return None
        location = spec.origin or next(iter(path), None)
    return location


def leading_imports(target: str) -> Iterator[tuple[str, list[str]]]:
    """Yield (library, names) for the imports that the agent makes before any code of its own has run."""
    if target.endswith(".py"):
        entries = _leading_imports_in(target, "", target, set())
    else:
        entries = _follow_own_module(target.split(":")[0], [], target, set())
    for entry in entries:
        if entry is None:
            return
        yield entry


def _follow_own_module(
    name: str, names: list[str], target: str, seen: set[str]
) -> Iterator[tuple[str, list[str]] | None]:
    """Yield the imports of a user's module: its packages' first, and last those of the submodules `names`."""
    parts = name.split(".")
    modules = [".".join(parts[:length]) for length in range(1, len(parts) + 1)]
    modules += filter(_find_module_file, (f"{name}.{each}" for each in names))
    for module in modules:
        file = _find_module_file(module) or ""
        package = module if file.endswith("__init__.py") else module.rpartition(".")[0]
        yield from _leading_imports_in(file, package, target, seen)


def _leading_imports_in(
    file: str, package: str, target: str, seen: set[str]
) -> Iterator[tuple[str, list[str]] | None]:
    """Yield a file's library imports, and None at a statement that could change what a later import does."""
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
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".") if package else ()):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            wanted = [(".".join(filter(None, (base, node.module))), [alias.name for alias in node.names])]
        elif _is_inert(node):
            continue
        else:
            yield None
            return
        for name, names in wanted:
            yield from _follow_import(name, names, target, seen)


def _follow_import(
    name: str, names: list[str], target: str, seen: set[str]
) -> Iterator[tuple[str, list[str]] | None]:
    """Yield the import itself if it is a library's, or the imports of the user's module that it names."""
    package = name.split(".")[0]
    file = _find_module_file(package)
    if package in sys.builtin_module_names or (file and is_library(name, file, target)):
        yield name, names
    elif file:
        yield from _follow_own_module(name, names, target, seen)
    else:
        yield None


def _is_inert(node: ast.stmt) -> bool:
    """Whether a statement calls nothing and changes nothing but a name."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return not node.decorator_list
    if isinstance(node, ast.Assign) and not all(isinstance(target, ast.Name) for target in node.targets):
        return False
    has_call = any(isinstance(inner, ast.Call) for inner in ast.walk(node))
    return isinstance(node, (ast.Expr, ast.Assign)) and not has_call
