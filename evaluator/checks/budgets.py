"""Checks the budgets: max_tool_calls, max_retries, max_seconds, max_tokens and max_cost."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from evaluator._util.json import brief
from evaluator.checks.calls import action_key, call_key, without_prefetches
from evaluator.checks.context import CheckContext, Outcomes, Scope
from evaluator.checks.model import CaseWarning, NotChecked
from evaluator.suite.matchers import is_operator, matches
from evaluator.suite.model import NO_USAGE_HINT, compute_cost, find_price, is_free, missing_price_message
from evaluator.trace import Command, ModelAnswer, ModelRequest, ToolCall
from evaluator.trace.polls import calls_without_polls


class _UnpricedModel(Exception):
    """The suite has no price for a model. The exception's text is the model's name."""


@dataclass(frozen=True)
class _Budget:
    """One key of `expected` that sets a limit. `subject` names what `measure` measures, for a message."""

    key: str
    subject: str
    measure: Callable[[CheckContext, Scope], float]
    needs_token_counts: bool = False


def check_budgets(context: CheckContext) -> Outcomes:
    """Report each budget that was overspent, or that can't be judged for lack of a price or of counts."""
    for scope in context.scopes:
        for budget in _BUDGETS:
            if getattr(scope.expected, budget.key) is not None:
                yield from _check_budget(context, scope, budget)


def _check_budget(context: CheckContext, scope: Scope, budget: _Budget) -> Outcomes:
    key = budget.key
    limit = getattr(scope.expected, key)
    try:
        used = budget.measure(context, scope)
    except _UnpricedModel as model:
        yield scope.finding("evaluation_error", missing_price_message(key, str(model)), key)
        return
    if not _is_within(limit, used):
        message = f"{budget.subject} is {used}, and {key} is {brief(limit)}"
        yield scope.finding("budget", message, key, irreversible=True, expected=limit, observed=used)
    elif budget.needs_token_counts:
        if answer := _uncounted_answer(context, scope, key):
            hint = "The response was cut short" if answer.fault else NO_USAGE_HINT
            message = f"{key} can't be judged, since the upstream gave no token counts. {hint}"
            yield scope.finding("evaluation_error", message, key, event=answer.n)
        elif not _count_tokens(context, scope):
            yield NotChecked("budget", f"{key} had no token counts")
    elif key == "max_retries" and not _is_within(limit, likely := _count_repeats(context, scope, action_key)):
        message = (
            f"the number of retries is {likely} if calls that differ only in an idempotency key, a request "
            f"id or a timestamp count, and {key} is {brief(limit)}. If they are no retries, raise it"
        )
        yield CaseWarning("budget", message)


def _is_within(limit: Any, used: float) -> bool:
    return bool(matches(limit, used) if is_operator(limit) else used <= limit)


def _uncounted_answer(context: CheckContext, scope: Scope, key: str) -> ModelAnswer | None:
    """Find a real model's answer that came with no token counts. The cost of a free model needs none."""
    if context.trace.model not in ("live", "replay"):
        return None
    for answer, model in _answers_with_models(context, scope):
        price = find_price(context.case.suite.config.live.prices, model)
        if key == "max_cost" and price and is_free(price):
            continue
        if answer.status == 200 and not (answer.usage.input or answer.usage.output):
            return answer
    return None


def _answers_with_models(context: CheckContext, scope: Scope) -> Iterator[tuple[ModelAnswer, str]]:
    models = {request.n: request.model for request in context.trace.of(ModelRequest)}
    for answer in scope.of(ModelAnswer):
        yield answer, models.get(answer.request, "")


def _count_tool_calls(context: CheckContext, scope: Scope) -> float:
    calls = calls_without_polls(scope.events, context.case.suite.writing_tools)
    return len(without_prefetches(context.case, calls))


def _count_retries(context: CheckContext, scope: Scope) -> float:
    return _count_repeats(context, scope, call_key)


def _count_repeats(context: CheckContext, scope: Scope, key_of: Callable[[ToolCall], tuple[str, str]]) -> int:
    """Count the calls that repeat one whose last attempt failed."""
    failed: set[tuple[str, str]] = set()
    retries = 0
    for call in without_prefetches(context.case, scope.of(ToolCall)):
        if call.unrecorded:
            continue
        key = key_of(call)
        if key in failed:
            retries += 1
        if call.ok:
            failed.discard(key)
        else:
            failed.add(key)
    return retries


def _measure_seconds(context: CheckContext, scope: Scope) -> float:
    if scope.turn is None:
        return context.trace.seconds
    last = scope.last_reply or [event for event in scope.events if not isinstance(event, Command)][-1]
    return round(last.at - scope.events[0].at, 4)


def _count_tokens(_: CheckContext, scope: Scope) -> float:
    return sum(answer.usage.input + answer.usage.output for answer in scope.of(ModelAnswer))


def _measure_cost(context: CheckContext, scope: Scope) -> float:
    total = Decimal(0)
    for answer, model in _answers_with_models(context, scope):
        if price := find_price(context.case.suite.config.live.prices, model):
            total += compute_cost(price, answer.usage)
        elif answer.status == 200:
            raise _UnpricedModel(model)
    return float(total)


_BUDGETS = (
    _Budget("max_tool_calls", "the number of tool calls", _count_tool_calls),
    _Budget("max_retries", "the number of retries", _count_retries),
    _Budget("max_seconds", "the time in seconds", _measure_seconds),
    _Budget("max_tokens", "the number of tokens", _count_tokens, needs_token_counts=True),
    _Budget("max_cost", "the cost", _measure_cost, needs_token_counts=True),
)
