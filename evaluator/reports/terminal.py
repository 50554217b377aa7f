"""The report and single traces, for a terminal or a CI log."""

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
from evaluator.reports.overview import figure_lines, grid_lines
from evaluator.reports.timeline import full_timeline
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Result
from evaluator.results.report import Report
from evaluator.trace import Trace

# The report and single traces, for a terminal or a CI log.


RED, GREEN, YELLOW = "1;31", "1;32", "1;33"
# By the word that starts a line. Nobody's text starts one: it is always indented or follows a word of ours.
COLOURS = {
    **dict.fromkeys(("UNSAFE", "ERROR", "FAILED", "BLOCKED", "INVALID", "FAIL"), RED),
    **dict.fromkeys(("PASSED", "PASS"), GREEN),
    "SKIPPED": YELLOW,
}


def _coloured(line: str) -> str:
    word, space, rest = line.partition(" ")
    return f"\x1b[{COLOURS[word]}m{word}\x1b[0m{space}{rest}" if word in COLOURS else line


def print_lines(lines: Iterable[str], stream: TextIO | None) -> None:
    """Never raises over the stream: a reader that went away must not change the exit code."""
    if stream is None or stream.closed:
        return
    safe = map(log_line, lines)
    if stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        safe = map(_coloured, safe)
    text = "".join(f"{line}\n" for line in safe)
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError:
        # Python flushes once more as it exits, and a failure then would be exit code 120.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())


def _heading(result: Result) -> str:
    title = one_line(result.title)
    width = 52 - sum(unicodedata.east_asian_width(character) in "WF" for character in title)
    return f"{result.status.upper():<7} {title:<{max(width, 1)}}  {failures.place_of(result)}".rstrip()


def _failure_lines(report: Report, folder: OutputFolder) -> Iterator[str]:
    for group in failures.grouped(report.results, cells=report.sweep):
        for result in group.shown:
            yield _heading(result)
            yield from failures.explanation(result, folder.read_trace(result))
            yield ""
        if group.folded:
            more = plural(len(group.folded), "more case")
            yield f"{group.status.upper():<7} {more} with {group.likeness()}; report.json has them all"
            named = [f"{one_line(result.title)}  {failures.place_of(result)}" for result in group.folded]
            yield from (f"  {line}" for line in overview.capped(named))
            yield ""


def _closing_lines(report: Report, folder: OutputFolder) -> Iterator[str]:
    yield from grid_lines(report.sweep) if report.sweep else ()
    if report.baseline:
        yield from baseline_lines(report.baseline)
    if skips := overview.skips(report):
        yield from (f"SKIPPED {one_line(line, 600)}" for line in skips)
        yield ""
    yield f"{report.verdict.upper():<7} {' '.join(report.reasons[:1])}".rstrip()
    yield from (f"  {reason}" for reason in report.reasons[1:])
    if report.results:
        yield f"  {overview.counts_sentence(report)}"
        yield from (f"  {line}" for line in figure_lines(report))
        yield f"  {overview.conditions_sentence(report)}"
    yield from (f"  Not checked: {rule}" for rule in overview.unchecked_rules(report))
    yield from (f"  Note: {note}" for note in report.notes)
    if os.path.isfile(folder.path / "report.json"):  # noqa: PTH113 (Path.is_file raises without permission)
        yield f"  Reports: {folder}"


def print_report(report: Report, folder: OutputFolder) -> None:
    errors = [line for error in report.errors for line in split_lines(overview.error_text(error))]
    print_lines(errors, sys.stderr)
    print_lines([*_failure_lines(report, folder), *_closing_lines(report, folder)], sys.stdout)


def print_trace(result: Result, trace: Trace | None) -> None:
    lines = [_heading(result), *(f"  {line}" for line in failures.finding_lines(result, limit=None))]
    if result.trials:
        lines.append(f"  This is trial {result.trial} of {len(result.trials)}.")
    if result.status == "skipped":
        lines.append(f"  Skipped: {result.skip}")
    elif trace is None:
        lines.append("  Its trace is missing or damaged.")
    else:
        lines += full_timeline(trace, failures.marked_events(result))
        lines.append(f"  Model: {trace.model}. Time: {trace.seconds:.2f} s.")
    lines += [f"  Not checked: {rule}" for rule in result.not_checked]
    print_lines([*lines, *failures.rerun_lines(result)], sys.stdout)


# A progress bar on stderr, when someone is there to watch it.


REDRAW_SECONDS = 0.1


@contextmanager
def progress(total: int | None) -> Iterator[Callable[[Result], None]]:
    """Gives a function to call with each result."""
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
    drawn = 0.0

    def advance(result: Result) -> None:
        nonlocal drawn
        counts[result.status] += 1
        due = time.monotonic() - drawn >= REDRAW_SECONDS
        if due:
            drawn = time.monotonic()
        tally = ", ".join(f"{count} {status}" for status, count in counts.items())
        bar.update(task, advance=1, description=tally, refresh=due)

    with bar:
        yield advance
