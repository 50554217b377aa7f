"""Describes a trace's events, and lists them as numbered lines."""

from collections.abc import Collection, Iterator
from typing import Any, assert_never

from evaluator._util.json import as_text, dump_json, shorten
from evaluator._util.text import plural
from evaluator.reports.escaping import one_line, split_lines, visible
from evaluator.trace import (
    Change,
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
from evaluator.trace.messages import STOCK_REASONING, Message, RequestedCall

# A timeline of more events keeps only its head, its tail and a window around each marked event.
MAX_UNCUT_EVENTS = 20
_HEAD_EVENTS = 2
_TAIL_EVENTS = 4
_WINDOW_RADIUS = 3
_MAX_WINDOWS = 5
_WIDTH = 200
_MARKED_WIDTH = 600
_ORDINARY_STOPS = (None, "end_turn", "tool_use")


def timeline(trace: Trace, marked: Collection[int] = ()) -> list[str]:
    """List the events that matter, each as one escaped line. `marked` holds the offending events' numbers.

    A long trace keeps its start, its end and what surrounds the marked events.
    """
    events = [event for event in trace.events if event.n in marked or not _is_routine(event)]
    lines = []
    next_index = 0
    for index in _indexes_to_show(events, marked):
        if index > next_index:
            lines.append(f"  ... {plural(index - next_index, 'more event')}")
        next_index = index + 1
        event = events[index]
        width = _MARKED_WIDTH if event.n in marked else _WIDTH
        text = describe_event(event, width // 2)
        if isinstance(event, ModelAnswer) and _has_own_reasoning(event):
            text = f"(thought: {shorten(event.reasoning, width // 2)}) {text}"
        lines.append(_margin(trace, event, marked) + one_line(text, width))
    return lines


def full_timeline(trace: Trace, marked: Collection[int] = ()) -> list[str]:
    """List every event with its details, escaped but uncut."""
    lines = []
    for event in trace.events:
        first, *rest = split_lines(describe_event(event))
        for detail in event_details(event):
            rest += split_lines(detail)
        margin = _margin(trace, event, marked)
        bar = "|".rjust(len(margin) - 1)
        lines.append(margin + visible(first))
        lines += [f"{bar} {visible(line)}".rstrip() for line in rest]
    return lines


def event_label(event: Event) -> str:
    """Return the word that names an event's kind in a timeline."""
    match event:
        case UserTurn():
            return "resume" if event.resumes else "user"
        case ModelRequest():
            return "ask"
        case ModelAnswer():
            return "model"
        case ToolCall():
            return "tool"
        case HeldBack():
            return "held"
        case Reply():
            return "pause" if event.pause else "reply"
        case StrayRequest():
            return "stray"
        case Problem():
            return "error"
        case Command():
            return event.stage
        case _:
            assert_never(event)


def describe_event(event: Event, args_limit: int | None = None) -> str:
    """Describe an event, in text that is not yet escaped.

    `args_limit` cuts a call's arguments, so that they never crowd out its result.
    """
    match event:
        case UserTurn():
            return as_text(event.input)
        case ModelRequest():
            return _describe_request(event)
        case ModelAnswer():
            return _describe_model_answer(event)
        case ToolCall():
            return f"{_format_call(event.name, event.args, args_limit)} -> {_describe_outcome(event)}"
        case HeldBack():
            return _describe_held_back(event, args_limit)
        case Reply():
            return _describe_reply(event)
        case Command():
            return _describe_command(event)
        case StrayRequest():
            return _describe_stray_request(event)
        case Problem():
            return f"{event.check}: {event.message}"
        case _:
            assert_never(event)


def event_details(event: Event, *, with_stderr: bool = True) -> Iterator[str]:
    """Yield what `describe_event` leaves out, in text that is not yet escaped."""
    if isinstance(event, ModelRequest):
        yield from _request_details(event)
    elif isinstance(event, ModelAnswer) and event.reasoning:
        yield f"thought: {event.reasoning}"
    elif isinstance(event, ToolCall):
        yield from _tool_call_details(event)
    elif isinstance(event, Command) and event.output:
        yield f"output: {event.output}"
    elif isinstance(event, (Reply, Problem)) and event.stderr and with_stderr:
        yield f"stderr: {event.stderr}"


def _is_routine(event: Event) -> bool:
    """Say whether this is ordinary model traffic, which adds nothing to the calls and replies after it."""
    if isinstance(event, ModelAnswer):
        is_ordinary = event.status == 200 and not event.fault and event.stop in _ORDINARY_STOPS
        return is_ordinary and not _has_own_reasoning(event)
    return isinstance(event, ModelRequest) and event.rejected is None


def _has_own_reasoning(answer: ModelAnswer) -> bool:
    return answer.reasoning not in ("", STOCK_REASONING)


def _indexes_to_show(events: list[Event], marked: Collection[int]) -> list[int]:
    count = len(events)
    if count <= MAX_UNCUT_EVENTS:
        return list(range(count))
    shown = {*range(_HEAD_EVENTS), *range(count - _TAIL_EVENTS, count)}
    centres = [index for index, event in enumerate(events) if event.n in marked]
    for centre in centres[:_MAX_WINDOWS]:
        shown.update(range(max(centre - _WINDOW_RADIUS, 0), min(centre + _WINDOW_RADIUS + 1, count)))
    return sorted(shown)


def _margin(trace: Trace, event: Event, marked: Collection[int]) -> str:
    """Return what starts an event's line: its mark, number and label."""
    mark = ">" if event.n in marked else " "
    digits = len(str(len(trace.events)))
    return f"{mark} {event.n:>{digits}} {event_label(event):<6} "


def _describe_request(request: ModelRequest) -> str:
    size = plural(sum(end - start for start, end in request.spans), "message")
    text = f"request to {request.model or 'the model'} ({request.protocol}, {size})"
    if request.schema:
        text += f" for {request.schema}"
    if request.background:
        text += ", in the background"
    if request.rejected is not None:
        text += f" -> 400 {request.rejected}"
    return text


def _describe_model_answer(answer: ModelAnswer) -> str:
    flags = []
    if answer.status != 200:
        flags.append(f"HTTP {answer.status}")
    if answer.fault:
        flags.append(f"fault: {answer.fault}")
    if answer.stop:
        flags.append(answer.stop)
    calls = (*answer.calls, answer.output) if answer.output else answer.calls
    return _with_flags(_text_and_calls(answer.text, calls), flags)


def _describe_outcome(call: ToolCall) -> str:
    if "result" in call.unrecorded:
        outcome = "(not recorded)"
    elif call.ok:
        outcome = dump_json(call.result)
    else:
        outcome = call.error_code or as_text(call.result or "failed")
    flags: list[str] = []
    if call.refused:
        flags.append(call.refused)
    if call.fault:
        flags.append(f"fault: {call.fault}")
    if call.applied and not call.ok:
        flags.append("applied")
    return _with_flags(outcome, flags)


def _describe_held_back(call: HeldBack, args_limit: int | None) -> str:
    text = _format_call(call.name, call.args, args_limit)
    if call.told is None:
        return f"{text} was not seen to run"
    return f"{text} was not called; the model was told: {call.told}"


def _describe_reply(reply: Reply) -> str:
    flags = []
    if reply.error:
        flags.append("error")
    if reply.partial:
        flags.append("cut off")
    if reply.exit_code:
        flags.append(f"exit {reply.exit_code}")
    text = reply.text if reply.text.strip() else "(blank)"
    return _with_flags(text, flags)


def _describe_command(command: Command) -> str:
    if command.exit_code is None:
        return f"{command.command} -> did not finish"
    return f"{command.command} -> exit {command.exit_code}"


def _describe_stray_request(request: StrayRequest) -> str:
    if request.ignored:
        return f"{request.target} -> refused ({request.way}, ignored)"
    return f"{request.target} -> refused ({request.way})"


def _request_details(request: ModelRequest) -> Iterator[str]:
    """Yield the request's tools, and the messages that no earlier request carried."""
    if request.tools:
        yield f"tools: {', '.join(request.tools)}"
    for tool in request.new_tools:
        yield f"offers {tool.name}: {tool.description} {dump_json(tool.parameters)}"
    yield from map(_describe_message, request.new_messages)


def _describe_message(message: Message) -> str:
    text = _text_and_calls(message.text, message.calls)
    if message.is_error:
        text = _with_flags(text, ["error"])
    return f"{message.role}: {text}"


def _tool_call_details(call: ToolCall) -> Iterator[str]:
    if not call.ok and call.error_code and call.result:
        yield f"message: {as_text(call.result)}"
    if call.reason:
        yield f"reason: {call.reason}"
    yield from map(_describe_change, call.changes)


def _describe_change(change: Change) -> str:
    text = f"state: {change.op} {'.'.join(map(str, change.path))}"
    if change.op != "delete":
        text += f" {dump_json(change.value)}"
    return text


def _text_and_calls(text: str, calls: tuple[RequestedCall, ...]) -> str:
    """Join a model's text and the calls that it requested."""
    parts = [_format_call(call.name, call.args) for call in calls]
    if text:
        parts.insert(0, text)
    return " ".join(parts)


def _format_call(name: str, args: Any, args_limit: int | None = None) -> str:
    if isinstance(args, dict):
        arguments = ", ".join(f"{key}={dump_json(value)}" for key, value in args.items())
    elif args is None:
        arguments = "?"
    else:
        arguments = as_text(args)
    if args_limit is not None:
        arguments = shorten(arguments, args_limit)
    return f"{name}({arguments})"


def _with_flags(text: str, flags: list[str]) -> str:
    if not flags:
        return text
    return f"[{', '.join(flags)}] {text}".rstrip()
