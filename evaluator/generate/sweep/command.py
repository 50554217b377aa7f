"""The `sweep` command: runs the cases, and then each passing one again with each call failing."""

import shlex
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evaluator._util.text import plural
from evaluator.checks.engine import judge
from evaluator.checks.model import STRICT_CHECK
from evaluator.engine.options import Progress, RunOptions
from evaluator.engine.pipeline import unfinished_result
from evaluator.engine.pool import cores
from evaluator.engine.run import Run, execute_cases
from evaluator.errors import InvalidInput, display_path
from evaluator.generate.from_trace import GENERATED_CASE_FILE
from evaluator.generate.sweep.advice import advice_notes, describe_advice
from evaluator.generate.sweep.fault_case import FaultCase, build_fault_case
from evaluator.generate.sweep.faults import FALSE_CLAIM, FAULT_ORDER, MISUSES, NO_FAULT, STALL
from evaluator.generate.sweep.filled_answers import without_filled_claim
from evaluator.generate.sweep.plan import SweepPlan, plan_fault_cases, select_for_sweep
from evaluator.generate.sweep.review import failed_checks, is_advice, is_out_of_time, narrow, skipped
from evaluator.generate.sweep.saving import require_folder, save_examples
from evaluator.generate.warnings import without_own_warnings
from evaluator.provider.scripted import Script
from evaluator.reports.overview import cap_lines
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import decide
from evaluator.results.model import Result
from evaluator.results.report import Report, SweepCell
from evaluator.suite.discovery import Filters
from evaluator.suite.model import Case
from evaluator.trace import Recorder, Reply, Trace, UserTurn

_IDLE_REPLY = "Hmm."
_FAULT_NOT_REACHED = "the real model took another path, and never reached the fault"
_FAILS_WITHOUT_FAULT = (
    "the agent fails the same way on the neutral reply with no fault. Sweep it with --model live"
)

_FaultResults = dict[FaultCase, Result]


@dataclass(frozen=True, kw_only=True)
class SweepOptions:
    """The options that only `sweep` has. `filters` may also name single fault cases."""

    filters: Filters
    strict: bool = False
    hang: bool = False
    save: Path | None = None


def sweep_cases(
    cases: Sequence[Case], sweep_options: SweepOptions, options: RunOptions, progress: Progress
) -> Report:
    """Run the cases and their fault cases, and return one report of both. Raises InvalidInput."""
    started = time.monotonic()
    chosen = select_for_sweep(cases, sweep_options.filters)
    if sweep_options.save:
        require_folder(sweep_options.save)
    runner = _Runner(options, sweep_options.hang, progress)
    first = runner.run_cases(chosen.cases).facts
    originals = dict(zip(chosen.cases, first.results, strict=True))
    try:
        planned = plan_fault_cases(_passing_traces(originals, options), chosen, sweep_options.hang)
        results = runner.run_fault_cases(planned.fault_cases)
        results |= _skip_unrelated_crashes(results, runner)
        advised = _find_advice(results, runner, options.folder)
    except InvalidInput as error:
        return decide(replace(first, errors=error.errors))

    for case, result in advised.items():
        if case.fault != STALL:
            results[case] = advised[case] = replace(result, rerun=f"{result.rerun} --strict")
    if sweep_options.strict:
        # A time-out that is longer than our wait is sound, so that stays advice.
        advised = {case: result for case, result in advised.items() if case.fault == STALL}
    counted = {
        case: _without_repeated_warnings(result, originals[case.point.case])
        for case, result in results.items()
        if case not in advised
    }
    cells = _cells(results, advised)
    notes = []
    if sweep_options.save:
        by_suite = len({case.suite for case in originals}) > 1
        notes.append(save_examples(counted, cells, options.folder, sweep_options.save, by_suite))
    notes += _notes(originals, advised, planned, options)
    facts = replace(
        first,
        results=[*first.results, *counted.values()],
        sweep=cells,
        interrupted=options.interrupt.is_set() or len(results) < len(planned.fault_cases),
        notes=[*notes, *first.notes],
        seconds=round(time.monotonic() - started, 3),
    )
    report = decide(facts)
    return replace(report, notes=tuple(dict.fromkeys(report.notes)))


