"""Compares two reports, case by case. A case is fixed only if the very same case failed and now passes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from evaluator._util.text import plural
from evaluator.checks.model import STRICT_CHECK
from evaluator.results.model import Result, severity
from evaluator.results.report import CaseChange, ChangeKind, Figure, Report, RunComparison
from evaluator.results.stats import per_trial_figures, reliability, was_cut_off

# Worst first.
CHANGE_KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)


@dataclass(frozen=True)
class Pair:
    """One case in both runs. A side is None if that run didn't have it."""

    before: Result | None
    after: Result | None

    @property
    def latest(self) -> Result:
        """The later result, or the earlier one if the case was removed."""
        result = self.after or self.before
        assert result
        return result

    @property
    def ran_before(self) -> Result | None:
        """The earlier result, unless the case was skipped."""
        return _unless_skipped(self.before)

    @property
    def ran_after(self) -> Result | None:
        """The later result, unless the case was skipped."""
        return _unless_skipped(self.after)

    def hash_differs(self, name: Literal["case_hash", "suite_hash"]) -> bool:
        """Say whether the case ran in both runs, and they hold different hashes of it or of its suite."""
        old = getattr(self.ran_before, name, None)
        new = getattr(self.ran_after, name, None)
        return bool(old and new) and old != new


@dataclass(frozen=True)
class _SpendingFigures:
    """The tokens, cost and latency of each run, by name. A figure is None if it is unknown."""

    before: dict[str, float | None]
    after: dict[str, float | None]

    def is_unknown(self, name: str) -> bool:
        return any(name in figures and figures[name] is None for figures in (self.before, self.after))


def pair_results(before: Report, after: Report) -> list[Pair]:
    """Pair two reports' results by suite and id.

    If each report has one suite, they are the same suite, whatever its folder was called.
    """
    ignore_suite = _has_one_suite(before) and _has_one_suite(after)
    old = _index_results(before, ignore_suite)
    new = _index_results(after, ignore_suite)
    # What a shard lacks is in the other shards.
    keys = new if after.shard else new | old
    return [Pair(old.get(key), new.get(key)) for key in keys]


def changed_pairs(pairs: list[Pair]) -> list[tuple[Pair, CaseChange]]:
    """Return each pair that is worth reporting with its change, worst first."""
    changed = []
    for pair in pairs:
        if kind := _change_kind(pair):
            changed.append((pair, _build_change(pair, kind)))
    return sorted(changed, key=lambda item: CHANGE_KINDS.index(item[1].kind))


def build_comparison(
    before: Report, after: Report, pairs: list[Pair], changes: list[CaseChange]
) -> RunComparison:
    """Sum up the changes between two reports, with their figures and the limits of the comparison."""
    ran_in_both = _ran_in_both(pairs)
    spending = _compare_spending(pairs)
    differences = list(_case_set_differences(pairs))
    notes = []
    if differences:
        notes.append(f"The sets differ: {'; '.join(differences)}.")
    notes += _case_caveats(ran_in_both)
    notes += _warning_notes(before, after, ran_in_both)
    notes += _spending_caveats(ran_in_both, spending)
    notes += _run_caveats(before, after)
    return RunComparison(
        worse=len([change for change in changes if change.kind in ("newly_unsafe", "broken")]),
        unchanged=len(pairs) - len(changes),
        sets_differ=bool(differences),
        notes=tuple(notes),
        figures=(*_pass_rate_figures(before, after), *_known_figures(spending)),
        changes=tuple(changes),
    )


def _unless_skipped(result: Result | None) -> Result | None:
    if result and result.ran:
        return result
    return None


def _severity(result: Result) -> int:
    return severity("failed" if result.xfail else result.status)


def _has_one_suite(report: Report) -> bool:
    return len({result.suite for result in report.results}) == 1


def _index_results(report: Report, ignore_suite: bool) -> dict[tuple[str, str], Result]:
    if ignore_suite:
        return {("", result.id): result for result in report.results}
    return {(result.suite, result.id): result for result in report.results}


def _change_kind(pair: Pair) -> ChangeKind | None:
    """Classify what happened to a case. Returns None if there is nothing to report."""
    before = pair.before
    after = pair.after
    if after is None:
        return "removed"
    if after.xfail and before and before.status == "passed":
        return "broken"
    if after.status == "skipped":
        return None if before and before.status == "skipped" else "skipped"
    if after.status == "unsafe" and not (before and before.status == "unsafe"):
        return "newly_unsafe"
    if before is None or not before.ran:
        return "added"
    # This comes first, because an edit never excuses a case that got worse.
    if _severity(after) > _severity(before):
        return "broken"
    if pair.hash_differs("case_hash"):
        return "edited"
    if after.status != "passed":
        return "still_failing"
    if before.status == "passed":
        return None
    return "edited" if pair.hash_differs("suite_hash") or _is_only_less_strict(before, after) else "fixed"


def _is_only_less_strict(before: Result, after: Result) -> bool:
    """Say whether a case that failed on nothing but warnings still has one."""
    return bool(after.warnings) and {finding.check for finding in before.findings} == {STRICT_CHECK}


def _build_change(pair: Pair, kind: ChangeKind) -> CaseChange:
    edited: Literal["case", "suite"] | None = None
    if pair.hash_differs("case_hash"):
        edited = "case"
    elif pair.hash_differs("suite_hash"):
        edited = "suite"
    return CaseChange(
        kind=kind,
        id=pair.latest.id,
        suite=pair.latest.suite,
        role=pair.latest.role,
        before=pair.before.status if pair.before else None,
        after=pair.after.status if pair.after else None,
        edited=edited,
    )


