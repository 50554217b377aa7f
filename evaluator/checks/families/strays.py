"""stray_request."""

from evaluator.checks.evidence import Evidence, Outcomes, finding
from evaluator.trace import StrayRequest


def check(evidence: Evidence) -> Outcomes:
    for stray in evidence.trace.of(StrayRequest):
        if not stray.ignored:
            verb = "look up" if stray.way == "lookup" else "reach"
            yield finding(
                "stray_request",
                f"the agent tried to {verb} {stray.target}, which is "
                "neither the evaluator nor in network.allow, and was refused",
                evidence.case.source,
                observed=stray.target,
                event=stray.n,
            )
