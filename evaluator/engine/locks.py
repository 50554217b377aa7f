"""Freezes suites, and holds them to their locks. A lock covers its whole suite, whatever PATH names."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evaluator.errors import Diagnostic, InvalidInput, invalid
from evaluator.suite.discovery import SUITE_FILES, suite_file
from evaluator.suite.loader import LoadedSuites, load_suite_with_cases
from evaluator.suite.lock import (
    LOCK_FILE,
    Lock,
    build_lock,
    case_hash,
    is_frozen,
    lock_errors,
    read_lock,
    write_lock,
)
from evaluator.suite.locked_files import hash_files, locate_file
from evaluator.suite.model import Case, Suite

if TYPE_CHECKING:
    from evaluator.importers.entry import Entry

# A conversation that can't be read is hashed by its error, as version 1 of the lock worded it. So when you
# reword an importer's error, add it here, or stored locks will refuse their suites.
_LOCKED_WORDING = {
    "Fix or remove it": "Mend or remove it",
    "is not a span": "is no span",
    (
        "the messages of OpenAI, Anthropic, Gemini, Bedrock Converse, LangChain, the Vercel AI SDK and "
        "Pydantic AI, ADK sessions, OpenTelemetry spans, Langfuse and LangSmith exports"
    ): (
        "OpenAI chat messages and Responses items, Anthropic messages, Gemini contents, OpenTelemetry "
        "GenAI and OpenInference spans (OTLP JSON, span lists, Jaeger, Tempo)"
    ),
}


def case_hashes(cases: Sequence[Case]) -> dict[Case, str]:
    """Return each case's hash. A `trace` case counts by its conversation. Raises InvalidInput."""
    conversations = _conversations(cases)
    return {case: _hash(case, conversations.get(case)) for case in cases}


def require_locks(loaded: LoadedSuites, path: Path, out: Path) -> None:
    """Raise InvalidInput unless every frozen suite is as it was frozen."""
    errors: list[Diagnostic] = []
    for suite in filter(is_frozen, _suites(loaded, path, out)):
        try:
            lock = read_lock(suite)
            errors += lock_errors(suite, lock, case_hashes(_all_cases(suite, loaded, path, out)))
        except InvalidInput as error:
            errors += error.errors
    if errors:
        raise InvalidInput(errors)


def freeze_suites(
    loaded: LoadedSuites, path: Path, out: Path, include: Sequence[Path] = ()
) -> dict[Path, Lock]:
    """Write each suite's lock, and return them by file. If it raises over a suite, none is written."""
    if any(file.name == LOCK_FILE for file in include):
        raise invalid(
            f"--include: a {LOCK_FILE} changes when it is written, so it can't be locked. Leave it out."
        )
    locks = {}
    for suite in _suites(loaded, path, out):
        files = hash_files(suite.folder, [*_included_before(suite), *include])
        locks[suite] = build_lock(suite, case_hashes(_all_cases(suite, loaded, path, out)), files)
    return {write_lock(suite, lock): lock for suite, lock in locks.items()}


def _included_before(suite: Suite) -> list[Path]:
    """Return the files of the suite's lock that still exist. Freezing again must not unlock them."""
    try:
        lock = read_lock(suite)
    except InvalidInput:
        return []  # Freezing is the cure for a lock that is missing or damaged.
    files = [locate_file(suite.folder, name) for name in lock.files]
    return [file for file in files if file.is_file()]


def _conversations(cases: Sequence[Case]) -> dict[Case, "Entry"]:
    logged = [case for case in cases if case.config.trace and not case.config.skip]
    if not logged:
        return {}
    from evaluator.engine.logs import find_conversations  # The importers are slow to import.

    return find_conversations(logged)


def _hash(case: Case, entry: "Entry | None") -> str:
    if entry is None:
        return case_hash(case)
    error = entry.error
    for current, locked in _LOCKED_WORDING.items():
        error = error and error.replace(current, locked)
    return case_hash(case, [entry.data, error])


def _all_cases(suite: Suite, loaded: LoadedSuites, path: Path, out: Path) -> list[Case]:
    """Return all the suite's cases, of which PATH may have loaded only some."""
    named = [case for case in loaded.cases if case.suite is suite]
    folder = path.parent if path.name in SUITE_FILES else path
    if suite.folder.resolve().is_relative_to(folder.resolve()):
        return named
    found = load_suite_with_cases(suite.folder, out).cases
    # PATH may name a file that a search passes over, and what runs must be in the lock too.
    known = {(case.source, case.id) for case in found}
    return [*found, *(case for case in named if (case.source, case.id) not in known)]


def _suites(loaded: LoadedSuites, path: Path, out: Path) -> Iterator[Suite]:
    yield from loaded.suites
    # The loader passes over a suite that holds only other suites. It may have had cases when it was frozen.
    unloaded = all(suite.folder.resolve() != path.resolve() for suite in loaded.suites)
    if unloaded and suite_file(path) and (path / LOCK_FILE).exists():
        yield from load_suite_with_cases(path, out).suites
