"""Writes a case that repeats a passing run, for a fault case to change."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evaluator._util.json import json_or_text
from evaluator.generate.from_trace import answer_to_step, background_requests, escape_templates, neutral_reply
from evaluator.generate.hooks import hooks_from
from evaluator.generate.sweep.expectations import expected_for_case
from evaluator.generate.sweep.injection_points import InjectionPoint
from evaluator.suite.config.case import Fault, Turn
from evaluator.trace import ModelAnswer, ModelRequest, Trace

Document = dict[str, Any]
"""A case, turn or script step, as it would be written in a file."""

# A fault case copies these keys from the passing case.
_COPIED_KEYS = ("critical", "precondition", "context", "tools", "leaks", "timeout", "background")
# It takes these neither from there nor from the suite's defaults.
_REPLACED_KEYS = ("expected", "faults", "tolerate", "advice", "skip", "trials")


def case_body(
    point: InjectionPoint,
    turns: list[Document],
    advice: str,
    faults: Document | None = None,
    *,
    live: bool = False,
    claim: str = "",
    may_miss_faults: bool = False,
) -> Document:
    """Return a case with these turns, and without an id and a title.

    `faults` join the passing case's own that had fired by this point. Once a turn's script is used up, the
    model says `claim`, or else something neutral. An agent that holds a call back `may_miss_faults`.
    """
    case = point.case
    fired = point.tools_with_fired_faults()
    own_faults = {name: _as_written(fault) for name, fault in case.config.faults.items() if name in fired}
    tolerated = [check for check in case.config.tolerate if check != "fault_not_fired"]
    if may_miss_faults and (own_faults or faults):
        tolerated.append("fault_not_fired")
    body = _without_empty_values(
        {
            "role": "regression",
            "tags": ["sweep"],
            "advice": advice,
            "without_defaults": [key for key in _REPLACED_KEYS if key in case.suite.defaults],
            "tolerate": tolerated,
            "faults": own_faults | (faults or {}),
        }
    )
    body |= {key: case.document[key] for key in _COPIED_KEYS if key in case.document}
    body |= hooks_from(case, Path.cwd())  # That is the folder of a case that no file holds.
    if dropped_defaults := [key for key in case.config.without_defaults if key not in _REPLACED_KEYS]:
        body.setdefault("without_defaults", []).extend(dropped_defaults)
    return body | {
        "model": "live" if live else "scripted",
        "turns": turns,
        "script": [{**_last_answer(point.trace, claim), "times": "always", "optional": True}],
        "expected": expected_for_case(point, live=live),
    }


def turn_document(opening: Document, steps: Iterable[Document], expected: Document | None = None) -> Document:
    """Return a turn, whose steps are all optional. By default the agent may end it in any way."""
    script = [step | {"optional": True} for step in steps]
    expected = {"error": "any"} if expected is None else expected
    return opening | _without_empty_values({"script": script, "expected": expected})


def turn_opening(turn: Turn) -> Document:
    """Return the user's side of a turn: what they say, and what that confirms."""
    confirms = [{"name": each.name, "args": each.args} if each.args else each.name for each in turn.confirms]
    said = {"resume": turn.resume} if turn.resumes else {"user": turn.user}
    return said | _without_empty_values({"confirms": confirms})


def turns_before(point: InjectionPoint, end: int) -> list[Document]:
    """Return the turns before the one numbered `end`, as they went."""
    return [
        turn_document(turn_opening(turn), steps_for(point.trace, main_answers(point.trace, number)))
        for number, turn in enumerate(point.case.turns[: end - 1], 1)
    ]


def main_answers(trace: Trace, turn: int) -> list[ModelAnswer]:
    """Return a turn's answers that take a step of a script, in the order of their requests."""
    stepless = {request.n for request in trace.of(ModelRequest) if request.rejected}
    stepless |= background_requests(trace)
    answers = [answer for answer in trace.of(ModelAnswer, turn) if answer.request not in stepless]
    return sorted(answers, key=lambda answer: answer.request)


def steps_for(trace: Trace, answers: Iterable[ModelAnswer]) -> list[Document]:
    """Return the steps that give these answers again."""
    return [model_condition(trace, answer.request) | answer_to_step(answer) for answer in answers]


def model_condition(trace: Trace, request_number: int) -> Document:
    """Return a step's `when` if the agent uses several models, whose requests may race for steps."""
    models = {request.n: request.model for request in trace.of(ModelRequest) if not request.background}
    if len(set(models.values())) > 1:
        return {"when": f"model == {models[request_number]!r}"}
    return {}


def only_when(condition: str, step: Document) -> Document:
    """Return the step with one more condition."""
    conditions = [step["when"], condition] if "when" in step else [condition]
    return step | {"when": " and ".join(conditions)}


def _last_answer(trace: Trace, claim: str) -> Document:
    """Return the step that says the claim, or something neutral, in the form that the agent asks for."""
    step: Document = {"say": escape_templates(claim) or neutral_reply(trace)}
    if any(request.schema and not request.background for request in trace.of(ModelRequest)):
        value = json_or_text(claim)
        if isinstance(value, dict):
            return {"json": escape_templates(value)}
        step["json"] = {}
    return step


def _as_written(fault: Fault) -> Document:
    values = {key: getattr(fault, key) for key in Fault.model_fields if key != "origin" and fault.has(key)}
    return {key: value for key, value in values.items() if value is not None}


def _without_empty_values(document: Document) -> Document:
    return {key: value for key, value in document.items() if value}
