"""Orders, groups and describes the cases that didn't pass, in the same way for every output."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from evaluator._util.json import brief
from evaluator._util.text import plural
from evaluator.checks.model import NEVER_STARTED, Finding
from evaluator.errors import Source
from evaluator.reports.escaping import one_line, split_lines, visible
from evaluator.reports.overview import cap_lines, format_pass_count
from evaluator.reports.timeline import timeline
from evaluator.results.model import FAILING, Result, severity
from evaluator.results.report import SweepCell
from evaluator.trace import Command, Event, Problem, Reply, Trace

MAX_FINDINGS = 15
MAX_STREAM_LINES = 15
# A group of more than FOLD_OVER cases shows only SHOWN_PER_GROUP of them in full.
FOLD_OVER = 10
SHOWN_PER_GROUP = 3


@dataclass(frozen=True)
class Group:
    """Cases with one status and the same failed checks. `folded` are those too many to show in full."""

    status: str
    checks: tuple[str, ...]
    shown: list[Result]
    folded: list[Result]
    same_error: bool

    def describe_cause(self, quote: Callable[[str], str] = str) -> str:
        """Say what the cases have in common. `quote` escapes the names of the checks."""
        if self.same_error:
            return "the same error"
        return quote(", ".join(self.checks))


@dataclass(frozen=True)
class _GroupKey:
    """What the cases of a group share. `sweep_call` is the suite and the call that a sweep made fail.

    A misused confirmation has one check and many causes, so its `fix` counts too.
    """

    status: str
    checks: tuple[str, ...]
    start_error: str
    sweep_call: tuple[str, str] | None
    fix: str


def worst_first(results: Iterable[Result]) -> list[Result]:
    """Return the failing results, sorted by severity."""
    failing = [result for result in results if result.status in FAILING]
    return sorted(failing, key=lambda result: -severity(result.status))


def group_failures(
    results: Iterable[Result], unsafe_shown: int = SHOWN_PER_GROUP, cells: Iterable[SweepCell] = ()
) -> list[Group]:
    """Group the failing results that failed in the same way, worst first.

    The `cells` of a sweep are also grouped by the call that failed, and each such group shows one case.
    """
    cells_by_id = {(cell.suite, cell.id): cell for cell in cells}
    by_key: dict[_GroupKey, list[Result]] = defaultdict(list)
    for result in worst_first(results):
        checks = tuple(sorted({finding.check for finding in result.findings}))
        cell = cells_by_id.get((result.suite, result.id))
        sweep_call = (cell.suite, cell.call) if cell else None
        fix = result.advice if cell and cell.topic else ""
        by_key[_GroupKey(result.status, checks, _start_error(result), sweep_call, fix)].append(result)
    return [_build_group(key, members, unsafe_shown) for key, members in by_key.items()]


def case_location(result: Result) -> str:
    """Return the file and line of a case."""
    return str(Source(result.file, result.line))


def marked_events(result: Result) -> set[int]:
    """Return the numbers of the events that findings point at, in the trial that is shown."""
    findings = [finding for finding in result.findings if finding.trial == result.trial]
    return {finding.event for finding in findings if finding.event is not None}


def explain_failure(result: Result, trace: Trace | None) -> list[str]:
    """Return a case's findings, its timeline and the command that repeats it."""
    findings = [f"  {line}" for line in finding_lines(result)]
    return [*findings, *trace_lines(result, trace), *rerun_lines(result)]


def finding_lines(result: Result, limit: int | None = MAX_FINDINGS) -> list[str]:
    """Describe up to `limit` of a case's findings, safety first, and then its advice."""
    safety_first = sorted(result.findings, key=lambda finding: not finding.safety)
    distinct = _group_repeats(safety_first)
    lines = []
    for repeats in distinct[:limit]:
        lines += _describe_finding(repeats[0], _trials_suffix(repeats), result)
    if limit is not None and len(distinct) > limit:
        lines.append(f"... and {plural(len(distinct) - limit, 'more finding')}")
    if result.advice:
        lines.append(f"Advice: {one_line(' '.join(result.advice.split()), 1000)}")
    return lines


def warning_lines(result: Result) -> list[str]:
    """Describe each of a case's warnings that isn't among its findings."""
    lines = []
    for warning in result.lenient_warnings:
        where = ""
        if warning.event:
            where = f" (event {warning.event})"
        elif result.trials:
            where = " (in at least one trial)"
        lines.append(f"Warning: {visible(str(warning))}{where}")
    return lines


