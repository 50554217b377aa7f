"""Statistics of results: tokens, cost, latency and trials."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import reduce
from itertools import chain
from math import ceil, comb, sqrt
from operator import or_
from typing import TypeVar

from evaluator.checks.model import INFRASTRUCTURE_ERRORS, CaseWarning, Finding
from evaluator.results.model import BackendUse, Result, Spending, Trial, severity
from evaluator.results.xfail import apply_xfail
from evaluator.suite.model import Case, compute_cost, find_price, is_free
from evaluator.trace import ModelAnswer, ModelRequest, Trace

_Z_95 = 1.959963984540054
_T = TypeVar("_T")


@dataclass(frozen=True)
class Spread:
    """Typical and slow times, in seconds. `p95` is by nearest rank, so it is a time that was really taken."""

    median: float
    p95: float


@dataclass(frozen=True, kw_only=True)
class Reliability:
    """How steadily the cases that ran more than once passed. `k` is the fewest trials of any of them."""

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


class _Traffic:
    """The model requests of one trace, each known by its event's number.

    `answers` are the successful ones. `billed` are their requests, and any still under way when the case
    ended. `counted` are those whose answer came with token counts.
    """

    def __init__(self, trace: Trace) -> None:
        self.requests = {request.n: request for request in trace.of(ModelRequest)}
        all_answers = trace.of(ModelAnswer)
        self.answers = [
            answer for answer in all_answers if answer.status == 200 and answer.request in self.requests
        ]
        unanswered = self.requests.keys() - {answer.request for answer in all_answers}
        self.billed = unanswered | {answer.request for answer in self.answers}
        self.counted = {
            answer.request for answer in self.answers if answer.usage.input or answer.usage.output
        }


def measure_spending(case: Case, trace: Trace) -> Spending | None:
    """Add up what a real model's answers took. A script's figures are made up, and never counted."""
    if trace.model not in ("live", "replay"):
        return None
    traffic = _Traffic(trace)
    rejected = {number for number, request in traffic.requests.items() if request.rejected}
    tokens = Spending(
        requests=len(traffic.billed | rejected),
        input=sum(answer.usage.input for answer in traffic.answers),
        output=sum(answer.usage.output for answer in traffic.answers),
        cached=sum(answer.usage.cached for answer in traffic.answers),
        uncounted=len(traffic.billed - traffic.counted),
    )
    if trace.model == "replay":
        return tokens
    return replace(_add_cost(tokens, case, traffic), latencies=_request_latencies(traffic))


def total_spending(spendings: Iterable[Spending | None]) -> Spending | None:
    """Add spendings up. Returns None if there are none."""
    parts = list(filter(None, spendings))
    if not parts:
        return None
    known_cost = _exact_sum(part.known_cost for part in parts)
    return Spending(
        requests=sum(part.requests for part in parts),
        input=sum(part.input for part in parts),
        output=sum(part.output for part in parts),
        cached=sum(part.cached for part in parts),
        uncounted=sum(part.uncounted for part in parts),
        unpriced=tuple(sorted(_union(part.unpriced for part in parts))),
        cost=None if any(part.cost is None for part in parts) else known_cost,
        known_cost=known_cost,
        latencies=tuple(chain.from_iterable(part.latencies for part in parts)),
    )


def spending_in_mode(mode: str, results: Iterable[Result]) -> Spending | None:
    """Add up the spending of the results that ran in one model mode."""
    return total_spending(result.spending for result in results if result.model == mode)


def latency(results: Sequence[Result]) -> dict[str, Spread]:
    """Return the spread of the time of a live `request`, and of one trial of a live `case`."""
    requests: list[float] = []
    cases: list[float] = []
    for result in results:
        if result.model == "live" and result.spending:
            requests += result.spending.latencies
            runs: Sequence[Trial | Result] = result.trials or [result]
            cases += [run.seconds for run in runs if run.trace]
    times = {"request": requests, "case": cases}
    return {name: _spread(seconds) for name, seconds in times.items() if seconds}


def per_trial_figures(results: Sequence[Result]) -> dict[str, float | None]:
    """Return figures that don't grow with the number of trials, to compare runs by. None is unknown."""
    tokens: list[float] = []
    costs: list[float] = []
    unknown = set()
    for result in results:
        spending = result.spending
        if not spending:
            continue
        # A trial that never started spent nothing, and must not make the others look cheap.
        trials = len(_started_trials(result)) or 1
        tokens.append((spending.input + spending.output) / trials)
        if spending.uncounted:
            unknown.add("tokens")
        if result.model == "live":
            costs.append(spending.known_cost / trials)
            if spending.cost is None:
                unknown.add("cost")
    figures: dict[str, float | None] = {}
    if tokens:
        figures["tokens"] = sum(tokens)
    if costs:
        figures["cost"] = _exact_sum(costs)
    figures |= dict.fromkeys(unknown)
    for name, spread in latency(results).items():
        figures |= {f"{name}_median": spread.median, f"{name}_p95": spread.p95}
    return figures


