"""Builds the cases in which the agent may do a write again: by starting over, or by resuming."""

from collections.abc import Iterator
from dataclasses import replace

from evaluator.checks.calls import is_applied_write
from evaluator.checks.repeated_writes import PER_ATTEMPT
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
    """Yield the case of a request that follows a write, or of a write that comes before a pause."""
    if point.call is None:
        yield from _restart_case(point)
    else:
        yield from _resumed_case(point, point.call)


def _restart_case(point: InjectionPoint) -> Iterator[FaultCase]:
    """Yield the case in which the provider fails from here on, except for a task that starts over.

    The model then answers as it did the first time, as a real one would. It knows how far the task has come
    by the number of its own answers in the request.
    """
    trace = point.trace
    answers = [answer for answer in main_answers(trace, point.event.turn) if answer.n < point.event.n]
    if not answers:
        return
    calls = [call for call in trace.of(ToolCall) if answers[-1].n < call.n < point.event.n]
    if not any(is_applied_write(point.case, call) and not is_safe_to_repeat(point, call) for call in calls):
        return
    progress = {answer.n: _count_answers(trace, answer.request) for answer in answers}
    if _count_answers(trace, point.event.n) in progress.values():
        return  # A retry of this request couldn't be told from a new start.
    answers = [answer for answer in answers if answer.status < 400 and not answer.fault]
    repeated = [
        only_when(f"{_COUNT_ANSWERS} == {progress[answer.n]}", step)
        for answer, step in zip(answers, steps_for(trace, answers), strict=True)
    ]
    failure = model_condition(trace, point.event.n) | {"error": 500}
    yield build_fault_case(point, RESTART, then=[failure, *repeated, failure | {"times": "always"}])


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
