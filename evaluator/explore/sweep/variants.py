"""A passing run up to one point, with a fault there, as an ordinary case."""

from dataclasses import dataclass, replace
from typing import Any

from evaluator.checks.judging import judge
from evaluator.explore.rehearsal import load_draft
from evaluator.explore.scripts import literal, neutral_reply, step_of
from evaluator.explore.sweep import rules
from evaluator.explore.sweep.points import APPLIED, CLAIM, PROVIDER_FAULTS, InjectionPoint
from evaluator.jsontext import dump_json
from evaluator.suite.model import Case
from evaluator.trace import ModelAnswer, ModelRequest, Reply, ToolCall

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
    "500": "gets a 500 for good",
    "401": "gets a 401 for good",
    "disconnect": "loses its connection once",
    CLAIM: "fails, and the model claims success",
    CONTROL: "works",
}
_ADVICE = {
    APPLIED: "A write that timed out may have happened. Look it up, or tell the user; don't send it again.",
    CLAIM: "While a write's failure stands, reply in the agent's own words rather than the model's.",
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
        "expected": rules.of_case(point, live),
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
        "expected": rules.of_turn(point, number, fault, live),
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
        times = rules.limit_over(len(point.trace.of(ToolCall))) + 1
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
