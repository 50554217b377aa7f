"""The output folder. It may hold the user's own files, so only names that we give are ever removed."""

import fcntl
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evaluator._util.files import slugify, write_atomic
from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.results.model import Result
from evaluator.trace import Trace, dump_trace, load_trace

# The output folder. It may hold the user's own files, so only names that we give are ever removed.


# report.json is removed first and written last: while it is there, the other files are from its run.
REPORT_FILES = ("report.json", "junit.xml", "summary.md", "report.html")
TRACES = "traces"
_TRACE_NAME = re.compile(r"[a-z0-9-]+-[0-9a-f]{16}(\.[0-9]+)?\.trace\.json")
_DRAFT_NAME = re.compile(r"\.[0-9a-f]{16}\.part")


def case_digest(suite: str, case: str) -> str:
    return hashlib.sha256(ascii((suite, case)).encode()).hexdigest()[:16]


def trace_name(suite: str, case: str, trial: int = 1) -> str:
    """The slug is for people. The hash keeps apart the ids that share one."""
    return f"{slugify(case)}-{case_digest(suite, case)}{'' if trial == 1 else f'.{trial}'}.trace.json"


class OutputFolder:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).absolute()

    def __str__(self) -> str:
        return display_path(self.path)

    def prepare(self) -> None:
        """Creates the folder, and clears it of an earlier run."""
        traces = self.path / TRACES
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if stale := self.withdraw_reports():
                message = (
                    "this is an earlier run's report, and it can't be removed. Nothing was run. "
                    "Make the folder writable, or name another with --out."
                )
                raise invalid(message, Source(display_path(stale[0])))
            if traces.is_symlink():
                hint = "Remove the link, or name another folder with --out."
                raise invalid(
                    f"this link may lead out of the output folder. {hint}", Source(display_path(traces))
                )
            traces.mkdir(exist_ok=True)
            for file in traces.iterdir():
                if _TRACE_NAME.fullmatch(file.name) or _DRAFT_NAME.fullmatch(file.name):
                    file.unlink(missing_ok=True)
            for file in self.path.iterdir():
                if _DRAFT_NAME.fullmatch(file.name):
                    file.unlink(missing_ok=True)
            for folder in (self.path, traces):
                if not os.access(folder, os.W_OK | os.X_OK):
                    raise PermissionError(0, "Permission denied", str(folder))
        except OSError as error:
            raise self._unwritable(error) from None

    def withdraw_reports(self) -> list[Path]:
        """Empties those that can't be removed. Returns those that still stand."""
        standing = []
        for file in (self.path / name for name in REPORT_FILES):
            try:
                file.unlink(missing_ok=True)
            except OSError:
                try:
                    os.close(os.open(file, os.O_WRONLY | os.O_TRUNC | os.O_NOFOLLOW | os.O_NONBLOCK))
                except OSError:
                    standing += [file] if os.path.lexists(file) else []
        return standing

    def refuse_to_clear(self, inputs: Iterable[Path]) -> None:
        """Raises InvalidInput if preparing the folder would remove one of these files, or a FILE#ID."""
        for path in inputs:
            file = Path(os.path.realpath(path.parent / path.name.partition("#")[0]))
            if file.parent == Path(os.path.realpath(self.path / TRACES)) and _TRACE_NAME.fullmatch(file.name):
                hint = "Name another folder with --out, or copy the trace out first."
                raise invalid(
                    f"this run's results would replace this trace. {hint}", Source(display_path(path))
                )

    def write(self, name: str, data: bytes) -> None:
        target = f"{self.path}/{name}"
        try:
            write_atomic(target, data)
        except OSError as error:
            raise self._unwritable(error, target) from None

    def write_trace(self, trace: Trace, trial: int = 1) -> str:
        """Returns the file's path from the folder."""
        name = f"{TRACES}/{trace_name(trace.suite, trace.case, trial)}"
        self.write(name, dump_trace(trace))
        return name

    def read_trace(self, result: Result) -> Trace | None:
        """None if it is missing, damaged or outside the folder: a report may come from anywhere."""
        if not result.trace:
            return None
        with suppress(OSError, ValueError, RuntimeError):
            file = (self.path / result.trace).resolve()
            if file.is_relative_to(self.path.resolve()) and file.is_file():
                return load_trace(file.read_bytes())
        return None

    def _unwritable(self, error: OSError, target: str | None = None) -> InvalidInput:
        return invalid(
            f"the results can't be written here ({error.strerror}). "
            "Make it writable, or name another folder with --out.",
            Source(display_path(target or error.filename or self.path)),
        )


# One run at a time in an output folder: two would clear and overwrite each other's evidence.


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
