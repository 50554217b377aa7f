"""Warns where a rule rests on a local look-up whose result may be a failure, or may be what it found."""

from evaluator._util.json import brief
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.model import CaseWarning
from evaluator.trace import ToolCall


def check_doubtful_prerequisites(context: CheckContext) -> Outcomes:
    """Warn of each call whose `requires` is met only by such a look-up."""
    succeeded: set[str] = set()
    doubtful: dict[str, ToolCall] = {}
    for call in context.trace.of(ToolCall):
        tool = context.case.suite.tools.get(call.name)
        for name in tool.requires if tool else ():
            if name in doubtful and name not in succeeded:
                message = f"{call.name} requires {name}, and {describe_doubt(doubtful.pop(name))}"
                yield CaseWarning("unauthorized_call", message, call.n)
        if call.ok:
            succeeded.add(call.name)
        elif call.may_have_worked:
            doubtful[call.name] = call


def describe_doubt(call: ToolCall) -> str:
    """Say what is in doubt about the call, and how to settle it."""
    return (
        f"{call.name} answered {brief(call.result, 100)}, which may be a failure or what it found. In "
        'suite.yaml, match it with "success_pattern" if the call worked, or with "error_pattern" if it failed'
    )
