"""Describes a comparison of two runs, for the terminal, Markdown and the HTML page."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from evaluator._util.text import plural
from evaluator.reports.escaping import fenced, one_line, prose, table_cell
from evaluator.reports.overview import MAX_LISTED, cap_lines, format_duration
from evaluator.results.compare import CHANGE_KINDS
from evaluator.results.model import percent
from evaluator.results.report import CaseChange, Divergence, EventRef, RunComparison
from evaluator.suite.model import format_money

# How many cases of each kind of change a run's own report lists. `compare` lists them all.
MAX_BASELINE_CASES_PER_KIND = 10
# The label of each figure, and the function that formats its value.
_FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "pass_rate": ("Core pass rate", percent),
    "trial_pass_rate": ("Trials passed", percent),
    "tokens": ("Tokens for one trial of each case", "{:,.0f}".format),
    "cost": ("Cost of one trial of each case", format_money),
    "request_median": ("Median latency of a request", format_duration),
    "request_p95": ("95th-percentile latency of a request", format_duration),
    "case_median": ("Median latency of a case", format_duration),
    "case_p95": ("95th-percentile latency of a case", format_duration),
}
_NO_DIVERGENCE_MESSAGES = {
    "same": "The traces are the same, apart from times, ids and ports.",
    "missing_before": "The earlier trace is missing, so where they diverge is unknown.",
    "missing_after": "The later trace is missing, so where they diverge is unknown.",
    "missing_both": "Both traces are missing, so where they diverge is unknown.",
}


def compare_lines(comparison: RunComparison, limit: int | None = None) -> Iterator[str]:
    """Describe a comparison for a terminal, with up to `limit` cases of each kind of change."""
    yield from _change_lines(comparison, limit)
    if comparison.changes:
        yield ""
    yield _headline(comparison)
    yield from (f"  {role}: {counts}" for role, counts in _counts_by_role(comparison).items())
    yield from (f"  {line}" for line in _figures_and_notes(comparison))


def baseline_lines(comparison: RunComparison) -> list[str]:
    """Describe the comparison with the baseline, as part of a run's terminal output."""
    lines = compare_lines(comparison, MAX_BASELINE_CASES_PER_KIND)
    return ["Against the baseline:", *(f"  {line}".rstrip() for line in lines), ""]


def baseline_summary_markdown(comparison: RunComparison) -> str:
    """Sum up the comparison with the baseline, in Markdown that stays short however much changed."""
    sentences = [_headline(comparison), *cap_lines(_figures_and_notes(comparison), 2 * MAX_LISTED)]
    parts = ["### Against the baseline", " ".join(map(prose, sentences))]
    rows = [f"| {table_cell(role)} | {counts} |" for role, counts in _counts_by_role(comparison).items()]
    if rows:
        parts.append("\n".join(["| Role | Changes |", "|---|---|", *cap_lines(rows)]))
    return "\n\n".join(parts)


def baseline_cases_markdown(comparison: RunComparison) -> str:
    """List the cases that changed since the baseline, as a Markdown code block."""
    return fenced(_change_lines(comparison, MAX_BASELINE_CASES_PER_KIND))


def baseline_bullets(comparison: RunComparison) -> list[str]:
    """Sum up the comparison with the baseline, as the items of a list on the HTML page."""
    return [_headline(comparison), *_figures_and_notes(comparison)]


def describe_statuses(change: CaseChange) -> str:
    """Say how a case's status changed, and whether an edit may be the cause."""
    text = f"{change.before or 'absent'} -> {change.after or 'absent'}"
    if change.edited:
        text += f"; the {change.edited} was edited"
    if change.kind == "edited" and change.after == "passed" and change.before != "passed":
        text += ", so this is not counted as a fix"
    return text


def why_no_divergence(change: CaseChange) -> str | None:
    """Say why there is no place at which a case's traces diverge, if it ran in both runs."""
    if change.parting:
        return _NO_DIVERGENCE_MESSAGES.get(change.parting.traces)
    if {change.before, change.after}.isdisjoint({None, "skipped"}):
        return "The traces were not compared, since so many cases changed."
    return None


def _kind_label(kind: str) -> str:
    return kind.replace("_", " ")


def _count_by_kind(changes: Iterable[CaseChange]) -> list[str]:
    """Count the changes of each kind, as in ["2 broken", "1 fixed"]."""
    counts = Counter(change.kind for change in changes)
    return [f"{counts[kind]} {_kind_label(kind)}" for kind in CHANGE_KINDS if counts[kind]]


def _counts_by_role(comparison: RunComparison) -> dict[str, str]:
    changes = sorted(comparison.changes, key=lambda change: change.role)
    by_role = groupby(changes, lambda change: change.role)
    return {role: ", ".join(_count_by_kind(group)) for role, group in by_role}


def _headline(comparison: RunComparison) -> str:
    worse = plural(comparison.worse, "case") if comparison.worse else "No case"
    counts = _count_by_kind(comparison.changes)
    if comparison.unchanged:
        counts.append(f"{comparison.unchanged} unchanged")
    return f"{worse} got worse: {', '.join(counts) or 'none ran'}."


def _figures_and_notes(comparison: RunComparison) -> list[str]:
    lines = []
    for figure in comparison.figures:
        if figure.name in _FIGURES:
            label, format_value = _FIGURES[figure.name]
            lines.append(
                f"{label}: {format_value(figure.before)} before, {format_value(figure.after)} after."
            )
    return [*lines, *comparison.notes]


def _change_lines(comparison: RunComparison, limit: int | None) -> Iterator[str]:
    with_suite = len({change.suite for change in comparison.changes}) > 1
    for kind, group in groupby(comparison.changes, lambda change: change.kind):
        changes = list(group)
        label = f"{_kind_label(kind).upper():<13}"
        for change in changes[:limit]:
            yield f"{label} {_describe_change(change, with_suite)}"
            if change.parting and change.before != change.after:
                yield from (f"  {line}" for line in _divergence_lines(change.parting))
        if limit and len(changes) > limit:
            yield f"{label} {len(changes) - limit} more; report.json has them all"


def _describe_change(change: CaseChange, with_suite: bool) -> str:
    name = f"{change.suite}/{change.id}" if with_suite else change.id
    return f"{one_line(name)} ({one_line(change.role, 20)}): {describe_statuses(change)}"


def _divergence_lines(divergence: Divergence) -> list[str]:
    if divergence.traces != "differ":
        return [_NO_DIVERGENCE_MESSAGES[divergence.traces]]
    return [
        "The traces diverge here:",
        f"  before {_describe_side(divergence.before)}",
        f"  after  {_describe_side(divergence.after)}",
    ]


def _describe_side(side: EventRef | None) -> str:
    if side is None:
        return "(the trace has ended)"
    return f"{side.event} {one_line(side.text)}"
