"""unauthorized_call; and calls so broken that they can't be told from a forbidden one."""

from evaluator.checks.calls import call_data, entry_data, entry_source, entry_text, meets
from evaluator.checks.evidence import CheckContext, Outcomes, finding
from evaluator.jsontext import brief
from evaluator.suite.model import Case
from evaluator.suite.source import Source
from evaluator.trace import ToolCall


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
    by_expression = tool.allowed_when and tool.allowed_when in (call.reason or "")
    return tool.at("allowed_when" if by_expression else "requires")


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
                        f"{entry_text(entry)} must not be called, and a call with the unreadable arguments "
                        f"{brief(call.args)} can't be told from that",
                        entry_source(scope, "must_not_call", entry),
                        expected={"must_not_call": entry_data(entry)},
                        observed=call_data(call),
                        event=call.n,
                    )
