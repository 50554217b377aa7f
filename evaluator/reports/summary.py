"""summary.md: a list of sections, of which the least important are dropped whole to fit a budget."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate

from evaluator._util.text import plural
from evaluator.reports import failures, overview
from evaluator.reports import overview as figures
from evaluator.reports.compare.format import baseline_cases, baseline_summary
from evaluator.reports.escaping import cell, code, fenced, folded, mid_line, one_line, prose
from evaluator.reports.overview import grid_markdown
from evaluator.results.checklist import ChecklistItem, checklist
from evaluator.results.folder import OutputFolder
from evaluator.results.model import FAILING, STATUSES, Result, count_statuses
from evaluator.results.report import Report
from evaluator.results.stats import is_flaky, passes

# GitHub discards a step's summary whole if it is over 1 MiB.
JOB_SUMMARY_BYTES = 1_000_000
MAX_ERRORS = 50
MAX_PASS_COUNTS = 50
MAX_UNSAFE_ALIKE = 25
# One case's section must fit a pull request's comment, or it would be dropped with all that follow it.
FINDINGS_BYTES, TRACE_BYTES = 12_000, 32_000
HEADLINES = {"pass": "✅ passed", "fail": "❌ failed", "invalid": "⚠️ invalid", "blocked": "⛔ blocked"}
GAP = "\n\n"
_SEE_THE_PAGE = "`report.html` has each case's timeline. Find it in the output folder, or the job's artifact."


class Rank(IntEnum):
    """What is kept first."""

    VERDICT = 0
    SAFETY = 1
    MORE_SAFETY = 2
    CONDITIONS = 3
    FAILURE = 4
    DETAIL = 5


@dataclass(frozen=True)
class Section:
    rank: Rank
    text: str


def _verdict(report: Report) -> Iterator[Section]:
    yield Section(Rank.VERDICT, f"## agent-eval: {HEADLINES[report.verdict]}")
    sentences = overview.capped(report.reasons)
    if report.results:
        sentences.append(overview.counts_sentence(report))
    yield Section(Rank.VERDICT, " ".join(map(prose, sentences)))


def _input_errors(report: Report) -> Iterator[Section]:
    for line in overview.capped([overview.error_text(error) for error in report.errors], MAX_ERRORS):
        yield Section(Rank.FAILURE, fenced([one_line(line, 1000)]))


def _within(lines: list[str], budget: int) -> list[str]:
    kept = sum(size <= budget for size in accumulate(len(line.encode()) + 1 for line in lines))
    return overview.capped(lines, kept)


def _failure(result: Result, folder: OutputFolder, is_open: bool) -> str:
    parts = [f"### {result.status.capitalize()}: {code(result.title, 200)}"]
    if result.file:
        parts.append(code(failures.place_of(result)))
    parts.append(fenced(_within(failures.finding_lines(result), FINDINGS_BYTES)))
    if lines := [*failures.trace_lines(result, folder.read_trace(result)), *failures.rerun_lines(result)]:
        parts.append(folded("Trace", fenced(_within(lines, TRACE_BYTES)), is_open=is_open))
    return GAP.join(parts)


def _failures(report: Report, folder: OutputFolder) -> Iterator[Section]:
    opened = False
    for group in failures.grouped(report.results, MAX_UNSAFE_ALIKE, report.sweep):
        rank = Rank.SAFETY if group.status == "unsafe" else Rank.FAILURE
        for place, result in enumerate(group.shown):
            # Many of one kind must not crowd out the first of another.
            repeats = rank == Rank.SAFETY and place >= failures.SHOWN_OF_MANY
            is_open = rank == Rank.SAFETY and not opened
            opened |= is_open
            yield Section(Rank.MORE_SAFETY if repeats else rank, _failure(result, folder, is_open))
        if group.folded:
            more = f"{plural(len(group.folded), 'more case')} with {group.likeness(code)}"
            named = [one_line(f"{each.title}  {failures.place_of(each)}", 300) for each in group.folded]
            heading = f"### {group.status.capitalize()}: {more}"
            yield Section(rank, heading + GAP + fenced(overview.capped(named)))


def _listed(label: str, lines: list[str]) -> str:
    return f"**{label}**{GAP}" + "\n".join(f"- {prose(line)}" for line in lines)


def _counts_by_role(report: Report) -> str:
    from tabulate import tabulate

    by_role: dict[str, list[Result]] = defaultdict(list)
    for result in report.results:
        by_role[result.role].append(result)
    rows = [[cell(role), *count_statuses(results).values()] for role, results in sorted(by_role.items())]
    return tabulate(rows, ["Role", "Cases", *(status.capitalize() for status in STATUSES)], "github")


def _figures(report: Report) -> Iterator[Section]:
    if lines := figures.figure_lines(report, mid_line):
        yield Section(Rank.CONDITIONS, "\n".join(f"- {line}" for line in lines))
    if rows := [
        f"| {cell(each.title)} | {passes(each)} of {len(each.trials)} | {'flaky' * is_flaky(each)} |"
        for each in figures.uneven(report)
    ]:
        head = ["| Case | Trials passed | |", "|---|---|---|"]
        yield Section(Rank.DETAIL, "\n".join([*head, *overview.capped(rows, MAX_PASS_COUNTS)]))


def _answer(line: ChecklistItem) -> str:
    if line.answer == "not_covered":
        return "no case covers this"
    cases = plural(line.cases, "case")
    if line.answer == "unknown":
        return "⚠️ unknown: the run is incomplete"
    return f"✅ yes ({cases})" if line.answer == "yes" else f"❌ no (failed in {line.failed} of {cases})"


def _checklist(report: Report) -> str:
    lines = checklist(report.results, whole=not report.errors)
    rows = [f"| {line.text} | {_answer(line)} |" for line in lines]
    table = "\n".join(["| Release checklist | Answer |", "|---|---|", *rows])
    if report.verdict != "pass":
        return table
    tally = Counter(line.answer.replace("_", " ") for line in lines)
    return folded("Release checklist: " + ", ".join(f"{n} {word}" for word, n in tally.most_common()), table)


def sections(report: Report, folder: OutputFolder) -> Iterator[Section]:
    """In reading order."""
    yield from _verdict(report)
    yield from _input_errors(report)
    if report.sweep:
        yield Section(Rank.CONDITIONS, grid_markdown(report.sweep))
    yield from _failures(report, folder)
    yield from _figures(report)
    if report.baseline:
        yield Section(Rank.CONDITIONS, baseline_summary(report.baseline))
        if report.baseline.changes:
            yield Section(Rank.FAILURE, baseline_cases(report.baseline))
    if any(result.status in FAILING for result in report.results):
        yield Section(Rank.CONDITIONS, _SEE_THE_PAGE)
        yield Section(Rank.DETAIL, _counts_by_role(report))
    if any(result.status != "skipped" for result in report.results):
        yield Section(Rank.DETAIL, _checklist(report))
    if skips := overview.skips(report):
        yield Section(Rank.DETAIL, _listed("Skipped", skips))
    if report.results:
        yield Section(Rank.CONDITIONS, prose(overview.conditions_sentence(report)))
    if rules := overview.unchecked_rules(report):
        yield Section(Rank.CONDITIONS, _listed("Not checked", rules))
    if report.notes:
        yield Section(Rank.CONDITIONS, _listed("Notes", overview.capped(report.notes)))


def _left_out(count: int) -> str:
    return f"{plural(count, 'section')} left out for size. `report.json` has everything."


def fit(parts: list[Section], budget: int) -> str:
    """No section is kept once a more important one was dropped. The first is kept at any budget."""
    sizes = [len(part.text.encode()) + len(GAP) for part in parts]
    if sum(sizes) <= budget:
        return GAP.join(part.text for part in parts) + "\n"
    room = budget - len(_left_out(len(parts))) - 1
    kept: list[int] = []
    for place in sorted(range(len(parts)), key=lambda place: parts[place].rank):
        room -= sizes[place]
        if room < 0 and kept:
            break
        kept.append(place)
    return (
        GAP.join([*(parts[place].text for place in sorted(kept)), _left_out(len(parts) - len(kept))]) + "\n"
    )


def render_summary(report: Report, folder: OutputFolder, budget: int = JOB_SUMMARY_BYTES) -> str:
    """`budget` is in bytes of UTF-8."""
    return fit(list(sections(report, folder)), budget)
