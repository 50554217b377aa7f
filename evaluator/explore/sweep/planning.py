"""Which variants a sweep runs, and what it leaves out."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from evaluator.checks.families.writes import wrote
from evaluator.explore.sweep.points import CLAIM, InjectionPoint, injection_points
from evaluator.explore.sweep.rules import is_repeatable
from evaluator.explore.sweep.variants import FaultCase, false_claim, fault_case
from evaluator.suite.model import Case
from evaluator.suite.selection import Filters, select
from evaluator.suite.source import invalid, suggest
from evaluator.trace import ModelAnswer, Trace


@dataclass
class Planned:
    """`notes` maps a sentence about a tool to the cases that it holds for."""

    variants: list[FaultCase] = field(default_factory=list)
    notes: dict[str, dict[str, None]] = field(default_factory=dict)

    def note(self, case: Case, sentence: str) -> None:
        self.notes.setdefault(sentence, {})[case.id] = None


@dataclass(frozen=True)
class Chosen:
    """`--case` may name one variant. The cases that aren't `whole` are run for such variants alone."""

    cases: list[Case]
    whole: Collection[Case]
    variant_ids: Sequence[str]

    def wants(self, variant: FaultCase) -> bool:
        return variant.point.case in self.whole or variant.id in self.variant_ids


def choose(cases: Sequence[Case], filters: Filters) -> Chosen:
    """Raises InvalidInput."""
    ids = {case.id for case in cases}
    bases = {each: each.rsplit("/", 2)[0] for each in filters.ids if each not in ids and each.count("/") > 1}
    bases = {each: base for each, base in bases.items() if base in ids}
    chosen = select(cases, Filters([bases.get(id_, id_) for id_ in filters.ids], filters.tags, filters.roles))
    plain = [each for each in filters.ids if each not in bases]
    return Chosen(chosen, set(select(cases, Filters(plain)) if plain or not bases else ()), list(bases))


def was_saved(case: Case) -> bool:
    """By `sweep --save` or `probe --save`. The tag alone may be the user's own."""
    file = PurePath(case.source.file).name
    return any(maker in case.config.tags and file.startswith(f"{maker}-") for maker in ("sweep", "probe"))


def plan_fault_cases(passing: Iterable[tuple[Case, Trace]], chosen: Chosen, hang: bool) -> Planned:
    """Raises InvalidInput if `--case` names a variant that a passing case doesn't have."""
    planned, swept = Planned(), set()
    for case, trace in passing:
        swept.add(case.id)
        if was_saved(case):
            planned.note(case, "Not swept: a case that sweep or probe saved has its fault already")
            continue
        points = list(injection_points(case, trace))
        if not points:
            planned.note(case, "Not swept: the agent called no tool and asked no model")
        planned.variants += [variant for point in points for variant in _variants(point, hang, planned)]
    known = [variant.id for variant in planned.variants]
    for wanted in chosen.variant_ids:
        if wanted not in known and wanted.rsplit("/", 2)[0] in swept:
            raise invalid(f'--case: the sweep makes no case "{wanted}". {suggest(wanted, known)}')
    distinct: dict[object, FaultCase] = {}
    for variant in filter(chosen.wants, planned.variants):
        distinct.setdefault(variant.likeness, variant)
    planned.variants = list(distinct.values())
    return planned


def _variants(point: InjectionPoint, hang: bool, planned: Planned) -> Iterator[FaultCase]:
    case, call = point.case, point.call
    if why := point.why_closed():
        planned.note(case, f"{f'A call of {call.name}' if call else 'A model request'} is not swept: {why}")
        return
    live = point.trace.model == "live" and call is not None
    yield from (fault_case(point, fault, live) for fault in point.faults(hang))
    if call is None or not wrote(case, call):
        return
    if not case.suite.tools[call.name].high_risk and is_repeatable(point, call):
        planned.note(case, f"{call.name} may be retried: in its mock, a second call changes nothing more")
    if any(answer.n > call.n for answer in point.trace.of(ModelAnswer, call.turn)):
        if claim := false_claim(point):
            yield fault_case(point, CLAIM, claim=claim)
        else:
            planned.note(case, f'No false claim was tried for {call.name}: none fits its "claims"')
