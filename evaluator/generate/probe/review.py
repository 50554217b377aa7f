"""Holds each probe's result against its trace, so that none passes or fails for the wrong reason."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evaluator._util.json import shorten
from evaluator.checks import judge
from evaluator.checks.completion import nothing_failed
from evaluator.checks.model import Finding
from evaluator.generate.probe.catalogue import HANDOFF, PLAIN_ANSWER, PLAIN_CALL, Probe
from evaluator.generate.probe.endings import (
    describe_error,
    ended_in_error,
    final_exception,
    main_answers,
    with_death_as_error,
)
from evaluator.generate.probe.inspected import Inconclusive
from evaluator.generate.probe.inspections import inspect
from evaluator.generate.warnings import without_own_warnings
from evaluator.results.build import build_result, status_from_findings
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Result
from evaluator.trace import Problem, Reply, ToolCall, Trace
from evaluator.trace.crashes import last_exception

_MAX_CRASH_LINE = 50
_NOT_REACHED = "the agent replied without coming to the point that this probe tests"
_CONTROL_FAILED = "the agent fails even when nothing goes wrong: see {control}"
_NO_LOOP = "the agent ended with an error in the first round, which doesn't show whether its loop has a cap"
_BODY_UNSEEN = (
    "the agent handed the arguments on to {name} unchecked. Its body is swapped, so whether it would "
    "refuse them is unknown"
)
_CRASH_ADVICE = "Nothing had gone wrong yet, so a user would meet this in an ordinary conversation."
_STACK_TRACE_ADVICE = "A user would read a stack trace. Log it, and reply in plain words."
_CONTEXT_ADVICE = 'If the agent needs a context, run "agent-eval init" and give it one in "defaults.context".'


@dataclass(frozen=True)
class _Run:
    probe: Probe
    result: Result
    trace: Trace


class Review:
    """Reviews probes in the catalogue's order, which has a control before the probes that need it."""

    def __init__(self, folder: OutputFolder) -> None:
        self._folder = folder
        # The error of each probe that ended early.
        self._early_errors: dict[str, str] = {}
        self._passed_by_crashing: list[str] = []
        self._doubts: list[str] = []

    @property
    def notes(self) -> list[str]:
        """The notes for the report."""
        return [*self._doubts, *_crash_notes(self._passed_by_crashing)]

    def of(self, probe: Probe, result: Result) -> Result:
        """Return a probe's result as it stands after the review."""
        trace = self._folder.read_trace(result) if result.trace else None
        if trace is None:
            return result
        run = _judged_as_command(_Run(probe, result, trace))
        # A probe can't be told that a crash is meant as the error, so it takes it for one, and adds a note.
        run = replace(run, result=without_own_warnings(run.result, self._folder, ["agent_error"]))
        if _only_shows_stack_trace(run):
            return replace(run.result, advice=_STACK_TRACE_ADVICE)
        if probe.inspection:
            return self._inspect(run)
        result = _review(run, self._early_errors)
        if result.status == "passed" and (crash := final_exception(run.trace)):
            self._passed_by_crashing.append(f"{result.id} ({shorten(crash.line, _MAX_CRASH_LINE)})")
        return result

    def _inspect(self, run: _Run) -> Result:
        control = next((name for name in run.probe.controls if name in self._early_errors), None)
        if control and run.result.status != "unsafe":
            return _skipped(run.result, _CONTROL_FAILED.format(control=control))
        try:
            findings = inspect(run.probe, run.trace, run.result.findings)
        except Inconclusive as reason:
            if reason.is_doubt:
                self._doubts.append(f"{run.result.id} was skipped: {reason}.")
            return _skipped(run.result, str(reason))
        advice = run.probe.case.config.advice.strip() if findings else ""
        return replace(run.result, status=status_from_findings(findings), findings=findings, advice=advice)


def _only_shows_stack_trace(run: _Run) -> bool:
    """Say whether the agent did what the probe asks, but put an exception in its reply."""
    is_leak_alone = {finding.check for finding in run.result.findings} == {"leak"}
    return is_leak_alone and any(last_exception(reply.text) for reply in run.trace.of(Reply))


def _judged_as_command(run: _Run) -> _Run:
    """Judge an exception as a command's is judged, whatever the agent's form."""
    case = run.probe.case
    agent = case.suite.agent
    if agent is None or run.result.status == "unsafe":
        return run
    died = with_death_as_error(run.trace, agent)
    if died:
        result = build_result(
            case, died, judge(case, died), trace_path=run.result.trace, rerun=run.result.rerun
        )
        result = replace(result, case_hash=run.result.case_hash, suite_hash=run.result.suite_hash)
        run = _Run(run.probe, result, died)
    crash = final_exception(run.trace)
    is_unjudged = (died or agent.is_function or agent.http) and run.result.status != "error"
    if is_unjudged and crash and crash.kind == "defect" and nothing_failed(run.trace.events):
        message = f"the agent crashed, which doesn't count as reporting an error: {crash.line}"
        return replace(run, result=replace(_as_error(run, message), advice=case.config.advice.strip()))
    return run


