"""Finds suites and their case files, and selects cases by the command line's filters."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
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
_DATA_FOLDERS = ("fixtures", "recordings")
_TOOL_FOLDERS = ("node_modules", "__pycache__")
# Hidden folders of version control and editors, which keep copies of case files.
_BACKUP_FOLDERS = (".git", ".hg", ".svn", ".history", ".idea", ".vscode", ".ipynb_checkpoints")
# A name that a slip could have given a case file: any JSON, a misspelt or added ending, text, or no ending.
_NEAR_CASE_NAME = re.compile(
    r"ya?ml|json|\.(?:[yaml]{2,5}|y\w{2,3}|\wa?ml|jso?|jsno|josn|txt|cases?)$|^[^.]*$"
)
_NOT_CASE_NAME = re.compile(
    r"[~#]$|\.(?:bak|backup|bk|old|orig|rej|save|sw.|te?mp|example|sample|template|tmpl|tpl|j2|jinja2?|dist"
    r"|data|py|pyc|[mc]?[jt]s|md|html|xml|toml)[0-9]*$"
)


@dataclass
class FoundFiles:
    """The files at and below a path.

    `case_files` is keyed by each suite's file. `misnamed` files have a name that is near a case file's.
    The others have a case file's name: `outside_suites` have no suite, and `ignored` maps each file that
    is left out to the name, its own or a folder's, that causes it.
    """

    case_files: dict[Path, list[Path]] = field(default_factory=dict)
    misnamed: list[Path] = field(default_factory=list)
    ignored: dict[Path, str] = field(default_factory=dict)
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
    for entry in _entries(folder):
        path = Path(entry.path)
        if entry.name.startswith(".") or (entry.name in _DATA_FOLDERS and entry.is_dir()):
            if suite:
                found.ignored |= dict.fromkeys(_ignored_case_files(path, visited), entry.name)
        elif entry.is_dir():
            if not _is_tool_folder(path):
                _walk(path, suite, found, visited)
        elif _is_case_file(entry.name):
            case_files.append(path)
        elif entry.name not in SUITE_FILES and _is_near_case_name(entry.name) and entry.is_file():
            found.misnamed.append(path)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise invalid(f"can't read the folder ({error.strerror}).", Source(display_path(folder))) from None
    return sorted(entries, key=lambda entry: entry.name)


def _is_tool_folder(folder: Path) -> bool:
    return folder.name in _TOOL_FOLDERS or os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 (never raises)


def _ignored_case_files(path: Path, visited: set[Path], depth: int = 2) -> Iterator[Path]:
    """Yield what has a case file's name at a path that is left out, or up to `depth` folders below it.

    A folder with a suite of its own is someone's sample, and no part of the suite around it.
    """
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        if _is_case_file(path.name) and os.path.isfile(path):  # noqa: PTH113
            yield path
        return
    if not depth or path.name in _BACKUP_FOLDERS or _is_tool_folder(path) or path.resolve() in visited:
        return
    try:
        entries = list(os.scandir(path))
    except OSError:
        return
    if not any(entry.name in SUITE_FILES for entry in entries):
        for entry in entries:
            if _is_case_file(entry.name) or entry.is_dir(follow_symlinks=False):
                yield from _ignored_case_files(Path(entry.path), visited, depth - 1)


def _is_near_case_name(name: str) -> bool:
    return bool(_NEAR_CASE_NAME.search(name.lower())) and not _NOT_CASE_NAME.search(name.lower())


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
    """Find cases by id, or else by title, or else by a pattern for the id such as `refund-*`.

    The name of a case with `each` finds all its rows, and the brackets after it are no pattern's.
    """
    found = (
        [case for case in cases if case.id == wanted]
        or [case for case in cases if wanted in _row_names(case)]
        or [case for case in cases if case.title == wanted]
    )
    if found:
        return found
    if any(wanted.startswith(f"{name}[") for case in cases for name in _row_names(case)):
        wanted = wanted.replace("[", "[[]")
    return [case for case in cases if fnmatchcase(case.id, wanted)]


def _row_names(case: Case) -> tuple[str, ...]:
    return case.row.case_names if case.row else ()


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
