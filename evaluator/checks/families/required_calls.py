"""must_call."""

from evaluator.checks.calls import (
    args_match,
    call_data,
    differences,
    entries_met,
    entry_data,
    entry_source,
    entry_text,
    meets,
)
from evaluator.checks.evidence import CheckContext, NotChecked, Outcomes, Scope
from evaluator.checks.finding import Finding
from evaluator.checks.sharing import min_count, unmet
from evaluator.jsontext import brief, shorten
from evaluator.phrases import plural
from evaluator.suite.keys.expected import CallPattern
from evaluator.trace import HeldBack, ToolCall


def check_must_call(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        for name in dict.fromkeys(entry.name for entry in scope.expected.must_call):
            # Strict entries go first, so that when calls run short it is a loose one that is reported.
            entries = [entry for entry in scope.expected.must_call if entry.name == name]
            entries.sort(key=lambda entry: (not entry.args, entry.ok is None))
            calls = [call for call in scope.of(ToolCall) if call.name == name]
            met = [entries_met(entries, call) for call in calls]
            if misses := unmet([entry.times for entry in entries], met):
                spare = [call for call, its in zip(calls, met, strict=True) if not its]
                for at, count in sorted(misses.items()):
                    too_few = count < min_count(entries[at].times, len(calls))
                    if too_few and (why := scope.doubt(entries[at])):
                        yield NotChecked("missing_call", why)
                    else:
                        yield _miss(context, scope, entries[at], count, calls, spare)


def _miss(
    context: CheckContext,
    scope: Scope,
    entry: CallPattern,
    count: int,
    calls: list[ToolCall],
    spare: list[ToolCall],
) -> Finding:
    meeting = [call for call in calls if meets(entry, call)]
    others = spare or [call for call in calls if not meets(entry, call)]
    held = [each for each in scope.of(HeldBack) if each.name == entry.name and args_match(entry, each.args)]
    too_few = count < min_count(entry.times, len(calls))
    shown = meeting[-1] if meeting else None

    if entry.times is not None:
        message = f"{entry_text(entry)} was called {plural(count, 'time')}, expected {brief(entry.times)}"
        if len(meeting) > count:
            message += f", not counting {len(meeting) - count} that other entries need"
    elif meeting:
        message = (
            f"{entry_text(entry)} needs a call of its own, and other entries need the {len(meeting)} made"
        )
    else:
        message = f"{entry_text(entry)} was never called"
    if too_few and others:
        shown = min(others, key=lambda call: len(differences(entry, call)))
        message += f"; in the nearest call, {' and '.join(differences(entry, shown)[:3])}"
    if too_few and held:
        tool = context.case.suite.tools.get(entry.name)
        fate = "no result shows that it ran" if tool and tool.local else "it never reached the backend"
        message += f"; the model requested it, but {fate}"
    names = list(dict.fromkeys(call.name for call in scope.of(ToolCall)))
    if not calls and not held:
        message += f"; the agent called {shorten(', '.join(names)) or 'no tool'}"
    return scope.finding(
        "missing_call",
        message,
        entry_source(scope, "must_call", entry),
        deed=not too_few,
        expected=entry_data(entry),
        observed=call_data(shown) if shown else names,
        event=shown.n if shown else held[0].n if held else None,
    )
