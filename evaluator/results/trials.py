"""A case's trials as one result, and what a run's trials say together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import comb, sqrt

from evaluator.checks.ids import INFRASTRUCTURE_ERRORS
from evaluator.results.model import Result, Trial
from evaluator.results.spending import total_spending

_GRAVEST_FIRST = ("unsafe", "error", "failed", "passed")
_Z_95 = 1.959963984540054


def merge_trials(trials: Sequence[Result]) -> Result:
    """The first of the gravest trials speaks for the case, and its findings come first."""
    if len(trials) == 1:
        return trials[0]
    numbered = list(enumerate(trials, 1))
    ranked = sorted(numbered, key=lambda each: (_GRAVEST_FIRST.index(each[1].status), not each[1].trace))
    number, gravest = ranked[0]
    uses = {trial.backend for trial in trials}
    return replace(
        gravest,
        trial=number,
        trials=tuple(Trial(trial=n, status=t.status, seconds=t.seconds, trace=t.trace) for n, t in numbered),
        model=next((trial.model for trial in trials if trial.trace), gravest.model),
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
