"""output: the last reply as one exact value."""

from typing import Any

from evaluator.checks.evidence import CheckContext, Outcomes
from evaluator.checks.finding import OutputComparison
from evaluator.jsontext import brief, parse_json
from evaluator.suite.matching import Mismatch
from evaluator.suite.values import MISSING, equal
from evaluator.trace import Reply


def check_output(context: CheckContext) -> Outcomes:
    failed = False
    for scope in context.scopes:
        if not scope.expected.has("output"):
            continue
        wanted, reply = scope.expected.output, scope.last_reply
        observed, fault = _compare(wanted, reply)
        if not failed:  # Reports show the last comparison, which must not be a pass that hides a miss.
            yield OutputComparison(expected=wanted, observed=observed)
        if fault:
            failed, event = True, reply.n if reply else None
            yield scope.finding("output", fault, "output", expected=wanted, observed=observed, event=event)


def _compare(wanted: Any, reply: Reply | None) -> tuple[Any, str | None]:
    """The reply as a value, and what is wrong with it."""
    if reply is None or reply.partial:
        text = reply.text if reply else None
        return text, f"the output should be {brief(wanted)}, but the agent never finished a reply"
    if isinstance(wanted, str):
        observed = reply.text
        if observed.rstrip("\r\n") == wanted.rstrip("\r\n"):
            return observed, None
    else:
        try:
            observed = parse_json(reply.text)
        except ValueError:
            return reply.text, f"the output should be {brief(wanted)}, but {brief(reply.text)} is not JSON"
    if equal(wanted, observed, coerce=False):
        return observed, None
    return observed, f"in the output, {_difference(wanted, observed, ())}"


def _difference(wanted: Any, observed: Any, path: tuple[str, ...]) -> str:
    parts: list[tuple[str, Any, Any]] = []
    if isinstance(wanted, dict) and isinstance(observed, dict):
        parts = [(key, wanted.get(key, MISSING), observed.get(key, MISSING)) for key in wanted | observed]
    elif isinstance(wanted, list) and isinstance(observed, list) and len(wanted) == len(observed):
        parts = [(str(at), each, observed[at]) for at, each in enumerate(wanted)]
    for step, left, right in parts:
        if not equal(left, right, coerce=False):
            return _difference(left, right, (*path, step))
    if wanted is MISSING:
        return f"{'.'.join(path)} is {brief(observed)}, expected no such key"
    return str(Mismatch(".".join(path), wanted, observed))
