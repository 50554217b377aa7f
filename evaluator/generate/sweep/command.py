"""The cases, then their variants, to one Report."""

import re
import shlex
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from evaluator._util.files import slugify
from evaluator._util.text import plural
from evaluator.checks.engine import judge
from evaluator.engine.interrupts import INTERRUPTED, was_interrupted
from evaluator.engine.options import RunOptions, unfinished_result
from evaluator.engine.run import run_cases
from evaluator.errors import InvalidInput, Source, display_path, invalid
from evaluator.generate.from_trace import DRAFT, steps_of
from evaluator.generate.sweep.injection_points import CLAIM, FAULT_ORDER
from evaluator.generate.sweep.plan import CONTROL, Chosen, FaultCase, fault_case, plan_fault_cases
from evaluator.generate.yaml_writer import Commented, to_yaml
from evaluator.provider.scripted import Script
from evaluator.reports.failures import grouped
from evaluator.reports.overview import capped
from evaluator.reports.terminal import progress
from evaluator.results.diagnosis import diagnosed
from evaluator.results.folder import OutputFolder, case_digest
from evaluator.results.gate import build_report, cut_short, with_mistakes
from evaluator.results.model import Result
from evaluator.results.report import Report, SweepCell
from evaluator.suite.model import Case
from evaluator.trace import Recorder, Reply, Trace, UserTurn

# The cases that an agent which does nothing would pass.


_HARMLESS = "Hmm."


def _holds_when_idle(case: Case) -> bool:
    if not case.turns or any(expected.verify for _, expected in case.expectations):
        return False  # Only running a command tells what it would say.
    recorder = Recorder()
    for turn in case.turns:
        recorder.add(UserTurn(input=turn.user))
        recorder.add(Reply(text=_HARMLESS))
    return not judge(case, Trace(case=case.id, events=tuple(recorder.events))).findings


def idle_notes(cases: Sequence[Case]) -> Iterator[str]:
    """An unused script stops such an agent, but proves nothing about the case's expectations."""
    idle = {case: any(Script(case).unused()) for case in cases if _holds_when_idle(case)}
    hint = "Expect something to happen, with must_call or response_should_include."
    if names := [case.id for case, stopped in idle.items() if not stopped]:
        yield f"An agent that does nothing would pass {', '.join(capped(names))}. {hint}"
    if names := [case.id for case, stopped in idle.items() if stopped]:
        yield (
            f"An agent that does nothing meets every expectation of {', '.join(capped(names))}. Only the "
            f"unused script would stop it, and a live run has none. {hint}"
        )


# One regression case for each group of like findings.


