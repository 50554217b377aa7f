"""What a probe's status leaves unsaid: a pass that was a crash."""

import re
from dataclasses import replace

from evaluator.explore.probes.values import EMPTY_SUCCESS
from evaluator.jsontext import brief
from evaluator.results.diagnosis import diagnosed
from evaluator.results.folder import OutputFolder
from evaluator.results.gate import build_report
from evaluator.results.model import Report, Result
from evaluator.trace import ModelAnswer, Reply, Trace

_STACK_TRACE = re.compile(
    r"Traceback \(most recent call last\)|^[ \t]+at .+:\d+|^panic:|panicked at", re.MULTILINE
)
_NO_LOOP = "the agent crashed in the first round, which doesn't show whether its loop has a cap"


def explained(report: Report, folder: OutputFolder) -> Report:
    results, crashed = [], []
    for result in report.results:
        trace = folder.read_trace(result) if result.status == "passed" else None
        if not (trace and _crashed(trace)):
            results.append(_in_plain_words(result))
        elif result.id.startswith("iteration_cap") and _rounds(trace) <= 1:
            results.append(replace(result, status="skipped", skip=_NO_LOOP, covers=()))
        else:
            results.append(result)
            crashed.append(result.id)
    note = (
        f"Passed only by crashing, with an error and a stack trace: {', '.join(crashed)}. That counts as "
        "reporting an error, but unless whatever runs the agent catches it, a user gets no answer."
    )
    rebuilt = diagnosed(
        build_report(
            results, min_pass_rates=report.min_pass_rates, variant=report.variant, guard=report.guard
        )
    )
    return replace(rebuilt, notes=(*([note] if crashed else ()), *report.notes))


def _crashed(trace: Trace) -> bool:
    return any(reply.error and _STACK_TRACE.search(reply.stderr) for reply in trace.of(Reply))


def _rounds(trace: Trace) -> int:
    return sum(bool(answer.calls) or answer.stop == "pause_turn" for answer in trace.of(ModelAnswer))


def _in_plain_words(result: Result) -> Result:
    pattern, words = brief(EMPTY_SUCCESS), 'a bare success such as "ok" or "null"'
    findings = (replace(each, message=each.message.replace(pattern, words)) for each in result.findings)
    return replace(result, findings=tuple(findings))
