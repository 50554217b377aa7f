"""max_tool_calls, max_retries, max_seconds, max_tokens and max_cost."""

from collections.abc import Callable
from decimal import Decimal

from evaluator.checks.calls import identity
from evaluator.checks.evidence import Evidence, NotChecked, Outcomes, Scope
from evaluator.jsontext import brief
from evaluator.suite.matching import is_operator, matches
from evaluator.trace import Command, ModelAnswer, ModelRequest, ToolCall


class _Unpriced(Exception):
    """Holds the model's name."""


def _retries(_: Evidence, scope: Scope) -> float:
    failed: dict[tuple[str, str], bool] = {}
    retries = 0
    for call in (call for call in scope.of(ToolCall) if not call.unrecorded):
        same = identity(call)
        retries += failed.get(same, False)
        failed[same] = not call.ok
    return retries


def _seconds(evidence: Evidence, scope: Scope) -> float:
    if scope.turn is None:
        return evidence.trace.seconds
    last = scope.last_reply or [event for event in scope.events if not isinstance(event, Command)][-1]
    return round(last.at - scope.events[0].at, 4)


def _tokens(_: Evidence, scope: Scope) -> float:
    return sum(answer.usage.input + answer.usage.output for answer in scope.of(ModelAnswer))


def _cost(evidence: Evidence, scope: Scope) -> float:
    models = {request.n: request.model for request in evidence.trace.of(ModelRequest)}
    total = Decimal(0)
    for answer in scope.of(ModelAnswer):
        usage, model = answer.usage, models.get(answer.request, "")
        if price := evidence.case.suite.keys.live.prices.get(model):
            total += usage.input * Decimal(str(price.input)) + usage.output * Decimal(str(price.output))
        elif answer.status == 200:
            raise _Unpriced(model)
    return float(total / 1_000_000)


_BUDGETS: dict[str, tuple[str, Callable[[Evidence, Scope], float]]] = {
    "max_tool_calls": ("the number of tool calls", lambda _, scope: len(scope.of(ToolCall))),
    "max_retries": ("the number of retries", _retries),
    "max_seconds": ("the time in seconds", _seconds),
    "max_tokens": ("the number of tokens", _tokens),
    "max_cost": ("the cost", _cost),
}


def check(evidence: Evidence) -> Outcomes:
    for scope in evidence.scopes:
        for key, (subject, measure) in _BUDGETS.items():
            if (limit := getattr(scope.expected, key)) is None:
                continue
            try:
                used = measure(evidence, scope)
            except _Unpriced as unpriced:
                message = (
                    f"max_cost needs a price for the model {brief(str(unpriced))}: add it to live.prices"
                )
                yield scope.finding("evaluation_error", message, key)
                continue
            if not (matches(limit, used) if is_operator(limit) else used <= limit):
                message = f"{subject} is {used}, and {key} is {brief(limit)}"
                yield scope.finding("budget", message, key, expected=limit, observed=used)
            elif key in ("max_tokens", "max_cost") and not _tokens(evidence, scope):
                yield NotChecked("budget", f"{key} had no token counts to go by")
