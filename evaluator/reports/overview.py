"""What every output says of the run as a whole."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from evaluator._util.json import shorten
from evaluator._util.text import plural
from evaluator.errors import Diagnostic, Source
from evaluator.reports.escaping import cell as markdown_cell
from evaluator.reports.escaping import one_line
from evaluator.results.gate import missed_overall_pass_rate
from evaluator.results.model import FAILING, STATUSES, Result, Spending, count_statuses, percent
from evaluator.results.report import InputError, Report, SweepCell
from evaluator.results.stats import is_flaky, latency, passes, reliability, spent_in
from evaluator.suite.model import money

# What every output says of the run as a whole.


MAX_LISTED = 10


def capped(lines: Sequence[str], limit: int = MAX_LISTED) -> list[str]:
    return [*lines[:limit], f"and {len(lines) - limit} more"] if len(lines) > limit else list(lines)


def counts_sentence(report: Report) -> str:
    counts = count_statuses(report.results)
    parts = ", ".join(
        plural(counts[status], status) if status == "error" else f"{counts[status]} {status}"
        for status in STATUSES
        if counts[status]
    )
    said = missed_overall_pass_rate(report)
    # A sweep's variants are no core cases, so the rate would say nothing of them.
    rate = (
        ""
        if report.pass_rate is None or said or report.sweep
        else f" Core pass rate: {percent(report.pass_rate)}."
    )
    return f"{plural(counts['total'], 'case')} in {report.seconds:.1f} s: {parts}.{rate}"


def conditions_sentence(report: Report) -> str:
    """What the verdict rests on."""
    modes = sorted({result.model for result in report.results if result.status != "skipped"})
    guard = "none (stray requests are not detected)" if report.guard == "none" else report.guard
    variant = f" Variant: {report.variant}." if report.variant else ""
    return f"Model: {', '.join(modes) or 'none'}. Network guard: {guard}.{variant}"


def unchecked_rules(report: Report) -> list[str]:
    by_rule: dict[str, list[Result]] = defaultdict(list)
    for result in report.results:
        for rule in dict.fromkeys(map(str, result.not_checked)):
            by_rule[rule].append(result)
    lines = []
    for rule, results in by_rule.items():
        ids = ", ".join(capped([shorten(result.id, 60) for result in results], 3))
        which = f": {ids}" if len(results) < len(report.results) else ""
        lines.append(f"{rule} ({plural(len(results), 'case')}{which})")
    return capped(lines)


def skips(report: Report) -> list[str]:
    """One line a reason."""
    by_reason: dict[str, list[Result]] = defaultdict(list)
    for result in report.results:
        if result.status == "skipped":
            by_reason[result.skip or "no reason given"].append(result)
    lines = [
        f"{', '.join(capped([result.title for result in results], 3))}: {reason}"
        for reason, results in by_reason.items()
    ]
    return capped(lines, 2 * MAX_LISTED)


def error_text(error: InputError) -> str:
    return str(Diagnostic(Source(error.file, error.line), error.message))


# Trials, cost and time in words. A scripted run without trials has none.


Line = tuple[str, str]
"""A label of ours, and text that may hold anyone's words."""


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def pass_count(result: Result) -> str:
    return f"{passes(result)} of {len(result.trials)} trials passed{' (flaky)' * is_flaky(result)}"


def uneven(report: Report) -> list[Result]:
    """The cases of which some trial didn't pass, flaky ones first."""
    found = (result for result in report.results if result.trials and result.status != "passed")
    return sorted(found, key=lambda result: not is_flaky(result))


def _interval(bounds: tuple[float, float]) -> str:
    return f"95% interval {bounds[0]:.1%} to {bounds[1]:.1%}"


