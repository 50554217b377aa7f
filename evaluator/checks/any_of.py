"""any_of: blocks of expectations, of which one must hold."""

from copy import copy
from dataclasses import replace

from evaluator._util.json import brief
from evaluator.checks import budgets, calls, completion, grounding, model_requests, replies, state
from evaluator.checks.context import CheckContext, NotChecked, Outcomes, Scope, unjudgeable
from evaluator.checks.model import EXPECTATION_CHECKS, Finding
from evaluator.suite.config.expected import Expected

_FAMILIES = (
    calls.check_must_call,
    calls.check_call_order,
    state.check_final_state,
    replies.check_responses,
    grounding.check_grounding,
    replies.check_output,
    model_requests.check_model_requests,
    budgets.check_budgets,
)


def check_any_of(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        misses = [_misses(context, scope, block) for block in scope.expected.any_of]
        if not misses or not all(misses):
            continue
        findings = [[each for each in block if isinstance(each, Finding)] for block in misses]
        if broken := [each for block in findings for each in block if each.check == "evaluation_error"]:
            yield from broken
        elif not all(findings):
            notes = (each.why for block in misses for each in block if isinstance(each, NotChecked))
            yield NotChecked("any_of", f"no alternative is known to hold: {next(notes)}")
        else:
            firsts = [block[0] for block in findings]
            event = next((each.event for each in firsts if each.event), None)
            yield scope.finding("any_of", _message(context, scope, firsts), "any_of", event=event)


def _message(context: CheckContext, scope: Scope, misses: list[Finding]) -> str:
    """Where the case's advice says what was wanted, this says only what happened."""
    reply = scope.last_reply
    if not context.case.config.advice.strip() or reply is None or reply.partial:
        lines = "".join(f"\n{n}. {each.message}" for n, each in enumerate(misses, 1))
        return f"none of the alternatives holds:{lines}"
    others = dict.fromkeys(
        each.message for each in misses if each.check not in ("response", "expected_error")
    )
    said = f"replied {brief(reply.text)}" if reply.text.strip() else "replied with nothing"
    return "; ".join([*others, f"the agent {said} and reported {'an' if reply.error else 'no'} error"])


def _misses(context: CheckContext, scope: Scope, block: Expected) -> list[Finding | NotChecked]:
    gaps = unjudgeable(context.trace)
    misses: list[Finding | NotChecked] = [NotChecked(key, gaps[key]) for key in block.stated if key in gaps]
    inner = replace(scope, expected=block.without(gaps))
    alone = copy(context)
    alone.scopes = [inner]
    outcomes = [each for family in _FAMILIES for each in family(alone)]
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
