"""Loads the suites and cases at a path, and reports every mistake in them at once."""

import gc
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, invalid, suggest
from evaluator.suite.builder import (
    AgentOverrides,
    build_suite,
    declared_tools,
    read_suite_document,
    state_file,
)
from evaluator.suite.case_builder import build_case, case_errors, case_id, read_case_config, read_defaults
from evaluator.suite.discovery import find_case_files, suite_file
from evaluator.suite.lint import load_warnings
from evaluator.suite.model import Case, Row, Suite
from evaluator.suite.parser import read_documents
from evaluator.suite.source import LocatedDict, find_source

MAX_ERRORS = 1000


@dataclass(frozen=True)
class LoadedSuites:
    """Suites with their cases. `warnings` are about what loads, but may not test what was meant."""

    suites: tuple[Suite, ...]
    cases: tuple[Case, ...]
    warnings: tuple[Diagnostic, ...] = ()


def load(
    path: Path,
    *,
    variant: str | None = None,
    agent: str | None = None,
    out: Path | None = None,
    need_cases: bool = True,
) -> LoadedSuites:
    """Load a suite, a folder of suites or a case file. Raises InvalidInput.

    `variant` and `agent` override each suite's agent. The output folder `out` is not searched for cases.
    """
    found = find_case_files(path, out)
    choice = AgentOverrides(variant, agent)
    names = _name_suites(list(found.case_files))
    errors: list[Diagnostic] = []
    suites: list[Suite] = []
    cases: list[Case] = []
    with _gc_paused():
        for file, case_files in found.case_files.items():
            suite, suite_cases = _read_suite(file, case_files, names[file], choice, errors)
            if suite:
                suites.append(suite)
            cases += suite_cases
    # A suite that didn't load may be the one with the variant.
    if variant is not None and len(suites) == len(found.case_files):
        errors += _variant_errors(variant, suites)
    if errors:
        raise InvalidInput(errors)
    warnings = load_warnings(found, suites, cases)
    if need_cases and not cases:
        message = "there are no cases here, and a run of none proves nothing. Add a .yaml file with one."
        raise InvalidInput([Diagnostic(Source(display_path(path)), message), *warnings])
    return LoadedSuites(tuple(suites), tuple(cases), warnings)


def load_suite(path: Path, *, variant: str | None = None, agent: str | None = None) -> Suite:
    """Load one suite without its cases, which may be missing or broken. Raises InvalidInput."""
    files = list(find_case_files(path).case_files)
    if len(files) > 1:
        names = ", ".join(display_path(file.parent) for file in files[:10])
        raise invalid(f"this folder holds several suites. Name one: {names}.", Source(display_path(path)))
    errors: list[Diagnostic] = []
    suite, _ = _read_suite(files[0], [], files[0].parent.name, AgentOverrides(variant, agent), errors)
    if errors or suite is None:
        raise InvalidInput(errors)
    return suite


def load_suite_with_cases(folder: Path, out: Path | None = None) -> LoadedSuites:
    """Load the suite in `folder` with all its cases, and none of the suites below it.

    Raises InvalidInput.
    """
    file = suite_file(Path(os.path.normpath(folder.absolute())))
    assert file
    errors: list[Diagnostic] = []
    case_files = find_case_files(folder, out).case_files.get(file, [])
    suite, cases = _read_suite(file, case_files, file.parent.name, AgentOverrides(), errors)
    if errors or suite is None:
        raise InvalidInput(errors)
    return LoadedSuites((suite,), tuple(cases))


def _read_suite(
    file: Path, case_files: list[Path], name: str, choice: AgentOverrides, errors: list[Diagnostic]
) -> tuple[Suite | None, list[Case]]:
    """Read a suite and its cases. The cases of a broken suite are checked as far as they can be."""
    suite_document = read_suite_document(file, errors)
    tools = declared_tools(suite_document)
    defaults = read_defaults(suite_document, tools, errors)
    suite = None
    if suite_document is not None:
        suite = build_suite(suite_document, name, defaults, choice, errors)
    if state := state_file(suite_document):
        case_files = [path for path in case_files if not _is_same_file(path, state)]

    cases: list[Case] = []
    first_by_id: dict[str, Source] = {}
    row_errors: set[Diagnostic] = set()
    for written, source in _case_documents(case_files, errors):
        _check_unique_id(written, source, first_by_id, errors)
        for document, row in _rows(written, suite, errors) if suite_document is not None else ():
            found: list[Diagnostic] = []
            if row and case_id(document) != case_id(written):
                _check_unique_id(document, source, first_by_id, found)
            config = read_case_config(document, source, defaults, tools, found)
            if config and suite:
                case = build_case(suite, config, document, source, row)
                cases.append(case)
                found += case_errors(case)
            errors += _new_row_errors(found, row, row_errors) if row else found
            if len(row_errors) > MAX_ERRORS:
                break
        if len(errors) > MAX_ERRORS:
            errors[:] = dict.fromkeys(errors)  # Each case repeats the mistakes of the defaults.
        if len(errors) > MAX_ERRORS:
            errors.append(Diagnostic(source, "there are too many mistakes to go on. Fix those above first."))
            break
    return suite, cases


def _case_documents(files: list[Path], errors: list[Diagnostic]) -> Iterator[tuple[Any, Source]]:
    """Yield what should be a case: each document, or each item of a document that is a list."""
    for file in files:
        for document, source in read_documents(file, errors):
            if isinstance(document, list):
                for index, item in enumerate(document):
                    if item is not None:
                        yield item, find_source(document, index, source)
            else:
                yield document, source


def _rows(document: Any, suite: Suite | None, errors: list[Diagnostic]) -> Iterable[tuple[Any, Row | None]]:
    """Return the document of each of a case's rows, or else the case's own."""
    if not (isinstance(document, LocatedDict) and "each" in document):
        return [(document, None)]
    from evaluator.suite.each import expand_rows  # Most suites have no table.

    return expand_rows(document, suite, errors)


def _new_row_errors(found: list[Diagnostic], row: Row, seen: set[Diagnostic]) -> list[Diagnostic]:
    """Return the mistakes that no earlier row had, with the row's name, and add them to `seen`."""
    new = [row.locate(error) for error in found if error not in seen]
    seen.update(found)
    return new


def _check_unique_id(
    document: Any, source: Source, first_by_id: dict[str, Source], errors: list[Diagnostic]
) -> None:
    """Add the case's id to `first_by_id`, or report that it is already there."""
    name = case_id(document)
    if name in first_by_id:
        message = f'the id "{name}" is repeated (first at {first_by_id[name]}). Give each case its own.'
        errors.append(Diagnostic(find_source(document, "id", source), message))
    elif name is not None:
        first_by_id[name] = source


def _name_suites(files: list[Path]) -> dict[Path, str]:
    """Name each suite by its folder, or by the folder's path if another has the same name."""
    counts = Counter(file.parent.name for file in files)
    names = {}
    for file in files:
        folder = file.parent
        names[file] = folder.name if counts[folder.name] == 1 else display_path(folder)
    return names


def _variant_errors(variant: str, suites: list[Suite]) -> Iterator[Diagnostic]:
    known = [name for suite in suites for name in suite.config.variants]
    if variant not in known:
        message = f'--variant: no suite has a variant "{variant}". {suggest(variant, known)}'
        yield Diagnostic(UNKNOWN_SOURCE, message)


def _is_same_file(file: Path, other: Path) -> bool:
    return file.name == other.name and file.resolve() == other.resolve()


@contextmanager
def _gc_paused() -> Iterator[None]:
    """Pause the garbage collector. Loading makes no garbage, and looking for some would double its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
