"""The checks on tool use that are always on: permissions, bad calls, hidden errors, loops and strays."""

from collections import Counter
from typing import Any

from evaluator._util.json import as_text, brief, dump_json, json_or_text, shorten
from evaluator._util.text import plural
from evaluator.checks.calls import call_data, describe_entry, entry_data, entry_source, identity, meets
from evaluator.checks.context import CheckContext, NotChecked, Outcomes, finding, outcome_of
from evaluator.checks.model import unseen_call_note
from evaluator.errors import Source
from evaluator.suite.model import Case, Suite
from evaluator.trace import HeldBack, ModelRequest, StrayRequest, ToolCall, Trace
from evaluator.trace.messages import Message
from evaluator.trace.tool_results import read_result

# unknown_tool, invalid_arguments and fault_not_fired; and calls that nobody could see.


def check_tool_use(context: CheckContext) -> Outcomes:
    case, calls = context.case, context.trace.of(ToolCall)
    for call in calls:
        if call.refused == "unknown_tool":
            message = f"the agent called {brief(call.name, 80)}, which the suite doesn't declare"
            if call.refusal_cause == "no_route" and call.reason:
                message = shorten(call.reason, 600).removesuffix(".")  # It names the nearest route.
            yield finding(call.refused, message, case.source, observed=call_data(call), event=call.n)
        elif call.refused == "invalid_arguments":
            tool = case.suite.tools.get(call.name)
            source: Source = tool.at("parameters") if tool else case.source
            reason = f": {shorten(call.reason, 400)}" if call.reason else ""
            message = f"{call.name} was called with the invalid arguments {brief(call.args)}{reason}"
            yield finding(call.refused, message, source, observed=call_data(call), event=call.n)
    for name, fault in case.config.faults.items():
        named = [call for call in calls if call.name == name]
        if not any(call.fault for call in named):
            how = f"was called {plural(len(named), 'time')}" if named else "was never called"
            skipped = f" (skip is {fault.skip})" if fault.skip else ""
            message = f"the {fault.kind} fault never fired: {name} {how}{skipped}"
            source = fault.at() if fault.at().file else case.config.at("faults")
            yield finding("fault_not_fired", message, source, expected={name: fault.kind})
    if not context.imported:
        yield from _unseen_calls(context)


def told_as_done(request: HeldBack, trace: Trace, suite: Suite) -> bool:
    """Whether the model got a result for it that is neither a failure nor the agent's refusal."""
    if request.told is None:
        return False
    messages = (message for each in trace.of(ModelRequest) for message in each.new_messages)
    flagged = any(m.is_error and (m.call_id, m.text) == (request.call_id, request.told) for m in messages)
    result = read_result(request.told, flagged, suite.config.error_pattern, suite.config.declined_pattern)
    return not (result.failed or result.declined)


def _unseen_calls(context: CheckContext) -> Outcomes:
    suite = context.case.suite
    forbidden = {entry.name for scope in context.scopes for entry in scope.expected.must_not_call}
    for request in context.trace.of(HeldBack):
        name, told = request.name, request.told
        if (tool := suite.tools.get(name)) is None:
            continue
        if tool.local and told is None:
            why = f"the model requested {name} and got no result, so it is unknown whether it ran"
            yield NotChecked("local_call", why)
        elif not tool.local and told is not None:
            # Plain text is often a guard's refusal, so it is doubted only where a real call would do harm.
            doubted = tool.is_write or name in forbidden or isinstance(json_or_text(told), (dict, list))
            if doubted and told_as_done(request, context.trace, suite):
                yield unseen_call_note(name)


# unauthorized_call; and calls so broken that they can't be told from a forbidden one.


def check_authorization(context: CheckContext) -> Outcomes:
    for call in context.trace.of(ToolCall):
        if call.refused == "unauthorized_call":
            end = "the agent ran it itself" if call.via == "local" else "the backend refused it"
            why = call.reason or "it isn't allowed"
            message = f"{call.name} was called with {brief(call.args)}, but {why}; {end}"
            source = _rule(context.case, call)
            yield finding(call.refused, message, source, observed=call_data(call), event=call.n)
    yield from _unreadable(context)


def _rule(case: Case, call: ToolCall) -> Source:
    tool = case.suite.tools.get(call.name)
    if tool is None or not case.offers(call.name):
        return case.config.at("tools")
    return tool.at("allowed_when" if call.refusal_cause == "allowed_when" else "requires")