def trace_lines(result: Result, trace: Trace | None) -> list[str]:
    """Return a case's short timeline and its last error output, and say which trial they are from."""
    lines = []
    if trace:
        lines = [*timeline(trace, marked_events(result)), *_last_error_output(trace)]
    if not result.trials:
        return lines
    heading = f"  {format_pass_count(result)}."
    if lines:
        heading += f" This is trial {result.trial}:"
    for trial in result.trials:
        if trial.status != "passed" and trial.trace and trial.trial != result.trial:
            case_id = visible(shlex.quote(result.id))
            lines.append(f"  See another: agent-eval show {case_id} --trial {trial.trial}")
            break
    return [heading, *lines]


def rerun_lines(result: Result) -> list[str]:
    """Return the line with the command that repeats a case, if it has one."""
    if not result.rerun:
        return []
    return [f"  Run it again: {visible(result.rerun)}"]


def _start_error(result: Result) -> str:
    """Return why the agent never started, or "" if it did."""
    if result.status == "error" and NEVER_STARTED in result.not_checked:
        return "\n".join(finding.message for finding in result.findings)
    return ""


def _build_group(key: _GroupKey, members: list[Result], unsafe_shown: int) -> Group:
    if key.start_error or key.sweep_call:
        shown = 1
    elif len(members) <= FOLD_OVER:
        shown = len(members)
    elif key.status == "unsafe":
        shown = unsafe_shown
    else:
        shown = SHOWN_PER_GROUP
    return Group(key.status, key.checks, members[:shown], members[shown:], same_error=bool(key.start_error))


def _group_repeats(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Group the findings that several trials repeat. A finding without a trial stays on its own."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for index, finding in enumerate(findings):
        if finding.trial:
            groups[finding.check, finding.message, finding.file, finding.line].append(finding)
        else:
            groups[index].append(finding)
    return list(groups.values())


def _trials_suffix(repeats: list[Finding]) -> str:
    """Name the trials that had a finding, as in " [trials 1, 3]"."""
    numbers = sorted({finding.trial for finding in repeats if finding.trial})
    if not numbers:
        return ""
    noun = "trial" if len(numbers) == 1 else "trials"
    return f" [{noun} {', '.join(cap_lines([str(number) for number in numbers]))}]"


def _describe_finding(finding: Finding, suffix: str, result: Result) -> list[str]:
    first, *rest = [one_line(line, 1000) for line in split_lines(finding.message)[:MAX_STREAM_LINES]]
    location = str(Source(finding.file or "", finding.line or 0))
    if finding.file and location != case_location(result):
        first += f" ({one_line(location)})"
    lines = [f"{one_line(finding.check)}: {first}{suffix}", *(f"  | {line}" for line in rest)]
    if finding.check == "output" and result.has_output and finding.trial == result.trial:
        expected = brief(result.expected, 600)
        observed = brief(result.observed, 600)
        if expected not in finding.message or observed not in finding.message:
            lines += [f"  expected: {visible(expected)}", f"  observed: {visible(observed)}"]
    return lines


def _last_error_output(trace: Trace) -> list[str]:
    """Return the end of what was printed by the last command or agent that went wrong."""
    for event in reversed(trace.events):
        if isinstance(event, Command) and event.exit_code != 0 and event.output.strip():
            return _tail(f"Output of {event.stage}", event.output)
        stderr = _stderr_of_failure(event)
        if stderr.strip():
            return _tail("The agent's stderr", stderr)
    return []


def _stderr_of_failure(event: Event) -> str:
    """Return the agent's stderr if the event is a problem or a bad reply, and otherwise ""."""
    if isinstance(event, Problem):
        return event.stderr
    if isinstance(event, Reply) and (event.error or event.partial or not event.text.strip()):
        return event.stderr
    return ""


def _tail(title: str, text: str) -> list[str]:
    lines = split_lines(text)
    if len(lines) > MAX_STREAM_LINES:
        title += f" (last {MAX_STREAM_LINES} lines)"
    return [f"  {title}:", *(f"  | {one_line(line, 300)}" for line in lines[-MAX_STREAM_LINES:])]
