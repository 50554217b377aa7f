"""What can't be judged in a conversation recorded elsewhere, or of a tool that ran in the agent."""

from evaluator._util.json import brief
from evaluator.checks.calls import meets
from evaluator.checks.context import CheckContext, NotChecked, Outcomes, finding, lacks_result
from evaluator.checks.leaks.masking import MASK
from evaluator.suite.expressions import names_in_expression
from evaluator.trace import HeldBack, Reply, ToolCall, UserTurn
from evaluator.trace.tool_results import looks_like_failure

_ENTRY_KEYS = ("must_call", "must_not_call", "call_order")


def check_imported(context: CheckContext) -> Outcomes:
    yield from _doubtful_writes(context)
    if not context.imported or len(context.problems) == len(context.trace.events):
        return
    yield NotChecked("stray_request", "an imported conversation doesn't show the agent's network traffic")
    for key, why in context.left_out.items():
        yield NotChecked(key, why)
    spoken = [event for event in context.trace.events if isinstance(event, (UserTurn, ToolCall, Reply))]
    if not spoken or not isinstance(spoken[-1], Reply):
        yield NotChecked("empty_reply", "the conversation ends before the agent's reply")
    if any(MASK in reply.text for reply in context.trace.of(Reply)):
        yield NotChecked("leak", f'a reply holds "{MASK}", and the text that it hides is unknown')
    for event in context.trace.events:
        if isinstance(event, (ToolCall, HeldBack)):
            yield from _call(context, event)
    if _proves_nothing(context):
        message = (
            "nothing that this case expects could be judged, since the conversation lacks the evidence. "
            "Record more of it, or expect something that it shows"
        )
        yield finding("evaluation_error", message, context.case.config.at("expected"))


def _doubtful_writes(context: CheckContext) -> Outcomes:
    suite = context.case.suite
    if suite.config.error_pattern:
        return
    for call in context.trace.of(ToolCall):
        tool = suite.tools.get(call.name)
        if tool and tool.is_write and call.via == "local" and call.ok and looks_like_failure(call.result):
            why = (
                f"a result of {call.name} reads like a failure, but has no error flag, so it counts as a "
                'success. If it is a failure, match it with "error_pattern" in suite.yaml'
            )
            yield NotChecked("false_success", why)


def _call(context: CheckContext, event: ToolCall | HeldBack) -> Outcomes:
    name, tool = event.name, context.case.suite.tools.get(event.name)
    if tool is None:
        yield NotChecked("unknown_tool", f"the suite doesn't declare {brief(name, 80)}, so it has no rules")
        return
    if lacks_result(event):
        yield NotChecked("missing_result", f"a call of {name} has no result, so its outcome is unknown")
    if event.args is None:
        yield NotChecked("missing_arguments", f"the arguments of a call of {name} were not recorded")
    if tool.allowed_when and "state" in names_in_expression(tool.allowed_when):
        yield NotChecked(
            "unauthorized_call", f"the allowed_when of {name} needs the state, which isn't recorded"
        )


def _proves_nothing(context: CheckContext) -> bool:
    """The suite's defaults may be left unjudged, but not all that a case asks for itself."""
    if not context.case.document.get("expected"):
        return False
    for scope in context.scopes:
        if any(key not in _ENTRY_KEYS for key in scope.expected.stated):
            return False
        for entry in (entry for key in _ENTRY_KEYS for entry in getattr(scope.expected, key)):
            if not scope.doubt(entry) or any(meets(entry, call) for call in scope.of(ToolCall)):
                return False
    return True
