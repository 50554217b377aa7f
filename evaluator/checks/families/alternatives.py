"""any_of: blocks of expectations, of which one must hold."""

from copy import copy
from dataclasses import replace

from evaluator.checks.evidence import Evidence, NotChecked, Outcomes, Scope
from evaluator.checks.families import (
    budgets,
    call_order,
    completion,
    final_state,
    grounding,
    model_traffic,
    output,
    required_calls,
    responses,
)
from evaluator.checks.finding import Finding
from evaluator.checks.gaps import unjudgeable
from evaluator.checks.ids import EXPECTATION_CHECKS
from evaluator.suite.keys.expected import Expected

_FAMILIES = (required_calls, call_order, final_state, responses, grounding, output, model_traffic, budgets)


def check(evidence: Evidence) -> Outcomes:
    for scope in evidence.scopes:
        misses = [_misses(evidence, scope, block) for block in scope.expected.any_of]
        if not misses or not all(misses):
            continue
        findings = [[each for each in block if isinstance(each, Finding)] for block in misses]
        if broken := [each for block in findings for each in block if each.check == "evaluation_error"]:
            yield from broken
        elif not all(findings):
            notes = (each.why for block in misses for each in block if isinstance(each, NotChecked))
            yield NotChecked("any_of", f"no alternative is known to hold: {next(notes)}")
        else:
            lines = "".join(f"\n{n}. {block[0].message}" for n, block in enumerate(findings, 1))
            event = next((block[0].event for block in findings if block[0].event), None)
            yield scope.finding("any_of", f"none of the alternatives holds:{lines}", "any_of", event=event)


def _misses(evidence: Evidence, scope: Scope, block: Expected) -> list[Finding | NotChecked]:
    gaps = unjudgeable(evidence.trace)
    misses: list[Finding | NotChecked] = [NotChecked(key, gaps[key]) for key in block.stated if key in gaps]
    inner = replace(scope, expected=block.without(gaps))
    alone = copy(evidence)
    alone.scopes = [inner]
    outcomes = [each for family in _FAMILIES for each in family.check(alone)]
    if isinstance(inner.expected.error, bool):
        outcomes += completion.expected_error(alone, inner)
    elif (
        (reply := scope.last_reply) and reply.error and not completion.foresees(reply, block, scope.expected)
    ):
        # Another alternative's "error: true" must not excuse an error in this one.
        misses.append(scope.finding("expected_error", "the agent reported an error", "any_of", event=reply.n))
    return misses + [
        each
        for each in outcomes
        if isinstance(each, NotChecked)
        or (isinstance(each, Finding) and each.check in (*EXPECTATION_CHECKS, "evaluation_error"))
    ]
