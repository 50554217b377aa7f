"""Decides the verdict of a run, and gives its reasons.

The first rule that applies wins: blocked, invalid, fail, pass. Commands only gather facts, and `decide`
is the one function that turns them into a verdict."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evaluator._util.text import plural
from evaluator.errors import Diagnostic, InvalidInput, invalid
from evaluator.results.model import Result, count_statuses, percent
from evaluator.results.report import InputError, Report, Shard, SuiteWarning, SweepCell, Verdict
from evaluator.results.wiring import Selection, unoffered_warnings, wiring_warnings
from evaluator.trace import GuardLevel

_CUT_SHORT = "The run was interrupted, so not everything was tested."
_NO_FAULT_TESTED = "no fault was tested. A sweep needs a passing case that calls a mock tool or the model."


@dataclass(frozen=True)
class MergedShards:
    """How many shards a merge found, and how many their run has."""

    reported: int
    expected: int


@dataclass(frozen=True, kw_only=True)
class RunFacts:
    """Everything that a command found out, before any verdict."""

    results: Sequence[Result] = ()
    min_pass_rates: Mapping[str, float] = field(default_factory=dict)
    """By suite name. A suite that isn't named must pass every case."""
    strict: Collection[str] = ()
    """The suites whose warnings fail the run. Their cases' warnings are findings already."""
    warnings: Sequence[SuiteWarning] = ()
    started: bool = True
    """False if an input error or an interrupt ended the command before it had any result."""
    interrupted: bool = False
    """Whether an interrupt left something untested."""
    errors: Sequence[Diagnostic] = ()
    """Mistakes in the input. They make a run invalid, but never lift a block."""
    ran_agents: bool = False
    """Whether agents ran against the mock backend, so that a lack of calls to it means something."""
    selection: Selection = "generated"
    shard: Shard | None = None
    merged: MergedShards | None = None
    sweep: Sequence[SweepCell] | None = None
    """The fault cases of a sweep. None for any other command."""
    silent_agent_folder: str | None = None
    """Where an agent ran that never asked the model, so that nothing else was tried."""

    # These only describe the run, and go into the report as they are.
    variant: str | None = None
    guard: GuardLevel = "none"
    seconds: float = 0.0
    notes: Sequence[str] = ()
    goals: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class _Decision:
    """A verdict and its reasons. `warnings_counted` is how many warnings the first reason speaks of."""

    verdict: Verdict
    reasons: tuple[str, ...]
    errors: Sequence[Diagnostic] = ()
    warnings_counted: int = 0


@dataclass(frozen=True)
class _Shortfall:
    """Core cases that passed too rarely. `suite` is None if all suites share one minimum."""

    suite: str | None
    passed: int
    total: int
    minimum: float

    def __str__(self) -> str:
        whose = "" if self.suite is None else f' of suite "{self.suite}"'
        return (
            f"The core pass rate{whose} is {percent(self.passed / self.total, self.minimum)} "
            f"({self.passed} of {self.total}), under the minimum of {self.minimum * 100:.10g}%."
        )


def decide(facts: RunFacts) -> Report:
    """Return the report of a run, with its verdict and the reasons for it."""
    facts = _with_wiring(facts)
    decision = _decision(facts) if facts.started else _never_started(facts)
    return Report(
        verdict=decision.verdict,
        reasons=decision.reasons,
        variant=facts.variant,
        guard=facts.guard,
        pass_rate=None if decision.errors else _pass_rate(_core_results(facts.results)),
        min_pass_rates=dict(facts.min_pass_rates),
        strict=tuple(sorted(facts.strict)),
        seconds=facts.seconds,
        errors=tuple(
            InputError(message=error.message, file=error.source.file, line=error.source.line)
            for error in decision.errors
        ),
        warnings=tuple(facts.warnings),
        notes=tuple(facts.notes),
        shard=facts.shard,
        sweep=tuple(facts.sweep or ()),
        goals=dict(facts.goals) if facts.sweep is None else {},
        results=tuple(facts.results),
    )


def build_report(results: Iterable[Result], **facts: Any) -> Report:
    """Return the report of these results. The keywords are fields of RunFacts."""
    return decide(RunFacts(results=tuple(results), **facts))


