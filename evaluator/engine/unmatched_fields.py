"""Reports the private fields that match nothing in a suite or its run, and so protect nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evaluator._util.json import brief
from evaluator.checks.leaks.field_search import FieldSearch, search_case, search_suite
from evaluator.checks.leaks.values import LeakRules
from evaluator.errors import InvalidInput, Source
from evaluator.results.model import Result
from evaluator.results.report import SuiteWarning
from evaluator.suite.loader import load_suite_with_cases
from evaluator.suite.model import Case, Suite


@dataclass
class UnmatchedFields:
    """Warnings for the fields that match nothing, and notes for those that more cases might have matched."""

    warnings: list[SuiteWarning] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, suite: Suite, name: str, source: Source, similar: str | None, is_sure: bool) -> None:
        """Add a field. `similar` is the nearest real key or path."""
        if not is_sure:
            self.notes.append(f"Nothing that was checked has the private field {brief(name)}.")
            return
        advice = f"Did you mean {brief(similar)}?" if similar else "Name a key of the data, or remove it."
        message = (
            f"the private field {brief(name)} matches no key in the state, a context or a tool's result, "
            f"so it protects nothing. {advice}"
        )
        self.warnings.append(
            SuiteWarning(message=message, suite=suite.name, file=source.file, line=source.line)
        )


def unmatched_in_cases(cases: Sequence[Case], results: Sequence[Result], out: Path) -> UnmatchedFields:
    """Judge the cases' private fields by their whole suites, and by the results if the cases ran."""
    by_suite: dict[Suite, list[Case]] = defaultdict(list)
    for case in cases:
        by_suite[case.suite].append(case)
    unmatched = UnmatchedFields()
    for suite, group in by_suite.items():
        ran = [result for result in results if result.suite == suite.name]
        _judge_suite(suite, group, ran, out, unmatched)
    return unmatched


def unmatched_in_logs(defaults: Case, results: Sequence[Result], whole_files: bool) -> UnmatchedFields:
    """Judge the private fields by some logs. Logs may well lack one, so only a near miss is a warning."""
    fields = LeakRules(defaults).fields
    search = _search_all(defaults.suite, tuple(fields), [defaults], results)
    unmatched = UnmatchedFields()
    for name, source in fields.items():
        if name not in search.matched:
            similar = search.nearest_to(name)
            unmatched.add(defaults.suite, name, source, similar, is_sure=whole_files and bool(similar))
    return unmatched


def _judge_suite(
    suite: Suite, cases: Sequence[Case], results: Sequence[Result], out: Path, unmatched: UnmatchedFields
) -> None:
    fields: dict[str, Source] = {}
    for case in cases:
        fields |= LeakRules(case).fields
    if _search_all(suite, tuple(fields), cases, results).matched.issuperset(fields):
        return
    try:
        all_cases = load_suite_with_cases(suite.folder, out).cases
    except InvalidInput:
        return  # The mistake is in a file that wasn't asked about, which may hold the field.
    search = _search_all(suite, tuple(fields), [*cases, *all_cases], results)
    ended = {result.id for result in results if result.status != "error"}
    ran_all = ended.issuperset(case.id for case in all_cases)
    for name, source in fields.items():
        if name not in search.matched:
            similar = search.nearest_to(name)
            is_misspelt = bool(similar) and not _may_appear_in_a_run(name, search, suite, all_cases)
            unmatched.add(suite, name, source, similar, is_sure=ran_all or is_misspelt)


def _search_all(
    suite: Suite, names: tuple[str, ...], cases: Sequence[Case], results: Sequence[Result]
) -> FieldSearch:
    search = search_suite(suite, names)
    for result in results:
        search |= result.field_search
    for case in cases:
        if search.matched.issuperset(names):
            break
        search |= search_case(case, set(names) - search.matched)
    return search


def _may_appear_in_a_run(name: str, search: FieldSearch, suite: Suite, cases: Sequence[Case]) -> bool:
    """Say whether code or a log could supply the field, or a template put its last key under its parent."""
    tools = suite.tools.values()
    runs_code = any(tool.handler or tool.local or tool.observe for tool in tools)
    if runs_code or any(case.config.trace for case in cases):
        return True
    written = [suite.document.get("tools"), *(case.config.context for case in cases)]
    has_templates = "{{" in str(written)
    key = name.rpartition(".")[2].lower()
    return has_templates and any(path.rpartition(".")[2].lower() == key for path in search.near_paths)