def merge_trials(trials: Sequence[Result]) -> Result:
    """Make a case's result of its trials. It is a known failure if it has `xfail`, and any of them failed."""
    return apply_xfail(trials[0] if len(trials) == 1 else _merge_several(trials))


def _merge_several(trials: Sequence[Result]) -> Result:
    """Merge trials into one result. The first of the worst speaks for the case, and comes first."""
    by_number = dict(enumerate(trials, 1))
    worst_first = sorted(by_number, key=lambda number: _trial_rank(by_number[number]))
    worst = by_number[worst_first[0]]
    findings: list[Finding] = []
    for number in worst_first:
        findings += [replace(finding, trial=number) for finding in by_number[number].findings]
    return replace(
        worst,
        trial=worst_first[0],
        trials=tuple(
            Trial(trial=number, status=trial.status, seconds=trial.seconds, trace=trial.trace)
            for number, trial in by_number.items()
        ),
        model=next((trial.model for trial in trials if trial.trace), worst.model),
        rerun=next((trial.rerun for trial in trials if trial.rerun), ""),
        findings=tuple(findings),
        warnings=_merge_warnings(worst, trials),
        not_checked=_union(trial.not_checked for trial in trials),
        covers=_union(trial.covers for trial in trials),
        tested=_union(trial.tested or () for trial in trials),
        undeclared=_union(trial.undeclared for trial in trials),
        field_search=reduce(or_, (trial.field_search for trial in trials)),
        backend=_merge_backend_use(trials),
        reached=tuple(sorted(_union(trial.reached for trial in trials))),
        unoffered=tuple(name for name in worst.unoffered if all(name in trial.unoffered for trial in trials)),
        spending=total_spending(trial.spending for trial in trials),
    )


def _trial_rank(trial: Result) -> tuple[int, bool, bool]:
    """Sort by status. Among equals, one with a trace comes first, and then one with a warning."""
    return -severity(trial.status), not trial.trace, not trial.warnings


def _merge_warnings(shown: Result, trials: Sequence[Result]) -> tuple[CaseWarning, ...]:
    """Join the trials' warnings. Only those of the trial that is shown point at an event."""
    merged = {str(warning): replace(warning, event=None) for trial in trials for warning in trial.warnings}
    merged |= {str(warning): warning for warning in shown.warnings}
    return tuple(merged.values())


def select_trial(result: Result, number: int) -> Result:
    """Return the result as one of its trials saw it. The warnings remain those of all the trials."""
    if not result.trials:
        return result
    trial = result.trials[number - 1]
    warnings = result.lenient_warnings
    if number != result.trial:
        warnings = tuple(replace(warning, event=None) for warning in warnings)
    return replace(
        result,
        trial=number,
        status=trial.status,
        xfail=False,
        seconds=trial.seconds,
        trace=trial.trace,
        findings=tuple(finding for finding in result.findings if finding.trial == number),
        warnings=warnings,
        has_output=result.has_output and number == result.trial,
    )


def count_passed_trials(result: Result) -> int:
    """Count the trials that passed."""
    return [trial.status for trial in result.trials].count("passed")