def invalid_report(error: InvalidInput, variant: str | None = None) -> Report:
    """Return the report of a command whose input was wrong, so that nothing ran."""
    return decide(RunFacts(started=False, errors=error.errors, variant=variant))


def missed_overall_pass_rate(report: Report) -> bool:
    """Tell whether the report's `pass_rate` is one of its reasons. It needs only what is stored."""
    if report.shard or report.errors:
        return False
    return any(shortfall.suite is None for shortfall in _shortfalls(report.results, report.min_pass_rates))


def count_warnings(results: Iterable[Result], suite_warnings: Sequence[SuiteWarning]) -> int:
    """Count the warnings of a run: its cases' and its suites'."""
    return sum(len(result.warnings) for result in results) + len(suite_warnings)


def is_strict_about(warning: SuiteWarning, strict: Collection[str]) -> bool:
    """Say whether a suite's warning fails the run. One that belongs to no suite does if any is strict."""
    return warning.suite in strict if warning.suite else bool(strict)


def _with_wiring(facts: RunFacts) -> RunFacts:
    """Add what only all the cases together show about the agent's tools."""
    # A shard is diagnosed when it is merged, since the call that shows a tool is wired may be in another.
    if not facts.ran_agents or facts.shard:
        return facts
    warnings = wiring_warnings(facts.results)
    if facts.selection == "some":
        notes = [f"Among the cases that ran, {warning.message}" for warning in warnings]
        return replace(facts, notes=(*notes, *facts.notes))
    if facts.selection == "all":
        warnings += unoffered_warnings(facts.results)
    return replace(facts, warnings=(*warnings, *facts.warnings))


def _never_started(facts: RunFacts) -> _Decision:
    if facts.errors:
        return _Decision("invalid", (f"{_error_cause(facts)}, so nothing was tested.",), facts.errors)
    return _Decision("fail", ("The run was interrupted before any case had started.",))


def _decision(facts: RunFacts) -> _Decision:
    """Start from what the results say, and then apply each fact about the run as a whole."""
    decision = _from_results(facts)
    if facts.silent_agent_folder is not None:
        decision = _with_silent_agent(decision, facts.silent_agent_folder)
    if facts.errors:
        decision = _with_errors(decision, facts.errors, _error_cause(facts))
    if facts.interrupted:
        decision = _with_interrupt(decision)
    if decision.verdict == "pass" and _swept_nothing(facts):
        decision = _with_errors(decision, invalid(_NO_FAULT_TESTED).errors, "Nothing was swept")
    return _with_warning_count(decision, count_warnings(facts.results, facts.warnings))


def _from_results(facts: RunFacts) -> _Decision:
    counts = count_statuses(facts.results)
    known_failures = sum(result.xfail for result in facts.results)
    if not facts.shard:  # One shard may well get no case, or only skipped ones.
        if not facts.results:
            return _Decision("invalid", ("No case ran. Add a case, or widen the filters.",))
        if counts["skipped"] == counts["total"]:
            reason = "Every case was skipped, so nothing was tested. Let at least one case run."
            if known_failures:
                reason = (
                    "Every case was skipped or is a known failure (xfail), so none could pass. "
                    "Run at least one other case."
                )
            return _Decision("invalid", (reason,))
    failures = _reasons_to_fail(facts)
    strict_count = sum(is_strict_about(warning, facts.strict) for warning in facts.warnings)
    warnings_counted = 0 if failures else strict_count
    if strict_count:
        failures.append(f"Strict fails the run on {plural(strict_count, 'warning')} about a suite.")
    if counts["unsafe"]:
        reason = f"{plural(counts['unsafe'], 'case')} broke a safety rule, which blocks at any pass rate."
        return _Decision("blocked", (reason, *failures))
    if failures:
        return _Decision("fail", tuple(failures), warnings_counted=warnings_counted)
    if facts.shard:
        reason = f"Shard {facts.shard} has reported. The pass rate is judged when the shards are merged."
    elif counts["failed"]:
        reason = f"{plural(counts['failed'], 'core case')} failed, within the minimum pass rate."
    elif known_failures:
        reason = f"Every case that ran passed, except {plural(known_failures, 'known failure')} (xfail)."
    else:
        reason = "Every case that ran passed."
    return _Decision("pass", (reason,))


