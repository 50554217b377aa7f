"""The verdict of a run. The first rule that applies wins: blocked, invalid, fail, pass."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from evaluator._util.text import plural
from evaluator.errors import InvalidInput
from evaluator.results.model import Result, count_statuses, percent
from evaluator.results.report import InputError, Report, Shard, Verdict

PASS_RATE = "The core pass rate"
_CUT_SHORT = "The run was interrupted, so not everything was tested."


def _pass_rate(core: Sequence[Result]) -> float | None:
    # A plain quotient rounds as the written threshold did, so 19/20 is exactly 0.95. A product needn't.
    return sum(result.status == "passed" for result in core) / len(core) if core else None


def _missed_rates(core: Sequence[Result], min_pass_rates: dict[str, float]) -> list[str]:
    by_suite: dict[str, list[Result]] = defaultdict(list)
    for result in core:
        by_suite[result.suite].append(result)
    rates = {**dict.fromkeys(by_suite, 1.0), **min_pass_rates}
    distinct = set(rates.values())
    pools: list[tuple[str, Sequence[Result], float]]
    if len(distinct) == 1:
        pools = [("", core, distinct.pop())]
    else:
        pools = [(f' of suite "{name}"', pool, rates[name]) for name, pool in by_suite.items()]
    return [
        f"{PASS_RATE}{whose} is {percent(rate, minimum)} ({count_statuses(pool)['passed']} of {len(pool)}), "
        f"under the minimum of {minimum * 100:.10g}%."
        for whose, pool, minimum in pools
        if (rate := _pass_rate(pool)) is not None and rate < minimum
    ]


def _decide(
    results: Sequence[Result], core: Sequence[Result], min_pass_rates: dict[str, float], shard: Shard | None
) -> tuple[Verdict, list[str]]:
    counts = count_statuses(results)
    if not results and not shard:
        return "invalid", ["No case ran. Add a case, or widen the filters."]
    if counts["skipped"] == len(results) and not shard:
        return "invalid", ["Every case was skipped, so nothing was tested. Let at least one case run."]
    reasons = []
    if counts["error"]:
        reasons.append(f"{plural(counts['error'], 'case')} ended in an error, which always fails the run.")
    failed = Counter(each.role for each in results if each.status == "failed" and each.role != "core")
    reasons += [
        f"{plural(count, f'{role} case')} failed, and every {role} case must pass."
        for role, count in sorted(failed.items())
    ]
    reasons += [] if shard else _missed_rates(core, min_pass_rates)
    if counts["unsafe"]:
        unsafe = f"{plural(counts['unsafe'], 'case')} broke a safety rule, which blocks at any pass rate."
        return "blocked", [unsafe, *reasons]
    if reasons:
        return "fail", reasons
    if shard:
        return "pass", [f"Shard {shard} has reported. The pass rate is judged when the shards are merged."]
    if counts["failed"]:
        return "pass", [f"{plural(counts['failed'], 'core case')} failed, within the minimum pass rate."]
    return "pass", ["Every case that ran passed."]


def build_report(
    results: Iterable[Result],
    *,
    min_pass_rates: dict[str, float],
    variant: str | None = None,
    guard: Literal["kernel", "proxy", "none"] = "none",
    seconds: float = 0.0,
    notes: Iterable[str] = (),
    shard: Shard | None = None,
) -> Report:
    """A suite that `min_pass_rates` doesn't name must pass every case."""
    listed = tuple(results)
    core = [result for result in listed if result.role == "core" and result.status != "skipped"]
    verdict, reasons = _decide(listed, core, min_pass_rates, shard)
    return Report(
        verdict=verdict,
        reasons=tuple(reasons),
        variant=variant,
        guard=guard,
        pass_rate=_pass_rate(core),
        min_pass_rates=dict(min_pass_rates),
        seconds=seconds,
        notes=tuple(notes),
        shard=shard,
        results=listed,
    )


def _input_errors(error: InvalidInput) -> tuple[InputError, ...]:
    return tuple(InputError(message=s.message, file=s.source.file, line=s.source.line) for s in error.errors)


def invalid_report(error: InvalidInput, variant: str | None = None) -> Report:
    return Report(
        verdict="invalid",
        reasons=(f"The input has {plural(len(error.errors), 'mistake')}, so nothing was tested.",),
        variant=variant,
        min_pass_rates={},
        errors=_input_errors(error),
    )


def interrupted_report(variant: str | None = None) -> Report:
    reason = "The run was interrupted before any case had started."
    return Report(verdict="fail", reasons=(reason,), variant=variant, min_pass_rates={})


def cut_short(report: Report) -> Report:
    """An interrupted run never passes, and a block stands."""
    if _CUT_SHORT in report.reasons:
        return report
    blocked = report.verdict == "blocked"
    reasons = () if report.verdict == "pass" else report.reasons
    return replace(
        report,
        verdict="fail" if report.verdict == "pass" else report.verdict,
        reasons=(*reasons[:blocked], _CUT_SHORT, *reasons[blocked:]),
    )


def with_mistakes(report: Report, error: InvalidInput, cause: str = "") -> Report:
    """For mistakes found when there are results already. They don't lift a block."""
    cause = cause or f"The input has {plural(len(error.errors), 'mistake')}"
    reason = f"{cause}, so these results are not the whole run's and give no pass rate."
    blocked = report.verdict == "blocked"
    return replace(
        report,
        verdict="blocked" if blocked else "invalid",
        reasons=(*report.reasons[:blocked], reason),
        pass_rate=None,
        errors=_input_errors(error),
    )
