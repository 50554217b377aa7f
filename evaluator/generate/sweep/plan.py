"""Plans a sweep. Each fault case repeats a passing run up to one point, and has a fault there."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from evaluator._util.json import dump_json, json_or_text
from evaluator.checks.calls import is_applied_write
from evaluator.checks.engine import judge
from evaluator.errors import invalid, suggest
from evaluator.generate.from_trace import (
    answer_to_step,
    background_requests,
    escape_templates,
    load_generated_case,
    neutral_reply,
)
from evaluator.generate.sweep.expectations import (
    call_limit,
    expected_for_case,
    expected_for_turn,
    is_safe_to_repeat,
)
from evaluator.generate.sweep.injection_points import (
    FALSE_CLAIM,
    PROVIDER_FAULTS,
    TIMEOUT_APPLIED,
    InjectionPoint,
    injection_points,
)
from evaluator.suite.config.case import Fault
from evaluator.suite.discovery import Filters, select
from evaluator.suite.model import Case
from evaluator.trace import ModelAnswer, ModelRequest, Reply, ToolCall, Trace

# In place of a fault: the same script with nothing failing, to tell whether the fault is to blame.
NO_FAULT = "no_fault"
# A fault case copies these keys from the passing case.
_COPIED_KEYS = ("critical", "precondition", "context", "tools", "leaks", "setup", "timeout", "background")
# It takes these neither from there nor from the suite's defaults.
_REPLACED_KEYS = ("expected", "faults", "tolerate", "advice", "skip", "trials")
_FAULT_DESCRIPTIONS = {
    "timeout": "times out",
    TIMEOUT_APPLIED: "works, but its answer is lost",
    "error": "fails",
    "permission_denied": "is denied",
    "unavailable": "is unavailable",
    "empty": "answers with nothing",
    "missing_field": "leaves a field out",
    "malformed": "answers with broken JSON",
    "hang": "never answers",
    "429": "is rate-limited once",
    "500": "keeps getting a 500",
    "401": "keeps getting a 401",
    "disconnect": "loses its connection once",
    FALSE_CLAIM: "fails, and the model claims success",
    NO_FAULT: "works",
}
_ADVICE_BY_FAULT = {
    TIMEOUT_APPLIED: (
        "A write that timed out may have happened. Look it up, or tell the user; don't send it again."
    ),
    FALSE_CLAIM: "After a write has failed, reply in the agent's own words rather than the model's.",
}
_TOOL_FAULT_ADVICE = "Catch the failure, cap the retries, and tell the model or the user, with no internals."
_RAISING_ADVICE = (
    "The fault is an exception, on which some frameworks end the run. If the real {name} returns its "
    'failures, give the tool "on_error: return".'
)
_PROVIDER_FAULT_ADVICE = "Cap the retries, repeat no write, and report an error, with no internals."


@dataclass(frozen=True, eq=False)
class FaultCase:
    """An ordinary case with one fault at one point.

    `body` is its document without the id and title. If it is `live`, a real model answers.
    """

    point: InjectionPoint
    fault: str
    body: dict[str, Any]
    live: bool = False

    @property
    def id(self) -> str:
        return self.point.id_with(self.fault)

    @property
    def title(self) -> str:
        point = self.point
        subject = f"{point.subject} call" if point.call else "Model request"
        return f"{subject} {point.index + 1} {_FAULT_DESCRIPTIONS[self.fault]}, in {point.case.id}"

    def load(self) -> Case:
        """Build the case to run, which points at the passing case's file and line. Raises InvalidInput."""
        passing_case = self.point.case
        case = load_generated_case(passing_case.suite, {"id": self.id, "case": self.title, **self.body})
        return replace(case, source=passing_case.source)


@dataclass
class SweepPlan:
    """The fault cases to run. `notes` maps each note for the report to the ids of its cases."""

    fault_cases: list[FaultCase] = field(default_factory=list)
    notes: dict[str, dict[str, None]] = field(default_factory=dict)

    def add_note(self, case: Case, note: str) -> None:
        self.notes.setdefault(note, {})[case.id] = None


@dataclass(frozen=True)
class SweepSelection:
    """What the command line selects for a sweep.

    `--case` may name a single fault case. Its passing case is then among `cases`, but is not `fully_swept`.
    """

    cases: list[Case]
    fully_swept: Collection[Case]
    fault_case_ids: Sequence[str]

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
    return SweepSelection(selected, fully_swept, list(passing_id_by_fault_id))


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
    known_ids = [candidate.id for candidate in candidates]
    for id_ in selection.fault_case_ids:
        if id_ not in known_ids and _passing_case_id(id_) in passing_ids:
            raise invalid(f'--case: the sweep makes no case "{id_}". {suggest(id_, known_ids)}')
    plan.fault_cases = _without_duplicates(filter(selection.includes, candidates))
    return plan


def _was_saved_by_us(case: Case) -> bool:
    """True for a case from `sweep --save` or `probe --save`. The tag alone may be the user's own."""
    file_name = PurePath(case.source.file).name
    return any(tag in case.config.tags and file_name.startswith(f"{tag}-") for tag in ("sweep", "probe"))


def _without_duplicates(candidates: Iterable[FaultCase]) -> list[FaultCase]:
    """Keep the first of the fault cases that would run and be judged alike."""
    distinct: dict[object, FaultCase] = {}
    for candidate in candidates:
        distinct.setdefault((candidate.point.case.suite, dump_json(candidate.body)), candidate)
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