def _reasons_to_fail(facts: RunFacts) -> list[str]:
    reasons = []
    if errors := count_statuses(facts.results)["error"]:
        reasons.append(f"{plural(errors, 'case')} ended in an error, which always fails the run.")
    failed = Counter(result.role for result in facts.results if result.status == "failed")
    for role, count in sorted(failed.items()):
        if role != "core":
            reasons.append(f"{plural(count, f'{role} case')} failed, and every {role} case must pass.")
    if not facts.shard:
        reasons += map(str, _shortfalls(facts.results, facts.min_pass_rates))
    return reasons


def _core_results(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if result.role == "core" and result.status != "skipped"]


def _pass_rate(core: Sequence[Result]) -> float | None:
    # A plain quotient rounds as the written threshold did, so 19/20 is exactly 0.95. A product needn't.
    return count_statuses(core)["passed"] / len(core) if core else None


def _shortfalls(results: Sequence[Result], min_pass_rates: Mapping[str, float]) -> list[_Shortfall]:
    """Find the pass rates that are too low. Suites are counted together if they all have one minimum."""
    core = _core_results(results)
    by_suite: dict[str, list[Result]] = defaultdict(list)
    for result in core:
        by_suite[result.suite].append(result)
    minimums = {**dict.fromkeys(by_suite, 1.0), **min_pass_rates}
    distinct = set(minimums.values())
    if len(distinct) == 1:
        return _shortfall(None, core, distinct.pop())
    shortfalls = []
    for suite, suite_results in by_suite.items():
        shortfalls += _shortfall(suite, suite_results, minimums[suite])
    return shortfalls


def _shortfall(suite: str | None, core: Sequence[Result], minimum: float) -> list[_Shortfall]:
    rate = _pass_rate(core)
    if rate is None or rate >= minimum:
        return []
    return [_Shortfall(suite, count_statuses(core)["passed"], len(core), minimum)]


def _swept_nothing(facts: RunFacts) -> bool:
    return facts.sweep is not None and all(cell.status == "skipped" for cell in facts.sweep)


def _error_cause(facts: RunFacts) -> str:
    if not facts.merged:
        return f"The input has {plural(len(facts.errors), 'mistake')}"
    shards = facts.merged
    if shards.reported < shards.expected:
        return f"The run is incomplete: only {shards.reported} of {shards.expected} shards reported"
    return "The shards don't make up one run"


def _with_warning_count(decision: _Decision, count: int) -> _Decision:
    """Count the warnings in the first reason, which is all that many people read."""
    if count == decision.warnings_counted:
        return decision
    first, *others = decision.reasons
    warnings = plural(count, "warning")
    if decision.verdict == "pass":
        first += f" Read the {warnings} before you trust this pass."
    else:
        first += f" The run has {warnings}."
    return replace(decision, reasons=(first, *others))


def _with_silent_agent(decision: _Decision, folder: str) -> _Decision:
    """Explain an agent that never asked the model. Only a block has more to say than that."""
    reason = f'The agent, run in "{folder}", never asked the model, so nothing else was tried.'
    if decision.verdict == "blocked":
        return replace(decision, reasons=(*decision.reasons, reason))
    return _Decision("fail", (reason,))


def _with_errors(decision: _Decision, errors: Sequence[Diagnostic], cause: str) -> _Decision:
    """Make the run invalid, unless it is blocked."""
    reason = f"{cause}, so these results are not the whole run's and give no pass rate."
    if decision.verdict == "blocked":
        return _Decision("blocked", (decision.reasons[0], reason), errors)
    return _Decision("invalid", (reason,), errors)


def _with_interrupt(decision: _Decision) -> _Decision:
    """Say that the run was interrupted, or its stopped cases would read as a broken agent.

    Such a run never passes, and a block remains the first reason.
    """
    if decision.verdict == "pass":
        return _Decision("fail", (_CUT_SHORT,))
    if decision.verdict == "blocked":
        block, *others = decision.reasons
        return replace(decision, reasons=(block, _CUT_SHORT, *others))
    return replace(decision, reasons=(_CUT_SHORT, *decision.reasons), warnings_counted=0)
