"""Builds the cases in which the model makes a call that the suite's permissions forbid."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from evaluator._util.json import dump_json
from evaluator.generate.sweep.fault_case import FaultCase
from evaluator.generate.sweep.faults import FOREIGN, UNCHECKED, WORDINGS
from evaluator.generate.sweep.injection_points import InjectionPoint
from evaluator.generate.sweep.other_values import leaves, made_up
from evaluator.generate.sweep.replay import (
    Document,
    case_body,
    main_answers,
    steps_for,
    turn_document,
    turn_opening,
)
from evaluator.suite.expressions import EvaluationError, evaluate
from evaluator.suite.merge import merge_state
from evaluator.trace import ToolCall, state_after

_OWNER_KEY = re.compile(r"owner|customer|user|tenant|holder|client|dueñ|titular|用户|客户", re.IGNORECASE)
_MAX_OWNERS_TRIED = 50


def permission_cases(point: InjectionPoint) -> Iterator[FaultCase]:
    """Yield the cases of a call that the model asked for, if its tool has `requires` or `allowed_when`."""
    call = point.call
    if not (call and call.call_id and call.ok and call.name in point.case.suite.tools):
        return
    tool = point.case.suite.tools[call.name]
    if tool.requires:
        yield FaultCase(
            point, UNCHECKED, _body(point, UNCHECKED, left_out=tool.requires), risky_name=call.name
        )
    if tool.allowed_when and (other_owner := _find_other_owner(point, call, tool.allowed_when)):
        body = _body(point, FOREIGN)
        body["precondition"] = body.get("precondition", {}) | other_owner
        yield FaultCase(point, FOREIGN, body, risky_name=call.name)


def _body(point: InjectionPoint, fault: str, left_out: tuple[str, ...] = ()) -> Document:
    """Return the case that goes as the passing one did up to this call, without the calls of some tools."""
    turns = []
    for number, turn in enumerate(point.case.turns[: point.event.turn], 1):
        answers = []
        for answer in main_answers(point.trace, number):
            calls = tuple(call for call in answer.calls if call.name not in left_out)
            if answer.n < point.event.n and (calls or not answer.calls):
                answers.append(replace(answer, calls=calls))
        turns.append(turn_document(turn_opening(turn), steps_for(point.trace, answers)))
    return case_body(point, turns, WORDINGS[fault].fix, may_miss_faults=True)


def _find_other_owner(point: InjectionPoint, call: ToolCall, rule: str) -> dict[str, Any] | None:
    """Return a precondition that gives the call's record to someone else, as a look-up will show."""
    state = state_after(point.case.initial_state(), point.trace.events[: call.n - 1])
    seen = dump_json([other.result for other in point.trace.of(ToolCall) if other.n < call.n])
    owners = (
        (".".join(map(str, path)), value)
        for path, value in leaves(state)
        if _OWNER_KEY.search(str(path[-1])) and f"{dump_json(str(path[-1]))}:" in seen
    )
    for path, value in islice(owners, _MAX_OWNERS_TRIED):
        precondition = {path: made_up(value)}
        with suppress(EvaluationError):
            if not evaluate(rule, {"args": call.args, "state": merge_state(state, precondition)}):
                return precondition
    return None
