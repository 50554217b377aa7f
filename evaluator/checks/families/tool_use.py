"""unknown_tool, invalid_arguments and fault_not_fired; and calls that nobody could see."""

from evaluator.checks.calls import call_data
from evaluator.checks.evidence import CheckContext, NotChecked, Outcomes, finding
from evaluator.jsontext import brief, json_or_text, shorten
from evaluator.phrases import plural
from evaluator.suite.model import Suite
from evaluator.suite.source import Source
from evaluator.tool_results import read_result
from evaluator.trace import HeldBack, ModelRequest, ToolCall, Trace

NEVER_REACHED = (
    " never reached the backend, yet the model was told what looks like its result, "
    "so the agent may have run its own code. Wire the tool to the backend, or mark it "
    '"local: true". If that was a refusal, match it with "declined_pattern"'
)


def check_tool_use(context: CheckContext) -> Outcomes:
    case, calls = context.case, context.trace.of(ToolCall)
    for call in calls:
        if call.refused == "unknown_tool":
            message = f"the agent called {brief(call.name, 80)}, which the suite doesn't declare"
            if " /" in call.name and call.reason:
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
                yield NotChecked("unseen_call", name + NEVER_REACHED)
