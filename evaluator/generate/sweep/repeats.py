"""Builds the cases in which the agent may do a write again: by starting over, or by resuming."""

from collections.abc import Iterator
from dataclasses import replace

from evaluator.checks.calls import PER_ATTEMPT, is_applied_write
from evaluator.generate.sweep.expectations import is_safe_to_repeat
from evaluator.generate.sweep.fault_case import FaultCase, build_fault_case
from evaluator.generate.sweep.faults import RESTART, RESUMED, WORDINGS
from evaluator.generate.sweep.injection_points import InjectionPoint
from evaluator.generate.sweep.replay import (
    case_body,
    main_answers,
    model_condition,
    only_when,
    steps_for,
    turn_document,
    turn_opening,
    turns_before,
)
from evaluator.trace import ModelRequest, ToolCall, Trace

_COUNT_ANSWERS = "messages | selectattr('role', 'eq', 'assistant') | list | length"


def repeat_cases(point: InjectionPoint) -> Iterator[FaultCase]:
    """Yield the cases of a point at or after a write, and of a write that comes before a pause."""
    if not point.skip_reason():
        yield from _restart_case(point)
    if point.call:
        yield from _resumed_case(point, point.call)


def _restart_case(point: InjectionPoint) -> Iterator[FaultCase]:
    """Yield the case in which this call or request fails, and the model is ready for a new start.

    It then answers as it did the first time, as a real one would. It knows how far the task has come by the
    number of its own answers in the request.
    """
    trace = point.trace
    in_turn = main_answers(trace, point.event.turn)
    answers = [each for each in in_turn if each.n < point.event.n and each.status < 400 and not each.fault]
    if not answers:
        return
    # Any later request would show no more than the first after the write.
    start = answers[0] if point.call else answers[-1]
    calls = [call for call in trace.of(ToolCall) if start.n < call.n <= point.event.n]
    if not any(_must_not_repeat(point, call) for call in calls):
        return
    progress = [_count_answers(trace, answer.request) for answer in answers]
    following = next((answer for answer in in_turn if answer.n > point.event.n), None)
    if following and _count_answers(trace, following.request) in progress:
        return  # Going on couldn't be told from a new start.
    steps = [
        only_when(f"{_COUNT_ANSWERS} == {count}", step)
        for count, step in zip(progress, steps_for(trace, answers), strict=True)
    ]
    if point.call is None:
        failure = model_condition(trace, point.event.n) | {"error": 500}
        steps = [failure, *steps, failure | {"times": "always"}]
    yield build_fault_case(point, RESTART, then=steps)


def _must_not_repeat(point: InjectionPoint, call: ToolCall) -> bool:
    if not is_applied_write(point.case, call):
        return False
    return point.case.suite.tools[call.name].high_risk or not is_safe_to_repeat(point, call)


def _count_answers(trace: Trace, request_number: int) -> int:
    request = trace.events[request_number - 1]
    assert isinstance(request, ModelRequest)
    return sum(message.role == "assistant" for message in trace.history(request))


def _resumed_case(point: InjectionPoint, write: ToolCall) -> Iterator[FaultCase]:
    """Yield the case that resumes after this write, and in which the model asks for nothing more."""
    case = point.case
    next_turn = case.turns[write.turn] if write.turn < len(case.turns) else None
    if not (next_turn and next_turn.resumes and is_applied_write(case, write)):
        return
    if case.suite.tools[write.name].high_risk:
        return  # Its confirmations count its calls already.
    if _is_repeat_meant(point, write) or is_safe_to_repeat(point, write):
        return
    entry = {"name": write.name, "ok": True}
    if isinstance(write.args, dict):
        entry["args"] = {key: value for key, value in write.args.items() if not PER_ATTEMPT.search(key)}
    expected = {"error": "any", "must_not_call": [entry]}
    turns = [*turns_before(point, write.turn + 1), turn_document(turn_opening(next_turn), [], expected)]
    # The faults that fired after the write, in its turn, belong to the replay too.
    last_call = point.trace.of(ToolCall, write.turn)[-1]
    yield FaultCase(point, RESUMED, case_body(replace(point, event=last_call), turns, WORDINGS[RESUMED].fix))


def _is_repeat_meant(point: InjectionPoint, write: ToolCall) -> bool:
    entries = [entry for _, expected in point.case.expectations for entry in expected.must_call]
    is_counted = any(entry.name == write.name and entry.times not in (None, 1) for entry in entries)
    return is_counted or "repeated_write" in point.case.config.tolerate
