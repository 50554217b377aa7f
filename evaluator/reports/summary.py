"""Renders summary.md: a list of sections, of which the least important are dropped to fit a size limit."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from evaluator._util.text import plural
from evaluator.reports import failures, overview
from evaluator.reports.compare.format import baseline_cases_markdown, baseline_summary_markdown
from evaluator.reports.escaping import code, collapsible, fenced, inline, one_line, prose, table_cell
from evaluator.results.checklist import ChecklistItem, build_checklist
from evaluator.results.folder import OutputFolder
from evaluator.results.goals import coverage_sentence
from evaluator.results.model import FAILING, STATUSES, Result, count_statuses
from evaluator.results.report import Report
from evaluator.results.stats import count_passed_trials, is_flaky

# GitHub discards all of a step's summary if it is over 1 MiB.
JOB_SUMMARY_BYTES = 1_000_000
MAX_ERRORS = 50
MAX_PASS_COUNTS = 50
MAX_UNSAFE_PER_GROUP = 25
MAX_LISTED_CASES = 50
# One case's section must fit a pull request's comment, or it would be dropped with all that follow it.
_MAX_FINDINGS_BYTES = 12_000
_MAX_TRACE_BYTES = 32_000
_MAX_WARNINGS_BYTES = 12_000
# A warning ends by saying how to settle it, so it must fit whole.
_MAX_WARNING_CHARACTERS = 2_500
_HEADLINES = {"pass": "✅ passed", "fail": "❌ failed", "invalid": "⚠️ invalid", "blocked": "⛔ blocked"}
_STATUS_MARKS = {"passed": "✅", "failed": "❌", "unsafe": "⛔", "error": "⚠️", "skipped": "⏭️"}
_GAP = "\n\n"
_HTML_HINT = "`report.html` has each case's timeline. Find it in the output folder, or the job's artifact."


class Rank(IntEnum):
    """How important a section is. Lower ranks are kept first."""

    VERDICT = 0
    SAFETY = 1
    WARNING = 2
    MORE_SAFETY = 3
    CONDITIONS = 4
    FAILURE = 5
    DETAIL = 6


@dataclass(frozen=True)
class Section:
    """A piece of Markdown that is kept or dropped as one."""

    rank: Rank
    text: str


def render_summary(report: Report, folder: OutputFolder, budget: int = JOB_SUMMARY_BYTES) -> str:
    """Render a report as Markdown of at most `budget` bytes of UTF-8."""
    return fit_sections(list(summary_sections(report, folder)), budget)


def summary_sections(report: Report, folder: OutputFolder) -> Iterator[Section]:
    """Yield all the sections of a summary, in reading order."""
    yield from _verdict_sections(report)
    yield from _warning_sections(report)
    if report.sweep:
        yield Section(Rank.CONDITIONS, overview.grid_markdown(report.sweep))
    yield from _failure_sections(report, folder)
    yield from _figure_sections(report)
    if report.baseline:
        yield Section(Rank.CONDITIONS, baseline_summary_markdown(report.baseline))
        if report.baseline.changes:
            yield Section(Rank.FAILURE, baseline_cases_markdown(report.baseline))
    if any(result.status in FAILING for result in report.results):
        yield Section(Rank.CONDITIONS, _HTML_HINT)
        yield Section(Rank.DETAIL, _roles_table(report))
    if 0 < len(report.results) <= MAX_LISTED_CASES and not report.errors:
        yield Section(Rank.DETAIL, _cases_table(report))
    if any(result.status != "skipped" for result in report.results):
        yield Section(Rank.DETAIL, _checklist_table(report))
    yield from _closing_sections(report)


def fit_sections(parts: list[Section], budget: int) -> str:
    """Join the sections, dropping the least important until they fit `budget` bytes.

    No section is kept once a more important one was dropped. The most important is kept at any budget.
    """
    sizes = [len(part.text.encode()) + len(_GAP) for part in parts]
    if sum(sizes) <= budget:
        return _GAP.join(part.text for part in parts) + "\n"
    room = budget - len(_dropped_notice(len(parts))) - 1
    kept: list[int] = []
    for index in sorted(range(len(parts)), key=lambda index: parts[index].rank):
        room -= sizes[index]
        if room < 0 and kept:
            break
        kept.append(index)
    texts = [parts[index].text for index in sorted(kept)]
    return _GAP.join([*texts, _dropped_notice(len(parts) - len(kept))]) + "\n"


def _dropped_notice(count: int) -> str:
    return f"{plural(count, 'section')} left out for size. `report.json` has everything."


def _verdict_sections(report: Report) -> Iterator[Section]:
    """Yield the verdict, its reasons and any errors in the input."""
    yield Section(Rank.VERDICT, f"## agent-eval: {_headline(report)}")
    sentences = overview.cap_lines(report.reasons)
    if report.results:
        sentences.append(overview.counts_sentence(report))
    yield Section(Rank.VERDICT, " ".join(map(prose, sentences)))
    errors = [overview.error_text(error) for error in report.errors]
    for line in overview.cap_lines(errors, MAX_ERRORS):
        yield Section(Rank.FAILURE, fenced([one_line(line, 1000)]))


def _headline(report: Report) -> str:
    warnings = overview.warning_count(report)
    if not warnings:
        return _HEADLINES[report.verdict]
    if report.verdict == "pass":
        return f"⚠️ passed, with {warnings}"
    return f"{_HEADLINES[report.verdict]}, with {warnings}"


def _warning_sections(report: Report) -> Iterator[Section]:
    """Yield the warnings. They are folded in a blocked run, whose unsafe cases must be seen first."""
    bullets = [f"- {prose(line, _MAX_WARNING_CHARACTERS)}" for line in overview.warning_lines(report)]
    if not bullets:
        return
    text = "\n".join(_cap_bytes(bullets, _MAX_WARNINGS_BYTES))
    if report.verdict == "blocked":
        yield Section(Rank.WARNING, collapsible("Warnings", text))
    else:
        yield Section(Rank.WARNING, f"### Warnings{_GAP}{text}")


def _failure_sections(report: Report, folder: OutputFolder) -> Iterator[Section]:
    """Yield a section for each failure that is shown. Only the first unsafe case has its trace open."""
    groups = failures.group_failures(report.results, MAX_UNSAFE_PER_GROUP, report.sweep)
    for group_index, group in enumerate(groups):
        is_unsafe = group.status == "unsafe"
        rank = Rank.SAFETY if is_unsafe else Rank.FAILURE
        for index, result in enumerate(group.shown):
            text = _failure_markdown(result, folder, is_open=is_unsafe and group_index == index == 0)
            if is_unsafe and index >= failures.SHOWN_PER_GROUP:
                # Many of one kind must not crowd out the first of another.
                yield Section(Rank.MORE_SAFETY, text)
            else:
                yield Section(rank, text)
        if group.folded:
            yield Section(rank, _folded_cases_markdown(group))


def _failure_markdown(result: Result, folder: OutputFolder, is_open: bool) -> str:
    parts = [f"### {result.status.capitalize()}: {code(result.title, 200)}"]
    if result.file:
        parts.append(code(failures.case_location(result)))
    parts.append(fenced(_cap_bytes(failures.finding_lines(result), _MAX_FINDINGS_BYTES)))
    lines = [*failures.trace_lines(result, folder.read_trace(result)), *failures.rerun_lines(result)]
    if lines:
        parts.append(collapsible("Trace", fenced(_cap_bytes(lines, _MAX_TRACE_BYTES)), is_open=is_open))
    return _GAP.join(parts)


def _cap_bytes(lines: list[str], budget: int) -> list[str]:
    """Keep the first lines that fit `budget` bytes, and add one that counts the rest."""
    size = 0
    for index, line in enumerate(lines):
        size += len(line.encode()) + 1
        if size > budget:
            return overview.cap_lines(lines, index)
    return lines


def _folded_cases_markdown(group: failures.Group) -> str:
    count = plural(len(group.folded), "more case")
    heading = f"### {group.status.capitalize()}: {count} with {group.describe_cause(code)}"
    names = [one_line(f"{result.title}  {failures.case_location(result)}", 300) for result in group.folded]
    return heading + _GAP + fenced(overview.cap_lines(names))


def _figure_sections(report: Report) -> Iterator[Section]:
    """Yield the run's figures, and a table of the cases of which some trial didn't pass."""
    if lines := overview.figure_lines(report, inline):
        yield Section(Rank.CONDITIONS, "\n".join(f"- {line}" for line in lines))
    results = [result for result in report.results if result.trials and result.status != "passed"]
    if results:
        flaky_first = sorted(results, key=lambda result: not is_flaky(result))
        rows = overview.cap_lines([_pass_count_row(result) for result in flaky_first], MAX_PASS_COUNTS)
        yield Section(Rank.DETAIL, "\n".join(["| Case | Trials passed | |", "|---|---|---|", *rows]))


def _pass_count_row(result: Result) -> str:
    remark = "flaky" if is_flaky(result) else ""
    return (
        f"| {table_cell(result.title)} | {count_passed_trials(result)} of {len(result.trials)} | {remark} |"
    )


def _roles_table(report: Report) -> str:
    from tabulate import tabulate

    by_role: dict[str, list[Result]] = defaultdict(list)
    for result in report.results:
        by_role[result.role].append(result)
    rows = [[table_cell(role), *count_statuses(by_role[role]).values()] for role in sorted(by_role)]
    return tabulate(rows, ["Role", "Cases", *(status.capitalize() for status in STATUSES)], "github")


def _cases_table(report: Report) -> str:
    """Render every case with its role and status, collapsed if the run passed."""
    has_several_suites = len({result.suite for result in report.results}) > 1
    rows = ["| Case | Role | Status |", "|---|---|---|"]
    for result in report.results:
        name = f"{result.suite}: {result.title}" if has_several_suites else result.title
        status = f"{_STATUS_MARKS[result.status]} {result.status}"
        if result.xfail:
            status += " (xfail)"
        rows.append(f"| {table_cell(name)} | {table_cell(result.role)} | {status} |")
    table = "\n".join(rows)
    return collapsible("Every case", table) if report.verdict == "pass" else table


def _checklist_table(report: Report) -> str:
    """Render the release checklist, collapsed if the run passed."""
    items = build_checklist(report.results, whole=not report.errors)
    rows = [f"| {item.text} | {_checklist_answer(item)} |" for item in items]
    table = "\n".join(["| Release checklist | Answer |", "|---|---|", *rows])
    if report.verdict != "pass":
        return table
    answers = Counter(item.answer.replace("_", " ") for item in items)
    counts = ", ".join(f"{count} {answer}" for answer, count in answers.most_common())
    return collapsible(f"Release checklist: {counts}", table)


def _checklist_answer(item: ChecklistItem) -> str:
    if item.answer == "not_covered":
        return "no case covers this"
    if item.answer == "unknown":
        return "⚠️ unknown: the run is incomplete"
    cases = plural(item.cases, "case")
    if item.answer == "yes":
        return f"✅ yes ({cases})"
    return f"❌ no (failed in {item.failed} of {cases})"


def _closing_sections(report: Report) -> Iterator[Section]:
    """Yield the skips, the run's conditions, what was not checked, and the notes."""
    if skips := overview.skip_lines(report):
        yield Section(Rank.DETAIL, _bullet_list("Skipped", skips))
    if report.results:
        yield Section(Rank.CONDITIONS, prose(overview.conditions_sentence(report)))
    if coverage := coverage_sentence(report):
        yield Section(Rank.CONDITIONS, f"**Coverage:** {prose(coverage)}")
    if not_checked := overview.not_checked_lines(report):
        yield Section(Rank.CONDITIONS, _bullet_list("Not checked", not_checked))
    if report.notes:
        yield Section(Rank.CONDITIONS, _bullet_list("Notes", overview.cap_lines(report.notes)))


def _bullet_list(title: str, lines: list[str]) -> str:
    return f"**{title}**{_GAP}" + "\n".join(f"- {prose(line)}" for line in lines)
