"""The output folder. It may hold the user's own files, so only names that we give are ever removed."""

import fcntl
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evaluator._util.files import slugify, write_atomic
from evaluator.errors import InvalidInput, Source, display_path, invalid, suggest
from evaluator.results.model import Result
from evaluator.results.stats import select_trial
from evaluator.results.storage import load_report
from evaluator.trace import Trace, dump_trace, load_trace

# report.json is removed first and written last: while it is there, the other files are from its run.
REPORT_FILES = ("report.json", "junit.xml", "summary.md", "report.html")
TRACES = "traces"
_TRACE_NAME = re.compile(r"[a-z0-9-]+-[0-9a-f]{16}(\.[0-9]+)?\.trace\.json")
_PARTIAL_NAME = re.compile(r"\.[0-9a-f]{16}\.part")  # What `write_atomic` leaves if it is killed.

_lock_descriptors: set[int] = set()


class OutputFolder:
    """The folder that gets a run's reports and traces."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).absolute()

    def __str__(self) -> str:
        return display_path(self.path)

    def prepare(self) -> None:
        """Create the folder, and clear it of an earlier run. Raises InvalidInput."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._clear_reports()
            self._clear_traces()
            _remove_matching(self.path, _PARTIAL_NAME)
            for folder in (self.path, self.path / TRACES):
                if not os.access(folder, os.W_OK | os.X_OK):
                    raise PermissionError(0, "Permission denied", str(folder))
        except OSError as error:
            raise self._unwritable(error) from None

    def withdraw_reports(self) -> list[Path]:
        """Remove the reports, or else empties them. Returns those for which neither worked."""
        files = [self.path / name for name in REPORT_FILES]
        return [file for file in files if not _remove_or_empty(file)]

    def refuse_to_clear(self, inputs: Iterable[Path]) -> None:
        """Raise InvalidInput if preparing the folder would remove one of these files, or a FILE#ID."""
        traces = Path(os.path.realpath(self.path / TRACES))
        for path in inputs:
            file = Path(os.path.realpath(path.parent / path.name.partition("#")[0]))
            if file.parent == traces and _TRACE_NAME.fullmatch(file.name):
                message = (
                    "this run's results would replace this trace. "
                    "Name another folder with --out, or copy the trace out first."
                )
                raise invalid(message, Source(display_path(path)))

    def write(self, name: str, data: bytes) -> None:
        """Write a file of the folder, whole or not at all. Raises InvalidInput."""
        target = f"{self.path}/{name}"
        try:
            write_atomic(target, data)
        except OSError as error:
            raise self._unwritable(error, target) from None

    def write_trace(self, trace: Trace, trial: int = 1, dumped: bytes | None = None) -> str:
        """Write a trace, and return its path in the folder. `dumped` is `dump_trace(trace)`, if at hand."""
        name = f"{TRACES}/{trace_name(trace.suite, trace.case, trial)}"
        self.write(name, dumped or dump_trace(trace))
        return name

    def read_trace(self, result: Result) -> Trace | None:
        """Return a result's trace, or None if it is missing or damaged.

        A report may come from anywhere, so a file outside the folder counts as missing.
        """
        if not result.trace:
            return None
        with suppress(OSError, ValueError, RuntimeError):
            file = (self.path / result.trace).resolve()
            if file.is_relative_to(self.path.resolve()) and file.is_file():
                return load_trace(file.read_bytes())
        return None

    def _clear_reports(self) -> None:
        if stale := self.withdraw_reports():
            message = (
                "this is an earlier run's report, and it can't be removed. Nothing was run. "
                "Make the folder writable, or name another with --out."
            )
            raise invalid(message, Source(display_path(stale[0])))

    def _clear_traces(self) -> None:
        traces = self.path / TRACES
        if traces.is_symlink():
            message = (
                "this link may lead out of the output folder. "
                "Remove the link, or name another folder with --out."
            )
            raise invalid(message, Source(display_path(traces)))
        traces.mkdir(exist_ok=True)
        _remove_matching(traces, _TRACE_NAME, _PARTIAL_NAME)

    def _unwritable(self, error: OSError, target: str | None = None) -> InvalidInput:
        return invalid(
            f"the results can't be written here ({error.strerror}). "
            "Make it writable, or name another folder with --out.",
            Source(display_path(target or error.filename or self.path)),
        )


def case_digest(suite: str, case: str) -> str:
    """Return a short hash of a case's suite name and id."""
    return hashlib.sha256(ascii((suite, case)).encode()).hexdigest()[:16]


def trace_name(suite: str, case: str, trial: int = 1) -> str:
    """Return the name of a trace's file: a slug for people, and a hash for ids that share one."""
    number = "" if trial == 1 else f".{trial}"
    return f"{slugify(case)}-{case_digest(suite, case)}{number}.trace.json"


def find_traces(out: Path, name: str, trial: int | None) -> Iterator[tuple[Result, Trace]]:
    """Yield each result of the last run that has this id, title or SUITE/ID, with its trace.

    Without `trial`, a case that ran several times gives its worst. Raises InvalidInput.
    """
    results = load_report(out / "report.json").results
    named = [result for result in results if name in (result.id, result.title, f"{result.suite}/{result.id}")]
    if not named:
        hint = suggest(name, [result.id for result in results])
        raise invalid(f'the last run had no case "{name}". {hint}')
    for result in named:
        last_trial = len(result.trials) or 1
        if trial and trial > last_trial:
            raise invalid(f'--trial: "{name}" has no trial {trial}. Its last is {last_trial}.')
        chosen = select_trial(result, trial or result.trial or 1)
        trace = OutputFolder(out).read_trace(chosen)
        if trace is None:
            raise invalid(f'"{name}" has no trace in {out}: it was skipped, never ran, or the file is gone.')
        yield chosen, trace


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Keep other runs out of the folder, since two would clear and overwrite each other's evidence.

    Raises InvalidInput if another run has it. A file system without locks is used as it is.
    """
    try:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            _lock_descriptors.add(descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                message = "another run is writing here. Wait for it, or name another folder with --out."
                raise invalid(message, Source(display_path(folder))) from None
        yield
    finally:
        _close_locks()


def _close_locks() -> None:
    while _lock_descriptors:
        os.close(_lock_descriptors.pop())


# The lock ends with the main process, however that ends, and not with the last of its workers.
os.register_at_fork(after_in_child=_close_locks)


def _remove_matching(folder: Path, *names: re.Pattern[str]) -> None:
    for file in folder.iterdir():
        if any(name.fullmatch(file.name) for name in names):
            file.unlink(missing_ok=True)


def _remove_or_empty(file: Path) -> bool:
    """Return False if the file's content is still there."""
    with suppress(OSError):
        file.unlink(missing_ok=True)
        return True
    with suppress(OSError):
        os.close(os.open(file, os.O_WRONLY | os.O_TRUNC | os.O_NOFOLLOW | os.O_NONBLOCK))
        return True
    return not os.path.lexists(file)