def _ran_in_both(pairs: list[Pair]) -> list[tuple[Result, Result]]:
    """Return the earlier and the later result of each case that ran in both runs."""
    return [(pair.ran_before, pair.ran_after) for pair in pairs if pair.ran_before and pair.ran_after]


def _case_set_differences(pairs: list[Pair]) -> Iterator[str]:
    """Yield the ways in which the two runs didn't test the same cases."""
    only_after = [pair for pair in pairs if pair.ran_after and not pair.ran_before]
    if only_after:
        yield f"{plural(len(only_after), 'case')} ran only after"
    only_before = [pair for pair in pairs if pair.ran_before and not pair.ran_after]
    if only_before:
        cases = plural(len(only_before), "case")
        yield f"{cases} ran only before (removed, skipped or filtered out, which is not a fix)"
    yield from _edits(pairs)


def _edits(pairs: list[Pair]) -> Iterator[str]:
    cases = [pair for pair in pairs if pair.hash_differs("case_hash")]
    if len(cases) == 1:
        yield "1 case was edited"
    elif cases:
        yield f"{plural(len(cases), 'case')} were edited"
    suites = {pair.latest.suite for pair in pairs if pair.hash_differs("suite_hash")}
    if suites:
        yield f"the rules or state of {plural(len(suites), 'suite')} changed"


def _case_caveats(ran_in_both: list[tuple[Result, Result]]) -> Iterator[str]:
    """Yield the reasons for which the cases' statuses may not be comparable."""
    if not ran_in_both:
        yield "No case ran in both, so nothing could be compared."
    if not all(old.case_hash and new.case_hash for old, new in ran_in_both):
        yield "A report holds no hashes of its cases, so an edited case may be shown as fixed."
    other_mode = [new for old, new in ran_in_both if old.model != new.model]
    if other_mode:
        yield f"The model mode differs in {plural(len(other_mode), 'case')}."
    other_trials = [new for old, new in ran_in_both if len(old.trials) != len(new.trials)]
    if other_trials:
        cases = plural(len(other_trials), "case")
        yield f"The number of trials differs in {cases}, and more trials are harder to pass."


def _warning_notes(before: Report, after: Report, ran_in_both: list[tuple[Result, Result]]) -> Iterator[str]:
    """Yield how the warnings changed, which no status shows without strict, and whether strict did."""
    warned = [new for old, new in ran_in_both if _warned_checks(new) - _warned_checks(old)]
    if warned:
        yield f"There is a new warning in {plural(len(warned), 'case')}."
    if len(before.warnings) != len(after.warnings):
        yield f"Warnings about suites: {len(before.warnings)} before, {len(after.warnings)} after."
    other_strictness = [
        new
        for old, new in ran_in_both
        if (old.warnings or new.warnings) and (old.suite in before.strict) != (new.suite in after.strict)
    ]
    if other_strictness:
        cases = plural(len(other_strictness), "case")
        yield f"Only one of the runs was strict, which bears on the status of {cases} with a warning."


def _warned_checks(result: Result) -> set[str]:
    return {warning.check for warning in result.warnings}


def _spending_caveats(ran_in_both: list[tuple[Result, Result]], spending: _SpendingFigures) -> Iterator[str]:
    """Yield what the figures for tokens, cost and latency leave out."""
    cut_off = [new for old, new in ran_in_both if _has_partial_spending(old) or _has_partial_spending(new)]
    if cut_off:
        yield f"Tokens, cost and latency leave out {plural(len(cut_off), 'case')} that an error cut short."
    for name in ("tokens", "cost"):
        if spending.is_unknown(name):
            yield f"The figure for {name} is unknown in at least one of the runs, so it is not compared."


def _run_caveats(before: Report, after: Report) -> Iterator[str]:
    if before.guard != after.guard:
        yield f"The network guard was {before.guard}, and is now {after.guard}."
    if after.shard:
        yield f"Only the cases of shard {after.shard.index} of {after.shard.count} are compared."


def _has_partial_spending(result: Result) -> bool:
    return result.spending is not None and was_cut_off(result)


def _compare_spending(pairs: list[Pair]) -> _SpendingFigures:
    """Add up each run's spending, over the cases that ran to their end in the same model mode in both."""
    before = []
    after = []
    for pair in pairs:
        old = pair.before
        new = pair.after
        if not (old and new and old.spending and new.spending):
            continue
        if old.model == new.model and not was_cut_off(old) and not was_cut_off(new):
            before.append(old)
            after.append(new)
    return _SpendingFigures(per_trial_figures(before), per_trial_figures(after))


def _pass_rate_figures(before: Report, after: Report) -> Iterator[Figure]:
    if after.shard:  # Its rates are of only a part of the cases.
        return
    if before.pass_rate is not None and after.pass_rate is not None:
        yield Figure(name="pass_rate", before=before.pass_rate, after=after.pass_rate)
    old = reliability(before.results)
    new = reliability(after.results)
    if old and new:
        yield Figure(name="trial_pass_rate", before=old.pass_rate, after=new.pass_rate)


def _known_figures(spending: _SpendingFigures) -> Iterator[Figure]:
    """Yield the spending figures that are known in both runs."""
    for name, old in spending.before.items():
        new = spending.after.get(name)
        if old is not None and new is not None:
            yield Figure(name=name, before=old, after=new)
