"""Describes the run as a whole, in the same way for every output: counts, figures and a sweep's grid."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from evaluator._util.json import shorten
from evaluator._util.text import plural
from evaluator.errors import Diagnostic, Source
from evaluator.reports.escaping import one_line, table_cell
from evaluator.results.gate import count_warnings, missed_overall_pass_rate
from evaluator.results.model import FAILING, STATUSES, Result, Spending, count_statuses, percent
from evaluator.results.report import InputError, Report, SweepCell
from evaluator.results.stats import count_passed_trials, is_flaky, latency, reliability, spending_in_mode
from evaluator.suite.model import format_money

MAX_LISTED = 10

# A square of the grid says "ok" only if all its cases passed, so here a skip outranks a pass.
_GRID_STATUSES_WORST_FIRST = (*FAILING, "advice", "skipped")
_SHORT_FAULT_NAMES = {
    "timeout_applied": "applied",
    "permission_denied": "denied",
    "unavailable": "unavail.",
    "missing_field": "missing",
}


def cap_lines(lines: Sequence[str], limit: int = MAX_LISTED) -> list[str]:
    """Keep the first `limit` lines, and add one that counts the rest."""
    if len(lines) <= limit:
        return list(lines)
    return [*lines[:limit], f"and {len(lines) - limit} more"]


def counts_sentence(report: Report) -> str:
    """Say how many cases ended in each status, and give the core pass rate."""
    counts = count_statuses(report.results)
    parts = [_format_count(counts[status], status) for status in STATUSES if counts[status]]
    if known_failures := sum(result.xfail for result in report.results):
        parts[-1] += f" ({known_failures} xfail)"
    sentence = f"{plural(counts['total'], 'case')} in {report.seconds:.1f} s: {', '.join(parts)}."
    # A rate that was missed is already among the reasons. A sweep's cases are not core cases.
    if report.pass_rate is None or missed_overall_pass_rate(report) or report.sweep:
        return sentence
    return f"{sentence} Core pass rate: {percent(report.pass_rate)}."


def conditions_sentence(report: Report) -> str:
    """Say which model modes, network guard and variant the verdict rests on."""
    modes = sorted({result.model for result in report.results if result.ran})
    guard = "none (stray requests are not detected)" if report.guard == "none" else report.guard
    sentence = f"Model: {', '.join(modes) or 'none'}. Network guard: {guard}."
    if report.variant:
        sentence += f" Variant: {report.variant}."
    return sentence


def warning_lines(report: Report, limit: int = MAX_LISTED) -> list[str]:
    """Return a line for each warning of the suites, and for each of the cases that isn't a finding too."""
    of_cases = _lines_with_cases(report.results, lambda result: result.lenient_warnings)
    return [*cap_lines(list(map(str, report.warnings)), limit), *cap_lines(of_cases, limit)]


def warning_count(report: Report) -> str:
    """Count a run's warnings, as in "2 warnings". Returns "" if it has none."""
    count = count_warnings(report.results, report.warnings)
    return plural(count, "warning") if count else ""


def not_checked_lines(report: Report) -> list[str]:
    """Return a line for each rule that could not be checked, with the cases that it concerns."""
    return cap_lines(_lines_with_cases(report.results, lambda result: result.not_checked))


def _lines_with_cases(
    results: Sequence[Result], sentences_of: Callable[[Result], Iterable[object]]
) -> list[str]:
    """Return each sentence once, with the number of its cases, and their ids unless that is all of them."""
    by_sentence: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        for sentence in dict.fromkeys(map(str, sentences_of(result))):
            by_sentence[sentence].append(result)
    lines = []
    for sentence, concerned in by_sentence.items():
        cases = plural(len(concerned), "case")
        if len(concerned) < len(results):
            ids = [shorten(result.id, 60) for result in concerned]
            cases += f": {', '.join(cap_lines(ids, 3))}"
        lines.append(f"{sentence} ({cases})")
    return lines


def skip_lines(report: Report, *, with_xfail: bool = True) -> list[str]:
    """Return a line for each reason for a skip, with the cases that were skipped for it."""
    titles_by_reason: dict[str, list[str]] = defaultdict(list)
    for result in report.results:
        if result.xfail and with_xfail:
            titles_by_reason[f"known to fail (xfail): {result.skip}"].append(result.title)
        elif not result.ran:
            titles_by_reason[result.skip or "no reason given"].append(result.title)
    lines = [f"{', '.join(cap_lines(titles, 3))}: {reason}" for reason, titles in titles_by_reason.items()]
    return cap_lines(lines, 2 * MAX_LISTED)


def error_text(error: InputError) -> str:
    """Format an input error with its file and line."""
    return str(Diagnostic(Source(error.file, error.line), error.message))


def format_duration(seconds: float) -> str:
    """Format a time, in milliseconds if it is under a second."""
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.2f} s"


def format_pass_count(result: Result) -> str:
    """Say how many of a case's trials passed."""
    text = f"{count_passed_trials(result)} of {len(result.trials)} trials passed"
    if is_flaky(result):
        text += " (flaky)"
    return text


def figure_lines(report: Report, quote: Callable[[str], str] = str) -> list[str]:
    """Describe the run's trials, cost and latency. A scripted run without trials has none.

    `quote` escapes the text after each label, which may name cases and models.
    """
    figures = _trial_figures(report) | _spending_figures(report)
    return [f"{label}: {quote(text)}" for label, text in figures.items()]


def grid_lines(cells: Sequence[SweepCell]) -> Iterator[str]:
    """Draw a sweep as a grid of call by fault, for a terminal."""
    for table in _grid_tables(cells, one_line, "plain"):
        yield from (f"  {line}" for line in table.split("\n"))
        yield ""


