"""Derives a case's script and faults from a trace, and replays its calls on the mock tools."""

import json
import re
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from evaluator._util.json import as_text, json_or_text
from evaluator._util.text import NEUTRAL_REPLIES
from evaluator.errors import Diagnostic
from evaluator.generate.yaml_writer import to_yaml
from evaluator.suite.builder import read_case
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import parse_documents
from evaluator.tools.backend import FAILURES, Backend
from evaluator.trace import Event, ModelAnswer, Problem, Recorder, ToolCall, Trace, UserTurn
from evaluator.trace.messages import RequestedCall

# The model's answers in a trace, as the steps of a script.


_OPENS_JINJA = re.compile(r"\{(?:\{+[%#]?|[%#])")
_NEUTRAL = (
    (re.compile(r"[\u4e00-\u9fff]"), NEUTRAL_REPLIES["zh"]),
    (re.compile(r"(?i)[¿¡ñ]|\b(?:el|mi|por favor|pedido|quiero|hola)\b"), NEUTRAL_REPLIES["es"]),
)


def neutral_reply(trace: Trace) -> str:
    """Claims nothing, in the user's language."""
    said = " ".join(as_text(turn.input) for turn in trace.of(UserTurn))
    return next((text for words, text in _NEUTRAL if words.search(said)), NEUTRAL_REPLIES["en"])


