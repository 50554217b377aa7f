"""Checks any_of: blocks of expectations, of which one must hold."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

from evaluator._util.json import brief
from evaluator.checks.completion import allows_error, check_expected_error
from evaluator.checks.context import Check, CheckContext, CheckSpec, Outcome, Outcomes, Scope
from evaluator.checks.model import CaseWarning, Finding, NotChecked
from evaluator.suite.config.expected import Expected


@dataclass(frozen=True)
class _Alternative:
    """What the checks say about one block. It holds if they say nothing."""

    findings: list[Finding]
    notes: list[NotChecked]
    warnings: list[CaseWarning]


def check_any_of(context: CheckContext, specs: Sequence[CheckSpec]) -> Outcomes:
    """Judge each block with the checks in `specs`, and report an any_of whose blocks all miss."""
    for scope in context.scopes:
        alternatives = [_judge_block(context, scope, block, specs) for block in scope.expected.any_of]
        if alternatives and all(block.findings or block.notes for block in alternatives):
            yield from _report(context, scope, alternatives, specs)
        elif alternatives:
            met = [block for block in alternatives if not (block.findings or block.notes)]
            if all(block.warnings for block in met):
                yield from met[0].warnings


def _judge_block(
    context: CheckContext, scope: Scope, block: Expected, specs: Sequence[CheckSpec]
) -> _Alternative:
    unjudgeable = context.unjudgeable
    block_scope = replace(scope, expected=block.without(unjudgeable))
    block_context = copy(context)
    block_context.scopes = [block_scope]

    outcomes: list[Outcome] = [
        NotChecked(key, unjudgeable[key]) for key in block.stated if key in unjudgeable
    ]
    expects_error_flag = isinstance(block_scope.expected.error, bool)
    reply = scope.last_reply
    if not expects_error_flag and reply and reply.error and not allows_error(reply, block, scope.expected):
        # Another alternative's "error: true" must not excuse an error in this one.
        outcomes.append(
            scope.finding("expected_error", "the agent reported an error", "any_of", event=reply.n)
        )
    for check in _block_checks(specs):
        outcomes += check(block_context)
    if expects_error_flag:
        outcomes += check_expected_error(block_context, block_scope)

    # These are about the whole case, which reports them itself.
    always_on = {spec.id for spec in specs if spec.severity == "tolerable"}
    return _Alternative(
        findings=[found for found in outcomes if isinstance(found, Finding) and found.check not in always_on],
        notes=[note for note in outcomes if isinstance(note, NotChecked)],
        warnings=[warning for warning in outcomes if isinstance(warning, CaseWarning)],
    )


def _block_checks(specs: Sequence[CheckSpec]) -> list[Check]:
    """List the expectations' functions in the order of their keys, but for `error`, which is judged apart."""
    by_key: dict[str, Check] = {}
    for spec in specs:
        if spec.severity == "expectation":
            by_key |= dict.fromkeys(spec.keys, spec.run)
    del by_key["error"]
    return list(dict.fromkeys(by_key[key] for key in Expected.model_fields if key in by_key))


def _report(
    context: CheckContext, scope: Scope, alternatives: list[_Alternative], specs: Sequence[CheckSpec]
) -> Outcomes:
    expectations = {spec.id for spec in specs if spec.severity == "expectation"}
    errors: list[Finding] = []
    notes: list[NotChecked] = []
    for block in alternatives:
        errors += [found for found in block.findings if found.check not in expectations]
        notes += block.notes
    if errors:
        yield from errors
    elif not all(block.findings for block in alternatives):
        yield NotChecked("any_of", f"no alternative is known to hold: {notes[0].why}")
    else:
        misses = [block.findings[0] for block in alternatives]
        event = next((miss.event for miss in misses if miss.event), None)
        yield scope.finding("any_of", _describe_misses(context, scope, misses), "any_of", event=event)


def _describe_misses(context: CheckContext, scope: Scope, misses: list[Finding]) -> str:
    """List why each block missed. Where the case's advice says what was wanted, say only what happened."""
    reply = scope.last_reply
    if not context.case.config.advice.strip() or reply is None or reply.partial:
        lines = "".join(f"\n{number}. {miss.message}" for number, miss in enumerate(misses, 1))
        return f"none of the alternatives holds:{lines}"
    others = dict.fromkeys(
        miss.message for miss in misses if miss.check not in ("response", "expected_error")
    )
    text = brief(reply.text) if reply.text.strip() else "with nothing"
    error = "an error" if reply.error else "no error"
    return "; ".join([*others, f"the agent replied {text} and reported {error}"])
