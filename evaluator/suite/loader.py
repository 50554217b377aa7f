"""A path to its suites and cases, with every mistake reported at once."""

import gc
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evaluator.errors import UNKNOWN_SOURCE, Diagnostic, InvalidInput, Source, display_path, invalid, suggest
from evaluator.suite.builder import (
    AgentChoice,
    build_case,
    build_suite,
    case_errors,
    case_id,
    declared_tools,
    read_case_config,
    read_defaults,
    read_suite_document,
    state_file,
)
from evaluator.suite.discovery import find_case_files, suite_file
from evaluator.suite.lint import load_warnings
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import read_documents
from evaluator.suite.source import source_of

MAX_ERRORS = 1000


@dataclass(frozen=True)
class LoadedSuites:
    """`warnings` are about what loads, but is likely not to test what was meant."""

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
    """`path` is a suite, a folder of suites or a case file. Raises InvalidInput."""
    files = find_case_files(path, out)
    found = files.case_files
    folders = Counter(file.parent.name for file in found)
    errors: list[Diagnostic] = []
    suites: list[Suite] = []
    cases: list[Case] = []
    # Nothing made here is garbage, and looking for some would double the time.
    gc.disable()
    try:
        for file, case_files in found.items():
            name = file.parent.name if folders[file.parent.name] == 1 else display_path(file.parent)
            suite, own = _load_suite(file, case_files, name, AgentChoice(variant, agent), errors)
            suites += [suite] if suite else []
            cases += own
    finally:
        gc.enable()
    variants = [name for suite in suites for name in suite.config.variants]
    if variant is not None and variant not in variants and len(suites) == len(found):
        errors.append(
            Diagnostic(
                UNKNOWN_SOURCE, f'--variant: no suite has a variant "{variant}". {suggest(variant, variants)}'
            )
        )
    warnings = () if errors else load_warnings(files, suites, cases)
    if need_cases and not cases and not errors:
        message = "there are no cases here, and a run of none proves nothing. Add a .yaml file with one."
        errors += [Diagnostic(Source(display_path(path)), message), *warnings]
    if errors:
        raise InvalidInput(errors)
    return LoadedSuites(tuple(suites), tuple(cases), warnings)


def load_suite(path: Path, *, variant: str | None = None, agent: str | None = None) -> Suite:
    """One suite without its cases, which may be missing or broken. Raises InvalidInput."""
    files = list(find_case_files(path).case_files)
    if len(files) > 1:
        names = ", ".join(display_path(file.parent) for file in files[:10])
        raise invalid(f"this folder holds several suites. Name one: {names}.", Source(display_path(path)))
    errors: list[Diagnostic] = []
    suite, _ = _load_suite(files[0], [], files[0].parent.name, AgentChoice(variant, agent), errors)
    if errors or suite is None:
        raise InvalidInput(errors)
    return suite


def load_whole_suite(folder: Path, out: Path | None = None) -> LoadedSuites:
    """The suite in `folder` with all its cases, and none of the suites below it. Raises InvalidInput."""
    file = suite_file(Path(os.path.normpath(folder.absolute())))
    assert file
    errors: list[Diagnostic] = []
    case_files = find_case_files(folder, out).case_files.get(file, [])
    suite, cases = _load_suite(file, case_files, file.parent.name, AgentChoice(), errors)
    if errors or suite is None:
        raise InvalidInput(errors)
    return LoadedSuites((suite,), tuple(cases))


def _load_suite(
    file: Path, case_files: list[Path], name: str, choice: AgentChoice, errors: list[Diagnostic]
) -> tuple[Suite | None, list[Case]]:
    document = read_suite_document(file, errors)
    tools = declared_tools(document)
    defaults = read_defaults(document, tools, errors)
    suite = None if document is None else build_suite(document, name, defaults, choice, errors)
    state = state_file(document)
    cases: list[Case] = []
    seen: dict[str, Source] = {}
    for written, source in _case_documents([f for f in case_files if not _same(f, state)], errors):
        if (identity := case_id(written)) is not None:
            if identity in seen:
                message = (
                    f'the id "{identity}" is repeated (first at {seen[identity]}). Give each case its own.'
                )
                errors.append(Diagnostic(source_of(written, "id", source), message))
            seen.setdefault(identity, source)
        if (
            document is not None
            and (keys := read_case_config(written, source, defaults, tools, errors))
            and suite
        ):
            cases.append(build_case(suite, keys, written, source))
            errors += case_errors(cases[-1])
        if len(errors) > MAX_ERRORS:
            errors[:] = dict.fromkeys(errors)  # Each case repeats the slips of the defaults.
        if len(errors) > MAX_ERRORS:
            errors.append(Diagnostic(source, "there are too many mistakes to go on. Fix those above first."))
            break
    return suite, cases


def _same(file: Path, other: Path | None) -> bool:
    return other is not None and file.name == other.name and file.resolve() == other.resolve()


def _case_documents(files: list[Path], errors: list[Diagnostic]) -> Iterator[tuple[Any, Source]]:
    for file in files:
        for document, source in read_documents(file, errors):
            if isinstance(document, list):
                for index, item in enumerate(document):
                    if item is not None:
                        yield item, source_of(document, index, source)
            else:
                yield document, source
