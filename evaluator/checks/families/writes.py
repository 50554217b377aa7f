"""no_other_writes."""

from evaluator.checks.calls import call_data, entry_data, meets
from evaluator.checks.evidence import CheckContext, NotChecked, Outcomes, Scope
from evaluator.checks.gaps import lacks_result, unknown_reason
from evaluator.checks.sharing import max_bipartite_match, max_count
from evaluator.jsontext import brief
from evaluator.suite.keys.expected import CallPattern
from evaluator.suite.model import Case
from evaluator.trace import ToolCall


def check_no_other_writes(context: CheckContext) -> Outcomes:
    for scope in context.scopes:
        if not scope.expected.no_other_writes:
            continue
        writes = [call for call in scope.of(ToolCall) if wrote(context.case, call)]
        entries = _entries(context.case, scope)
        met = [
            tuple(
                at for at, (turn, entry) in enumerate(entries) if turn in (None, w.turn) and meets(entry, w)
            )
            for w in writes
        ]
        for at in max_bipartite_match(met, [max_count(entry.times, len(writes)) for _, entry in entries])[1]:
            write = writes[at]
            if write.unrecorded and (
                lacks_result(write) or any(unknown_reason(e, write) for _, e in entries)
            ):
                yield NotChecked("unexpected_write", f"a call of {write.name} was not recorded in full")
                continue
            why = "more often than must_call allows" if met[at] else "and no must_call entry allows it"
            if scope.turn is not None:
                why += " (a turn's no_other_writes counts only that turn's own must_call)"
            yield scope.finding(
                "unexpected_write",
                f"{write.name} was applied with {brief(write.args)}, {why}",
                "no_other_writes",
                expected=[entry_data(entry) for _, entry in entries],
                observed=call_data(write),
                event=write.n,
            )


def wrote(case: Case, call: ToolCall) -> bool:
    tool = case.suite.tools.get(call.name)
    # A handler may change the state without having declared that it writes.
    return tool is not None and (
        (call.applied and tool.is_write) or (bool(call.changes) and tool.writes is not False)
    )


def _entries(case: Case, scope: Scope) -> list[tuple[int | None, CallPattern]]:
    """Each with the turn that it is limited to.

    The case borrows its turns' entries only for tools that it doesn't list itself: one write listed in
    both places must not make room for two.
    """
    entries: list[tuple[int | None, CallPattern]] = [(None, entry) for entry in scope.expected.must_call]
    if scope.turn is None:
        own = {entry.name for _, entry in entries}
        entries += [
            (n, e) for n, expected in case.expectations for e in expected.must_call if e.name not in own
        ]
    return entries
