"""Freezing suites, and holding them to their locks. A lock covers its whole suite, whatever PATH names."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from evaluator.errors import Diagnostic, InvalidInput
from evaluator.suite.discovery import suite_file
from evaluator.suite.loader import LoadedSuites, load_whole_suite
from evaluator.suite.lock import (
    LOCK_FILE,
    Lock,
    case_hash,
    is_frozen,
    lock_errors,
    lock_of,
    read_lock,
    write_lock,
)
from evaluator.suite.model import Case, Suite


def case_hashes(cases: Sequence[Case]) -> dict[Case, str]:
    """A `trace` case counts by its conversation, unless it is skipped. Raises InvalidInput."""
    conversations = {}
    if recorded := [case for case in cases if case.config.trace and not case.config.skip]:
        from evaluator.engine.logs import entries_of

        conversations = {case: [entry.data, entry.fault] for case, entry in entries_of(recorded).items()}
    return {case: case_hash(case, conversations.get(case)) for case in cases}


def _whole(suite: Suite, loaded: LoadedSuites, path: Path, out: Path) -> list[Case]:
    """All the suite's cases, of which PATH may have loaded only some."""
    named = [case for case in loaded.cases if case.suite is suite]
    folder = path.parent if path.name in ("suite.yaml", "suite.yml") else path
    if suite.folder.resolve().is_relative_to(folder.resolve()):
        return named
    found = load_whole_suite(suite.folder, out).cases
    # PATH may name a file that a search passes over, and what runs must be in the lock too.
    places = {(case.source, case.id) for case in found}
    return [*found, *(case for case in named if (case.source, case.id) not in places)]


def _suites(loaded: LoadedSuites, path: Path, out: Path) -> Iterator[Suite]:
    yield from loaded.suites
    # The loader passes over a suite that holds only other suites. It may have had cases when it was frozen.
    unloaded = all(suite.folder.resolve() != path.resolve() for suite in loaded.suites)
    if unloaded and suite_file(path) and (path / LOCK_FILE).exists():
        yield from load_whole_suite(path, out).suites


def require_locks(loaded: LoadedSuites, path: Path, out: Path) -> None:
    """Raises InvalidInput unless every frozen suite is as it was frozen."""
    errors: list[Diagnostic] = []
    for suite in filter(is_frozen, _suites(loaded, path, out)):
        try:
            errors += lock_errors(suite, read_lock(suite), case_hashes(_whole(suite, loaded, path, out)))
        except InvalidInput as error:
            errors += error.errors
    if errors:
        raise InvalidInput(errors)


def freeze_suites(loaded: LoadedSuites, path: Path, out: Path) -> dict[Path, Lock]:
    """Writes nothing unless every suite can be read. Raises InvalidInput."""
    locks = {
        suite: lock_of(suite, case_hashes(_whole(suite, loaded, path, out)))
        for suite in _suites(loaded, path, out)
    }
    return {write_lock(suite, lock): lock for suite, lock in locks.items()}