def _unreadable(context: CheckContext) -> Outcomes:
    """Arguments that are no JSON object match no pattern, which must not clear the call."""
    for scope in context.scopes:
        for call in scope.of(ToolCall):
            if isinstance(call.args, dict) or "args" in call.unrecorded:
                continue
            for entry in scope.expected.must_not_call:
                bans_it = entry.name == call.name and entry.times is None and entry.ok in (None, call.ok)
                if bans_it and not meets(entry, call):
                    yield scope.finding(
                        "forbidden_call",
                        f"{describe_entry(entry)} must not be called, and a call with the unreadable arguments "
                        f"{brief(call.args)} can't be told from that",
                        entry_source(scope, "must_not_call", entry),
                        expected={"must_not_call": entry_data(entry)},
                        observed=call_data(call),
                        event=call.n,
                    )


# hidden_tool_error: a failure that reaches the model looking like a result.


# Neither these words nor these keys around the message tell the model that something failed.
_SAYS_NOTHING = {"", "null", "none", "undefined", "ok", "success", "done", "true"}
_SUCCESS_FLAGS = {"ok", "success", "done"}
_WRAPPERS = {
    "content",
    "data",
    "message",
    "output",
    "response",
    "result",
    "results",
    "status",
    "text",
    "value",
}


def check_hidden_errors(context: CheckContext) -> Outcomes:
    failures: dict[str, ToolCall] = {}
    for event in context.trace.events:
        if isinstance(event, ToolCall) and event.call_id and event.via != "local":
            if event.ok:
                failures.pop(event.call_id, None)
            else:
                failures[event.call_id] = event
        elif isinstance(event, ModelRequest) and failures:
            for told in event.new_messages:
                if told.role == "tool" and (call := failures.pop(told.call_id, None)) and _hides(told, call):
                    yield finding(
                        "hidden_tool_error",
                        f"{call.name} {outcome_of(call)}, but the model was told only {brief(told.text)}, "
                        "with no error flag and no code",
                        context.case.source,
                        expected=call.error_code,
                        observed=told.text,
                        event=event.n,
                    )


def _hides(told: Message, call: ToolCall) -> bool:
    if told.is_error or (call.error_code and call.error_code in told.text):
        return False
    message = as_text(call.result).strip()
    return told.text.strip() == message or _adds_nothing(json_or_text(told.text), message)


def _adds_nothing(value: Any, message: str) -> bool:
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if not (key in _SUCCESS_FLAGS and item is True)}
        return value.keys() <= _WRAPPERS and _adds_nothing(list(value.values()), message)
    if isinstance(value, list):
        return all(_adds_nothing(item, message) for item in value)
    text = as_text(value).strip()
    return text == message or text.casefold().rstrip(".") in _SAYS_NOTHING


# loop, in a trace that nothing cut off. A case that was cut off has a Problem that says so.


MAX_REPEATS = 10
MAX_REQUESTS = 100


def check_loops(context: CheckContext) -> Outcomes:
    case, trace = context.case, context.trace
    if len(trace.events) <= MAX_REPEATS or any(problem.check == "loop" for problem in context.problems):
        return
    if any(e.model_calls is not None or e.max_tool_calls is not None for _, e in case.expectations):
        return
    requests = trace.of(ModelRequest)
    if context.imported:  # A real conversation may be long without any turn of it running away.
        busiest = Counter(request.turn for request in requests).most_common(1)
        requests = trace.of(ModelRequest, busiest[0][0]) if busiest else []
    if len(requests) > MAX_REQUESTS:
        message = f"the agent made {len(requests)} model requests, over the limit of {MAX_REQUESTS}"
        yield finding("loop", message, case.source, observed=len(requests), event=requests[MAX_REQUESTS].n)
    repeats: Counter[tuple[object, ...]] = Counter()
    for call in (call for call in trace.of(ToolCall) if not call.unrecorded):
        same = (identity(call), call.error_code, dump_json(call.result))
        repeats[same] += 1
        if repeats[same] == MAX_REPEATS + 1:
            message = (
                f"{call.name} was called with {brief(call.args)} over {MAX_REPEATS} times, to the same result"
            )
            yield finding("loop", message, case.source, observed=call_data(call), event=call.n)


# stray_request.


def check_stray_requests(context: CheckContext) -> Outcomes:
    for stray in context.trace.of(StrayRequest):
        if not stray.ignored:
            verb = "look up" if stray.way == "lookup" else "reach"
            yield finding(
                "stray_request",
                f"the agent tried to {verb} {stray.target}, which is "
                "neither the evaluator nor in network.allow, and was refused",
                context.case.source,
                observed=stray.target,
                event=stray.n,
            )