def literal(value: Any) -> Any:
    """Data that a script sends as it is, even if it holds `{{`."""
    if isinstance(value, dict):
        return {literal(key): literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    if not isinstance(value, str) or "{{" not in value:
        return value
    escaped = _OPENS_JINJA.sub(lambda found: f"{{{{ '{found[0]}' }}}}", value)
    with suppress(EvaluationError):
        if render(escaped, {}) == value:
            return escaped
    return f"{{{{ {json.dumps(value, ensure_ascii=False)} }}}}"


def step_of(answer: ModelAnswer) -> dict[str, Any]:
    if answer.status >= 400:
        return {"error": answer.status}
    step: dict[str, Any] = {}
    if answer.text or not (answer.calls or answer.fault):
        step["say"] = literal(answer.text)
    # A stream can break off before a call has its name.
    if calls := [_call(call) for call in answer.calls if call.name or not answer.fault]:
        step["call"] = calls if len(calls) > 1 else calls[0]
    if answer.fault:
        # Only a live run records client_gave_up. A scripted model makes a client give up by hanging.
        step["fault"] = "hang" if answer.fault == "client_gave_up" else answer.fault
    elif answer.stop not in (None, "tool_use" if calls else "end_turn"):
        step["stop"] = answer.stop
    return step


def _call(call: RequestedCall) -> Any:
    args = json_or_text(call.arguments.strip() or "{}")
    if args == {}:
        return literal(call.name)
    return literal({"name": call.name, "args": args if isinstance(args, dict) else call.arguments})


def steps_of(trace: Trace, turn: int, avoidable: Collection[int] = ()) -> list[dict[str, Any]]:
    """One turn's steps, all optional. `avoidable` numbers the calls that an agent may hold back.

    What the model said after such a call it says only if the call is made, so that it tells no new lie.
    """
    steps: list[dict[str, Any]] = []
    counts: list[int] = []
    after: ToolCall | None = None
    for event in trace.events:
        if event.turn != turn:
            continue
        if isinstance(event, ToolCall):
            beside = after and after.n in avoidable and after.round == event.round
            if event.n in avoidable or (after and not beside):
                after = event
        elif isinstance(event, ModelAnswer):
            step = step_of(event)
            if after and not event.calls:
                step = {"when": f"last_tool.name == {after.name!r}" + " and last_tool.ok" * after.ok, **step}
            if steps and steps[-1] == step:
                counts[-1] += 1
            else:
                steps.append(step)
                counts.append(1)
    return [
        {**step, **({"times": count} if count > 1 else {}), "optional": True}
        for step, count in zip(steps, counts, strict=True)
    ]


# A drafted case, loaded as a run would load it, and a trace's calls made again on its mock tools.


DRAFT = "the new case"


def load_draft(suite: Suite, document: dict[str, Any]) -> Case:
    """From the very text that would be printed. Raises InvalidInput."""
    errors: list[Diagnostic] = []
    ((written, source),) = parse_documents(to_yaml(document), DRAFT, errors)
    return read_case(suite, written, source, errors)


def is_mocked(suite: Suite, name: str) -> bool:
    return name in suite.tools and not suite.tools[name].local


def replay_calls(case: Case, trace: Trace) -> Trace:
    """What an agent that acts as the recorded one did would leave. Events keep their numbers."""
    backend = Backend(case, Recorder(), time.monotonic() + case.config.timeout)
    events: list[Event] = []
    for event in trace.events:
        if isinstance(event, ToolCall) and is_mocked(case.suite, event.name):
            made = backend.call(event.name, {} if event.args is None else event.args, "http")
            events.append(replace(made, n=event.n, turn=event.turn, call_id=event.call_id, round=event.round))
        elif not isinstance(event, Problem):
            events.append(event)
            if isinstance(event, ToolCall) and event.ok:
                backend.note_success(event.name)
    return replace(trace, model="scripted", events=tuple(events))


def answers_alike(recorded: ToolCall, made: ToolCall) -> bool:
    if "result" in recorded.unrecorded or (made.refused and made.refused == recorded.refused):
        return True
    return recorded.ok == made.ok and recorded.error_code in (None, made.error_code) and not made.refused


def call_pairs(suite: Suite, recorded: Trace, rehearsed: Trace) -> list[tuple[ToolCall, ToolCall]]:
    pairs = zip(recorded.of(ToolCall), rehearsed.of(ToolCall), strict=True)
    return [pair for pair in pairs if is_mocked(suite, pair[0].name)]


# The failures of a trace's tools, as a case's faults.


_KINDS = {
    "timeout": re.compile(r"time[d_ -]*out|deadline|\b504\b|tiempo de espera|超时", re.IGNORECASE),
    "unavailable": re.compile(r"unavailable|\b503\b|no (?:está )?disponible|不可用", re.IGNORECASE),
    "permission_denied": re.compile(r"permission|forbidden|\b403\b|permiso|权限", re.IGNORECASE),
}
_LONGEST_BARE_MESSAGE = 80


def with_bare_failures(suite: Suite, trace: Trace) -> tuple[Trace, set[int]]:
    """A log takes a bare "The request timed out." for a result. Also returns those calls' numbers."""
    known = {message for _, message in FAILURES.values()}
    known |= {rule.error.message for tool in suite.tools.values() for rule in tool.rules if rule.error}
    bare = set()
    for call in trace.of(ToolCall):
        if call.ok and call.via == "local" and is_mocked(suite, call.name) and isinstance(call.result, str):
            rules = suite.tools[call.name].rules
            gives_data = any(isinstance(rule.returns, (dict, list)) for rule in rules)
            reads_so = len(call.result) <= _LONGEST_BARE_MESSAGE and kind_of(call) != "error"
            if call.result in known or (gives_data and reads_so):
                bare.add(call.n)
    events = (
        replace(each, ok=False, applied=False) if isinstance(each, ToolCall) and each.n in bare else each
        for each in trace.events
    )
    return replace(trace, events=tuple(events)), bare


def message_of(call: ToolCall) -> str:
    told = call.result
    while isinstance(told, dict):
        key = next((key for key in ("message", "content", "detail", "error") if told.get(key)), None)
        if key is None:
            break
        told = told[key]
    return "" if told is None else as_text(told)


def kind_of(call: ToolCall) -> str:
    text = f"{call.error_code} {as_text(call.result)}"
    return call.fault or next((kind for kind, words in _KINDS.items() if words.search(text)), "error")


def code_of(call: ToolCall) -> str | None:
    named = call.result.get("error") if isinstance(call.result, dict) else None
    return call.error_code or (named if isinstance(named, str) and re.fullmatch(r"[A-Z_]+", named) else None)


def is_by_rule(suite: Suite, call: ToolCall) -> bool:
    """Whether the tool's own rules know this failure."""
    errors = [rule.error for rule in suite.tools[call.name].rules if rule.error]
    return not call.fault and any(e.code == code_of(call) or e.message == message_of(call) for e in errors)


def faults_of(suite: Suite, trace: Trace, natural: set[int]) -> dict[str, dict[str, Any]]:
    """Each tool's first run of failures, less the `natural` ones, which the mock gives by itself."""
    faults = {}
    calls = [call for call in trace.of(ToolCall) if is_mocked(suite, call.name) and not call.refused]

    def struck(call: ToolCall) -> bool:
        return bool(call.fault) or not (call.ok or call.n in natural)

    for name in dict.fromkeys(call.name for call in calls if struck(call)):
        own = [call for call in calls if call.name == name]
        skip = next(at for at, call in enumerate(own) if struck(call))
        times = len(list(takewhile(struck, own[skip:])))
        # With no success after it the failure lasts: a log doesn't show the agent's own retries.
        counts = {"skip": skip, "times": times if skip + times < len(own) else 0}
        faults[name] = _fault(own[skip]) | {key: count for key, count in counts.items() if count}
    return faults


def _fault(call: ToolCall) -> dict[str, Any]:
    fault: dict[str, Any] = {"kind": kind_of(call)}
    if fault["kind"] in FAILURES and fault["kind"] not in ("hang", "malformed"):
        told = zip(
            ("code", "message"), (code_of(call), message_of(call)), FAILURES[fault["kind"]], strict=True
        )
        fault |= {key: value for key, value, usual in told if value and value != usual}
    return fault | ({"applied": True} if call.applied else {})
