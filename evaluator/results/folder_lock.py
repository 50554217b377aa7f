"""One run at a time in an output folder: two would clear and overwrite each other's evidence."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evaluator.suite.source import Source, display_path, invalid

_held: set[int] = set()


def _let_go() -> None:
    while _held:
        os.close(_held.pop())


# The lock ends with the main process, however that ends, and not with the last of its workers.
os.register_at_fork(after_in_child=_let_go)


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Raises InvalidInput if another run has it. A file system without locks is used as it is."""
    try:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            _held.add(descriptor := os.open(folder, os.O_RDONLY | os.O_DIRECTORY))
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                hint = "Wait for it, or name another folder with --out."
                raise invalid(f"another run is writing here. {hint}", Source(display_path(folder))) from None
        yield
    finally:
        _let_go()