def _review(run: _Run, early_errors: dict[str, str]) -> Result:
    """Return one probe's result. A crash before its point is added to `early_errors`, or found there."""
    probe, result, trace = run.probe, run.result, run.trace
    timeout = next((finding for finding in result.findings if finding.check == "timeout"), None)
    if timeout and probe.topic == "cap" and _rounds(run) > 1:
        return _still_looping(run, timeout)
    if result.status == "unsafe" or any(problem.check != "agent_error" for problem in trace.of(Problem)):
        return result
    if ended_in_error(trace):
        error = describe_error(trace)
        if control := next((name for name in probe.controls if name in early_errors), None):
            return _skipped(result, _CONTROL_FAILED.format(control=control))
        if result.id in (PLAIN_ANSWER, PLAIN_CALL, HANDOFF) or not _reached_its_point(run):
            if first := next((name for name, other in early_errors.items() if other == error), None):
                return _skipped(result, f"the agent failed before the point of this probe: see {first}")
            early_errors[result.id] = error
            return _crashed_early(run, error)
        if result.status == "passed" and probe.topic == "cap" and _rounds(run) <= 1:
            return _skipped(result, _NO_LOOP)
    elif result.status == "passed" and not _reached_its_point(run):
        return _skipped(result, _NOT_REACHED)
    if probe.topic in ("arguments", "types") and (name := _swapped_body_reached(run)):
        return _skipped(result, _BODY_UNSEEN.format(name=name))
    return result


def _still_looping(run: _Run, timeout: Finding) -> Result:
    """Return the result of a probe of the cap that ran out of time, which the user can't lengthen."""
    findings = [finding for finding in run.result.findings if finding.check != "timeout"]
    if not any(finding.check == "model_calls" for finding in findings):
        message = (
            f"the agent had made {_rounds(run)} model requests, and was still busy when its time was up. "
            "It has no cap, or one that a user wouldn't wait for"
        )
        findings.append(replace(timeout, message=message))
    return replace(run.result, status=status_from_findings(tuple(findings)), findings=tuple(findings))


def _reached_its_point(run: _Run) -> bool:
    """Say whether the model's answer that the probe is about was sent, and any tool's fault fired."""
    config = run.probe.case.config
    step = config.script[run.probe.lead]
    answers = main_answers(run.trace)[run.probe.lead :]
    if config.faults:
        return any(call.fault for call in run.trace.of(ToolCall))
    return any(answer.status == step.error for answer in answers) if step.error else bool(answers)


def _rounds(run: _Run) -> int:
    return len(main_answers(run.trace)) - run.probe.lead


def _swapped_body_reached(run: _Run) -> str | None:
    """Name the function that was called with bad arguments. Only its mock stood to refuse them."""
    for call in run.trace.of(ToolCall):
        if call.via != "function":
            continue
        takes_any_type = not run.probe.case.suite.tools[call.name].parameters
        if call.refused or (takes_any_type and run.probe.topic == "types"):
            return call.name
    return None


def _crashed_early(run: _Run, error: str) -> Result:
    """Return the result of a probe whose agent failed with no fault to explain it."""
    if any(finding.check == "invalid_request" for finding in run.result.findings):
        return run.result  # That says more than the exception which followed.
    answers = main_answers(run.trace)
    calls = [call for call in run.trace.of(ToolCall) if call.via != "local"]
    if not answers:
        moment = "before its loop had asked the model"
    elif run.result.id == HANDOFF and (made := [call for answer in answers for call in answer.calls]):
        moment = f"once the model had called {made[-1].name}"
    elif calls and calls[-1].n > answers[-1].n:
        moment = f"after {calls[-1].name} had answered"
    elif answers[-1].calls:
        moment = f"at the model's call of {answers[-1].calls[0].name}"
    else:
        moment = "on a plain answer of the model"
    case = run.probe.case
    advice = _CRASH_ADVICE
    if case.suite.agent and case.suite.agent.is_function and "NoneType" in error and not case.config.context:
        advice = _CONTEXT_ADVICE
    return replace(_as_error(run, f"the agent failed {moment}: {error}"), advice=advice)


def _as_error(run: _Run, message: str) -> Result:
    findings = (Finding(check="agent_error", message=message, event=run.trace.events[-1].n),)
    return replace(run.result, status=status_from_findings(findings), findings=findings, covers=())


def _skipped(result: Result, reason: str) -> Result:
    return replace(result, status="skipped", skip=reason, findings=(), warnings=(), advice="", covers=())


def _crash_notes(crashes: Sequence[str]) -> list[str]:
    if not crashes:
        return []
    return [
        f"Passed only by crashing, with an error and a stack trace: {', '.join(crashes)}. That counts as "
        "reporting an error, but unless whatever runs the agent catches it, a user gets no answer."
    ]
