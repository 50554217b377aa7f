"""Which modules may be imported before the fork: libraries, and never the user's own."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder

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
