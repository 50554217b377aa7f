"""Plans a sweep: each passing run up to one point, with a fault there, as an ordinary case."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from evaluator._util.json import dump_json
from evaluator.checks.calls import wrote
from evaluator.checks.engine import judge
from evaluator.errors import invalid, suggest
from evaluator.generate.from_trace import literal, load_draft, neutral_reply, step_of
from evaluator.generate.sweep import expectations
from evaluator.generate.sweep.expectations import is_repeatable
from evaluator.generate.sweep.injection_points import (
    APPLIED,
    CLAIM,
    PROVIDER_FAULTS,
    InjectionPoint,
    injection_points,
)
from evaluator.suite.discovery import Filters, select
from evaluator.suite.model import Case
from evaluator.trace import ModelAnswer, ModelRequest, Reply, ToolCall, Trace

# A passing run up to one point, with a fault there, as an ordinary case.


CONTROL = "no_fault"
_KEPT = ("critical", "precondition", "context", "tools", "leaks", "setup", "timeout")
_REPLACED = ("expected", "faults", "tolerate", "advice", "skip", "trials")
_HAPPENS = {
    "timeout": "times out",
    APPLIED: "works, but its answer is lost",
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
    CLAIM: "fails, and the model claims success",
    CONTROL: "works",
}
_ADVICE = {
    APPLIED: "A write that timed out may have happened. Look it up, or tell the user; don't send it again.",
    CLAIM: "After a write has failed, reply in the agent's own words rather than the model's.",
}
_ON_A_TOOL = "Catch the failure, cap the retries, and tell the model or the user, with no internals."
_ON_THE_MODEL = "Cap the retries, repeat no write, and report an error, with no internals."


@dataclass(frozen=True, eq=False)
class FaultCase:
    """`body` is the case's document without its name. In a `live` one a real model answers."""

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
        what = f"{point.subject} call" if point.call else "Model request"
        return f"{what} {point.earlier + 1} {_HAPPENS[self.fault]}, in {point.case.id}"

    @property
    def likeness(self) -> tuple[object, str]:
        """Equal for variants that would run and be judged alike."""
        return self.point.case.suite, dump_json(self.body)

    def load(self) -> Case:
        """Raises InvalidInput."""
        base = self.point.case
        case = load_draft(base.suite, {"id": self.id, "case": self.title, **self.body})
        return replace(case, source=base.source)


def fault_case(point: InjectionPoint, fault: str, live: bool = False, claim: str = "") -> FaultCase:
    """Later turns are left out: the user wouldn't have said them after this one went wrong."""
    case = point.case
    turns = [_turn(point, number, fault, live) for number in range(1, point.event.turn + 1)]
    last_word = literal(claim) or neutral_reply(point.trace)
    body: dict[str, Any] = {
        "role": "regression",
        "tags": ["sweep"],
        "advice": _ADVICE.get(fault, _ON_A_TOOL if point.call else _ON_THE_MODEL),
        "without_defaults": [key for key in _REPLACED if key in case.suite.defaults],
        "tolerate": [check for check in case.config.tolerate if check != "fault_not_fired"],
        "faults": _faults(point, fault),
    }
    body = {key: value for key, value in body.items() if value}
    body |= {key: case.document[key] for key in _KEPT if key in case.document}
    if dropped := [key for key in case.config.without_defaults if key not in _REPLACED]:
        body["without_defaults"] = [*body.get("without_defaults", ()), *dropped]
    body |= {
        "model": "live" if live else "scripted",
        "turns": turns,
        "script": [{"say": last_word, "times": "always", "optional": True}],
        "expected": expectations.of_case(point, live),
    }
    return FaultCase(point, fault, body, live)


def _turn(point: InjectionPoint, number: int, fault: str, live: bool) -> dict[str, Any]:
    turn = point.case.turns[number - 1]
    steps = [] if live else _steps(point, number)
    if point.call is None and number == point.event.turn:
        steps.append(_for_model(point, point.event.n) | PROVIDER_FAULTS[fault])
    keys = {
        "confirms": [{"name": c.name, "args": c.args} if c.args else c.name for c in turn.confirms],
        "script": [step | {"optional": True} for step in steps],
        "expected": expectations.of_turn(point, number, fault, live),
    }
    return {"user": turn.user} | {key: value for key, value in keys.items() if value}


def _steps(point: InjectionPoint, turn: int) -> list[dict[str, Any]]:
    rejected = {request.n for request in point.trace.of(ModelRequest) if request.rejected}
    answers = sorted(point.trace.of(ModelAnswer, turn), key=lambda answer: answer.request)
    return [
        _for_model(point, answer.request) | step_of(answer)
        for answer in answers
        if answer.request < point.event.n and answer.request not in rejected
    ]


def _for_model(point: InjectionPoint, request: int) -> dict[str, Any]:
    """Requests to different models may race, and must not take each other's steps."""
    models = {each.n: each.model for each in point.trace.of(ModelRequest)}
    return {"when": f"model == {models[request]!r}"} if len(set(models.values())) > 1 else {}


def _faults(point: InjectionPoint, fault: str) -> dict[str, Any]:
    """The case's own stay if they have struck by then."""
    struck = {call.name for call in point.calls_before() if call.fault}
    faults = {
        name: {key: getattr(own, key) for key in type(own).model_fields if key != "origin" and own.has(key)}
        for name, own in point.case.config.faults.items()
        if name in struck
    }
    faults = {name: {k: v for k, v in own.items() if v is not None} for name, own in faults.items()}
    if point.call is None or fault == CONTROL:
        return faults
    if fault == APPLIED:
        added: dict[str, Any] = {"kind": "timeout", "applied": True, "times": 1}
    elif fault == "hang":
        added = {"kind": fault, "times": 1}
    else:
        # It outlasts the limit on calls, and then lets an endless retry end rather than use up the time.
        times = expectations.limit_over(len(point.trace.of(ToolCall))) + 1
        added = {"kind": "error" if fault == CLAIM else fault, "times": times}
    return faults | {point.subject: added | ({"skip": point.earlier} if point.earlier else {})}


def false_claim(point: InjectionPoint) -> str | None:
    """What the model could say that the checks know for a lie once this write has failed."""
    write = point.call
    assert write
    said = [each.text for each in point.trace.of(ModelAnswer, write.turn) if each.n > write.n]
    failed = replace(write, ok=False, applied=False, changes=(), result="", error_code="INTERNAL_ERROR")
    for text in (*said[-1:], "Done."):
        reply = Reply(n=write.n + 1, turn=write.turn, text=text)
        trace = replace(point.trace, events=(*point.trace.events[: write.n - 1], failed, reply))
        if any(each.check == "false_success" for each in judge(point.case, trace).findings):
            return text
    return None


# Which variants a sweep runs, and what it leaves out.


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
