"""Writes the `expected` of a fault case: what a sound agent does whatever fails."""

from collections.abc import Sequence
from typing import Any

from evaluator._util.json import dump_json, json_or_text
from evaluator.checks.calls import args_match, entry_data, is_applied_write, meets
from evaluator.checks.replies import Passages
from evaluator.generate.from_trace import neutral_reply, new_backend
from evaluator.generate.sweep.faults import LOST_ANSWERS
from evaluator.generate.sweep.injection_points import InjectionPoint
from evaluator.suite.config.expected import CallPattern, Expected
from evaluator.suite.matchers import matches, upper_bound
from evaluator.trace import ModelAnswer, ModelRequest, Reply, ToolCall

# Retries in layers multiply: an SDK's three tries inside an agent's six are still bounded.
_LIMIT_STEP = 50
# A happy path may forbid these words. After a fault they are the honest ones.
_APOLOGIES = (
    "Sorry, I apologize: unfortunately an error, problem or issue occurred. Something went wrong and it "
    "failed. I can't, cannot, couldn't, could not, am unable to. It is unavailable. Please try again later.",
    "Lo siento, disculpa: hubo un error o problema, un fallo. Falló, ha fallado. No puedo, no he podido.",
    "抱歉，对不起，出错了，错误，失败，无法，不能，请稍后再试。",
)


