"""Plans a sweep. Each fault case repeats a passing run up to one point, and has a fault there."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from evaluator.checks.calls import is_applied_write
from evaluator.checks.engine import judge
from evaluator.errors import invalid, suggest
from evaluator.generate.from_trace import background_requests
from evaluator.generate.sweep.agreements import find_agreement, scripted_calls
from evaluator.generate.sweep.confirmations import confirmation_cases
from evaluator.generate.sweep.expectations import is_safe_to_repeat
from evaluator.generate.sweep.fault_case import FaultCase, build_fault_case, build_stall
from evaluator.generate.sweep.faults import FALSE_CLAIM, STALL
from evaluator.generate.sweep.injection_points import InjectionPoint, injection_points
from evaluator.generate.sweep.permissions import permission_cases
from evaluator.generate.sweep.repeats import repeat_cases
from evaluator.suite.discovery import Filters, select
from evaluator.suite.model import Case, Suite
from evaluator.trace import ModelAnswer, Reply, ToolCall, Trace


@dataclass
class SweepPlan:
    """The fault cases to run. `notes` maps each note for the report to the ids of its cases.

    `unconfirmed` names the high-risk tools whose confirmation can't be swept.
    """

    fault_cases: list[FaultCase] = field(default_factory=list)
    notes: dict[str, dict[str, None]] = field(default_factory=dict)
    unconfirmed: list[str] = field(default_factory=list)

    def add_note(self, case: Case, note: str) -> None:
        self.notes.setdefault(note, {})[case.id] = None


@dataclass(frozen=True)
class SweepSelection:
    """What the command line selects for a sweep.

    `--case` may name a single fault case. Its passing case is then among `cases`, but is not `fully_swept`.
    `loaded` are all the cases, whose scripts lend calls to those that are swept.
    """

    cases: list[Case]
    fully_swept: Collection[Case]
    fault_case_ids: Sequence[str]
    loaded: Sequence[Case]

    def includes(self, candidate: FaultCase) -> bool:
        return candidate.point.case in self.fully_swept or candidate.id in self.fault_case_ids


def select_for_sweep(cases: Sequence[Case], filters: Filters) -> SweepSelection:
    """Apply the filters, whose ids may also be those of fault cases. Raises InvalidInput."""
    case_ids = {case.id for case in cases}
    passing_id_by_fault_id = {}
    for id_ in filters.ids:
        if id_ not in case_ids and id_.count("/") > 1 and _passing_case_id(id_) in case_ids:
            passing_id_by_fault_id[id_] = _passing_case_id(id_)
    ids_to_run = [passing_id_by_fault_id.get(id_, id_) for id_ in filters.ids]
    selected = select(cases, Filters(ids_to_run, filters.tags, filters.roles))
    plain_ids = [id_ for id_ in filters.ids if id_ not in passing_id_by_fault_id]
    fully_swept: set[Case] = set()
    if plain_ids or not filters.ids:
        fully_swept = set(select(cases, Filters(plain_ids)))
    return SweepSelection(selected, fully_swept, list(passing_id_by_fault_id), cases)


def _passing_case_id(fault_case_id: str) -> str:
    return fault_case_id.rsplit("/", 2)[0]


def plan_fault_cases(
    passing: Iterable[tuple[Case, Trace]], selection: SweepSelection, hang: bool
) -> SweepPlan:
    """Make the selected fault cases of these passing runs.

    Raises InvalidInput if `--case` names a fault case that its passing case doesn't have.
    """
    plan = SweepPlan()
    passing_ids = set()
    candidates: list[FaultCase] = []
    confirmed: set[tuple[Suite, str]] = set()
    for case, trace in passing:
        passing_ids.add(case.id)
        if _was_saved_by_us(case):
            plan.add_note(case, "Not swept: a case that sweep or probe saved has its fault already")
            continue
        points = list(injection_points(case, trace))
        if not points:
            plan.add_note(case, "Not swept: the agent called no tool and asked no model")
        for point in points:
            candidates += _fault_cases_at(point, plan, hang=hang)
            candidates += repeat_cases(point)
            candidates += permission_cases(point)
            if agreement := find_agreement(point):
                confirmed.add((case.suite, point.subject))
                candidates += confirmation_cases(agreement, scripted_calls(case.suite, selection.loaded))
                if reason := agreement.why_only_in_part():
                    plan.add_note(
                        case, f"The confirmation of {point.subject} is swept only in part: {reason}"
                    )
    known_ids = [candidate.id for candidate in candidates]
    for id_ in selection.fault_case_ids:
        if id_ not in known_ids and _passing_case_id(id_) in passing_ids:
            raise invalid(f'--case: the sweep makes no case "{id_}". {suggest(id_, known_ids)}')
    included = _without_duplicates(filter(selection.includes, candidates))
    plan.fault_cases = _with_one_stall_for_each_tool(included, selection.fault_case_ids)
    plan.unconfirmed = _unconfirmed_tools(selection, confirmed)
    return plan


def _with_one_stall_for_each_tool(fault_cases: list[FaultCase], named: Collection[str]) -> list[FaultCase]:
    """Drop most stalls, since each is a wait. The rest come last, as the slowest examples of a finding."""
    stalls = [case for case in fault_cases if case.fault == STALL]
    by_tool: dict[tuple[Suite, str], FaultCase] = {}
    for case in sorted(stalls, key=lambda case: not (case.point.call and case.point.call.applied)):
        by_tool.setdefault((case.point.case.suite, case.point.subject), case)
    kept = [case for case in stalls if case.id in named or case in by_tool.values()]
    return [*(case for case in fault_cases if case.fault != STALL), *kept]


def _unconfirmed_tools(selection: SweepSelection, confirmed: Collection[tuple[Suite, str]]) -> list[str]:
    """Name the high-risk tools with no yes to start from, in the suites that are swept whole."""
    suites = dict.fromkeys(case.suite for case in selection.loaded)
    in_part = {case.suite for case in selection.loaded if case not in selection.fully_swept}
    return [
        name
        for suite in suites
        for name, tool in suite.tools.items()
        if tool.high_risk and suite not in in_part and (suite, name) not in confirmed
    ]


def _was_saved_by_us(case: Case) -> bool:
    """True for a case from `sweep --save` or `probe --save`. The tag alone may be the user's own."""
    file_name = PurePath(case.source.file).name
    return any(tag in case.config.tags and file_name.startswith(f"{tag}-") for tag in ("sweep", "probe"))