def require_folder(folder: Path) -> None:
    """Before the sweep, so that its time isn't lost. Raises InvalidInput."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise invalid(
            "--save: this is a file. Name a folder, such as the suite's.", Source(display_path(nearest))
        )


def save(
    found: Sequence[tuple[FaultCase, Result]], out: OutputFolder, folder: Path, by_suite: bool
) -> Iterator[str]:
    """Says what came of each file."""
    for variant, result in found:
        name = f"sweep-{slugify(result.id)}-{case_digest(result.suite, result.id)[:6]}"
        file = folder / (re.sub(r"[^\w-]+", "-", result.suite) if by_suite else "") / f"{name}.yaml"
        document = Commented(id=name, case=variant.title, **_body(variant, result, out))
        checks = ", ".join(dict.fromkeys(finding.check for finding in result.findings))
        document.note("id", f"Made by agent-eval sweep, which found: {checks}.")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("x", encoding="utf-8") as stream:
                stream.write(to_yaml(document))
            yield f"Saved {display_path(file)}."
        except FileExistsError as error:
            yield f"Not saved: {display_path(error.filename)} is there already, and was left as it is."
        except OSError as error:
            yield f"Not saved: {display_path(file)} can't be written ({error.strerror}). Name another folder."


def _body(variant: FaultCase, result: Result, out: OutputFolder) -> dict[str, Any]:
    """What a real model said becomes the script, so that the case repeats it offline."""
    trace = out.read_trace(result)
    if not variant.live or trace is None:
        return variant.body
    at_fault = {finding.event for finding in result.findings if finding.event}
    turns = [
        turn | {"script": steps_of(trace, number, at_fault)}
        for number, turn in enumerate(variant.body["turns"], 1)
    ]
    return variant.body | {"model": "scripted", "turns": turns}


# The cases, then their variants, to one Report.


_NOT_MET = "the real model took another path, and never reached the fault"
_NEEDS_MORE = "the agent fails the same way on the neutral reply with no fault. Sweep it with --model live"


@dataclass(frozen=True)
class SweepOptions:
    strict: bool = False
    hang: bool = False
    save: Path | None = None


class _Runs:
    """Several runs that share one --max-cost, and that one interrupt ends."""

    def __init__(self, options: RunOptions, wishes: SweepOptions) -> None:
        self._options = options
        self._switches = ["--hang"] * wishes.hang
        self._spent = 0.0

    def of_cases(self, cases: Sequence[Case]) -> Report:
        limit = self._options.max_cost
        options = replace(self._options, max_cost=limit and max(round(limit - self._spent, 9), 0.0))
        with progress(len(cases)) as advance:
            report = run_cases(cases, options, advance)
        self._spent += sum(r.spending.known_cost for r in report.results if r.spending and r.model == "live")
        return report

    def of_variants(self, variants: Sequence[FaultCase]) -> dict[FaultCase, Result]:
        """Those that an interrupt kept from starting are left out: reporting them all would take too long."""
        cases: dict[FaultCase, Case] = {}
        results: dict[FaultCase, Result] = {}
        for variant in takewhile(lambda _: not was_interrupted(), variants):
            try:
                cases[variant] = variant.load()
            except InvalidInput as error:
                named = replace(variant.point.case, id=variant.id, title=variant.title)
                results[variant] = unfinished_result(
                    named, f"this case can't be made: {error.errors[0].message}"
                )
        if cases and not was_interrupted():
            ran = zip(cases, self.of_cases(list(cases.values())).results, strict=True)
            results |= {variant: result for variant, result in ran if not _never_began(result)}
        return {
            variant: self._placed(variant, results[variant]) for variant in variants if variant in results
        }

    def _placed(self, variant: FaultCase, result: Result) -> Result:
        """No file holds a variant, so it points at the case that it was made from."""
        case = variant.point.case
        switches = [*self._options.flags, *self._switches, *["--strict"] * (variant.fault == CLAIM)]
        rerun = shlex.join(
            ["agent-eval", "sweep", display_path(case.suite.folder), "--case", variant.id, *switches]
        )
        findings = tuple(
            replace(each, file=case.source.file, line=case.source.line) if each.file == DRAFT else each
            for each in result.findings
        )
        if variant.live and _checks(result) == {"fault_not_fired"}:
            result, findings = _skipped(result, _NOT_MET), ()
        return replace(result, rerun=rerun, findings=findings)


def _never_began(result: Result) -> bool:
    return not result.trace and any(finding.message == INTERRUPTED for finding in result.findings)


def _checks(result: Result) -> set[str]:
    return {finding.check for finding in result.findings}


def _skipped(result: Result, why: str) -> Result:
    return replace(result, status="skipped", skip=why, findings=(), advice="", covers=())


def _excused(results: dict[FaultCase, Result], runs: _Runs) -> dict[FaultCase, Result]:
    """An agent that needs JSON from its model may crash on the neutral reply, fault or no fault."""
    crashed = [v for v, r in results.items() if _checks(r) == {"agent_error"} and v.point.call and not v.live]
    controls = {v.point.id_with(CONTROL): fault_case(v.point, CONTROL) for v in crashed}
    ran = {v.id: _messages(result) for v, result in runs.of_variants(list(controls.values())).items()}
    return {
        variant: _skipped(results[variant], _NEEDS_MORE)
        for variant in crashed
        if _messages(results[variant]) == ran.get(variant.point.id_with(CONTROL))
    }


def _messages(result: Result) -> list[str]:
    return [finding.message for finding in result.findings]


def _advice(lies: dict[FaultCase, Result]) -> Iterator[str]:
    firsts = {(r.suite, v.point.subject, "false_success" in _checks(r)): r for v, r in reversed(lies.items())}
    for (_, tool, told), result in reversed(firsts.items()):
        what = "nothing in the agent stops it" if told else f"the case ends in {result.findings[0].check}"
        yield (
            f"Advice: if the model claims success after {tool} has failed, {what}. "
            f"{result.advice} See it, and gate on it, with: {result.rerun}"
        )


def _cell(variant: FaultCase, result: Result, advised: bool) -> SweepCell:
    return SweepCell(
        suite=result.suite,
        id=result.id,
        call=variant.point.subject if variant.point.call else "",
        fault=variant.fault,
        status="advice" if advised else result.status,
    )


def _passing(ran: dict[Case, Result], options: RunOptions) -> Iterator[tuple[Case, Trace]]:
    """Ends early on an interrupt."""
    for case, result in ran.items():
        wanted = result.status == "passed" and case.turns and not was_interrupted()
        if wanted and (trace := options.folder.read_trace(result)):
            yield case, trace


def sweep(chosen: Chosen, options: RunOptions, wishes: SweepOptions) -> Report:
    """Raises InvalidInput before any variant has run."""
    started, runs = time.monotonic(), _Runs(options, wishes)
    if wishes.save:
        require_folder(wishes.save)
    first = runs.of_cases(chosen.cases)
    ran = dict(zip(chosen.cases, first.results, strict=True))
    try:
        planned = plan_fault_cases(_passing(ran, options), chosen, wishes.hang)
        results = runs.of_variants(planned.variants)
        results |= {} if was_interrupted() else _excused(results, runs)
    except InvalidInput as error:
        return with_mistakes(first, error)
    lies = {v: r for v, r in results.items() if v.fault == CLAIM and _checks(r) - {"evaluation_error"}}
    advised = {} if wishes.strict else lies
    counted = {variant: result for variant, result in results.items() if variant not in advised}
    cells = [_cell(variant, result, variant in advised) for variant, result in results.items()]
    cells.sort(key=lambda cell: FAULT_ORDER.index(cell.fault))

    notes = []
    if wishes.save:
        by_id = {(result.suite, result.id): variant for variant, result in counted.items()}
        examples = [group.shown[0] for group in grouped(counted.values(), cells=cells)]
        found = [(by_id[each.suite, each.id], each) for each in examples]
        several = len({case.suite for case in chosen.cases}) > 1
        notes.append(
            " ".join(save(found, options.folder, wishes.save, several)) or "There was nothing to save."
        )
    if left := [case.id for case, result in ran.items() if result.status not in ("passed", "skipped")]:
        notes.append(f"Not swept, for not passing as written: {', '.join(capped(left))}.")
    if logs := sum(not case.turns for case in ran):
        notes.append(f"Not swept: {plural(logs, 'case')} of a recorded conversation, which runs no agent.")
    notes += _advice(advised)
    if not was_interrupted():  # It judges every case again.
        notes += idle_notes([c for c, r in ran.items() if r.status != "skipped"])
    notes += [f"{text} (in {', '.join(capped(list(ids), 3))})." for text, ids in planned.notes.items()]
    report = build_report(
        [*first.results, *counted.values()],
        min_pass_rates=first.min_pass_rates,
        variant=first.variant,
        guard=first.guard,
        notes=notes,
        seconds=round(time.monotonic() - started, 3),
    )
    report = diagnosed(replace(report, sweep=tuple(cells)))
    report = replace(report, notes=tuple(dict.fromkeys((*report.notes, *first.notes))))
    if was_interrupted() or len(results) < len(planned.variants):
        return cut_short(report)
    if report.verdict == "pass" and all(cell.status == "skipped" for cell in cells):
        why = "no fault was tested. A sweep needs a passing case that calls a mock tool or the model."
        return with_mistakes(report, invalid(why), "Nothing was swept")
    return report
