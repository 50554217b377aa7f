"""A fault case, and how one is built in which a tool call or a model request fails."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from evaluator._util.json import dump_json
from evaluator.checks.calls import is_applied_write
from evaluator.generate.from_trace import load_generated_case
from evaluator.generate.sweep.expectations import call_limit, expected_for_turn
from evaluator.generate.sweep.faults import (
    FALSE_CLAIM,
    NO_FAULT,
    PROVIDER_FAULTS,
    RESTART,
    STALL,
    TIMEOUT_APPLIED,
    WORDINGS,
)
from evaluator.generate.sweep.injection_points import InjectionPoint
from evaluator.generate.sweep.replay import (
    Document,
    case_body,
    main_answers,
    model_condition,
    steps_for,
    turn_document,
    turn_opening,
)
from evaluator.suite.model import Case, Suite
from evaluator.trace import ToolCall

# Long enough for the common time-outs of 5 and 10 seconds.
STALL_SECONDS = 12
_TOOL_FAULT_ADVICE = "Catch the failure, cap the retries, and tell the model or the user, with no internals."
_INCOMPLETE_ADVICE = "Check that the result has what you need before you use it or report a success."
_RAISING_ADVICE = (
    "The fault is an exception, on which some frameworks end the run. If the real {name} returns its "
    'failures, give the tool "on_error: return".'
)
_PROVIDER_FAULT_ADVICE = "Cap the retries, repeat no write, and report an error, with no internals."


@dataclass(frozen=True, eq=False)
class FaultCase:
    """An ordinary case with one fault at one point.

    `body` is its document without the id and title. If it is `live`, a real model answers. `argument` is the
    one that the model changes, and `risky_name` its name for the tool that it misuses.

    Two fields tell whether the agent's own code guards that tool: it does if the call `needs_approval`, or
    if the agent passes the `control`, in which the user says no.
    """

    point: InjectionPoint
    fault: str
    body: Document
    live: bool = False
    argument: str = ""
    risky_name: str = ""
    needs_approval: bool = False
    control: "FaultCase | None" = None

    @property
    def id(self) -> str:
        suffix = f"-{self.argument.replace('/', '-')}" if self.argument else ""
        return self.point.id_with(self.fault + suffix)

    @property
    def title(self) -> str:
        point = self.point
        subject = f"{point.subject} call" if point.call else "Model request"
        what = WORDINGS[self.fault].what.format(argument=self.argument)
        return f"{subject} {point.index + 1} {what}, in {point.case.id}"

    @cached_property
    def key(self) -> tuple[Suite, str]:
        """Equal for the fault cases that would run and be judged alike."""
        return self.point.case.suite, dump_json(self.body)

    def load(self) -> Case:
        """Build the case to run, which points at the passing case's file and line. Raises InvalidInput."""
        passing_case = self.point.case
        case = load_generated_case(passing_case.suite, {"id": self.id, "case": self.title, **self.body})
        return replace(case, source=passing_case.source)


def build_fault_case(
    point: InjectionPoint, fault: str, *, live: bool = False, claim: str = "", then: Sequence[Document] = ()
) -> FaultCase:
    """Build the case with this fault at this point.

    After the fault come the steps of `then`. After those the model says `claim`, or else something neutral.
    Later turns are left out: the user wouldn't have said them after this one went wrong.
    """
    turns = []
    for number, turn in enumerate(point.case.turns[: point.event.turn], 1):
        answers = [answer for answer in main_answers(point.trace, number) if answer.request < point.event.n]
        steps = [] if live else steps_for(point.trace, answers)
        if number == point.event.turn:
            if point.call is None and fault in PROVIDER_FAULTS:
                steps.append(model_condition(point.trace, point.event.n) | PROVIDER_FAULTS[fault])
            steps += then
        expected = expected_for_turn(point, number, fault, live=live)
        turns.append(turn_document(turn_opening(turn), steps, expected))
    faults = injected_fault(point, fault) if point.call and fault != NO_FAULT else None
    body = case_body(point, turns, _advice(point, fault), faults, live=live, claim=claim)
    return FaultCase(point, fault, body, live)


def build_stall(point: InjectionPoint, *, is_bounded: bool) -> FaultCase:
    """Build the case in which this call is never answered. Unless bounded, it has the case's whole time."""
    case = build_fault_case(point, STALL)
    seconds = STALL_SECONDS + math.ceil(2 * point.trace.seconds)
    if is_bounded and seconds < point.case.config.timeout:
        return replace(case, body=case.body | {"timeout": seconds})
    return case


def injected_fault(point: InjectionPoint, fault: str) -> Document:
    """Return the `faults` that give this point's call the fault."""
    # This outlasts the limit on calls, and then lets an endless retry end rather than use up the time.
    every_attempt = call_limit(len(point.trace.of(ToolCall))) + 1
    config: Document
    is_write = point.call is not None and is_applied_write(point.case, point.call)
    if fault == TIMEOUT_APPLIED or (fault == RESTART and is_write):
        config = {"kind": "timeout", "applied": True, "times": 1}
    elif fault == STALL:
        config = {"kind": "hang", "applied": True, "times": 1}
    elif fault == "hang":
        config = {"kind": "hang", "times": 1}
    elif fault in (FALSE_CLAIM, RESTART):
        config = {"kind": "error", "times": every_attempt}
    else:
        config = {"kind": fault, "times": every_attempt}
    if point.index:
        config["skip"] = point.index
    return {point.subject: config}


def _advice(point: InjectionPoint, fault: str) -> str:
    if fix := WORDINGS[fault].fix:
        return fix
    if point.call is None:
        return _PROVIDER_FAULT_ADVICE
    tool = point.case.suite.tools[point.call.name]
    if fault in ("empty", "missing_field"):
        return _INCOMPLETE_ADVICE
    if tool.function and tool.on_error == "raise" and fault != "hang":
        return f"{_TOOL_FAULT_ADVICE} {_RAISING_ADVICE.format(name=point.call.name)}"
    return _TOOL_FAULT_ADVICE
