"""What every output says of a case that didn't pass, and in which order."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from evaluator._util.json import brief
from evaluator._util.text import plural
from evaluator.checks.model import NEVER_STARTED, Finding
from evaluator.errors import Source
from evaluator.reports.escaping import one_line, split_lines, visible
from evaluator.reports.overview import capped, pass_count
from evaluator.reports.timeline import timeline
from evaluator.results.model import FAILING, Result, severity
from evaluator.results.report import SweepCell
from evaluator.trace import Command, Problem, Reply, Trace

MAX_FINDINGS = 15
MAX_STREAM_LINES = 15
FOLD_OVER, SHOWN_OF_MANY = 10, 3


@dataclass(frozen=True)
class Group:
    """Cases with one status and the same checks. `folded` are those too many to show in full."""

    status: str
    checks: tuple[str, ...]
    shown: list[Result]
    folded: list[Result]
    same_error: bool

    def likeness(self, quote: Callable[[str], str] = str) -> str:
        return "the same error" if self.same_error else quote(", ".join(self.checks))


def worst_first(results: Iterable[Result]) -> list[Result]:
    failing = [result for result in results if result.status in FAILING]
    return sorted(failing, key=lambda result: -severity(result.status))


def _start_error(result: Result) -> str:
    never_started = result.status == "error" and NEVER_STARTED in result.not_checked
    return "\n".join(finding.message for finding in result.findings) if never_started else ""


def grouped(
    results: Iterable[Result], unsafe_shown: int = SHOWN_OF_MANY, cells: Iterable[SweepCell] = ()
) -> list[Group]:
    """The `cells` of a sweep are grouped by what failed too, and each group shows one."""
    swept = {(cell.suite, cell.id): (cell.suite, cell.call) for cell in cells}
    alike: dict[tuple[str, tuple[str, ...], str, object], list[Result]] = defaultdict(list)
    for result in worst_first(results):
        checks = tuple(sorted({finding.check for finding in result.findings}))
        alike[result.status, checks, _start_error(result), swept.get((result.suite, result.id))].append(
            result
        )
    groups = []
    for (status, checks, start_error, call), members in alike.items():
        of_many = unsafe_shown if status == "unsafe" else SHOWN_OF_MANY
        cut = 1 if start_error or call else of_many if len(members) > FOLD_OVER else len(members)
        groups.append(Group(status, checks, members[:cut], members[cut:], bool(start_error)))
    return groups


def place_of(result: Result) -> str:
    return str(Source(result.file, result.line))


def marked_events(result: Result) -> set[int]:
    return {each.event for each in result.findings if each.event is not None and each.trial == result.trial}


def _by_trials(findings: Iterable[Finding]) -> list[tuple[Finding, str]]:
    """What several trials found alike is said once, with a note of which they were."""
    alike: dict[object, list[Finding]] = defaultdict(list)
    for place, each in enumerate(findings):
        alike[(each.check, each.message, each.file, each.line) if each.trial else place].append(each)
    noted = []
    for same in alike.values():
        trials = list(map(str, sorted({each.trial for each in same if each.trial})))
        noted.append(
            (same[0], f" [trial{'s' * (len(trials) > 1)} {', '.join(capped(trials))}]" * bool(trials))
        )
    return noted


def _finding_lines(finding: Finding, trials: str, result: Result) -> list[str]:
    first, *rest = [one_line(line, 1000) for line in split_lines(finding.message)[:MAX_STREAM_LINES]]
    place = str(Source(finding.file or "", finding.line or 0))
    where = f" ({one_line(place)})" if finding.file and place != place_of(result) else ""
    lines = [f"{one_line(finding.check)}: {first}{where}{trials}", *(f"  | {line}" for line in rest)]
    if finding.check == "output" and result.has_output and finding.trial == result.trial:
        sides = {"expected": brief(result.expected, 600), "observed": brief(result.observed, 600)}
        if not all(side in finding.message for side in sides.values()):
            lines += [f"  {name}: {visible(side)}" for name, side in sides.items()]
    return lines


def finding_lines(result: Result, limit: int | None = MAX_FINDINGS) -> list[str]:
    findings = _by_trials(sorted(result.findings, key=lambda finding: not finding.safety))
    lines = [line for finding, trials in findings[:limit] for line in _finding_lines(finding, trials, result)]
    if limit is not None and len(findings) > limit:
        lines.append(f"... and {plural(len(findings) - limit, 'more finding')}")
    if result.advice:
        lines.append(f"Advice: {one_line(' '.join(result.advice.split()), 1000)}")
    return lines


def _stream_lines(trace: Trace) -> list[str]:
    """The end of what was printed by whatever went wrong last."""
    for event in reversed(trace.events):
        if isinstance(event, Command) and event.exit_code != 0:
            name, text = f"Output of {event.stage}", event.output
        elif isinstance(event, Problem) or (
            isinstance(event, Reply) and (event.error or event.partial or not event.text.strip())
        ):
            name, text = "The agent's stderr", event.stderr
        else:
            continue
        if text.strip():
            lines = split_lines(text)
            cut = f" (last {MAX_STREAM_LINES} lines)" if len(lines) > MAX_STREAM_LINES else ""
            return [f"  {name}{cut}:", *(f"  | {one_line(line, 300)}" for line in lines[-MAX_STREAM_LINES:])]
    return []


def trace_lines(result: Result, trace: Trace | None) -> list[str]:
    lines = [*timeline(trace, marked_events(result)), *_stream_lines(trace)] if trace else []
    if not result.trials:
        return lines
    which = f" This is trial {result.trial}:" if lines else ""
    others = [t.trial for t in result.trials if t.status != "passed" and t.trace and t.trial != result.trial]
    show = [
        f"  See another: agent-eval show {visible(shlex.quote(result.id))} --trial {n}" for n in others[:1]
    ]
    return [f"  {pass_count(result)}.{which}", *lines, *show]


def rerun_lines(result: Result) -> list[str]:
    return [f"  Run it again: {visible(result.rerun)}"] if result.rerun else []


def explanation(result: Result, trace: Trace | None) -> list[str]:
    findings = [f"  {line}" for line in finding_lines(result)]
    return [*findings, *trace_lines(result, trace), *rerun_lines(result)]