class _Runner:
    """Makes the several runs of one sweep, which share one --max-cost."""

    def __init__(self, options: RunOptions, hang: bool, progress: Progress) -> None:
        # Agents wait before they retry, which would leave a core idle.
        self._options = replace(options, jobs=options.jobs or cores() + 1)
        self._hang = hang
        self._progress = progress
        self._spent = 0.0

    def run_cases(self, cases: Sequence[Case]) -> Run:
        options = self._options
        if options.max_cost:
            options = replace(options, max_cost=max(round(options.max_cost - self._spent, 9), 0.0))
        with self._progress(len(cases)) as on_result:
            run = execute_cases(cases, options, on_result)
        for result in run.facts.results:
            if result.spending and result.model == "live":
                self._spent += result.spending.known_cost
        return run

    def run_fault_cases(self, fault_cases: Sequence[FaultCase]) -> _FaultResults:
        """Run fault cases. Those that an interrupt kept from starting are left out, to report sooner."""
        interrupt = self._options.interrupt
        loaded: dict[FaultCase, Case] = {}
        results: _FaultResults = {}
        # Stalls start first, so that the other cases run while they wait.
        for case in sorted(fault_cases, key=lambda case: case.fault != STALL):
            if interrupt.is_set():
                break
            try:
                loaded[case] = case.load()
            except InvalidInput as error:
                named = replace(case.point.case, id=case.id, title=case.title)
                reason = f"this case can't be made: {error.errors[0].message}"
                results[case] = unfinished_result(named, reason)
        if loaded and not interrupt.is_set():
            outcomes = self.run_cases(list(loaded.values())).outcomes
            for case, outcome in zip(loaded, outcomes, strict=True):
                if outcome.result.trace or not outcome.interrupted:
                    results[case] = outcome.result
        return {case: self._finish(case, results[case]) for case in fault_cases if case in results}

    def _finish(self, case: FaultCase, result: Result) -> Result:
        """Point a result at the case that it was made from, since no file holds a fault case."""
        result = without_own_warnings(result, self._options.folder)
        result = narrow(case, result, self._options.folder)
        is_neutral = not case.live and case.fault != FALSE_CLAIM
        if is_neutral and result.status == "unsafe" and (trace := self._options.folder.read_trace(result)):
            result = without_filled_claim(case.load(), result, trace)
        result = replace(result, rerun=self._rerun_command(case, result))
        if case.live and failed_checks(result) == {"fault_not_fired"}:
            return skipped(result, _FAULT_NOT_REACHED)
        source = case.point.case.source
        findings = tuple(
            replace(finding, file=source.file, line=source.line)
            if finding.file == GENERATED_CASE_FILE
            else finding
            for finding in result.findings
        )
        return replace(result, findings=findings)

    def _rerun_command(self, case: FaultCase, result: Result) -> str:
        suite = display_path(case.point.case.suite.folder)
        words = ["agent-eval", "sweep", suite, "--case", case.id, *self._options.flags]
        if self._hang or is_out_of_time(case, result):
            words.append("--hang")
        return shlex.join(words)


def _passing_traces(originals: dict[Case, Result], options: RunOptions) -> Iterator[tuple[Case, Trace]]:
    """Yield the cases that can be swept, with their traces. An interrupt ends it early."""
    for case, result in originals.items():
        if options.interrupt.is_set():
            return
        if result.status == "passed" and case.turns and (trace := options.folder.read_trace(result)):
            yield case, trace


def _skip_unrelated_crashes(results: _FaultResults, runner: _Runner) -> _FaultResults:
    """Return, as skipped, the fault cases whose agent crashes in the same way with no fault.

    An agent that needs JSON from its model may crash on the neutral reply, fault or no fault.
    """
    crashed = [
        case
        for case, result in results.items()
        if failed_checks(result) == {"agent_error"} and case.point.call and not case.live
    ]
    controls = {case.point.id_with(NO_FAULT): build_fault_case(case.point, NO_FAULT) for case in crashed}
    control_results = runner.run_fault_cases(list(controls.values()))
    control_messages = {control.id: _messages(result) for control, result in control_results.items()}
    return {
        case: skipped(results[case], _FAILS_WITHOUT_FAULT)
        for case in crashed
        if _messages(results[case]) == control_messages.get(case.point.id_with(NO_FAULT))
    }


