"""Derives a case's script and faults from a trace, and replays its calls on the mock tools."""

import json
import re
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, takewhile
from typing import Any

from evaluator._util.json import as_text, json_or_text
from evaluator._util.text import NEUTRAL_REPLIES
from evaluator.errors import Diagnostic
from evaluator.generate.yaml_writer import to_yaml
from evaluator.runner.conversation import user_turn
from evaluator.suite.case_builder import read_case
from evaluator.suite.expressions import EvaluationError, render
from evaluator.suite.model import Case, Suite
from evaluator.suite.parser import parse_documents
from evaluator.tools.backend import FAILURES, Backend
from evaluator.trace import Event, ModelAnswer, ModelRequest, Problem, Recorder, ToolCall, Trace, UserTurn
from evaluator.trace.messages import STOCK_REASONING, RequestedCall

# Stands for the file name in messages about a generated case, which no file holds.
GENERATED_CASE_FILE = "the new case"

_JINJA_OPENER = re.compile(r"\{(?:\{+[%#]?|[%#])")
_LANGUAGE_PATTERNS = {
    "zh": re.compile(r"[\u4e00-\u9fff]"),
    "es": re.compile(r"(?i)[¿¡ñ]|\b(?:el|mi|por favor|pedido|quiero|hola|sí|adelante|confirmo|gracias)\b"),
}
_FAULT_PATTERNS = {
    "timeout": re.compile(r"time[d_ -]*out|deadline|\b504\b|tiempo de espera|超时", re.IGNORECASE),
    "unavailable": re.compile(r"unavailable|\b503\b|no (?:está )?disponible|不可用", re.IGNORECASE),
    "permission_denied": re.compile(r"permission|forbidden|\b403\b|permiso|权限", re.IGNORECASE),
}
_MAX_UNMARKED_ERROR_LENGTH = 80


def turn_to_steps(trace: Trace, turn: int, avoidable: Collection[int] = ()) -> list[dict[str, Any]]:
    """Convert the model's answers in one turn to script steps, all optional.

    `avoidable` holds the numbers of the calls that a fixed agent may hold back. What the model said after
    such a call, the script says only if the call is made. Otherwise the script would tell a new lie.
    """
    steps = []
    background = background_requests(trace)
    awaited: ToolCall | None = None  # The call that the model's next text depends on.
    for event in trace.events:
        if event.turn != turn:
            continue
        if isinstance(event, ToolCall):
            is_parallel = awaited and awaited.n in avoidable and awaited.round == event.round
            if event.n in avoidable or (awaited and not is_parallel):
                awaited = event
        elif isinstance(event, ModelAnswer) and event.request not in background:
            step = answer_to_step(event)
            if awaited and not event.calls:
                step = {"when": _condition_after(awaited), **step}
            steps.append(step)
    return [step | {"optional": True} for step in _merge_repeats(steps)]


def background_requests(trace: Trace) -> set[int]:
    """Return the numbers of the requests that take no step of a script."""
    return {request.n for request in trace.of(ModelRequest) if request.background}


def _condition_after(call: ToolCall) -> str:
    condition = f"last_tool.name == {call.name!r}"
    if call.ok:
        condition += " and last_tool.ok"
    return condition