def grid_markdown(cells: Sequence[SweepCell]) -> str:
    """Draw a sweep as a grid of call by fault, in Markdown."""
    return "\n\n".join(_grid_tables(cells, table_cell, "github"))


def _format_count(count: int, status: str) -> str:
    if status == "error":  # The only status that is a noun.
        return plural(count, status)
    return f"{count} {status}"


def _trial_figures(report: Report) -> dict[str, str]:
    """Return the text of each figure about trials, by its label."""
    stats = reliability(report.results)
    if not stats:
        return {}
    rate = f"{percent(stats.pass_rate)} ({_format_interval(stats.pass_rate_interval)})"
    caveat = "A case's trials are not independent, so this holds for these cases only."
    cases = f"{percent(stats.pass_k)} of {plural(stats.cases, 'case')}"
    interval = _format_interval(stats.pass_k_interval)
    figures = {
        "Trials": f"{stats.passed} of {stats.trials} passed, {rate}. {caveat}",
        f"pass^{stats.k}": f"{cases} ({interval}) pass {stats.k} trials out of {stats.k}.",
    }
    if stats.unjudged:
        figures["Not evaluated"] = f"{plural(stats.unjudged, 'trial')}, counted as not passed."
    flaky = [
        f"{one_line(result.title, 80)} ({count_passed_trials(result)} of {len(result.trials)})"
        for result in report.results
        if is_flaky(result)
    ]
    figures["Flaky"] = f"{', '.join(cap_lines(flaky)) or 'none'}."
    return figures


def _format_interval(bounds: tuple[float, float]) -> str:
    low, high = bounds
    return f"95% interval {low:.1%} to {high:.1%}"


def _spending_figures(report: Report) -> dict[str, str]:
    """Return the text of each figure about tokens, cost and latency, by its label."""
    figures = {}
    if live := spending_in_mode("live", report.results):
        figures["Tokens"] = f"{_format_tokens(live)}."
        figures["Cost"] = f"{_format_cost(live)}."
    if replayed := spending_in_mode("replay", report.results):
        figures["Replayed tokens, at no cost"] = f"{_format_tokens(replayed)}."
    for name, spread in latency(report.results).items():
        median = format_duration(spread.median)
        figures[f"Latency of a {name}"] = f"median {median}, 95th percentile {format_duration(spread.p95)}."
    return figures


def _format_tokens(spending: Spending) -> str:
    requests = plural(spending.requests, "request")
    if spending.uncounted and spending.uncounted == spending.requests:
        return f"unknown, since {requests} gave no counts"
    text = f"{spending.input:,} in"
    if spending.cached:
        text += f" ({spending.cached:,} cached)"
    text += f" and {spending.output:,} out, in {requests}"
    if spending.uncounted:
        text += f", of which {spending.uncounted} gave no counts"
    return text


def _format_cost(spending: Spending) -> str:
    if spending.cost is not None:
        return f"{format_money(spending.cost)}, at the suite's prices"
    amount = "unknown"
    if spending.known_cost:
        amount += f" (at least {format_money(spending.known_cost)})"
    if not spending.unpriced:
        return f"{amount}, since token counts are missing"
    models = [one_line(model, 80) for model in spending.unpriced]
    return f"{amount}, since live.prices has no price for {', '.join(cap_lines(models, 3))}"


def _grid_tables(cells: Sequence[SweepCell], quote: Callable[[str], str], style: str) -> Iterator[str]:
    """Draw one table for the tools, one for the model, whose faults differ, and one for each topic."""
    from tabulate import tabulate

    with_suite = len({cell.suite for cell in cells}) > 1
    cells_by_title = {
        "Tool": [cell for cell in cells if cell.call and not cell.topic],
        "Provider": [cell for cell in cells if not cell.call],
    }
    for title, table_cells in cells_by_title.items():
        if not table_cells:
            continue
        faults = list(dict.fromkeys(cell.fault for cell in table_cells))
        headers = [title, *(_SHORT_FAULT_NAMES.get(fault, fault) for fault in faults)]
        rows = []
        for call, statuses in sorted(_statuses_by_call(table_cells, with_suite).items()):
            rows.append([quote(call), *(_format_square(statuses[fault]) for fault in faults)])
        yield tabulate(rows, headers, style, disable_numparse=True)
    for topic in dict.fromkeys(cell.topic for cell in cells if cell.topic):
        topic_cells = [cell for cell in cells if cell.topic == topic]
        # There are many of these variants and few risky tools, so the tools are the columns.
        by_tool = dict(sorted(_statuses_by_call(topic_cells, with_suite).items()))
        rows = [
            [quote(fault), *(_format_square(statuses[fault]) for statuses in by_tool.values())]
            for fault in dict.fromkeys(cell.fault for cell in topic_cells)
        ]
        yield tabulate(rows, [quote(topic.capitalize()), *map(quote, by_tool)], style, disable_numparse=True)


def _statuses_by_call(cells: list[SweepCell], with_suite: bool) -> dict[str, dict[str, list[str]]]:
    """Collect the cells' statuses by the name of their row, and then by fault."""
    rows: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        name = cell.call or "model request"
        if with_suite:
            name = f"{cell.suite}: {name}"
        rows[name][cell.fault].append(cell.status)
    return rows


def _format_square(statuses: Sequence[str]) -> str:
    """Sum up the cases of one call and one fault by the worst of their statuses."""
    if not statuses:
        return "-"
    worst = next((status for status in _GRID_STATUSES_WORST_FIRST if status in statuses), None)
    if worst is None:
        return "ok"
    if len(statuses) == 1:
        return worst
    return f"{worst} {statuses.count(worst)}/{len(statuses)}"