def _trial_lines(report: Report) -> Iterator[Line]:
    if not (seen := reliability(report.results)):
        return
    rate = f"{percent(seen.pass_rate)} ({_interval(seen.pass_rate_interval)})"
    caveat = "A case's trials are not independent, so this holds for these cases only."
    yield "Trials", f"{seen.passed} of {seen.trials} passed, {rate}. {caveat}"
    steady = f"{percent(seen.pass_k)} of {plural(seen.cases, 'case')} ({_interval(seen.pass_k_interval)})"
    yield f"pass^{seen.k}", f"{steady} pass {seen.k} trials out of {seen.k}."
    if seen.unjudged:
        yield "Not evaluated", f"{plural(seen.unjudged, 'trial')}, counted as not passed."
    flaky = [
        f"{one_line(result.title, 80)} ({passes(result)} of {len(result.trials)})"
        for result in report.results
        if is_flaky(result)
    ]
    yield "Flaky", f"{', '.join(capped(flaky)) or 'none'}."


def _tokens(spent: Spending) -> str:
    if spent.uncounted and spent.uncounted == spent.requests:
        return f"unknown, since {plural(spent.requests, 'request')} gave no counts"
    cached = f" ({spent.cached:,} cached)" if spent.cached else ""
    gap = f", of which {spent.uncounted} gave no counts" if spent.uncounted else ""
    return f"{spent.input:,} in{cached} and {spent.output:,} out, in {plural(spent.requests, 'request')}{gap}"


def _cost(spent: Spending) -> str:
    if spent.cost is not None:
        return f"{money(spent.cost)}, at the suite's prices"
    models = ", ".join(capped([one_line(model, 80) for model in spent.unpriced], 3))
    why = f"live.prices has no price for {models}" if spent.unpriced else "token counts are missing"
    return f"unknown{f' (at least {money(spent.known_cost)})' if spent.known_cost else ''}, since {why}"


def _spending_lines(report: Report) -> Iterator[Line]:
    if spent := spent_in("live", report.results):
        yield "Tokens", f"{_tokens(spent)}."
        yield "Cost", f"{_cost(spent)}."
    if replayed := spent_in("replay", report.results):
        yield "Replayed tokens, at no cost", f"{_tokens(replayed)}."
    for name, spread in latency(report.results).items():
        yield (
            f"Latency of a {name}",
            f"median {duration(spread.median)}, 95th percentile {duration(spread.p95)}.",
        )


def figure_lines(report: Report, quote: Callable[[str], str] = str) -> list[str]:
    return [f"{label}: {quote(text)}" for label, text in (*_trial_lines(report), *_spending_lines(report))]


# A sweep as a grid of call by fault.


# A square of the grid says "ok" only if all its cases passed, so here a skip outranks a pass.
_MARKS_WORST_FIRST = (*FAILING, "advice", "skipped")
_SHORT = {
    "timeout_applied": "applied",
    "permission_denied": "denied",
    "unavailable": "unavail.",
    "missing_field": "missing",
}


def _mark(statuses: Sequence[str]) -> str:
    worst = next((status for status in _MARKS_WORST_FIRST if status in statuses), None)
    if worst is None:
        return "ok" if statuses else "-"
    return worst + (f" {statuses.count(worst)}/{len(statuses)}" if len(statuses) > 1 else "")


def _tables(cells: Sequence[SweepCell], quote: Callable[[str], str], style: str) -> Iterator[str]:
    """One for the tools and one for the model, whose faults differ."""
    from tabulate import tabulate

    several = len({cell.suite for cell in cells}) > 1
    for head, part in (
        ("Tool", [c for c in cells if c.call]),
        ("Provider", [c for c in cells if not c.call]),
    ):
        faults = list(dict.fromkeys(cell.fault for cell in part))
        rows: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for cell in part:
            rows[f"{cell.suite}: " * several + (cell.call or "model request")][cell.fault].append(cell.status)
        if table := [[quote(name), *(_mark(row[f]) for f in faults)] for name, row in sorted(rows.items())]:
            yield tabulate(table, [head, *(_SHORT.get(f, f) for f in faults)], style, disable_numparse=True)


def grid_lines(cells: Sequence[SweepCell]) -> Iterator[str]:
    for table in _tables(cells, one_line, "plain"):
        yield from (f"  {line}" for line in table.split("\n"))
        yield ""


def grid_markdown(cells: Sequence[SweepCell]) -> str:
    return "\n\n".join(_tables(cells, markdown_cell, "github"))
