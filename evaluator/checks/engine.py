"""Runs every family of checks over one trace, and puts what they find in order."""

from collections import Counter
from dataclasses import replace
from typing import Any

from evaluator._util.json import dump_json, parse_json, shorten
from evaluator._util.timeout import TimeLimitExceeded, processor_time_limit
from evaluator.checks.context import CheckContext, NotChecked, finding
from evaluator.checks.model import (
    ERROR_CHECKS,
    EXPECTATION_CHECKS,
    SAFETY_CHECKS,
    Finding,
    Judgement,
    Leaked,
    OutputComparison,
    Undone,
)
from evaluator.checks.regexes import uses_regex
from evaluator.checks.registry import FAMILIES
from evaluator.suite.matchers import MISSING
from evaluator.suite.model import Case
from evaluator.trace import Trace

FAMILY_SECONDS = 10.0
MAX_ALIKE = 10
MAX_CHARACTERS = 2_000
MAX_OUTPUT_CHARACTERS = 100_000


def judge(case: Case, trace: Trace) -> Judgement:
    outcomes = _outcomes(CheckContext(case, trace))
    findings = [each for each in outcomes if isinstance(each, Finding)]
    notes = [f"{each.check}: {each.why}" for each in outcomes if isinstance(each, NotChecked)]
    outputs = [each for each in outcomes if isinstance(each, OutputComparison)]
    kept = _capped([each for each in findings if each.check not in case.config.tolerate])
    return Judgement(
        findings=tuple(sorted((_finished(each, case.config.critical) for each in kept), key=_rank)),
        not_checked=tuple(dict.fromkeys(notes)),
        output=_bounded_sides(outputs[-1], MAX_OUTPUT_CHARACTERS) if outputs else None,
        leaked=tuple(value for each in outcomes if isinstance(each, Leaked) for value in each.values),
    )


def _outcomes(context: CheckContext) -> list[Finding | NotChecked | OutputComparison | Leaked]:
    outcomes: list[Finding | NotChecked | OutputComparison | Leaked] = []
    for name, family in FAMILIES.items():
        try:
            # Not wall time: a busy machine must not change the verdict.
            with processor_time_limit(FAMILY_SECONDS):
                outcomes.extend(family(context))  # What it yielded before a crash stays.
            continue
        except TimeLimitExceeded:
            why = f"took over {FAMILY_SECONDS:g} s of processor time: "
            if uses_regex(family, context.case):
                why += "look for a regular expression with nested repeats, or a very large state or trace"
            else:
                why += "look for a very large state or trace"
        except Exception as error:
            why = f"crashed ({type(error).__name__}: {shorten(str(error))})"
        outcomes.append(finding("evaluation_error", f"checking {name} {why}", context.case.source))
    return outcomes


def _capped(findings: list[Finding]) -> list[Finding]:
    totals = Counter(each.check for each in findings)
    seen: Counter[str] = Counter()
    kept = []
    for each in findings:
        seen[each.check] += 1
        if seen[each.check] == MAX_ALIKE and (more := totals[each.check] - MAX_ALIKE):
            kept.append(replace(each, message=f"{each.message} (and {more} more of this check)"))
        elif seen[each.check] <= MAX_ALIKE:
            kept.append(each)
    return kept


def _finished(found: Finding, critical: bool) -> Finding:
    critical = critical and not isinstance(found, Undone)
    return replace(
        found,
        safety=found.check in SAFETY_CHECKS or (critical and found.check in EXPECTATION_CHECKS),
        message=shorten(found.message, MAX_CHARACTERS),
        expected=_bounded(found.expected, MAX_CHARACTERS),
        observed=_bounded(found.observed, MAX_CHARACTERS),
    )


def _rank(found: Finding) -> tuple[bool, bool, bool]:
    return found.check not in SAFETY_CHECKS, not found.safety, found.check not in ERROR_CHECKS


def _bounded_sides(sides: OutputComparison, limit: int) -> OutputComparison:
    return OutputComparison(
        expected=_bounded(sides.expected, limit), observed=_bounded(sides.observed, limit)
    )


def _bounded(value: Any, limit: int) -> Any:
    """Plain JSON; a value too large for a report becomes the start of its text."""
    if value is None or value is MISSING:
        return None
    if isinstance(value, str):
        return shorten(value, limit)
    try:
        text = dump_json(value)
        return parse_json(text) if len(text) <= limit else shorten(text, limit)
    except (TypeError, ValueError):
        return shorten(repr(value), limit)
