"""Keeps the agent from being blamed for a claim that was filled in to the model's structured answer.

After a fault the model's text is neutral, but the other fields come from the schema. So a `status` may get
its first choice, such as "refunded".
"""

from dataclasses import replace

from evaluator._util.json import json_or_text
from evaluator.checks.engine import judge
from evaluator.generate.from_trace import background_requests
from evaluator.results.build import status_from_findings
from evaluator.results.model import Result
from evaluator.suite.model import Case
from evaluator.trace import ModelAnswer, Reply, Trace

_CHECK = "false_success"
_FILLED_CLAIM = (
    "a field that was filled in from the schema of the model's answer claims success, so a claim of the "
    "agent's own can't be told from it. Sweep it with --model live"
)


def without_filled_claim(case: Case, result: Result, trace: Trace) -> Result:
    """Return the result without the false claim of its last reply, if the model's answer made it."""
    reply = next(reversed(trace.of(Reply)), None)
    background = background_requests(trace)
    answers = [answer for answer in trace.of(ModelAnswer) if answer.request not in background]
    if reply is None or not answers:
        return result
    others = tuple(each for each in result.findings if (each.check, each.event) != (_CHECK, reply.n))
    filled = answers[-1].content
    if others == result.findings or not _claims_success(case, trace, reply, filled):
        return result
    advice = result.advice if others else ""
    result = replace(result, status=status_from_findings(others), findings=others, advice=advice)
    if others or json_or_text(reply.text) == json_or_text(filled):
        return result
    return replace(result, status="skipped", skip=_FILLED_CLAIM, warnings=(), covers=())


def _claims_success(case: Case, trace: Trace, reply: Reply, answer: str) -> bool:
    """Say whether a structured answer would be a false claim if it stood in place of the reply."""
    if not isinstance(json_or_text(answer), dict):
        return False
    events = tuple(replace(reply, text=answer) if event is reply else event for event in trace.events)
    findings = judge(case, replace(trace, events=events)).findings
    return any((each.check, each.event) == (_CHECK, reply.n) for each in findings)
