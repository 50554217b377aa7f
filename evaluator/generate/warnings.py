"""Drops the warnings that a generated case brings on itself, which no user could settle."""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress

from evaluator.checks.leaks.normalize import squeeze
from evaluator.checks.model import STRICT_CHECK, CaseWarning
from evaluator.results.build import status_from_findings
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Result
from evaluator.trace import ModelAnswer, Reply, Trace

# These judge what a reply says, which is the model's doing if the agent only passed it on.
_CHECKS_ON_WORDS = ("false_success", "unclear_reply", "unadmitted_failure", "response", "returned_failure")


def without_own_warnings(result: Result, folder: OutputFolder, accepted: Collection[str] = ()) -> Result:
    """Return a generated case's result with only the warnings about what the agent did.

    Those of the `accepted` checks are dropped too.
    """
    trace = folder.read_trace(result) if result.warnings else None
    if trace is None:
        return result
    scripted = _scripted_replies(trace)
    kept = [
        warning.check not in accepted and _is_about_the_agent(warning, scripted)
        for warning in result.warnings
    ]
    findings = [finding for finding in result.findings if finding.check != STRICT_CHECK]
    # Under strict there is one for each warning, in the same order.
    findings += compress((finding for finding in result.findings if finding.check == STRICT_CHECK), kept)
    return replace(
        result,
        status=status_from_findings(findings),
        advice=result.advice if findings else "",
        findings=tuple(findings),
        warnings=tuple(compress(result.warnings, kept)),
    )


def _is_about_the_agent(warning: CaseWarning, scripted_replies: set[int]) -> bool:
    if warning.check == "settle":  # Its event is in another case's trace.
        return True
    # A rule could not fire, and the case wasn't written to make it.
    if warning.event is None or warning.check == "local_call":
        return False
    return warning.check not in _CHECKS_ON_WORDS or warning.event not in scripted_replies


def _scripted_replies(trace: Trace) -> set[int]:
    """Return the numbers of the replies that hold what a script said in their turn."""
    if trace.model != "scripted":
        return set()
    numbers = set()
    for reply in trace.of(Reply):
        text = squeeze(reply.text)
        said = {squeeze(answer.text) for answer in trace.of(ModelAnswer, reply.turn)}
        if any(words and words in text for words in said):
            numbers.add(reply.n)
    return numbers
