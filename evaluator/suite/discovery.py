"""Finds suites and their case files, and selects cases by the command line's filters."""

import os
from collections.abc import Callable, Collection, Sequence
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

# Finding suites and their case files.


SUITE_FILES = ("suite.yaml", "suite.yml")
_NO_CASES = ("fixtures", "recordings", "node_modules", "__pycache__")
_JSON = (".json", ".jsonl", ".ndjson", ".jsonc", ".json5")


@dataclass
class Found:
    """`case_files` goes by each suite's file. `other_json` is what was passed over for its name."""

    case_files: dict[Path, list[Path]]
    other_json: list[Path] = field(default_factory=list)


def suite_file(folder: Path) -> Path | None:
    found = [folder / name for name in SUITE_FILES if os.path.isfile(folder / name)]  # noqa: PTH113
    if len(found) > 1:
        raise invalid("there is a suite.yaml beside this file. Keep one.", Source(display_path(found[1]), 1))
    return found[0] if found else None


def _is_case_file(name: str) -> bool:
    lower = name.lower()
    holds_cases = lower.endswith((".yaml", ".yml", ".cases.json")) or lower == "cases.json"
    return holds_cases and name not in SUITE_FILES and not name.startswith(".")


def _enclosing_suite(folder: Path) -> Path | None:
    return next(filter(None, map(suite_file, (folder, *folder.parents))), None)


def find_case_files(path: Path, out: Path | None = None) -> Found:
    """What is at or below `path`. Raises InvalidInput."""
    path = Path(os.path.normpath(path.absolute()))
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        close = nearest(path.name, os.listdir(path.parent)) if os.path.isdir(path.parent) else None  # noqa: PTH112, PTH208
        advice = f'Did you mean "{display_path(path.parent / close)}"?' if close else "Name a suite's folder."
        raise invalid(f"there is no such file or folder. {advice}", Source(display_path(path)))
    if path.name in SUITE_FILES:
        path = path.parent
    suite = _enclosing_suite(path if path.is_dir() else path.parent)
    found = Found({suite: []} if suite else {})
    suites = found.case_files
    strays: list[Path] = []
    if path.is_dir():
        _walk(
            path, suite, found, strays, {out.resolve()} if out and out.resolve() != path.resolve() else set()
        )
    elif suite:
        suites[suite].append(path)
    if not suites:
        raise invalid(
            "there is no suite.yaml here, above or below. Add one that names your agent.",
            Source(display_path(path)),
        )
    if lost := [file for file in strays if _looks_like_a_case(file)]:
        raise invalid(
            "this case is in no suite, so it would never run. Move it into one.",
            Source(display_path(lost[0]), 1),
        )
    if suite and not suites[suite] and len(suites) > 1:
        del suites[suite]
    return found


def _looks_like_a_case(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            start = stream.read(65536).replace(b"\0", b"")  # UTF-16 too.
    except OSError:
        return False
    return b"expected" in start and (b"case" in start or b"input" in start or b"turns" in start)


def _walk(folder: Path, suite: Path | None, found: Found, strays: list[Path], seen: set[Path]) -> None:
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    suite = suite_file(folder) or suite
    files = found.case_files.setdefault(suite, []) if suite else strays
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise invalid(f"can't read the folder ({error.strerror}).", Source(display_path(folder))) from None
    for entry in entries:
        if not entry.is_dir():
            if _is_case_file(entry.name):
                files.append(Path(entry.path))
            elif entry.name.lower().endswith(_JSON) and entry.name[0] != "." and entry.is_file():
                found.other_json.append(Path(entry.path))
        elif not (entry.name in _NO_CASES or entry.name[0] == "." or Path(entry, "pyvenv.cfg").exists()):
            _walk(Path(entry.path), suite, found, strays, seen)


# The command line's filters.


@dataclass(frozen=True)
class Filters:
    """A case runs if it meets one value of each filter that is given."""

    ids: Sequence[str] = ()
    tags: Sequence[str] = ()
    roles: Sequence[str] = ()


def _named(cases: Sequence[Case], wanted: str) -> list[Case]:
    """An id comes before a title, and a title before a pattern such as `refund-*`."""
    tests: list[Callable[[Case], bool]] = [
        lambda case: case.id == wanted,
        lambda case: case.title == wanted,
        lambda case: fnmatchcase(case.id, wanted),
    ]
    return next(filter(None, (list(filter(test, cases)) for test in tests)), [])


def _unknown(option: str, what: str, wanted: Sequence[str], known: Collection[str]) -> list[Diagnostic]:
    return [
        Diagnostic(UNKNOWN_SOURCE, f'{option}: no case has the {what} "{each}". {suggest(each, known)}')
        for each in wanted
        if each not in known
    ]


def select(cases: Sequence[Case], filters: Filters) -> list[Case]:
    """Raises InvalidInput if a filter names nothing, so that a typo can't shrink a run unseen."""
    named = {wanted: _named(cases, wanted) for wanted in filters.ids}
    errors = [
        *_unknown("--case", "id", [each for each in named if not named[each]], [case.id for case in cases]),
        *_unknown("--tag", "tag", filters.tags, {tag: None for case in cases for tag in case.config.tags}),
        *_unknown("--role", "role", filters.roles, ROLES),
    ]
    if errors:
        raise InvalidInput(errors)
    by_id = {case for found in named.values() for case in found}
    chosen = [
        case
        for case in cases
        if (not filters.ids or case in by_id)
        and (not filters.tags or any(tag in filters.tags for tag in case.config.tags))
        and (not filters.roles or case.config.role in filters.roles)
    ]
    if not chosen:
        raise invalid("no case meets the filters, and a run of none proves nothing. Loosen them.")
    return chosen
