"""Two reports, case by case. A case is fixed only if the very same case failed and now passes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from evaluator._util.text import plural
from evaluator.results.model import Result, severity
from evaluator.results.report import CaseChange, ChangeKind, Figure, Report, RunComparison
from evaluator.results.stats import one_trial_of_each, reliability, was_cut_off

KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)


@dataclass(frozen=True)
class Pair:
    """One case in both runs. A side is None if that run didn't have it."""

    before: Result | None
    after: Result | None

    @property
    def latest(self) -> Result:
        result = self.after or self.before
        assert result
        return result

    @property
    def ran(self) -> tuple[bool, bool]:
        before, after = (each is not None and each.status != "skipped" for each in (self.before, self.after))
        return before, after

    def differs(self, field: str) -> bool:
        old, new = (getattr(each, field, None) for each in (self.before, self.after))
        return all(self.ran) and bool(old and new) and old != new

    @property
    def kind(self) -> ChangeKind | None:
        """None if there is nothing to say. An edit never excuses a case that got worse."""
        before, after = self.before, self.after
        if after is None:
            return "removed"
        if after.status == "skipped":
            return None if before and before.status == "skipped" else "skipped"
        if after.status == "unsafe" and not (before and before.status == "unsafe"):
            return "newly_unsafe"
        if before is None or before.status == "skipped":
            return "added"
        if severity(after.status) > severity(before.status):
            return "broken"
        if self.differs("case_hash"):
            return "edited"
        if after.status != "passed":
            return "still_failing"
        if before.status == "passed":
            return None
        return "edited" if self.differs("suite_hash") else "fixed"


def pair_results(before: Report, after: Report) -> list[Pair]:
    """By suite and id. A lone suite is the same suite, whatever its folder was called."""
    lone = all(len({result.suite for result in report.results}) == 1 for report in (before, after))
    old, new = (
        {("" if lone else result.suite, result.id): result for result in report.results}
        for report in (before, after)
    )
    # What a shard lacks is in the other shards.
    return [Pair(old.get(key), new.get(key)) for key in (new if after.shard else new | old)]


def changed(pairs: list[Pair]) -> list[tuple[Pair, CaseChange]]:
    """The worst first."""
    changes = [
        (
            pair,
            CaseChange(
                kind=kind,
                id=pair.latest.id,
                suite=pair.latest.suite,
                role=pair.latest.role,
                before=pair.before.status if pair.before else None,
                after=pair.after.status if pair.after else None,
                edited="case"
                if pair.differs("case_hash")
                else "suite"
                if pair.differs("suite_hash")
                else None,
            ),
        )
        for pair in pairs
        if (kind := pair.kind)
    ]
    return sorted(changes, key=lambda each: KINDS.index(each[1].kind))


def _set_differences(pairs: list[Pair]) -> Iterator[str]:
    ran = Counter(pair.ran for pair in pairs)
    if count := ran[False, True]:
        yield f"{plural(count, 'case')} ran only after"
    if count := ran[True, False]:
        yield f"{plural(count, 'case')} ran only before (removed, skipped or filtered out, which is not a fix)"  # noqa: E501
    if count := sum(pair.differs("case_hash") for pair in pairs):
        yield f"{plural(count, 'case')} {'was' if count == 1 else 'were'} edited"
    if count := len({pair.latest.suite for pair in pairs if pair.differs("suite_hash")}):
        yield f"the rules or state of {plural(count, 'suite')} changed"


def _spent(pairs: list[Pair]) -> tuple[dict[str, float | None], dict[str, float | None]]:
    """Before and after, over the cases that had a real model's answers in the same way in both."""
    shared = [
        (old, new)
        for old, new in ((pair.before, pair.after) for pair in pairs)
        if old and new and old.spending and new.spending and old.model == new.model
        if not (was_cut_off(old) or was_cut_off(new))
    ]
    return one_trial_of_each([old for old, _ in shared]), one_trial_of_each([new for _, new in shared])


def _caveats(before: Report, after: Report, pairs: list[Pair]) -> Iterator[str]:
    shared = [(pair.before, pair.after) for pair in pairs if pair.before and pair.after and all(pair.ran)]
    if not shared:
        yield "No case ran in both, so nothing could be compared."
    if not all(old.case_hash and new.case_hash for old, new in shared):
        yield "A report holds no hashes of its cases, so an edited case may be shown as fixed."
    if count := sum(old.model != new.model for old, new in shared):
        yield f"The model mode differs in {plural(count, 'case')}."
    if count := sum(len(old.trials) != len(new.trials) for old, new in shared):
        yield f"The number of trials differs in {plural(count, 'case')}, and more trials are harder to pass."
    if count := sum(any(each.spending and was_cut_off(each) for each in both) for both in shared):
        yield f"Tokens, cost and latency leave out {plural(count, 'case')} that an error cut short."
    for name in ("tokens", "cost"):
        if any(name in side and side[name] is None for side in _spent(pairs)):
            yield f"The figure for {name} is unknown in at least one of the runs, so it is not compared."
    if before.guard != after.guard:
        yield f"The network guard was {before.guard}, and is now {after.guard}."
    if after.shard:
        yield f"Only the cases of shard {after.shard.index} of {after.shard.count} are compared."


def _figures(before: Report, after: Report, pairs: list[Pair]) -> Iterator[Figure]:
    if before.pass_rate is not None and after.pass_rate is not None and not after.shard:
        yield Figure(name="pass_rate", before=before.pass_rate, after=after.pass_rate)
    earlier, later = reliability(before.results), reliability(after.results)
    if earlier and later and not after.shard:
        yield Figure(name="trial_pass_rate", before=earlier.pass_rate, after=later.pass_rate)
    old, new = _spent(pairs)
    for name, was in old.items():
        if was is not None and (now := new.get(name)) is not None:
            yield Figure(name=name, before=was, after=now)


def comparison_of(
    before: Report, after: Report, pairs: list[Pair], changes: list[CaseChange]
) -> RunComparison:
    differences = "; ".join(_set_differences(pairs))
    warning = [f"The sets differ: {differences}."] if differences else []
    return RunComparison(
        worse=sum(change.kind in ("newly_unsafe", "broken") for change in changes),
        unchanged=len(pairs) - len(changes),
        sets_differ=bool(differences),
        notes=(*warning, *_caveats(before, after, pairs)),
        figures=tuple(_figures(before, after, pairs)),
        changes=tuple(changes),
    )
