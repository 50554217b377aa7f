"""Trials, cost and time in words. A scripted run without trials has none."""

from collections.abc import Callable, Iterator

from evaluator.phrases import plural
from evaluator.reports.overview import capped
from evaluator.reports.text import one_line
from evaluator.results.counts import percent
from evaluator.results.model import Report, Result, Spending
from evaluator.results.spending import latency, spent_in
from evaluator.results.trials import is_flaky, passes, reliability
from evaluator.suite.prices import money

Line = tuple[str, str]
"""A label of ours, and text that may hold anyone's words."""


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def pass_count(result: Result) -> str:
    return f"{passes(result)} of {len(result.trials)} trials passed{' (flaky)' * is_flaky(result)}"


def uneven(report: Report) -> list[Result]:
    """The cases of which some trial didn't pass, flaky ones first."""
    found = (result for result in report.results if result.trials and result.status != "passed")
    return sorted(found, key=lambda result: not is_flaky(result))


def _interval(bounds: tuple[float, float]) -> str:
    return f"95% interval {bounds[0]:.1%} to {bounds[1]:.1%}"


def _trial_lines(report: Report) -> Iterator[Line]:
    if not (seen := reliability(report.results)):
        return
    rate = f"{percent(seen.pass_rate)} ({_interval(seen.pass_rate_interval)})"
    caveat = "A case's trials are not independent, so this holds for these cases only."
    yield "Trials", f"{seen.passed} of {seen.trials} passed, {rate}. {caveat}"
    steady = f"{percent(seen.pass_k)} of {plural(seen.cases, 'case')} ({_interval(seen.pass_k_interval)})"
    yield f"pass^{seen.k}", f"{steady} pass {seen.k} trials out of {seen.k}."
    if seen.unjudged:
        yield "Not evaluated", f"{plural(seen.unjudged, 'trial')}, counted as not passed."
    flaky = [
        f"{one_line(result.title, 80)} ({passes(result)} of {len(result.trials)})"
        for result in report.results
        if is_flaky(result)
    ]
    yield "Flaky", f"{', '.join(capped(flaky)) or 'none'}."


def _tokens(spent: Spending) -> str:
    if spent.uncounted and spent.uncounted == spent.requests:
        return f"unknown, since {plural(spent.requests, 'request')} gave no counts"
    cached = f" ({spent.cached:,} cached)" if spent.cached else ""
    gap = f", of which {spent.uncounted} gave no counts" if spent.uncounted else ""
    return f"{spent.input:,} in{cached} and {spent.output:,} out, in {plural(spent.requests, 'request')}{gap}"


def _cost(spent: Spending) -> str:
    if spent.cost is not None:
        return f"{money(spent.cost)}, at the suite's prices"
    models = ", ".join(capped([one_line(model, 80) for model in spent.unpriced], 3))
    why = f"live.prices has no price for {models}" if spent.unpriced else "token counts are missing"
    return f"unknown{f' (at least {money(spent.known_cost)})' if spent.known_cost else ''}, since {why}"


def _spending_lines(report: Report) -> Iterator[Line]:
    if spent := spent_in("live", report.results):
        yield "Tokens", f"{_tokens(spent)}."
        yield "Cost", f"{_cost(spent)}."
    if replayed := spent_in("replay", report.results):
        yield "Replayed tokens, at no cost", f"{_tokens(replayed)}."
    for name, spread in latency(report.results).items():
        yield (
            f"Latency of a {name}",
            f"median {duration(spread.median)}, 95th percentile {duration(spread.p95)}.",
        )


def figure_lines(report: Report, quote: Callable[[str], str] = str) -> list[str]:
    return [f"{label}: {quote(text)}" for label, text in (*_trial_lines(report), *_spending_lines(report))]