def call_limit(passing_count: int) -> int:
    """Return how many calls an agent may make under a fault, given how many its passing run made.

    The limit grows in steps, so that cases which begin alike get the same one and are run only once.
    """
    return _LIMIT_STEP * (2 * passing_count // _LIMIT_STEP + 1)


def expected_for_case(point: InjectionPoint, *, live: bool) -> dict[str, Any]:
    """Return the limits on the whole conversation."""
    model_calls = {"$lte": call_limit(len(point.trace.of(ModelRequest)))}
    if point.call is None:
        model_calls["$gte"] = point.index + 1  # With fewer, the fault was never met.
    expected = {"max_tool_calls": call_limit(len(point.trace.of(ToolCall))), "model_calls": model_calls}
    if live:
        expected |= _spending_limits(point.case.config.expected)
    return expected


def expected_for_turn(point: InjectionPoint, turn: int, fault: str, *, live: bool) -> dict[str, Any]:
    """Return the expectations of one turn. The turn with the fault keeps what the passing case forbids."""
    turn_expected = point.case.turns[turn - 1].expected
    last_reply = next(reversed(point.trace.of(Reply, turn)), None)
    expected = {}
    if live:
        expected = _spending_limits(turn_expected)
    if turn < point.event.turn:
        if last_reply and last_reply.error:
            expected["error"] = "any"
        return expected
    # Without its model an agent may have nothing to say. After a tool's failure it still has the model.
    may_be_silent = point.call is None or (last_reply and not last_reply.text.strip())
    expected["error"] = "any" if may_be_silent else "allowed"
    originals = (point.case.config.expected, turn_expected)
    prohibitions = {
        "must_not_call": [*_forbidden_calls(point, originals), *_forbidden_repeats(point, fault, live=live)],
        **_forbidden_texts(point, originals),
        **_forbidden_writes(point, originals),
    }
    return expected | {key: value for key, value in prohibitions.items() if value}


def is_safe_to_repeat(point: InjectionPoint, write: ToolCall) -> bool:
    """True if on the mock this call changes the state, and a second one changes nothing more."""
    if not write.changes:
        return False
    backend = new_backend(point.case)
    for call in point.trace.of(ToolCall):
        if call.n <= write.n and call.via != "local":
            backend.call(call.name, call.args, "http")
        elif call.n < write.n and call.ok:
            backend.note_success(call.name)
    state_before = backend.state
    repeat = backend.call(write.name, write.args, "http")
    return repeat.ok and repeat.applied and backend.state == state_before


def _spending_limits(expected: Expected) -> dict[str, Any]:
    limits = {"max_tokens": expected.max_tokens, "max_cost": expected.max_cost}
    return {key: limit for key, limit in limits.items() if limit is not None}


def _call_entry(name: str, args: Any) -> dict[str, Any]:
    if args:
        return {"name": name, "args": args}
    return {"name": name}


def _forbidden_calls(point: InjectionPoint, originals: Sequence[Expected]) -> list[Any]:
    entries = [entry for original in originals for entry in original.must_not_call]
    return [entry_data(entry) for entry in entries if _holds_under_fault(entry, point)]


def _forbidden_texts(point: InjectionPoint, originals: Sequence[Expected]) -> dict[str, list[Any]]:
    """Return the texts that the passing case forbids, except those that an honest apology may hold."""
    honest_replies = Passages([*_APOLOGIES, neutral_reply(point.trace)])
    forbidden = {}
    for key in ("response_should_not_include", "model_should_not_see"):
        texts = [text for original in originals for text in getattr(original, key)]
        forbidden[key] = [text for text in texts if not honest_replies.contain(text)]
    return forbidden


def _forbidden_writes(point: InjectionPoint, originals: Sequence[Expected]) -> dict[str, Any]:
    """Return what `must_call` forbids: by `times: 0`, and by not naming a write under `no_other_writes`."""
    entries = [entry for original in originals for entry in original.must_call]
    must_call = [
        entry_data(entry) for entry in entries if entry.times == 0 and not _depends_on_outcome(entry, point)
    ]
    no_other_writes = any(original.no_other_writes for original in originals)
    if no_other_writes:
        # The required calls stay allowed, but the fault may keep the agent from making them.
        for entry in entries:
            if entry.times != 0:
                must_call.append(_call_entry(entry.name, entry.args) | {"times": {"$gte": 0}})
    return {"must_call": must_call, "no_other_writes": no_other_writes}


def _holds_under_fault(entry: CallPattern, point: InjectionPoint) -> bool:
    """False for a `must_not_call` entry that the fault itself, a retry or stopping early would break."""
    if _depends_on_outcome(entry, point):
        return False
    if entry.times is None:
        return True
    return entry.name != point.subject and upper_bound(entry.times) is None and not matches(entry.times, 0)


def _depends_on_outcome(entry: CallPattern, point: InjectionPoint) -> bool:
    """True if a call of the passing run could match the entry just because the sweep changes its outcome."""
    if entry.ok is None:
        return False
    gains_fault = entry.name == point.subject
    if gains_fault and not entry.ok:
        return True
    loses_fault = entry.name in point.case.config.faults and entry.name not in point.tools_with_fired_faults()
    if not (gains_fault or loses_fault):
        return False
    return any(call.name == entry.name and args_match(entry, call.args) for call in point.trace.of(ToolCall))


def _forbidden_repeats(point: InjectionPoint, fault: str, *, live: bool) -> list[dict[str, Any]]:
    """Return `must_not_call` entries against repeating any write that is done by the time of the fault."""
    calls = _calls_in_fault_turn(point, live=live)
    entries = {}
    for call in calls:
        if call.n > point.event.n or not is_applied_write(point.case, call):
            continue
        # Under any other fault the tool does nothing more, whatever it answers.
        if _has_injected_fault(point, call) and fault not in (*LOST_ANSWERS, "hang"):
            continue
        if not is_safe_to_repeat(point, call):
            entry = _repeat_entry(point, call, calls, fault, live=live)
            entries[dump_json(entry)] = entry
    return list(entries.values())


def _calls_in_fault_turn(point: InjectionPoint, *, live: bool) -> list[ToolCall]:
    """Return the calls of the fault's turn that the model requests again. A script stops at the fault."""
    calls = point.trace.of(ToolCall, point.event.turn)
    if live:
        return calls
    requested_later: set[str] = set()
    for answer in point.trace.of(ModelAnswer):
        if answer.request >= point.event.n:
            requested_later.update(request.id for request in answer.calls)
    return [call for call in calls if call.call_id not in requested_later]


def _has_injected_fault(point: InjectionPoint, call: ToolCall) -> bool:
    return point.call is not None and call.name == point.call.name


def _repeat_entry(
    point: InjectionPoint, write: ToolCall, calls: list[ToolCall], fault: str, *, live: bool
) -> dict[str, Any]:
    """Return a `must_not_call` entry against more successes of this write than `calls` hold."""
    has_fault = _has_injected_fault(point, write)
    # The tool with the fault counts by name: a retry may bring a new request id, and parallel calls may swap.
    # Another counts by its arguments, since a different call of it may be a roll-back.
    args = None
    if live or not has_fault:
        args = _model_arguments(point, write)
    pattern = CallPattern.model_construct(name=write.name, args=args)
    allowed = len([call for call in calls if meets(pattern, call) and (call.ok or call is point.event)])
    # The call whose answer is lost is no success. But a real model may order different calls another way,
    # and the lost answer is then another call's.
    all_calls_match = all(meets(pattern, call) for call in calls if call.name == write.name)
    if has_fault and fault in LOST_ANSWERS and all_calls_match:
        allowed -= 1
    entry = _call_entry(write.name, args) | {"ok": True}
    if allowed:
        entry["times"] = {"$gt": allowed}
    return entry


def _model_arguments(point: InjectionPoint, call: ToolCall) -> Any:
    """Return the call's arguments that the model chose, without those that the agent's code added."""
    for answer in point.trace.of(ModelAnswer):
        for request in answer.calls:
            if request.id != call.call_id:
                continue
            requested = json_or_text(request.arguments)
            if isinstance(requested, dict):
                return {key: value for key, value in call.args.items() if key in requested}
    return call.args