def is_flaky(result: Result) -> bool:
    """Say whether some of the trials that were judged passed, and some did not."""
    return 0 < count_passed_trials(result) < len(result.trials) - _count_unjudged(result)


def was_cut_off(result: Result) -> bool:
    """Say whether an infrastructure error ended a trial that had started, which so spent less than usual."""
    errors = {finding.trial for finding in result.findings if finding.check in INFRASTRUCTURE_ERRORS}
    if not result.trials:
        return None in errors
    return any(trial.trial in errors for trial in _started_trials(result))


def reliability(results: Iterable[Result]) -> Reliability | None:
    """Work out pass rates over trials. Returns None if no case ran more than once."""
    repeated = [result for result in results if result.trials and not result.xfail]
    if not repeated:
        return None
    passed = sum(map(count_passed_trials, repeated))
    trials = sum(len(result.trials) for result in repeated)
    k = min(len(result.trials) for result in repeated)
    # For each case, the chance that k of its trials, drawn at random, all passed.
    chances = [comb(count_passed_trials(result), k) / comb(len(result.trials), k) for result in repeated]
    pass_k = sum(chances) / len(chances)
    return Reliability(
        cases=len(repeated),
        trials=trials,
        passed=passed,
        unjudged=sum(map(_count_unjudged, repeated)),
        pass_rate=passed / trials,
        pass_rate_interval=wilson_interval(passed / trials, trials),
        k=k,
        pass_k=pass_k,
        pass_k_interval=wilson_interval(pass_k, len(repeated)),
        flaky=len(list(filter(is_flaky, repeated))),
    )


def wilson_interval(rate: float, count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of a rate."""
    weight = _Z_95**2 / count
    middle = (rate + weight / 2) / (1 + weight)
    half = sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return round(max(middle - half, 0.0), 6), round(min(middle + half, 1.0), 6)


def _add_cost(tokens: Spending, case: Case, traffic: _Traffic) -> Spending:
    """Price the traffic. The cost is unknown if a request lacks a price, or token counts and isn't free."""
    prices = {}
    unpriced = set()
    for number in traffic.billed:
        model = traffic.requests[number].model
        if price := find_price(case.suite.config.live.prices, model):
            prices[number] = price
        else:
            unpriced.add(model)
    is_counted = all(number in traffic.counted or is_free(price) for number, price in prices.items())
    priced = [answer for answer in traffic.answers if answer.request in prices]
    known_cost = float(sum(compute_cost(prices[answer.request], answer.usage) for answer in priced))
    cost = known_cost if is_counted and not unpriced else None
    return replace(tokens, unpriced=tuple(sorted(unpriced)), cost=cost, known_cost=known_cost)


def _request_latencies(traffic: _Traffic) -> tuple[float, ...]:
    complete = [answer for answer in traffic.answers if not answer.fault]
    return tuple(round(answer.at - traffic.requests[answer.request].at, 4) for answer in complete)


def _exact_sum(amounts: Iterable[float]) -> float:
    """Add amounts as decimals, so that the sum has no rounding noise."""
    return float(sum(Decimal(str(amount)) for amount in amounts))


def _union(groups: Iterable[Iterable[_T]]) -> tuple[_T, ...]:
    """Join the groups' items, each once, in the order in which they first appear."""
    return tuple(dict.fromkeys(chain.from_iterable(groups)))


def _spread(seconds: list[float]) -> Spread:
    ordered = sorted(seconds)
    count = len(ordered)
    median = (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
    return Spread(round(median, 4), ordered[ceil(count * 95 / 100) - 1])


def _merge_backend_use(trials: Sequence[Result]) -> BackendUse:
    uses = {trial.backend for trial in trials}
    if "reached" in uses:
        return "reached"
    return "missed" if "missed" in uses else "unused"


def _started_trials(result: Result) -> list[Trial]:
    return [trial for trial in result.trials if trial.trace]


def _count_unjudged(result: Result) -> int:
    """Count the trials that an evaluation error cut short, which say nothing about the agent."""
    errors = {finding.trial for finding in result.findings if finding.check == "evaluation_error"}
    return len([trial for trial in result.trials if trial.status == "error" and trial.trial in errors])
