"""Warns of a script's call that can never be made. Since its step has a `when`, a run wouldn't miss it."""

import re
from collections.abc import Iterable, Iterator

from evaluator._util.json import brief
from evaluator.errors import Diagnostic, Source, nearest
from evaluator.suite.expressions import EvaluationError, evaluate, expression_variables
from evaluator.suite.model import Case

_AWAITED_TOOL = re.compile(r"""\blast_tool\.name *== *['"]([^'"]+)['"]""")
_KNOWN_BEFORE_A_RUN = {"user", "turn"}


def dead_step_warnings(cases: Iterable[Case]) -> Iterator[Diagnostic]:
    """Warn of each `call` step whose `when` can hold in none of the cases that share it."""
    reasons: dict[Source, str] = {}
    alive: set[Source] = set()
    for case in cases:
        steps = [*case.config.script, *(step for turn in case.turns for step in turn.script)]
        called = {call.name for step in steps for call in step.call}
        for step in steps:
            if not (step.call and step.when):
                continue
            if reason := _unknown_tool(step.when, case, called) or _unmet_by_turns(step.when, case):
                reasons[step.at("when")] = reason
            else:
                alive.add(step.at("when"))
    for source, reason in reasons.items():
        if source not in alive:
            yield Diagnostic(source, f'"when" {reason}.')


def _unknown_tool(condition: str, case: Case, called: set[str]) -> str | None:
    known = sorted({*case.suite.tools, *called})
    for name in _AWAITED_TOOL.findall(condition):
        if name not in known:
            similar = nearest(name, known)
            fix = f"Write {brief(similar)}" if similar else "Fix the name, or declare the tool"
            return f"waits for {brief(name)}, which is not a tool of the suite. {fix}"
    return None


def _unmet_by_turns(condition: str, case: Case) -> str | None:
    variables = expression_variables(condition)
    if not variables or not variables <= _KNOWN_BEFORE_A_RUN:
        return None
    try:
        for number, turn in enumerate(case.turns, 1):
            if turn.resumes or evaluate(condition, {"user": turn.user, "turn": number}):
                return None
    except EvaluationError:
        return None  # The run reports it.
    return "is false in every turn, so this call is never requested. Mind letter case, or remove the step"
