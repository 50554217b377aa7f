"""Imports what `module:name` or `file.py:name` names."""

from __future__ import annotations

import importlib
import os
import sys
from types import FunctionType
from typing import Any

_MAX_SUGGESTIONS = 5


class WrongTarget(Exception):
    """There is no such agent. The message says what to write."""


def module_target(target: str) -> str:
    """Return `file.py:name` as `module:name`, with the module's folder on the path. Others stay as they are.

    A file in a package is imported as part of it, so that its relative imports work.
    """
    file, _, name = target.rpartition(":")
    if not file.endswith(".py"):
        return target
    folder, stem = os.path.split(os.path.abspath(file)[: -len(".py")])
    parts = [] if stem == "__init__" else [stem]
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder).isidentifier():
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    if folder not in sys.path[:1]:
        sys.path.insert(0, folder)
    return f"{'.'.join(parts) or stem}:{name}"


def import_target(target: str) -> Any:
    """Import the function or object. Raises WrongTarget, or whatever its module raises."""
    written, _, name = target.rpartition(":")
    is_file = written.endswith(".py")
    if is_file and not os.path.isfile(written):
        raise WrongTarget(
            f'there is no file {written} in {os.getcwd()}. Write its path from there, or set "cwd"'
        )
    module_name = module_target(target).rpartition(":")[0]
    sys.argv = [module_name]
    found: Any = importlib.import_module(module_name)
    if is_file and os.path.realpath(getattr(found, "__file__", None) or "") != os.path.realpath(written):
        raise WrongTarget(
            f"{written} can't be imported, since another module is named {module_name}. Rename it"
        )
    for part in name.split("."):
        if not hasattr(found, part):
            raise WrongTarget(f"{written} has no attribute '{name}'. {_suggest(written, module_name)}")
        found = getattr(found, part)
    return found


def _suggest(written: str, module_name: str) -> str:
    """Offer the module's agent objects, or else its own functions, or else what looks like an agent."""
    from .objects import adapter_name, usual_method

    members = {name: value for name, value in vars(sys.modules[module_name]).items() if name[:1] != "_"}
    names = [name for name, value in members.items() if adapter_name(value)]
    if not names:
        functions = {name: value for name, value in members.items() if type(value) is FunctionType}
        names = [name for name, function in functions.items() if function.__module__ == module_name]
    if not names:
        names = [name for name, value in members.items() if usual_method(type(value))]
    lines = [f'"python: {written}:{name}"' for name in names[:_MAX_SUGGESTIONS]]
    return f"Write {' or '.join(lines)}" if lines else "Name a function or an agent object at its top level"
