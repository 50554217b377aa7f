"""Warns of what loads without an error, and yet is likely to test less than was meant.

A warning fails a strict run, so each says how to settle it, also where the file means what it says.
The checks read the documents as they were written, so a suite's `defaults` are read once and not per case.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from evaluator._util.text import plural
from evaluator.errors import Diagnostic
from evaluator.suite.discovery import FoundFiles
from evaluator.suite.lint.claims import claim_warnings
from evaluator.suite.lint.conditions import (
    must_show_warnings,
    rule_warnings,
    script_warnings,
    tool_condition_warnings,
)
from evaluator.suite.lint.dead_steps import dead_step_warnings
from evaluator.suite.lint.defaults import dropped_default_warnings
from evaluator.suite.lint.expectations import expectation_warnings
from evaluator.suite.lint.files import file_warnings
from evaluator.suite.lint.flags import flag_warnings
from evaluator.suite.lint.nesting import misplaced_case_keys, misplaced_suite_keys, misplaced_turn_keys
from evaluator.suite.lint.prohibitions import ScriptedValues, prohibition_warnings
from evaluator.suite.lint.routes import method_warnings, shadow_warnings
from evaluator.suite.lint.schemas import schema_warnings
from evaluator.suite.lint.texts import (
    command_warnings,
    leak_warnings,
    result_pattern_warnings,
    skip_warnings,
    tag_warnings,
)
from evaluator.suite.lint.written import forget_lines
from evaluator.suite.matchers import as_list
from evaluator.suite.model import Case, Suite

_REVIEW_COMMENT = re.compile(rb"(?:^|\r)[ \t]*# REVIEW:", re.MULTILINE)


def load_warnings(
    found: FoundFiles, suites: Sequence[Suite], cases: Sequence[Case]
) -> tuple[Diagnostic, ...]:
    """Return the warnings about what was loaded, sorted and without repeats."""
    warnings = {*file_warnings(found, suites, cases), *dead_step_warnings(cases)}
    scripted = ScriptedValues(cases)
    cases_by_suite: dict[Suite, list[Case]] = {}
    for case in cases:
        cases_by_suite.setdefault(case.suite, []).append(case)
    for suite in suites:
        warnings.update(log_warnings(suite, scripted), shadow_warnings(suite))
        warnings.update(flag_warnings(suite, cases_by_suite.get(suite, [])))
        for tool in suite.tools.values():
            warnings.update(rule_warnings(tool), must_show_warnings(tool))
        warnings.update(_running_warnings(_written_defaults(suite), suite, scripted))
    for case in cases:
        warnings.update(_judging_warnings(case.document, case.suite, scripted))
        warnings.update(_running_warnings(case.document, case.suite, scripted))
        if case.suite.defaults:
            warnings.update(dropped_default_warnings(case))
    forget_lines()
    return tuple(sorted(warnings))


def log_warnings(suite: Suite, scripted: ScriptedValues | None = None) -> list[Diagnostic]:
    """Return the warnings about the parts of a suite that judge a recorded conversation too."""
    warnings = {
        *misplaced_suite_keys(suite),
        *leak_warnings(suite.document.get("leaks")),
        *result_pattern_warnings(suite.config),
        *_judging_warnings(_written_defaults(suite), suite, scripted or ScriptedValues()),
    }
    for name, tool in suite.tools.items():
        warnings.update(claim_warnings(name, tool), schema_warnings(tool), tool_condition_warnings(tool))
        warnings.update(method_warnings(name, tool))
    forget_lines()
    return sorted(warnings)


def review_reminders(cases: Iterable[Case]) -> Iterator[str]:
    """Yield a line for each case file that still has `# REVIEW:` comments, the guesses of `new-case`."""
    for file in dict.fromkeys(case.source.file for case in cases):
        try:
            data = Path(file).read_bytes()
        except OSError:
            continue
        # Without its zero bytes, ASCII in UTF-16 reads as it does in UTF-8.
        if count := len(_REVIEW_COMMENT.findall(data.replace(b"\0", b""))):
            comments = plural(count, '"# REVIEW:" comment')
            yield f"{file} still has {comments}."


def _written_defaults(suite: Suite) -> dict[str, Any]:
    return suite.document.get("defaults") or {}


def _judging_warnings(case: dict[str, Any], suite: Suite, scripted: ScriptedValues) -> Iterator[Diagnostic]:
    """Warn of the keys of a case, or of the defaults, that say what is right and wrong."""
    yield from misplaced_case_keys(case, suite)
    yield from expectation_warnings(case.get("expected"), suite)
    yield from prohibition_warnings(case.get("expected"), suite, scripted)
    if "leaks" in case:
        yield from leak_warnings(case["leaks"])


def _running_warnings(case: dict[str, Any], suite: Suite, scripted: ScriptedValues) -> Iterator[Diagnostic]:
    """Warn of the keys of a case, or of the defaults, that say whether and how it runs."""
    if "tags" in case:
        yield from tag_warnings(case)
    if "skip" in case or "xfail" in case:
        yield from skip_warnings(case)
    for key in ("setup", "teardown"):
        if key in case:
            yield from command_warnings(case, key)
    for key in ("script", "background"):
        if key in case:
            yield from script_warnings(case[key])
    for turn in as_list(case["turns"]) if "turns" in case else ():
        if isinstance(turn, dict):
            yield from misplaced_turn_keys(turn, suite)
            yield from script_warnings(turn.get("script"))
            yield from expectation_warnings(turn.get("expected"), suite)
            yield from prohibition_warnings(turn.get("expected"), suite, scripted)