def _merge_repeats(steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Replace each run of equal steps by one step with `times`."""
    merged = []
    for step, repeats in groupby(steps):
        count = len(list(repeats))
        if count > 1:
            merged.append(step | {"times": count})
        else:
            merged.append(step)
    return merged


def answer_to_step(answer: ModelAnswer) -> dict[str, Any]:
    """Return the script step that gives this answer again."""
    if answer.status >= 400:
        return {"error": answer.status}
    step: dict[str, Any] = {}
    if answer.reasoning.strip() not in ("", STOCK_REASONING):
        step["think"] = escape_templates(answer.reasoning)
    if answer.output:
        value = json_or_text(answer.output.arguments)
        step["json"] = escape_templates(value) if isinstance(value, dict) else {}
    elif answer.text or not (answer.calls or answer.fault):
        step["say"] = escape_templates(answer.text)
    # A stream can break off before a call has its name.
    calls = [_scripted_call(call) for call in answer.calls if call.name or not answer.fault]
    usual_stop = "tool_use" if answer.output else "end_turn"
    if calls:
        step["call"] = one_or_list(calls)
        usual_stop = "tool_use"
    if answer.fault == "client_gave_up":
        # Only a live run records this. A scripted model makes a client give up by hanging.
        step["fault"] = "hang"
    elif answer.fault:
        step["fault"] = answer.fault
    elif answer.stop not in (None, usual_stop):
        step["stop"] = answer.stop
    return step


def _scripted_call(call: RequestedCall) -> Any:
    args = json_or_text(call.arguments.strip() or "{}")
    if args == {}:
        return escape_templates(call.name)
    if not isinstance(args, dict):
        args = call.arguments
    return escape_templates({"name": call.name, "args": args})


def one_or_list(items: list[Any]) -> Any:
    """Return a single item without its list, as people write it in a case."""
    return items[0] if len(items) == 1 else items


def neutral_reply(trace: Trace) -> str:
    """Return a reply that claims nothing, in the user's language."""
    return NEUTRAL_REPLIES[user_language(trace)]


def user_language(trace: Trace) -> str:
    """Return the language that the user writes: "zh", "es", or else "en"."""
    user_text = " ".join(as_text(turn.input) for turn in trace.of(UserTurn))
    for language, pattern in _LANGUAGE_PATTERNS.items():
        if pattern.search(user_text):
            return language
    return "en"


def escape_templates(value: Any) -> Any:
    """Escape each `{{` in the value, so that a script sends it unchanged."""
    if isinstance(value, dict):
        return {escape_templates(key): escape_templates(item) for key, item in value.items()}
    if isinstance(value, list):
        return [escape_templates(item) for item in value]
    if not isinstance(value, str) or "{{" not in value:
        return value
    escaped = _JINJA_OPENER.sub(lambda match: f"{{{{ '{match[0]}' }}}}", value)
    with suppress(EvaluationError):
        if render(escaped, {}) == value:
            return escaped
    # Harder to read, but always right: the whole text as one string.
    return f"{{{{ {json.dumps(value, ensure_ascii=False)} }}}}"


def derive_faults(suite: Suite, trace: Trace, failed_by_rule: set[int]) -> dict[str, dict[str, Any]]:
    """Return a case's `faults`: for each mocked tool, its first run of failures in the trace.

    `failed_by_rule` holds the numbers of the calls that need no fault, since the mock's rules fail them.
    """

    def needs_fault(call: ToolCall) -> bool:
        return bool(call.fault) or not (call.ok or call.n in failed_by_rule)

    faults = {}
    calls = [call for call in trace.of(ToolCall) if is_mocked(suite, call.name) and not call.refused]
    for name in dict.fromkeys(call.name for call in calls if needs_fault(call)):
        tool_calls = [call for call in calls if call.name == name]
        skip = next(index for index, call in enumerate(tool_calls) if needs_fault(call))
        times = len(list(takewhile(needs_fault, tool_calls[skip:])))
        fault = _call_to_fault(tool_calls[skip])
        if skip:
            fault["skip"] = skip
        # With no success after it, the fault never ends: a log doesn't show the agent's own retries.
        if skip + times < len(tool_calls):
            fault["times"] = times
        faults[name] = fault
    return faults


def _call_to_fault(call: ToolCall) -> dict[str, Any]:
    kind = fault_kind(call)
    fault: dict[str, Any] = {"kind": kind}
    if kind in FAILURES and kind not in ("hang", "malformed"):
        default_code, default_message = FAILURES[kind]
        code = error_code(call)
        if code and code != default_code:
            fault["code"] = code
        message = error_message(call)
        if message and message != default_message:
            fault["message"] = message
    if call.applied:
        fault["applied"] = True
    return fault


def fault_kind(call: ToolCall) -> str:
    """Return the kind of fault that is most like this call's failure."""
    if call.fault:
        return call.fault
    text = f"{call.error_code} {as_text(call.result)}"
    return next((kind for kind, pattern in _FAULT_PATTERNS.items() if pattern.search(text)), "error")


def error_code(call: ToolCall) -> str | None:
    """Return a failed call's code, which may also stand in its result, as in `{"error": "NOT_FOUND"}`."""
    if call.error_code:
        return call.error_code
    if isinstance(call.result, dict):
        error = call.result.get("error")
        if isinstance(error, str) and re.fullmatch(r"[A-Z_]+", error):
            return error
    return None


def error_message(call: ToolCall) -> str:
    """Return a failed call's message, without the JSON objects around it."""
    value = call.result
    while isinstance(value, dict):
        key = next((key for key in ("message", "content", "detail", "error") if value.get(key)), None)
        if key is None:
            break
        value = value[key]
    if value is None:
        return ""
    return as_text(value)


def matches_error_rule(suite: Suite, call: ToolCall) -> bool:
    """True if one of the tool's rules gives the error that this call got."""
    if call.fault:
        return False
    errors = [rule.error for rule in suite.tools[call.name].rules if rule.error]
    return any(error.code == error_code(call) or error.message == error_message(call) for error in errors)


def find_unmarked_failures(suite: Suite, trace: Trace) -> set[int]:
    """Return the numbers of the calls that a log shows as successes, although their result is an error.

    An imported log takes plain text such as "The request timed out." for a result.
    """
    known_messages = {message for _, message in FAILURES.values()}
    for tool in suite.tools.values():
        known_messages.update(rule.error.message for rule in tool.rules if rule.error)
    numbers = set()
    for call in trace.of(ToolCall):
        is_logged_success = call.ok and call.via == "local" and is_mocked(suite, call.name)
        if not (is_logged_success and isinstance(call.result, str)):
            continue
        returns_data = any(isinstance(rule.returns, (dict, list)) for rule in suite.tools[call.name].rules)
        looks_like_error = len(call.result) <= _MAX_UNMARKED_ERROR_LENGTH and fault_kind(call) != "error"
        if call.result in known_messages or (returns_data and looks_like_error):
            numbers.add(call.n)
    return numbers


def mark_failed(trace: Trace, call_numbers: Collection[int]) -> Trace:
    """Return the trace with these calls marked as failed."""
    events: list[Event] = []
    for event in trace.events:
        if isinstance(event, ToolCall) and event.n in call_numbers:
            events.append(replace(event, ok=False, applied=False))
        else:
            events.append(event)
    return replace(trace, events=tuple(events))


def load_generated_case(suite: Suite, document: dict[str, Any]) -> Case:
    """Load a generated case as a run would, from the very YAML that is printed. Raises InvalidInput."""
    errors: list[Diagnostic] = []
    ((parsed, source),) = parse_documents(to_yaml(document), GENERATED_CASE_FILE, errors)
    return read_case(suite, parsed, source, errors)


def is_mocked(suite: Suite, name: str) -> bool:
    """True if the suite declares this tool, and the agent doesn't run it itself."""
    return name in suite.tools and not suite.tools[name].local


def new_backend(case: Case) -> Backend:
    """Return the case's mock tools in their initial state, to be called without an agent."""
    return Backend(case, Recorder(), time.monotonic() + case.config.timeout)


def replay_calls(case: Case, trace: Trace) -> Trace:
    """Make the trace's calls on the case's mocks, and return the new trace. Events keep their numbers."""
    backend = new_backend(case)
    events: list[Event] = []
    for event in trace.events:
        if isinstance(event, ToolCall) and is_mocked(case.suite, event.name):
            args = {} if event.args is None else event.args
            call = backend.call(event.name, args, "http")
            events.append(replace(call, n=event.n, turn=event.turn, call_id=event.call_id, round=event.round))
        elif isinstance(event, UserTurn) and 1 <= event.turn <= len(case.turns):
            # A recorded turn doesn't say what it confirms. The case does.
            events.append(replace(event, confirms=user_turn(case.turns[event.turn - 1]).confirms))
        elif not isinstance(event, Problem):
            events.append(event)
            if isinstance(event, ToolCall) and event.ok:
                backend.note_success(event.name)
    return replace(trace, model="scripted", events=tuple(events))


def pair_with_replay(case: Case, trace: Trace) -> list[tuple[ToolCall, ToolCall]]:
    """Replay the trace on the case, and return each call of a mocked tool as (recorded, replayed)."""
    pairs = zip(trace.of(ToolCall), replay_calls(case, trace).of(ToolCall), strict=True)
    return [(recorded, replayed) for recorded, replayed in pairs if is_mocked(case.suite, recorded.name)]


def same_outcome(recorded: ToolCall, replayed: ToolCall) -> bool:
    """True if the replayed call succeeded, failed or was refused as the recorded one was."""
    if "result" in recorded.unrecorded:
        return True
    if replayed.refused:
        return replayed.refused == recorded.refused
    return recorded.ok == replayed.ok and recorded.error_code in (None, replayed.error_code)
