"""A trace as numbered lines. Every line that leaves here is one line, free of control characters."""

from collections.abc import Collection, Iterator
from typing import Any, assert_never

from evaluator._util.json import as_text, dump_json, json_or_text, shorten
from evaluator._util.text import plural
from evaluator.reports.escaping import one_line, split_lines, visible
from evaluator.trace import (
    Command,
    Event,
    HeldBack,
    ModelAnswer,
    ModelRequest,
    Problem,
    Reply,
    StrayRequest,
    ToolCall,
    Trace,
    UserTurn,
)
from evaluator.trace.messages import Message, RequestedCall

WHOLE_UP_TO = 20
HEAD, AROUND, TAIL = 2, 3, 4
MAX_WINDOWS = 5
WIDTH, MARKED_WIDTH = 200, 600
ORDINARY_STOPS = (None, "end_turn", "tool_use")


def _call(name: str, args: Any, limit: int | None = None) -> str:
    """`limit` cuts the arguments, so that they never crowd out what came of the call."""
    if isinstance(args, dict):
        listed = ", ".join(f"{key}={dump_json(value)}" for key, value in args.items())
    else:
        listed = "?" if args is None else as_text(args)
    return f"{name}({listed if limit is None else shorten(listed, limit)})"


def _requested(call: RequestedCall) -> str:
    return _call(call.name, json_or_text(call.arguments or "{}"))


def _flagged(text: str, *flags: str | bool | None) -> str:
    shown = [flag for flag in flags if isinstance(flag, str) and flag]
    return f"[{', '.join(shown)}] {text}".rstrip() if shown else text


def _tool_call(call: ToolCall, limit: int | None) -> str:
    outcome = dump_json(call.result) if call.ok else call.error_code or as_text(call.result or "failed")
    if "result" in call.unrecorded:
        outcome = "(not recorded)"
    fault = call.fault and f"fault: {call.fault}"
    outcome = _flagged(outcome, call.refused, fault, call.applied and not call.ok and "applied")
    return f"{_call(call.name, call.args, limit)} -> {outcome}"


def _answer(answer: ModelAnswer) -> str:
    return _flagged(
        " ".join(filter(None, [answer.text, *map(_requested, answer.calls)])),
        answer.status != 200 and f"HTTP {answer.status}",
        answer.fault and f"fault: {answer.fault}",
        answer.stop,
    )


def describe(event: Event, limit: int | None = None) -> tuple[str, str]:
    """The event's label and its text, which is still raw."""
    match event:
        case UserTurn():
            return "user", as_text(event.input)
        case ModelRequest():
            size = plural(sum(end - start for start, end in event.spans), "message")
            text = f"request to {event.model or 'the model'} ({event.protocol}, {size})"
            return "ask", text if event.rejected is None else f"{text} -> 400 {event.rejected}"
        case ModelAnswer():
            return "model", _answer(event)
        case ToolCall():
            return "tool", _tool_call(event, limit)
        case HeldBack():
            told = "" if event.told is None else f"; the model was told: {event.told}"
            return "held", f"{_call(event.name, event.args, limit)} was not called{told}"
        case Reply():
            text = event.text if event.text.strip() else "(blank)"
            code = f"exit {event.exit_code}" if event.exit_code else None
            return "reply", _flagged(text, event.error and "error", event.partial and "cut off", code)
        case Command():
            ended = "did not finish" if event.exit_code is None else f"exit {event.exit_code}"
            return event.stage, f"{event.command} -> {ended}"
        case StrayRequest():
            return "stray", f"{event.target} -> refused ({event.way}{', ignored' * event.ignored})"
        case Problem():
            return "error", f"{event.check}: {event.message}"
        case _:
            assert_never(event)


def _is_routine(event: Event) -> bool:
    """Model traffic that the calls and replies after it already tell."""
    if isinstance(event, ModelAnswer):
        return event.status == 200 and not event.fault and event.stop in ORDINARY_STOPS
    return isinstance(event, ModelRequest) and event.rejected is None


def _kept(events: list[Event], marked: Collection[int]) -> list[int]:
    if len(events) <= WHOLE_UP_TO:
        return list(range(len(events)))
    kept = {*range(HEAD), *range(len(events) - TAIL, len(events))}
    for place in [place for place, event in enumerate(events) if event.n in marked][:MAX_WINDOWS]:
        kept.update(range(max(place - AROUND, 0), min(place + AROUND + 1, len(events))))
    return sorted(kept)


def _margin(trace: Trace, event: Event, label: str, marked: Collection[int]) -> str:
    return f"{'>' if event.n in marked else ' '} {event.n:>{len(str(len(trace.events)))}} {label:<6} "


def timeline(trace: Trace, marked: Collection[int] = ()) -> list[str]:
    """One line an event. A long trace keeps its start, its end and what surrounds the marked events."""
    events = [event for event in trace.events if event.n in marked or not _is_routine(event)]
    lines, previous = [], -1
    for place in _kept(events, marked):
        if place > previous + 1:
            lines.append(f"  ... {plural(place - previous - 1, 'more event')}")
        event, previous = events[place], place
        width = MARKED_WIDTH if event.n in marked else WIDTH
        label, text = describe(event, width // 2)
        lines.append(_margin(trace, event, label, marked) + one_line(text, width))
    return lines


def _message(message: Message) -> str:
    text = " ".join(filter(None, [message.text, *map(_requested, message.calls)]))
    return f"{message.role}: {_flagged(text, message.is_error and 'error')}"


def particulars(event: Event) -> Iterator[str]:
    if isinstance(event, ModelRequest):
        if event.tools:
            yield f"tools: {', '.join(event.tools)}"
        for tool in event.new_tools:
            yield f"offers {tool.name}: {tool.description} {dump_json(tool.parameters)}"
        yield from map(_message, event.new_messages)
    elif isinstance(event, ToolCall):
        if not event.ok and event.error_code and event.result:
            yield f"message: {as_text(event.result)}"
        if event.reason:
            yield f"reason: {event.reason}"
        for change in event.changes:
            value = "" if change.op == "delete" else f" {dump_json(change.value)}"
            yield f"state: {change.op} {'.'.join(map(str, change.path))}{value}"
    elif isinstance(event, Command) and event.output:
        yield f"output: {event.output}"
    elif isinstance(event, (Reply, Problem)) and event.stderr:
        yield f"stderr: {event.stderr}"


def full_timeline(trace: Trace, marked: Collection[int] = ()) -> list[str]:
    """Every event, uncut. A model request lists the messages that no earlier request carried."""
    lines = []
    for event in trace.events:
        label, text = describe(event)
        margin = _margin(trace, event, label, marked)
        first, *rest = [line for part in (text, *particulars(event)) for line in split_lines(part)]
        lines.append(margin + visible(first))
        lines += [f"{'|':>{len(margin) - 1}} {visible(line)}".rstrip() for line in rest]
    return lines
