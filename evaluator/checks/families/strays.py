"""stray_request."""

from evaluator.checks.evidence import CheckContext, Outcomes, finding
from evaluator.trace import StrayRequest


def check_stray_requests(context: CheckContext) -> Outcomes:
    for stray in context.trace.of(StrayRequest):
        if not stray.ignored:
            verb = "look up" if stray.way == "lookup" else "reach"
            yield finding(
                "stray_request",
                f"the agent tried to {verb} {stray.target}, which is "
                "neither the evaluator nor in network.allow, and was refused",
                context.case.source,
                observed=stray.target,
                event=stray.n,
            )
