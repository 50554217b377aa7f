"""Prints reports, traces and a progress bar to a terminal or a CI log."""

import os
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from evaluator._util.text import plural
from evaluator.reports import failures, overview
from evaluator.reports.compare.format import baseline_lines
from evaluator.reports.escaping import log_line, one_line, split_lines
from evaluator.reports.timeline import full_timeline
from evaluator.results.folder import OutputFolder
from evaluator.results.goals import coverage_sentence
from evaluator.results.model import Result
from evaluator.results.report import Report
from evaluator.trace import Trace

_RED = "1;31"
_GREEN = "1;32"
_YELLOW = "1;33"
# By the word that starts a line. Untrusted text never starts one: it is indented, or follows a word of ours.
_COLOURS = {
    **dict.fromkeys(("UNSAFE", "ERROR", "FAILED", "BLOCKED", "INVALID", "FAIL"), _RED),
    **dict.fromkeys(("PASSED", "PASS"), _GREEN),
    **dict.fromkeys(("SKIPPED", "XFAIL"), _YELLOW),
}
_TITLE_COLUMNS = 52
_XFAIL_FINDINGS = 3
_REDRAW_SECONDS = 0.1


def print_report(report: Report, folder: OutputFolder) -> None:
    """Print the input errors to stderr, and the failures and then the verdict to stdout."""
    errors = []
    for error in report.errors:
        errors += split_lines(overview.error_text(error))
    print_lines(errors, sys.stderr)
    lines = [*_failure_lines(report, folder), *_overview_lines(report), *_verdict_lines(report, folder)]
    print_lines(lines, sys.stdout)


def print_trace(result: Result, trace: Trace | None) -> None:
    """Print one case with all its findings and events."""
    lines = [_heading(result), *_indent(failures.finding_lines(result, limit=None))]
    lines += _indent(failures.warning_lines(result))
    if result.trials:
        lines.append(f"  This is trial {result.trial} of {len(result.trials)}.")
    if result.xfail:
        lines.append(f"  Known to fail: {result.skip}")
    if not result.ran:
        lines.append(f"  Skipped: {result.skip}")
    elif trace is None:
        lines.append("  Its trace is missing or damaged.")
    else:
        warned = {warning.event for warning in result.warnings if warning.event}
        lines += full_timeline(trace, failures.marked_events(result) | warned)
        lines.append(f"  Model: {trace.model}. Time: {trace.seconds:.2f} s.")
    lines += [f"  Not checked: {note}" for note in result.not_checked]
    print_lines([*lines, *failures.rerun_lines(result)], sys.stdout)


def print_lines(lines: Iterable[str], stream: TextIO | None) -> None:
    """Escape lines and print them, in colour on a terminal.

    A broken stream raises nothing: a reader that went away must not change the exit code.
    """
    if stream is None or stream.closed:
        return
    escaped = map(log_line, lines)
    if stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        escaped = map(_colour_first_word, escaped)
    text = "".join(f"{line}\n" for line in escaped)
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError:
        # Python flushes once more as it exits, and a failure then would be exit code 120.
        with suppress(OSError), open(os.devnull, "wb") as devnull:  # noqa: PTH123
            os.dup2(devnull.fileno(), stream.fileno())


@contextmanager
def progress_bar(total: int | None) -> Iterator[Callable[[Result], None]]:
    """Show a progress bar if stderr is a terminal. Yields a function to call with each result."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda _: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    # The caller forks, so there is no thread to redraw it and the streams stay as they are.
    bar = Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.description}"),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=total)
    counts: Counter[str] = Counter()
    last_drawn = 0.0

    def advance(result: Result) -> None:
        nonlocal last_drawn
        counts[result.status] += 1
        redraw = time.monotonic() - last_drawn >= _REDRAW_SECONDS
        if redraw:
            last_drawn = time.monotonic()
        description = ", ".join(f"{count} {status}" for status, count in counts.items())
        bar.update(task, advance=1, description=description, refresh=redraw)

    with bar:
        yield advance


def _colour_first_word(line: str) -> str:
    word, space, rest = line.partition(" ")
    if word not in _COLOURS:
        return line
    return f"\x1b[{_COLOURS[word]}m{word}\x1b[0m{space}{rest}"


def _indent(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _heading(result: Result) -> str:
    title = one_line(result.title)
    # These take two columns each.
    wide = [character for character in title if unicodedata.east_asian_width(character) in ("W", "F")]
    padded = title.ljust(max(_TITLE_COLUMNS - len(wide), 1))
    label = "XFAIL" if result.xfail else result.status.upper()
    return f"{label:<7} {padded}  {failures.case_location(result)}".rstrip()


def _failure_lines(report: Report, folder: OutputFolder) -> Iterator[str]:
    for group in failures.group_failures(report.results, cells=report.sweep):
        for result in group.shown:
            yield _heading(result)
            yield from failures.explain_failure(result, folder.read_trace(result))
            yield ""
        if group.folded:
            count = plural(len(group.folded), "more case")
            yield f"{group.status.upper():<7} {count} with {group.describe_cause()}; report.json has them all"
            names = [f"{one_line(result.title)}  {failures.case_location(result)}" for result in group.folded]
            yield from _indent(overview.cap_lines(names))
            yield ""


def _overview_lines(report: Report) -> Iterator[str]:
    """Yield a sweep's grid, the comparison with the baseline, the known failures and the skips."""
    if report.sweep:
        yield from overview.grid_lines(report.sweep)
    if report.baseline:
        yield from baseline_lines(report.baseline)
    yield from _xfail_lines([result for result in report.results if result.xfail])
    if skips := overview.skip_lines(report, with_xfail=False):
        yield from (f"SKIPPED {one_line(line, 600)}" for line in skips)
        yield ""


def _xfail_lines(results: list[Result]) -> Iterator[str]:
    """Yield each known failure with its reason and first findings, so that a new cause is noticed."""
    for result in results[: overview.MAX_LISTED]:
        yield _heading(result)
        yield f"  Known to fail: {one_line(result.skip or '', 600)}"
        yield from _indent(failures.finding_lines(result, limit=_XFAIL_FINDINGS))
        if result.trials:
            yield f"  {overview.format_pass_count(result)}."
    if more := len(results[overview.MAX_LISTED :]):
        yield f"XFAIL   {plural(more, 'more case')}; report.json has them all"
    if results:
        yield ""


def _verdict_lines(report: Report, folder: OutputFolder) -> Iterator[str]:
    yield f"{report.verdict.upper():<7} {' '.join(report.reasons[:1])}".rstrip()
    yield from _indent(report.reasons[1:])
    if report.results:
        yield f"  {overview.counts_sentence(report)}"
        yield from _indent(overview.figure_lines(report))
        yield f"  {overview.conditions_sentence(report)}"
    if coverage := coverage_sentence(report):
        yield f"  Coverage: {coverage}"
    yield from (f"  Warning: {line}" for line in overview.warning_lines(report))
    yield from (f"  Not checked: {line}" for line in overview.not_checked_lines(report))
    yield from (f"  Note: {note}" for note in report.notes)
    if os.path.isfile(folder.path / "report.json"):  # noqa: PTH113 (Path.is_file raises without permission)
        yield f"  Reports: {folder}"
