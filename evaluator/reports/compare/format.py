"""A comparison in words, for the terminal, Markdown and the HTML page."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby

from evaluator._util.text import plural
from evaluator.reports.escaping import cell, fenced, one_line, prose
from evaluator.reports.overview import MAX_LISTED, capped, duration
from evaluator.results.compare import KINDS
from evaluator.results.model import percent
from evaluator.results.report import CaseChange, Divergence, RunComparison
from evaluator.suite.model import money

# Of each kind, beside a run's own failures. `compare` lists them all.
MAX_BESIDE_A_RUN = 10
FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "pass_rate": ("Core pass rate", percent),
    "trial_pass_rate": ("Trials passed", percent),
    "tokens": ("Tokens for one trial of each case", "{:,.0f}".format),
    "cost": ("Cost of one trial of each case", money),
    "request_median": ("Median latency of a request", duration),
    "request_p95": ("95th-percentile latency of a request", duration),
    "case_median": ("Median latency of a case", duration),
    "case_p95": ("95th-percentile latency of a case", duration),
}
_TRACES = {
    "same": "The traces are the same, apart from times, ids and ports.",
    "missing_before": "The earlier trace is missing, so where they diverge is unknown.",
    "missing_after": "The later trace is missing, so where they diverge is unknown.",
    "missing_both": "Both traces are missing, so where they diverge is unknown.",
}


def _words(kind: str) -> str:
    return kind.replace("_", " ")


def _tally(changes: list[CaseChange]) -> str:
    counted = Counter(change.kind for change in changes)
    return ", ".join(f"{counted[kind]} {_words(kind)}" for kind in KINDS if counted[kind])


def _by_role(comparison: RunComparison) -> dict[str, str]:
    changes = sorted(comparison.changes, key=lambda change: change.role)
    return {role: _tally(list(group)) for role, group in groupby(changes, lambda change: change.role)}


def _headline(comparison: RunComparison) -> str:
    worse = f"{plural(comparison.worse, 'case')} got worse" if comparison.worse else "No case got worse"
    parts = [_tally(list(comparison.changes)), comparison.unchanged and f"{comparison.unchanged} unchanged"]
    return f"{worse}: {', '.join(part for part in parts if part) or 'none ran'}."


def _remarks(comparison: RunComparison) -> Iterator[str]:
    for figure in comparison.figures:
        if figure.name in FIGURES:
            label, shown = FIGURES[figure.name]
            yield f"{label}: {shown(figure.before)} before, {shown(figure.after)} after."
    yield from comparison.notes


def _parting_lines(parting: Divergence) -> Iterator[str]:
    if parting.traces != "differ":
        yield _TRACES[parting.traces]
        return
    yield "The traces diverge here:"
    for side, moment in (("before", parting.before), ("after", parting.after)):
        yield f"  {side:<6} " + (
            f"{moment.event} {one_line(moment.text)}" if moment else "(the trace has ended)"
        )


def _change_line(change: CaseChange, with_suite: bool) -> str:
    name = one_line(f"{change.suite}/{change.id}" if with_suite else change.id)
    statuses = f"{change.before or 'absent'} -> {change.after or 'absent'}"
    edit = f"; the {change.edited} was edited" if change.edited else ""
    if change.kind == "edited" and change.after == "passed" and change.before != "passed":
        edit += ", so this is not counted as a fix"
    return f"{_words(change.kind).upper():<13} {name} ({one_line(change.role, 20)}): {statuses}{edit}"


def _change_lines(comparison: RunComparison, limit: int | None, traces: bool = True) -> Iterator[str]:
    with_suite = len({change.suite for change in comparison.changes}) > 1
    for kind, group in groupby(comparison.changes, lambda change: change.kind):
        changes = list(group)
        for change in changes[:limit]:
            yield _change_line(change, with_suite)
            if change.parting and traces:
                yield from (f"  {line}" for line in _parting_lines(change.parting))
        if limit and len(changes) > limit:
            yield f"{_words(kind).upper():<13} {len(changes) - limit} more; report.json has them all"


def compare_lines(comparison: RunComparison, limit: int | None = None) -> Iterator[str]:
    yield from _change_lines(comparison, limit)
    if comparison.changes:
        yield ""
    yield _headline(comparison)
    yield from (f"  {role}: {tally}" for role, tally in _by_role(comparison).items())
    yield from (f"  {remark}" for remark in _remarks(comparison))


def baseline_lines(comparison: RunComparison) -> list[str]:
    lines = compare_lines(comparison, MAX_BESIDE_A_RUN)
    return ["Against the baseline:", *(f"  {line}".rstrip() for line in lines), ""]


def baseline_summary(comparison: RunComparison) -> str:
    """Markdown that is short whatever changed."""
    sentences = " ".join(
        map(prose, [_headline(comparison), *capped(list(_remarks(comparison)), 2 * MAX_LISTED)])
    )
    rows = capped([f"| {cell(role)} | {tally} |" for role, tally in _by_role(comparison).items()])
    table = ["\n".join(["| Role | Changes |", "|---|---|", *rows])] if rows else []
    return "\n\n".join(["### Against the baseline", sentences, *table])


def baseline_cases(comparison: RunComparison) -> str:
    """Markdown."""
    return fenced(_change_lines(comparison, MAX_BESIDE_A_RUN))


def baseline_bullets(comparison: RunComparison) -> list[str]:
    cases = _change_lines(comparison, MAX_BESIDE_A_RUN, traces=False)
    return [_headline(comparison), *_remarks(comparison), *cases]
