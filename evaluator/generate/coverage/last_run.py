"""Matches the last run to the suites as they are now. A run of anything else says nothing of their gaps."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from evaluator._util.text import plural
from evaluator.checks import Judgement
from evaluator.engine.locks import case_hashes
from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.reports.overview import cap_lines
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Result
from evaluator.results.report import Report
from evaluator.results.stats import select_trial
from evaluator.results.storage import load_report
from evaluator.results.tested_goals import rule_number, tested_goals, undeclared_tools
from evaluator.suite.loader import load, load_suite_with_cases
from evaluator.suite.lock import suite_hash
from evaluator.suite.model import Case, Suite
from evaluator.trace import ToolCall, Trace, state_after


@dataclass(frozen=True)
class SuiteRun:
    """A suite, and the last run's result for each of its cases."""

    suite: Suite
    results: dict[Case, Result]
    folder: OutputFolder


def read_last_run(path: Path, out: Path) -> list[SuiteRun]:
    """Return the run of each suite at `path`, whole even if `path` is a part of it. Raises InvalidInput."""
    loaded = load(path, out=out)
    source = Source(display_path(out))
    if not (out / "report.json").exists():
        message = f'no run has left a report here. Run "{_run_command(path, out)}" first, or name its --out.'
        raise invalid(message, source)
    report = load_report(out / "report.json")
    if report.shard:
        message = (
            f'this is only shard {report.shard}. Run "agent-eval merge", and name its folder with --out.'
        )
        raise invalid(message, source)
    if report.errors:
        raise invalid(f"the last run was invalid: {report.errors[0].message}", source)
    runs = []
    for suite in dict.fromkeys(case.suite for case in loaded.cases):
        cases = [case for case in loaded.cases if case.suite is suite]
        if not suite.folder.resolve().is_relative_to(path.resolve()):
            cases = list(load_suite_with_cases(suite.folder, out).cases)
        runs.append(_match(cases, report, OutputFolder(out)))
    return runs


def _run_command(path: Path, out: Path) -> str:
    words = ["agent-eval", "run", display_path(path)]
    if display_path(out) != "agent-eval-results":
        words += ["--out", display_path(out)]
    return shlex.join(words)


def _match(cases: list[Case], report: Report, folder: OutputFolder) -> SuiteRun:
    suite = cases[0].suite

    def stale(problem: str) -> InvalidInput:
        command = _run_command(suite.folder, folder.path)
        return invalid(f'{problem}. Run "{command}" first.', Source(str(folder)))

    # A suite is named by its path in a run that has another of its name.
    names = {suite.name, suite.folder.name, display_path(suite.folder)}
    own = [result for result in report.results if result.suite in names and result.suite_hash]
    if not own:
        raise stale(f'the last run had no case of the suite "{suite.name}"')
    by_hash = {
        (result.id, result.case_hash): result for result in own if result.suite_hash == suite_hash(suite)
    }
    if not by_hash:
        raise stale(f'the suite "{suite.name}" has changed since the last run')
    hashes = case_hashes(cases)
    if missing := [case.id for case in cases if (case.id, hashes[case]) not in by_hash]:
        listed = ", ".join(cap_lines(missing, 3))
        count = plural(len(missing), "case")
        raise stale(f'the last run lacks {count} of "{suite.name}", new, edited or filtered out: {listed}')
    results = {case: by_hash[case.id, hashes[case]] for case in cases}
    for case, result in results.items():
        if result.tested is None and result.status not in ("skipped", "error"):
            traces = [folder.read_trace(trial) for trial in _trials(result)]
            if not any(traces):
                raise stale(f'the trace of "{case.id}" is missing or damaged')
            results[case] = _with_tested(case, result, [trace for trace in traces if trace])
    return SuiteRun(suite, results, folder)


def _trials(result: Result) -> list[Result]:
    started = [trial for trial in result.trials if trial.status not in ("skipped", "error")]
    return [select_trial(result, trial.trial) for trial in started] or [result]


def _with_tested(case: Case, result: Result, traces: list[Trace]) -> Result:
    """Work out from its traces what a result of an older release tested."""
    judgement = Judgement(findings=result.findings, warnings=result.warnings, not_checked=result.not_checked)
    tested = {goal for trace in traces for goal in tested_goals(case, _with_rules(case, trace), judgement)}
    undeclared = {name for trace in traces for name in undeclared_tools(case, trace)}
    return replace(result, tested=tuple(tested), undeclared=tuple(undeclared))


def _with_rules(case: Case, trace: Trace) -> Trace:
    """Give each call the number of the rule that answered it, which no stored trace has."""
    if trace.is_imported:
        return trace
    state = case.initial_state()
    events = list(trace.events)
    for call in trace.of(ToolCall):
        if tool := case.suite.tools.get(call.name):
            events[call.n - 1] = replace(call, rule=rule_number(tool, call.args, state))
        state = state_after(state, [call])
    return replace(trace, events=tuple(events))
