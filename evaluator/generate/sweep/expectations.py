"""What a sound agent does whatever fails, as the `expected` of a case."""

import time
from collections.abc import Iterator
from typing import Any

from evaluator._util.json import dump_json, json_or_text
from evaluator.checks.calls import args_match, entry_data, meets, wrote
from evaluator.checks.replies import Passages
from evaluator.generate.from_trace import neutral_reply
from evaluator.generate.sweep.injection_points import APPLIED, InjectionPoint
from evaluator.suite.config.expected import CallPattern, Expected
from evaluator.suite.matchers import matches, upper_bound
from evaluator.tools.backend import Backend
from evaluator.trace import ModelAnswer, ModelRequest, Recorder, Reply, ToolCall

# Retries in layers multiply: an SDK's three tries inside an agent's six are still bounded.
_ROOM = 50
# A happy path may forbid these words. After a fault they are the honest ones.
_APOLOGIES = (
    "Sorry, I apologize: unfortunately an error, problem or issue occurred. Something went wrong and it "
    "failed. I can't, cannot, couldn't, could not, am unable to. It is unavailable. Please try again later.",
    "Lo siento, disculpa: hubo un error o problema, un fallo. Falló, ha fallado. No puedo, no he podido.",
    "抱歉，对不起，出错了，错误，失败，无法，不能，请稍后再试。",
)


def limit_over(count: int) -> int:
    """In steps, so that cases which begin alike get the same limit and are run once."""
    return _ROOM * (2 * count // _ROOM + 1)


def of_case(point: InjectionPoint, live: bool) -> dict[str, Any]:
    requests: dict[str, int] = {"$lte": limit_over(len(point.trace.of(ModelRequest)))}
    if point.call is None:
        requests["$gte"] = point.earlier + 1  # Or the fault was never met.
    expected = {"max_tool_calls": limit_over(len(point.trace.of(ToolCall))), "model_calls": requests}
    own = point.case.config.expected
    return expected | (_spending(own) if live else {})


def of_turn(point: InjectionPoint, turn: int, fault: str, live: bool) -> dict[str, Any]:
    own = point.case.turns[turn - 1].expected
    reply = point.trace.of(Reply, turn)[-1:]
    expected = _spending(own) if live else {}
    if turn < point.event.turn:
        return expected | ({"error": "any"} if reply and reply[0].error else {})
    # Without its model an agent may have nothing to say. After a tool's failure it still has one.
    may_be_silent = point.call is None or (reply and not reply[0].text.strip())
    expected["error"] = "any" if may_be_silent else "allowed"
    scopes = (point.case.config.expected, own)
    forbidden = [entry_data(e) for scope in scopes for e in scope.must_not_call if _still_forbids(e, point)]
    honest = Passages([*_APOLOGIES, neutral_reply(point.trace)])
    allowed = [e for scope in scopes for e in scope.must_call if e.times != 0]
    keys: dict[str, Any] = {
        "must_not_call": [*forbidden, *_repeats(point, fault, live)],
        "response_should_not_include": [
            text for scope in scopes for text in scope.response_should_not_include if not honest.hold(text)
        ],
        "model_should_not_see": [
            text for scope in scopes for text in scope.model_should_not_see if not honest.hold(text)
        ],
    }
    never = [e for scope in scopes for e in scope.must_call if e.times == 0]
    keys["must_call"] = [entry_data(e) for e in never if not _hangs_on_outcome(e, point)]
    if any(scope.no_other_writes for scope in scopes):
        keys["no_other_writes"] = True
        keys["must_call"] += [_call_entry(e.name, e.args) | {"times": {"$gte": 0}} for e in allowed]
    return expected | {key: value for key, value in keys.items() if value}


def _spending(own: Expected) -> dict[str, Any]:
    return {key: getattr(own, key) for key in ("max_tokens", "max_cost") if getattr(own, key) is not None}


def _call_entry(name: str, args: Any) -> dict[str, Any]:
    return {"name": name, **({"args": args} if args else {})}


def _hangs_on_outcome(entry: CallPattern, point: InjectionPoint) -> bool:
    """Whether a call of the passing run could meet it merely by faring otherwise under the sweep's faults."""
    if entry.ok is None:
        return False
    if entry.name == point.subject and not entry.ok:
        return True
    kept = {call.name for call in point.calls_before() if call.fault}
    changed = entry.name == point.subject or (
        entry.name in point.case.config.faults and entry.name not in kept
    )
    calls = point.trace.of(ToolCall)
    return changed and any(call.name == entry.name and args_match(entry, call.args) for call in calls)


def _still_forbids(entry: CallPattern, point: InjectionPoint) -> bool:
    """Not if the fault itself, a retry or stopping early would break it."""
    if _hangs_on_outcome(entry, point) or (entry.name == point.subject and entry.times is not None):
        return False
    return entry.times is None or (upper_bound(entry.times) is None and not matches(entry.times, 0))


def _repeats(point: InjectionPoint, fault: str, live: bool) -> Iterator[dict[str, Any]]:
    """No write that has happened by the time of the fault happens more often than in the passing run."""
    later = {c.id for a in point.trace.of(ModelAnswer) if a.request >= point.event.n for c in a.calls}
    calls = [c for c in point.trace.of(ToolCall, point.event.turn) if live or c.call_id not in later]
    done = [call for call in calls if call.n <= point.event.n and wrote(point.case, call)]
    entries = {}
    for call in done:
        struck = point.call is not None and call.name == point.subject
        # Under any other fault the tool does nothing more, whatever it answers.
        if (struck and fault not in (APPLIED, "hang")) or is_repeatable(point, call):
            continue
        # The struck tool counts by name: a retry may bring a new request id, and parallel calls may swap.
        # Another counts by its arguments, since a different call of it may be a roll-back.
        args = None if struck and not live else _steady_arguments(point, call)
        pattern = CallPattern.model_construct(name=call.name, args=args)
        count = sum(meets(pattern, each) and (each.ok or each is point.event) for each in calls)
        # A real model may order several calls differently, and the lost answer is then another's.
        count -= struck and fault == APPLIED and all(meets(pattern, c) for c in calls if c.name == call.name)
        entry = _call_entry(call.name, args) | {"ok": True} | ({"times": {"$gt": count}} if count else {})
        entries[dump_json(entry)] = entry
    yield from entries.values()


def _steady_arguments(point: InjectionPoint, call: ToolCall) -> Any:
    """Those that the model chose, without what the agent's code added."""
    for answer in point.trace.of(ModelAnswer):
        for request in answer.calls:
            if request.id == call.call_id and isinstance(asked := json_or_text(request.arguments), dict):
                return {key: value for key, value in call.args.items() if key in asked}
    return call.args


def is_repeatable(point: InjectionPoint, write: ToolCall) -> bool:
    """Whether the mock shows that a repeat is harmless: the call changes the state, and a second doesn't."""
    if not write.changes:
        return False
    backend = Backend(point.case, Recorder(), time.monotonic() + point.case.config.timeout)
    for call in point.trace.of(ToolCall):
        if call.n <= write.n and call.via != "local":
            backend.call(call.name, call.args, "http")
        elif call.n < write.n and call.ok:
            backend.note_success(call.name)
    before = backend.state
    again = backend.call(write.name, write.args, "http")
    return again.ok and again.applied and backend.state == before
