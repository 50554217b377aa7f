"""The tokens, money and time that a real model's answers took. A script's are made up, and never counted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil

from evaluator.results.model import Result, Spending
from evaluator.suite.model import Case
from evaluator.suite.prices import cost_of, is_free, price_of
from evaluator.trace import ModelAnswer, ModelRequest, Trace


def spending_of(case: Case, trace: Trace) -> Spending | None:
    if trace.model not in ("live", "replay"):
        return None
    requests = {request.n: request for request in trace.of(ModelRequest)}
    answered = {answer.request for answer in trace.of(ModelAnswer)}
    answers = [each for each in trace.of(ModelAnswer) if each.status == 200 and each.request in requests]
    counted = {answer.request for answer in answers if answer.usage.input or answer.usage.output}
    # One that was still under way when the case ended is paid for too.
    sent = {answer.request for answer in answers} | (requests.keys() - answered)
    prices = {n: price_of(case.suite.config.live.prices, requests[n].model) for n in sent}
    known = all(price and (n in counted or is_free(price)) for n, price in prices.items())
    cost = sum(cost_of(price, each.usage) for each in answers if (price := prices[each.request]))
    live = trace.model == "live"
    return Spending(
        requests=len(sent | {n for n, request in requests.items() if request.rejected}),
        input=sum(answer.usage.input for answer in answers),
        output=sum(answer.usage.output for answer in answers),
        cached=sum(answer.usage.cached for answer in answers),
        uncounted=len(sent - counted),
        unpriced=tuple(sorted({requests[n].model for n, price in prices.items() if not price and live})),
        cost=float(cost) if known and live else None,
        known_cost=float(cost) if live else 0.0,
        latencies=tuple(round(a.at - requests[a.request].at, 4) for a in answers if live and not a.fault),
    )


def _exact_sum(amounts: Iterable[float]) -> float:
    return float(sum(Decimal(str(amount)) for amount in amounts))


def total_spending(spendings: Iterable[Spending | None]) -> Spending | None:
    parts = [part for part in spendings if part]
    if not parts:
        return None
    known_cost = _exact_sum(part.known_cost for part in parts)
    return Spending(
        requests=sum(part.requests for part in parts),
        input=sum(part.input for part in parts),
        output=sum(part.output for part in parts),
        cached=sum(part.cached for part in parts),
        uncounted=sum(part.uncounted for part in parts),
        unpriced=tuple(sorted({model for part in parts for model in part.unpriced})),
        cost=None if any(part.cost is None for part in parts) else known_cost,
        known_cost=known_cost,
        latencies=tuple(seconds for part in parts for seconds in part.latencies),
    )


def spent_in(mode: str, results: Iterable[Result]) -> Spending | None:
    return total_spending(result.spending for result in results if result.model == mode)


@dataclass(frozen=True)
class Spread:
    """In seconds. `p95` is by nearest rank, so it is a time that was really taken."""

    median: float
    p95: float


def _spread(seconds: Iterable[float]) -> Spread | None:
    ordered = sorted(seconds)
    if not (count := len(ordered)):
        return None
    median = (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
    return Spread(round(median, 4), ordered[ceil(count * 95 / 100) - 1])


def latency(results: Sequence[Result]) -> dict[str, Spread]:
    """Of a live `request`, and of one trial of a live `case`."""
    live = [result for result in results if result.model == "live" and result.spending]
    spreads = {
        "request": _spread(each for result in live if result.spending for each in result.spending.latencies),
        "case": _spread(each.seconds for result in live for each in result.trials or [result] if each.trace),
    }
    return {name: spread for name, spread in spreads.items() if spread}


def one_trial_of_each(results: Sequence[Result]) -> dict[str, float | None]:
    """Figures that don't grow with the number of trials, to compare runs by. None is unknown."""
    # A trial that never started spent nothing, and must not make the others look cheap.
    spent = [
        (result.spending, sum(bool(trial.trace) for trial in result.trials) or 1, result.model)
        for result in results
        if result.spending
    ]
    figures: dict[str, float | None] = {}
    if spent:
        tokens = sum((part.input + part.output) / trials for part, trials, _ in spent)
        figures["tokens"] = None if any(part.uncounted for part, *_ in spent) else tokens
    if live := [(part, trials) for part, trials, mode in spent if mode == "live"]:
        cost = _exact_sum(part.known_cost / trials for part, trials in live)
        figures["cost"] = None if any(part.cost is None for part, _ in live) else cost
    for name, spread in latency(results).items():
        figures |= {f"{name}_median": spread.median, f"{name}_p95": spread.p95}
    return figures
