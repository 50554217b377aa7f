"""Imports libraries in the parent, and notices when that would make a forked case differ from a cold one."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any

from .generators import noting_generators
from .libraries import is_library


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
