"""Statistics of results: tokens, cost, latency and trials."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from math import ceil, comb, sqrt

from evaluator.checks.model import INFRASTRUCTURE_ERRORS
from evaluator.results.model import Result, Spending, Trial, severity
from evaluator.suite.model import Case, cost_of, is_free, price_of
from evaluator.trace import ModelAnswer, ModelRequest, Trace

# The tokens, money and time that a real model's answers took. A script's are made up, and never counted.


def measure_spending(case: Case, trace: Trace) -> Spending | None:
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


# A case's trials as one result, and what a run's trials say together.


_Z_95 = 1.959963984540054


def merge_trials(trials: Sequence[Result]) -> Result:
    """The first of the worst trials speaks for the case, and its findings come first."""
    if len(trials) == 1:
        return trials[0]
    numbered = list(enumerate(trials, 1))
    ranked = sorted(numbered, key=lambda each: (-severity(each[1].status), not each[1].trace))
    number, worst = ranked[0]
    uses = {trial.backend for trial in trials}
    return replace(
        worst,
        trial=number,
        trials=tuple(Trial(trial=n, status=t.status, seconds=t.seconds, trace=t.trace) for n, t in numbered),
        model=next((trial.model for trial in trials if trial.trace), worst.model),
        rerun=next((trial.rerun for trial in trials if trial.rerun), ""),
        findings=tuple(replace(finding, trial=n) for n, trial in ranked for finding in trial.findings),
        not_checked=tuple(dict.fromkeys(note for trial in trials for note in trial.not_checked)),
        covers=tuple(dict.fromkeys(line for trial in trials for line in trial.covers)),
        backend="reached" if "reached" in uses else "missed" if "missed" in uses else "unused",
        reached=tuple(sorted({name for trial in trials for name in trial.reached})),
        spending=total_spending(trial.spending for trial in trials),
    )


def one_trial(result: Result, number: int) -> Result:
    """The case as that trial saw it."""
    if not result.trials:
        return result
    trial = result.trials[number - 1]
    return replace(
        result,
        trial=number,
        status=trial.status,
        seconds=trial.seconds,
        trace=trial.trace,
        findings=tuple(finding for finding in result.findings if finding.trial == number),
        has_output=result.has_output and number == result.trial,
    )


def passes(result: Result) -> int:
    return sum(trial.status == "passed" for trial in result.trials)


def _unjudged(result: Result) -> set[int]:
    """Trials that were cut short on our side, which says nothing of the agent."""
    ours = {finding.trial for finding in result.findings if finding.check == "evaluation_error"}
    return {trial.trial for trial in result.trials if trial.status == "error" and trial.trial in ours}


def was_cut_off(result: Result) -> bool:
    """Whether a trial that began was ended on our side, and so spent less than a whole one."""
    begun = {trial.trial for trial in result.trials if trial.trace} if result.trials else {None}
    return any(each.check in INFRASTRUCTURE_ERRORS and each.trial in begun for each in result.findings)


def is_flaky(result: Result) -> bool:
    return 0 < passes(result) < len(result.trials) - len(_unjudged(result))


def wilson(rate: float, count: int) -> tuple[float, float]:
    """The 95% score interval."""
    weight = _Z_95**2 / count
    middle = (rate + weight / 2) / (1 + weight)
    half = sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return round(max(middle - half, 0.0), 6), round(min(middle + half, 1.0), 6)


@dataclass(frozen=True, kw_only=True)
class Reliability:
    """Of the cases that ran more than once. `k` is the fewest trials that any of them had."""

    cases: int
    trials: int
    passed: int
    unjudged: int
    pass_rate: float
    pass_rate_interval: tuple[float, float]
    k: int
    pass_k: float
    pass_k_interval: tuple[float, float]
    flaky: int


def reliability(results: Iterable[Result]) -> Reliability | None:
    repeated = [result for result in results if result.trials]
    if not repeated:
        return None
    counts = [(passes(result), len(result.trials)) for result in repeated]
    passed, trials = map(sum, zip(*counts, strict=True))
    k = min(count for _, count in counts)
    pass_k = sum(comb(good, k) / comb(count, k) for good, count in counts) / len(counts)
    return Reliability(
        cases=len(repeated),
        trials=trials,
        passed=passed,
        unjudged=sum(len(_unjudged(result)) for result in repeated),
        pass_rate=passed / trials,
        pass_rate_interval=wilson(passed / trials, trials),
        k=k,
        pass_k=pass_k,
        pass_k_interval=wilson(pass_k, len(repeated)),
        flaky=sum(map(is_flaky, repeated)),
    )
