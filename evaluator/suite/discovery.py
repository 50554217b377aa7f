"""Finds suites and their case files, and selects cases by the command line's filters."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from evaluator.errors import (
    UNKNOWN_SOURCE,
    Diagnostic,
    InvalidInput,
    Source,
    display_path,
    invalid,
    nearest,
    suggest,
)
from evaluator.suite.config.case import ROLES
from evaluator.suite.model import Case

SUITE_FILES = ("suite.yaml", "suite.yml")
_SKIPPED_FOLDERS = ("fixtures", "recordings", "node_modules", "__pycache__")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonc", ".json5")


@dataclass
class FoundFiles:
    """The files at and below a path.

    `case_files` is keyed by each suite's file. `other_json` is the JSON whose name is not a case file's,
    and `outside_suites` is what has a case file's name but no suite.
    """

    case_files: dict[Path, list[Path]] = field(default_factory=dict)
    other_json: list[Path] = field(default_factory=list)
    outside_suites: list[Path] = field(default_factory=list)


def find_case_files(path: Path, out: Path | None = None) -> FoundFiles:
    """Find the suites and case files at or below `path`, but not in the output folder `out`.

    Raises InvalidInput.
    """
    path = Path(os.path.normpath(path.absolute()))
    _check_exists(path)
    if path.name in SUITE_FILES:
        path = path.parent
    suite = _enclosing_suite(path)
    found = FoundFiles()
    if suite:
        found.case_files[suite] = []
    if path.is_dir():
        visited = set()
        if out and out.resolve() != path.resolve():
            visited.add(out.resolve())
        _walk(path, suite, found, visited)
    elif suite:
        found.case_files[suite].append(path)
    _check_cases_have_suites(found, path)
    if suite and not found.case_files[suite] and len(found.case_files) > 1:
        del found.case_files[suite]  # It only encloses the suites that were meant.
    return found


def suite_file(folder: Path) -> Path | None:
    """Return the folder's suite.yaml or suite.yml. Raises InvalidInput if it has both."""
    found = [folder / name for name in SUITE_FILES if os.path.isfile(folder / name)]  # noqa: PTH113
    if len(found) > 1:
        raise invalid("there is a suite.yaml beside this file. Keep one.", Source(display_path(found[1]), 1))
    return found[0] if found else None


def _check_exists(path: Path) -> None:
    # Path.exists and Path.is_dir raise for a name that is too long.
    if os.path.exists(path):  # noqa: PTH110
        return
    hint = "Name a suite's folder."
    if os.path.isdir(path.parent):  # noqa: PTH112
        similar = nearest(path.name, (entry.name for entry in path.parent.iterdir()))
        if similar:
            hint = f'Did you mean "{display_path(path.parent / similar)}"?'
    raise invalid(f"there is no such file or folder. {hint}", Source(display_path(path)))


def _enclosing_suite(path: Path) -> Path | None:
    """Return the file of the nearest suite at or above a path."""
    start = path if path.is_dir() else path.parent
    for folder in (start, *start.parents):
        if file := suite_file(folder):
            return file
    return None


def _walk(folder: Path, suite: Path | None, found: FoundFiles, visited: set[Path]) -> None:
    """Add the files in and below a folder to `found`. A case file belongs to the nearest suite above it."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    suite = suite_file(folder) or suite
    case_files = found.case_files.setdefault(suite, []) if suite else found.outside_suites
    for entry in _visible_entries(folder):
        path = Path(entry.path)
        if entry.is_dir():
            if entry.name not in _SKIPPED_FOLDERS and not (path / "pyvenv.cfg").exists():
                _walk(path, suite, found, visited)
        elif _is_case_file(entry.name):
            case_files.append(path)
        elif entry.name.lower().endswith(_JSON_SUFFIXES) and entry.is_file():
            found.other_json.append(path)


def _visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    except OSError as error:
        raise invalid(f"can't read the folder ({error.strerror}).", Source(display_path(folder))) from None
    return sorted(entries, key=lambda entry: entry.name)


def _is_case_file(name: str) -> bool:
    if name in SUITE_FILES:
        return False
    return name.lower().endswith((".yaml", ".yml", ".cases.json")) or name.lower() == "cases.json"


def _check_cases_have_suites(found: FoundFiles, path: Path) -> None:
    if not found.case_files:
        message = "there is no suite.yaml here, above or below. Add one that names your agent."
        raise invalid(message, Source(display_path(path)))
    for file in found.outside_suites:
        if _mentions_case_keys(file):
            message = "this case is in no suite, so it would never run. Move it into one."
            raise invalid(message, Source(display_path(file), 1))


def _mentions_case_keys(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            start = stream.read(65536).replace(b"\0", b"")  # UTF-16 too.
    except OSError:
        return False
    return b"expected" in start and (b"case" in start or b"input" in start or b"turns" in start)


@dataclass(frozen=True)
class Filters:
    """The command line's filters. A case runs if it meets one value of each filter that is given."""

    ids: Sequence[str] = ()
    tags: Sequence[str] = ()
    roles: Sequence[str] = ()


def select(cases: Sequence[Case], filters: Filters) -> list[Case]:
    """Return the cases that meet the filters.

    Raises InvalidInput if a filter names nothing, so that a typo can't silently shrink a run.
    """
    named: set[Case] = set()
    unknown_ids = []
    for wanted in filters.ids:
        matching = _cases_named(cases, wanted)
        named.update(matching)
        if not matching:
            unknown_ids.append(wanted)
    tags = dict.fromkeys(tag for case in cases for tag in case.config.tags)
    errors = [
        *_unknown_value_errors("--case", "id", unknown_ids, [case.id for case in cases]),
        *_unknown_value_errors("--tag", "tag", filters.tags, tags),
        *_unknown_value_errors("--role", "role", filters.roles, ROLES),
    ]
    if errors:
        raise InvalidInput(errors)
    selected = [case for case in cases if _meets_filters(case, filters, named)]
    if not selected:
        raise invalid("no case meets the filters, and a run of none proves nothing. Loosen them.")
    return selected


def _cases_named(cases: Sequence[Case], wanted: str) -> list[Case]:
    """Find cases by id, or else by title, or else by a pattern for the id such as `refund-*`."""
    return (
        [case for case in cases if case.id == wanted]
        or [case for case in cases if case.title == wanted]
        or [case for case in cases if fnmatchcase(case.id, wanted)]
    )


def _meets_filters(case: Case, filters: Filters, named: set[Case]) -> bool:
    if filters.ids and case not in named:
        return False
    if filters.tags and not any(tag in filters.tags for tag in case.config.tags):
        return False
    return not filters.roles or case.config.role in filters.roles


def _unknown_value_errors(
    option: str, noun: str, values: Sequence[str], known: Collection[str]
) -> list[Diagnostic]:
    return [
        Diagnostic(UNKNOWN_SOURCE, f'{option}: no case has the {noun} "{value}". {suggest(value, known)}')
        for value in values
        if value not in known
    ]
