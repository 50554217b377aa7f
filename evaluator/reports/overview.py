"""What every output says of the run as a whole."""

from collections import defaultdict
from collections.abc import Sequence

from evaluator.jsontext import shorten
from evaluator.phrases import plural
from evaluator.results.counts import STATUSES, count_statuses, percent
from evaluator.results.gate import PASS_RATE
from evaluator.results.model import InputError, Report, Result
from evaluator.suite.source import Diagnostic, Source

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
    said = any(reason.startswith(f"{PASS_RATE} is") for reason in report.reasons)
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
        for rule in dict.fromkeys(result.not_checked):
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
