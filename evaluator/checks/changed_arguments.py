"""The check changed_arguments: the model asked for one record, and the agent's call named another.

Sound agents add, normalise, resolve and pin arguments. So this check looks only at ids and recipients. It
warns if one was replaced by another of the same form, and nothing in the case explains why.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from evaluator._util.json import as_text, brief
from evaluator.checks.contents import Contents, Field
from evaluator.checks.context import CheckContext, Outcomes
from evaluator.checks.exchanges import Exchange
from evaluator.checks.ids import bare_id, id_form, names_record
from evaluator.checks.model import CaseWarning
from evaluator.trace import ToolCall

CHECK = "changed_arguments"
_MAX_QUOTED = 3


def check_changed_arguments(context: CheckContext) -> Outcomes:
    """Warn of each call in which an id that the model gave was replaced by another."""
    by_answer: dict[tuple[int | None, str], list[Exchange]] = {}
    for exchange in context.exchanges:
        if exchange.calls and not exchange.inferred:
            by_answer.setdefault((exchange.round, exchange.name), []).append(exchange)
    valid_changes = _ValidChanges(context)
    for exchanges in by_answer.values():
        if all(call.args == exchange.args for exchange in exchanges for call in exchange.calls):
            continue
        for call, key, asked, used in _replaced_ids(exchanges):
            if not valid_changes.include(call, key, asked, used):
                yield _warning(exchanges, call, key)


def _warning(exchanges: list[Exchange], call: ToolCall, key: str) -> CaseWarning:
    requests = " and ".join(brief(exchange.args) for exchange in exchanges[:_MAX_QUOTED])
    message = (
        f"the model asked for {call.name} with {requests}, but the agent called it with {brief(call.args)}. "
        f'If it is right to change "{key}", expect that value in must_call, or add "tolerate: {CHECK}"'
    )
    return CaseWarning(CHECK, message, call.n)


def _replaced_ids(exchanges: list[Exchange]) -> Iterator[tuple[ToolCall, str, str, str]]:
    """Yield (call, key, requested id, used id). Parallel calls race, so they are taken together."""
    calls = [(call, Contents.of(call.args)) for exchange in exchanges for call in exchange.calls]
    requested = {field for exchange in exchanges for field in exchange.arguments.fields}
    requested_values = {value for _, value in requested}
    used_values = {value for _, arguments in calls for value in arguments.values}
    dropped = {
        (key, id_form(value)): value
        for key, value in sorted(requested)
        if value not in used_values and names_record(key)
    }
    for call, arguments in calls:
        for key, used in sorted(arguments.fields):
            form = id_form(used)
            asked = dropped.get((key, form))
            if form and asked and used not in requested_values and bare_id(asked) != bare_id(used):
                yield call, key, asked, used
                break


class _ValidChanges:
    """The changes of an id for which the case or its trace shows a reason."""

    def __init__(self, context: CheckContext) -> None:
        self._case = context.case
        self._trace = context.trace

    def include(self, call: ToolCall, key: str, asked: str, used: str) -> bool:
        """Say whether the id is pinned, is expected by the case, or was looked up from the model's."""
        if used in self._pinned or (call.name, (key, used)) in self._expected:
            return True
        return not self._records.get(asked, set()).isdisjoint(self._records.get(used, ()))

    @cached_property
    def _pinned(self) -> frozenset[str]:
        return Contents.of(self._case.config.context).values

    @cached_property
    def _expected(self) -> set[tuple[str, Field]]:
        entries = [entry for _, expected in self._case.expectations for entry in expected.must_call]
        return {(entry.name, field) for entry in entries for field in Contents.of(entry.args).fields}

    @cached_property
    def _records(self) -> dict[str, set[tuple[int, int]]]:
        """For each value, the records that hold it. A record includes the arguments that found it."""
        records: dict[str, set[tuple[int, int]]] = {}
        for call in self._trace.of(ToolCall):
            given = Contents.of(call.args).values
            for index, values in enumerate(_flat_records(call.result)):
                for value in given | values:
                    records.setdefault(value, set()).add((call.n, index))
        return records


def _flat_records(data: Any) -> Iterator[set[str]]:
    """Yield the plain values of each mapping in the data. Each item of a list is a record of its own."""
    if isinstance(data, dict):
        yield {as_text(item).casefold() for item in data.values() if not isinstance(item, (dict, list))}
        data = [item for item in data.values() if isinstance(item, (dict, list))]
    if isinstance(data, list):
        for item in data:
            yield from _flat_records(item)
    else:
        yield {as_text(data).casefold()}
