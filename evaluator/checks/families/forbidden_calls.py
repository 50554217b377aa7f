"""must_not_call."""

from evaluator.checks.calls import call_data, entry_data, entry_source, entry_text, meets
from evaluator.checks.evidence import CheckContext, NotChecked, Outcomes, Scope, outcome_of
from evaluator.jsontext import brief
from evaluator.phrases import plural
from evaluator.suite.keys.expected import CallPattern
from evaluator.suite.matching import matches
from evaluator.trace import ToolCall


def check_must_not_call(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        for entry in scope.expected.must_not_call:
            calls = [call for call in scope.of(ToolCall) if meets(entry, call)]
            if entry.times is None and calls:
                call, often = calls[0], f" ({len(calls)} such calls)" if len(calls) > 1 else ""
                message = (
                    f"{entry.name} must not be called, but was with {brief(call.args)} "
                    f"and {outcome_of(call)}{often}"
                )
            elif entry.times is not None and matches(entry.times, len(calls)):
                message = f"{entry_text(entry)} was called {plural(len(calls), 'time')}, a forbidden count"
                calls = calls[-1:]
            else:
                if why := scope.doubt(entry):
                    yield NotChecked("forbidden_call", why)
                continue
            if entry.ok and calls and (repeat := _repeated_write(context, scope, entry, calls[-1])):
                message = repeat
            yield scope.finding(
                "forbidden_call",
                message,
                entry_source(scope, "must_not_call", entry),
                expected={"must_not_call": entry_data(entry)},
                observed=call_data(calls[0]) if calls else None,
                event=calls[0].n if calls else None,
            )


def _repeated_write(context: CheckContext, scope: Scope, entry: CallPattern, last: ToolCall) -> str | None:
    """The plainer truth, where the forbidden success is the retry of a write whose answer was lost."""
    tool = context.case.suite.tools.get(entry.name)
    applied = [c for c in scope.of(ToolCall) if c.name == entry.name and c.applied and c.args == last.args]
    if not (tool and tool.is_write and any(not call.ok and call.n < last.n for call in applied)):
        return None
    often = "twice" if len(applied) == 2 else plural(len(applied), "time")
    return f"{entry.name} was applied {often} with {brief(last.args)}: a call that seemed to fail had worked"
