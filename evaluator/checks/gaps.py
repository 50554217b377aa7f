"""What a conversation recorded elsewhere leaves unknown. A gap is reported, and never filled by a guess."""

from evaluator.suite.keys.expected import NEED_A_RUN, CallPattern
from evaluator.suite.matching import matches
from evaluator.trace import HeldBack, ModelAnswer, ModelRequest, Reply, ToolCall, Trace


def unjudgeable(trace: Trace) -> dict[str, str]:
    """The keys of `expected` that this trace has no evidence for, each with the reason."""
    if trace.model != "trace":
        return {}
    keys = dict(NEED_A_RUN)
    if not trace.seconds:
        keys["max_seconds"] = "the conversation has no times"
    if not any(request.tools for request in trace.of(ModelRequest)):
        keys["tools_offered"] = "the conversation doesn't list the tools that were offered"
    answers = [answer for answer in trace.of(ModelAnswer) if answer.status == 200]
    if not (answers and all(answer.usage.input or answer.usage.output for answer in answers)):
        keys["max_tokens"] = keys["max_cost"] = "the conversation lacks token counts"
    if not any(reply.error or reply.exit_code is not None for reply in trace.of(Reply)):
        keys["error"] = "the conversation doesn't say whether the agent reported an error"
    if any(lacks_result(event) for event in trace.events):
        keys["facts_from_tools"] = "a call's result was not recorded"
    return keys


def lacks_result(event: object) -> bool:
    """Of an imported trace's event."""
    if isinstance(event, HeldBack):
        return event.told is None
    return isinstance(event, ToolCall) and "result" in event.unrecorded


def unknown_reason(entry: CallPattern, event: object) -> str | None:
    """Why it can't be told whether an imported trace's event is a call that meets the entry."""
    if not isinstance(event, (ToolCall, HeldBack)) or event.name != entry.name:
        return None
    no_args = bool(entry.args) and event.args is None
    if entry.args and not (no_args or matches(entry.args, event.args)):
        return None
    if isinstance(event, HeldBack):
        return f"a request for {event.name} has no result, so it may have run" if event.told is None else None
    if entry.ok is not None and lacks_result(event):
        return f"the result of a call of {event.name} was not recorded"
    if no_args and entry.ok in (None, event.ok):
        return f"the arguments of a call of {event.name} were not recorded"
    return None
