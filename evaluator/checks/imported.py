"""Says what can't be judged in a conversation recorded elsewhere."""

from evaluator._util.json import brief
from evaluator.checks.calls import RECORD_CALLS, meets
from evaluator.checks.context import CheckContext, Evidence, Outcomes, Scope, finding, lacks_result
from evaluator.checks.leaks.masking import MASK
from evaluator.checks.model import CaseWarning, NotChecked
from evaluator.suite.config.expected import NEED_A_RUN
from evaluator.suite.expressions import expression_variables
from evaluator.suite.model import Case
from evaluator.trace import HeldBack, ModelAnswer, ModelRequest, Reply, ToolCall, Trace, UserTurn
from evaluator.trace.result_rules import as_words

_CALL_KEYS = ("must_call", "must_not_call", "call_order")
_PREFIX_MARKS = str.maketrans(".:/", "___")


def _has_token_counts(trace: Trace) -> bool:
    answers = [answer for answer in trace.of(ModelAnswer) if answer.status == 200]
    return bool(answers) and all(answer.usage.input or answer.usage.output for answer in answers)


def _has_error_flag(trace: Trace) -> bool:
    in_replies = any(reply.error or reply.exit_code is not None for reply in trace.of(Reply))
    return in_replies or trace.logged_failure is not None


# What the specs in the registry can name under `needs`.
STATE = Evidence(NEED_A_RUN["final_state"], lambda _: False)
WORKING_FOLDER = Evidence(NEED_A_RUN["verify"], lambda _: False)
TIMES = Evidence("the conversation has no times", lambda trace: bool(trace.seconds))
TOKEN_COUNTS = Evidence("the conversation lacks token counts", _has_token_counts)
TOOL_LIST = Evidence(
    "the conversation doesn't list the tools that were offered",
    lambda trace: any(request.tools for request in trace.of(ModelRequest)),
)
TOOL_RESULTS = Evidence(
    "a call's result was not recorded", lambda trace: not any(map(lacks_result, trace.events))
)
ERROR_FLAG = Evidence(
    "the conversation doesn't say whether the agent reported an error",
    _has_error_flag,
)


def check_imported(context: CheckContext) -> Outcomes:
    """Note each gap in the evidence. It is an error if the gaps leave nothing of the case to judge."""
    if not context.imported or len(context.problems) == len(context.trace.events):
        return
    yield NotChecked("stray_request", "an imported conversation doesn't show the agent's network traffic")
    for key, why in context.left_out.items():
        yield NotChecked(key, why)
        if context.case.config.critical and key not in NEED_A_RUN:
            advice = "Record more of it, or take the key out of this case"
            yield CaseWarning(key, f"the case is critical, but {why}. {advice}")
    yield from _note_reply_gaps(context.trace)
    for event in context.trace.events:
        if isinstance(event, (ToolCall, HeldBack)):
            yield from _note_call_gaps(context, event)
    # The suite's defaults may be left unjudged, but not all that a case asks for itself.
    if context.case.document.get("expected") and not any(map(_can_be_judged, context.scopes)):
        message = (
            "nothing that this case expects could be judged, since the conversation lacks the evidence. "
            "Record more of it, or expect something that it shows"
        )
        yield finding("evaluation_error", message, context.case.config.at("expected"))


def _note_reply_gaps(trace: Trace) -> Outcomes:
    steps = [event for event in trace.events if isinstance(event, (UserTurn, ToolCall, Reply))]
    if not steps or not isinstance(steps[-1], Reply):
        yield NotChecked("empty_reply", "the conversation ends before the agent's reply")
    unanswered = {call.turn for call in trace.of(ToolCall)} - {reply.turn for reply in trace.of(Reply)}
    if any(0 < turn < steps[-1].turn for turn in unanswered):
        yield NotChecked("empty_reply", "a turn has calls and no reply, so what the user was told is unknown")
    if any(MASK in reply.text for reply in trace.of(Reply)):
        yield NotChecked("leak", f'a reply holds "{MASK}", and the text that it hides is unknown')


def _note_call_gaps(context: CheckContext, call: ToolCall | HeldBack) -> Outcomes:
    name = call.name
    tool = context.case.suite.tools.get(name)
    if tool is None:
        yield NotChecked("unknown_tool", f"the suite doesn't declare {brief(name, 80)}, so it has no rules")
        if meant := _declared_namesake(context.case, name):
            message = (
                f"the log calls {brief(name, 80)}, which may be the suite's {meant}, whose rules didn't "
                "apply to it. Declare the tool under the name in the log"
            )
            yield CaseWarning("unknown_tool", message, call.n)
        return
    if lacks_result(call):
        yield NotChecked("missing_result", f"a call of {name} has no result, so its outcome is unknown")
    if call.args is None:
        yield NotChecked("missing_arguments", f"the arguments of a call of {name} were not recorded")
    if tool.allowed_when and "state" in expression_variables(tool.allowed_when):
        yield NotChecked(
            "unauthorized_call", f"the allowed_when of {name} needs the state, which isn't recorded"
        )
    elif tool.allowed_when and call.args is None and "args" in expression_variables(tool.allowed_when):
        message = f"the allowed_when of {name} needs a call's arguments, which weren't recorded"
        yield CaseWarning("unauthorized_call", f"{message}. {RECORD_CALLS}", call.n)
    if isinstance(call, HeldBack) and lacks_result(call) and not context.case.offers(name):
        message = f"this case doesn't offer {name}, and a request for it has no result, so it may have run"
        yield CaseWarning("unauthorized_call", f"{message}. {RECORD_CALLS}", call.n)


def _declared_namesake(case: Case, name: str) -> str | None:
    """Return the declared tool that the name stands for, with a server's prefix or in another style."""
    words = f" {as_words(name.translate(_PREFIX_MARKS))}"
    return next((tool for tool in case.suite.tools if words.endswith(f" {as_words(tool)}")), None)


def _can_be_judged(scope: Scope) -> bool:
    """Say whether the trace has the evidence for at least one thing that the block expects."""
    if any(key not in _CALL_KEYS for key in scope.expected.stated):
        return True
    for key in _CALL_KEYS:
        for entry in getattr(scope.expected, key):
            if not scope.unknown_reason(entry) or any(meets(entry, call) for call in scope.of(ToolCall)):
                return True
    return False