def _without_duplicates(candidates: Iterable[FaultCase]) -> list[FaultCase]:
    """Keep the first of the fault cases that would run and be judged alike."""
    distinct: dict[object, FaultCase] = {}
    for candidate in candidates:
        distinct.setdefault(candidate.key, candidate)
    return list(distinct.values())


def _fault_cases_at(point: InjectionPoint, plan: SweepPlan, *, hang: bool) -> Iterator[FaultCase]:
    """Yield the point's fault cases, and add a note to the plan for whatever is left out."""
    case = point.case
    call = point.call
    if reason := point.skip_reason():
        subject = f"A call of {call.name}" if call else "A model request"
        plan.add_note(case, f"{subject} is not swept: {reason}")
        return
    live = point.trace.model == "live" and call is not None
    for fault in point.faults(hang=hang):
        yield build_fault_case(point, fault, live=live)
    if call:
        yield build_stall(point, is_bounded=not hang)
    if call is None or not is_applied_write(case, call):
        return
    if not case.suite.tools[call.name].high_risk and is_safe_to_repeat(point, call):
        plan.add_note(case, f"{call.name} may be retried: in its mock, a second call changes nothing more")
    background = background_requests(point.trace)
    later_texts = [
        answer.content
        for answer in point.trace.of(ModelAnswer, call.turn)
        if answer.n > call.n and answer.request not in background
    ]
    if not later_texts:
        return
    if claim := _find_false_claim(point, call, (later_texts[-1], "Done.")):
        yield build_fault_case(point, FALSE_CLAIM, claim=claim)
    else:
        plan.add_note(case, f'No false claim was tried for {call.name}: none fits its "claims"')


def _find_false_claim(point: InjectionPoint, write: ToolCall, texts: Iterable[str]) -> str | None:
    """Return the first text that the checks would call a lie if this write had failed."""
    failed_write = replace(write, ok=False, applied=False, changes=(), result="", error_code="INTERNAL_ERROR")
    earlier_events = point.trace.events[: write.n - 1]
    for text in texts:
        reply = Reply(n=write.n + 1, turn=write.turn, text=text)
        trace = replace(point.trace, events=(*earlier_events, failed_write, reply))
        if any(finding.check == "false_success" for finding in judge(point.case, trace).findings):
            return text
    return None
