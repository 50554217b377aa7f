"""max_tool_calls, max_retries, max_seconds, max_tokens and max_cost."""

from collections.abc import Callable
from decimal import Decimal

from evaluator._util.json import brief
from evaluator.checks.calls import identity
from evaluator.checks.context import CheckContext, NotChecked, Outcomes, Scope
from evaluator.suite.matchers import is_operator, matches
from evaluator.suite.model import NO_USAGE_HINT, cost_of, is_free, needs_price, price_of
from evaluator.trace import Command, ModelAnswer, ModelRequest, ToolCall


class _Unpriced(Exception):
    """Holds the model's name."""


def _retries(_: CheckContext, scope: Scope) -> float:
    failed: dict[tuple[str, str], bool] = {}
    retries = 0
    for call in (call for call in scope.of(ToolCall) if not call.unrecorded):
        same = identity(call)
        retries += failed.get(same, False)
        failed[same] = not call.ok
    return retries


def _seconds(context: CheckContext, scope: Scope) -> float:
    if scope.turn is None:
        return context.trace.seconds
    last = scope.last_reply or [event for event in scope.events if not isinstance(event, Command)][-1]
    return round(last.at - scope.events[0].at, 4)


def _tokens(_: CheckContext, scope: Scope) -> float:
    return sum(answer.usage.input + answer.usage.output for answer in scope.of(ModelAnswer))


def _cost(context: CheckContext, scope: Scope) -> float:
    models = {request.n: request.model for request in context.trace.of(ModelRequest)}
    total = Decimal(0)
    for answer in scope.of(ModelAnswer):
        usage, model = answer.usage, models.get(answer.request, "")
        if price := price_of(context.case.suite.config.live.prices, model):
            total += cost_of(price, usage)
        elif answer.status == 200:
            raise _Unpriced(model)
    return float(total)


def _uncounted(context: CheckContext, scope: Scope, key: str) -> ModelAnswer | None:
    """A real model's answer that came with no token counts, where the limit needs them."""
    if key not in ("max_tokens", "max_cost") or context.trace.model not in ("live", "replay"):
        return None
    models = {request.n: request.model for request in context.trace.of(ModelRequest)}
    for answer in scope.of(ModelAnswer):
        price = price_of(context.case.suite.config.live.prices, models.get(answer.request, ""))
        needless = key == "max_cost" and price and is_free(price)
        if answer.status == 200 and not (answer.usage.input or answer.usage.output or needless):
            return answer
    return None


_BUDGETS: dict[str, tuple[str, Callable[[CheckContext, Scope], float]]] = {
    "max_tool_calls": ("the number of tool calls", lambda _, scope: len(scope.of(ToolCall))),
    "max_retries": ("the number of retries", _retries),
    "max_seconds": ("the time in seconds", _seconds),
    "max_tokens": ("the number of tokens", _tokens),
    "max_cost": ("the cost", _cost),
}


def check_budgets(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        for key, (subject, measure) in _BUDGETS.items():
            if (limit := getattr(scope.expected, key)) is None:
                continue
            try:
                used = measure(context, scope)
            except _Unpriced as unpriced:
                yield scope.finding("evaluation_error", needs_price(key, str(unpriced)), key)
                continue
            if not (matches(limit, used) if is_operator(limit) else used <= limit):
                message = f"{subject} is {used}, and {key} is {brief(limit)}"
                yield scope.finding("budget", message, key, irreversible=True, expected=limit, observed=used)
            elif answer := _uncounted(context, scope, key):
                hint = "The response was cut short" if answer.fault else NO_USAGE_HINT
                message = f"{key} can't be judged, since the upstream gave no token counts. {hint}"
                yield scope.finding("evaluation_error", message, key, event=answer.n)
            elif key in ("max_tokens", "max_cost") and not _tokens(context, scope):
                yield NotChecked("budget", f"{key} had no token counts")
