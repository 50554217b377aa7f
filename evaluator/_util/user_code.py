"""Loads and calls the Python functions that a suite names: tools' handlers, and checks."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any


class UserCode:
    """One case's Python files. Each is run afresh, so its globals don't outlive the case."""

    def __init__(self) -> None:
        self._modules: dict[Path, ModuleType] = {}
        self._sibling_modules: dict[Path, dict[str, ModuleType]] = {}

    @contextmanager
    def function(self, file: Path, name: str) -> Iterator[Any]:
        """Give a function of a file, to call inside the block. What it prints is dropped."""
        with self._importing_from(file.parent), redirect_stdout(StringIO()):
            yield getattr(self._load(file), name)

    def _load(self, file: Path) -> ModuleType:
        if file not in self._modules:
            module = ModuleType(f"agent_eval_handlers_{file.stem}")
            module.__file__ = str(file)
            sys.modules[module.__name__] = module
            exec(_compile(file), vars(module))
            self._modules[file] = module
        return self._modules[file]

    @contextmanager
    def _importing_from(self, folder: Path) -> Iterator[None]:
        """Let a file import the modules beside it.

        They are this case's alone, since another suite may have others of the same names.
        """
        siblings = self._sibling_modules.setdefault(folder, {})
        imported_before = set(sys.modules)
        sys.modules.update(siblings)
        sys.path.append(str(folder))
        try:
            yield
        finally:
            new = sys.modules.keys() - imported_before
            packages = {name for name in new if "." not in name and _is_in_folder(name, folder)}
            for name in new:
                if name.partition(".")[0] in packages:
                    siblings[name] = sys.modules.pop(name)
            sys.path.remove(str(folder))


@cache
def _compile(file: Path) -> CodeType:
    # Never optimised: under PYTHONOPTIMIZE, that would remove each assert.
    return compile(file.read_bytes(), file, "exec", optimize=0)


def _is_in_folder(name: str, folder: Path) -> bool:
    """Whether the top-level module or package of this name was imported from the folder."""
    module = sys.modules[name]
    locations = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    return any(Path(path).with_suffix("") == folder.absolute() / name for path in locations if path)