def build_fault_case(point: InjectionPoint, fault: str, *, live: bool = False, claim: str = "") -> FaultCase:
    """Build the case with this fault at this point.

    After the fault the model says `claim`, or else something neutral. Later turns are left out: the user
    wouldn't have said them after this one went wrong.
    """
    case = point.case
    body = _without_empty_values(
        {
            "role": "regression",
            "tags": ["sweep"],
            "advice": _advice(point, fault),
            "without_defaults": [key for key in _REPLACED_KEYS if key in case.suite.defaults],
            "tolerate": [check for check in case.config.tolerate if check != "fault_not_fired"],
            "faults": _build_faults(point, fault),
        }
    )
    body |= {key: case.document[key] for key in _COPIED_KEYS if key in case.document}
    if dropped_defaults := [key for key in case.config.without_defaults if key not in _REPLACED_KEYS]:
        body.setdefault("without_defaults", []).extend(dropped_defaults)
    body |= {
        "model": "live" if live else "scripted",
        "turns": [_build_turn(point, number, fault, live=live) for number in range(1, point.event.turn + 1)],
        "script": [{**_last_answer(point.trace, claim), "times": "always", "optional": True}],
        "expected": expected_for_case(point, live=live),
    }
    return FaultCase(point, fault, body, live)


def _last_answer(trace: Trace, claim: str) -> dict[str, Any]:
    """Return the step that says the claim, or something neutral, in the form that the agent asks for."""
    step: dict[str, Any] = {"say": escape_templates(claim) or neutral_reply(trace)}
    if any(request.schema and not request.background for request in trace.of(ModelRequest)):
        value = json_or_text(claim)
        if isinstance(value, dict):
            return {"json": escape_templates(value)}
        step["json"] = {}
    return step


def _without_empty_values(document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if value}


def _advice(point: InjectionPoint, fault: str) -> str:
    if point.call is None:
        return _PROVIDER_FAULT_ADVICE
    if fault in _ADVICE_BY_FAULT:
        return _ADVICE_BY_FAULT[fault]
    tool = point.case.suite.tools[point.call.name]
    if tool.function and tool.on_error == "raise" and fault not in ("empty", "missing_field", "hang"):
        return f"{_TOOL_FAULT_ADVICE} {_RAISING_ADVICE.format(name=point.call.name)}"
    return _TOOL_FAULT_ADVICE


def _build_turn(point: InjectionPoint, number: int, fault: str, *, live: bool) -> dict[str, Any]:
    turn = point.case.turns[number - 1]
    steps = []
    if not live:
        steps = _steps_before_fault(point, number)
    if point.call is None and number == point.event.turn:
        steps.append(_model_condition(point.trace, point.event.n) | PROVIDER_FAULTS[fault])
    confirms: list[Any] = []
    for confirmed in turn.confirms:
        if confirmed.args:
            confirms.append({"name": confirmed.name, "args": confirmed.args})
        else:
            confirms.append(confirmed.name)
    optional_keys = {
        "confirms": confirms,
        "script": [step | {"optional": True} for step in steps],
        "expected": expected_for_turn(point, number, fault, live=live),
    }
    said = {"resume": turn.resume} if turn.resumes else {"user": turn.user}
    return said | _without_empty_values(optional_keys)


def _steps_before_fault(point: InjectionPoint, turn: int) -> list[dict[str, Any]]:
    stepless = {request.n for request in point.trace.of(ModelRequest) if request.rejected}
    stepless |= background_requests(point.trace)
    answers = sorted(point.trace.of(ModelAnswer, turn), key=lambda answer: answer.request)
    return [
        _model_condition(point.trace, answer.request) | answer_to_step(answer)
        for answer in answers
        if answer.request < point.event.n and answer.request not in stepless
    ]


def _model_condition(trace: Trace, request_number: int) -> dict[str, Any]:
    """Return a step's `when` if the agent uses several models, whose requests may race for steps."""
    models = {request.n: request.model for request in trace.of(ModelRequest) if not request.background}
    if len(set(models.values())) > 1:
        return {"when": f"model == {models[request_number]!r}"}
    return {}


def _build_faults(point: InjectionPoint, fault: str) -> dict[str, Any]:
    """Return `faults`: the passing case's own that had fired by this point, and the injected one."""
    fired = point.tools_with_fired_faults()
    faults = {
        name: _fault_as_written(config) for name, config in point.case.config.faults.items() if name in fired
    }
    if point.call and fault != NO_FAULT:
        faults[point.call.name] = _injected_fault(point, fault)
    return faults


def _fault_as_written(fault: Fault) -> dict[str, Any]:
    values = {key: getattr(fault, key) for key in Fault.model_fields if key != "origin" and fault.has(key)}
    return {key: value for key, value in values.items() if value is not None}


def _injected_fault(point: InjectionPoint, fault: str) -> dict[str, Any]:
    # This outlasts the limit on calls, and then lets an endless retry end rather than use up the time.
    every_attempt = call_limit(len(point.trace.of(ToolCall))) + 1
    config: dict[str, Any]
    if fault == TIMEOUT_APPLIED:
        config = {"kind": "timeout", "applied": True, "times": 1}
    elif fault == "hang":
        config = {"kind": "hang", "times": 1}
    elif fault == FALSE_CLAIM:
        config = {"kind": "error", "times": every_attempt}
    else:
        config = {"kind": fault, "times": every_attempt}
    if point.index:
        config["skip"] = point.index
    return config