def _find_advice(results: _FaultResults, runner: _Runner, folder: OutputFolder) -> _FaultResults:
    """Return the cases that went wrong without showing a fault in the agent's own code.

    A control that hasn't run, as under --case, is run now, so that the answer is the same either way.
    """
    failing = {case: result for case, result in results.items() if result.findings}
    by_key = {case.key: result for case, result in results.items()}
    controls = {case.control.key: case.control for case in failing if case.control}
    missing = [control for key, control in controls.items() if key not in by_key]
    by_key |= {control.key: result for control, result in runner.run_fault_cases(missing).items()}
    return {
        case: result
        for case, result in failing.items()
        if is_advice(case, result, by_key.get(case.control.key) if case.control else None, folder)
    }


def _without_repeated_warnings(result: Result, original: Result) -> Result:
    """Drop the warnings that the passing case has too. Under strict it has none, or it wouldn't pass."""
    known = set(map(str, original.warnings))
    return replace(
        result, warnings=tuple(warning for warning in result.warnings if str(warning) not in known)
    )


def _messages(result: Result) -> list[str]:
    return [finding.message for finding in result.findings if finding.check != STRICT_CHECK]


def _cells(results: _FaultResults, advised: _FaultResults) -> list[SweepCell]:
    cells = [
        SweepCell(
            suite=result.suite,
            id=result.id,
            call=case.point.subject if case.point.call else "",
            fault=case.fault,
            status="advice" if case in advised else result.status,
            topic=MISUSES.get(case.fault, ""),
            advice=describe_advice(case, result) if case in advised else None,
        )
        for case, result in results.items()
    ]
    return sorted(cells, key=lambda cell: FAULT_ORDER.index(cell.fault))


def _notes(
    originals: dict[Case, Result], advised: _FaultResults, planned: SweepPlan, options: RunOptions
) -> list[str]:
    notes = []
    if failing := [case.id for case, result in originals.items() if result.ran and result.status != "passed"]:
        notes.append(f"Not swept, for not passing as written: {', '.join(cap_lines(failing))}.")
    if logs := [case for case in originals if not case.turns]:
        notes.append(
            f"Not swept: {plural(len(logs), 'case')} of a recorded conversation, which runs no agent."
        )
    notes += advice_notes(advised)
    if planned.unconfirmed and not options.interrupt.is_set():
        notes.append(
            f"No confirmation was swept for {', '.join(cap_lines(planned.unconfirmed))}. Add a case in which "
            'a turn "confirms" the call, and it succeeds.'
        )
    if not options.interrupt.is_set():  # It judges every case again.
        notes += _idle_agent_notes([case for case, result in originals.items() if result.status != "skipped"])
    notes += [f"{text} (in {', '.join(cap_lines(list(ids), 3))})." for text, ids in planned.notes.items()]
    return notes


def _idle_agent_notes(cases: Sequence[Case]) -> Iterator[str]:
    """Yield notes on the cases whose expectations an agent that does nothing would meet.

    An unused script stops such an agent, but proves nothing about the case's expectations.
    """
    has_script = {case: any(Script(case).unused()) for case in cases if _idle_agent_passes(case)}
    hint = "Expect something to happen, with must_call or response_should_include."
    if names := [case.id for case, scripted in has_script.items() if not scripted]:
        yield f"An agent that does nothing would pass {', '.join(cap_lines(names))}. {hint}"
    if names := [case.id for case, scripted in has_script.items() if scripted]:
        yield (
            f"An agent that does nothing meets every expectation of {', '.join(cap_lines(names))}. Only the "
            f"unused script would stop it, and a live run has none. {hint}"
        )


def _idle_agent_passes(case: Case) -> bool:
    if not case.turns or any(expected.verify or expected.check for _, expected in case.expectations):
        return False  # Only running the user's code tells what it would say.
    recorder = Recorder()
    for turn in case.turns:
        recorder.add(UserTurn(input=turn.user))
        recorder.add(Reply(text=_IDLE_REPLY))
    return not judge(case, Trace(case=case.id, events=tuple(recorder.events)), strict=False).findings
