"""Finds the calls that show only as results on their way to the model."""

from collections.abc import Iterator, Sequence

from evaluator.suite.model import Suite
from evaluator.trace import OpenCall, Recorder, ToolCall
from evaluator.trace.messages import Message
from evaluator.trace.tool_results import local_call_event, reports_success


class LocalCalls:
    """Reads one case's model requests, in order."""

    def __init__(self, suite: Suite, recorder: Recorder) -> None:
        self._suite = suite
        self._recorder = recorder
        # The local calls that were refused or failed, by id, each with its result.
        self._undone: dict[str, tuple[OpenCall, Message]] = {}

    def find_new(self, messages: Sequence[Message]) -> Iterator[tuple[ToolCall, OpenCall]]:
        """Yield each local tool's new call with its request, and record the other results as held back."""
        closed = self._recorder.close_open_calls(messages)
        for requested, _ in closed:
            self._undone.pop(requested.id, None)  # Some providers use an id again.
        for requested, message in (*self._take_replaced_results(messages), *closed):
            if requested.round is None and not self._counts_own_call(requested):
                continue
            if call := self._read_result(requested, message):
                yield call, requested
            else:
                self._recorder.hold_back(requested, message.text)

    def _read_result(self, requested: OpenCall, message: Message) -> ToolCall | None:
        """Return the local call that a result shows, or None if it was held back."""
        tool = self._suite.tools.get(requested.name)
        if tool is None or not tool.local:
            return None
        event = local_call_event(
            requested.name, requested.args, message, self._suite.result_rules(requested.name)
        )
        is_refused = message.text in self._recorder.refusal_reasons
        call = event if isinstance(event, ToolCall) and not is_refused else None
        if requested.round and not (call and call.ok):
            self._undone[requested.id] = (requested, message)
        return call

    def _take_replaced_results(self, messages: Sequence[Message]) -> list[tuple[OpenCall, Message]]:
        """Return the calls whose refusal or failure has given way to a success, as after a yes."""
        if not self._undone:
            return []
        names = {call.id: call.name for message in messages for call in message.calls}
        results = {message.call_id: message for message in messages if message.role == "tool"}
        replaced = []
        for call_id, (requested, first) in list(self._undone.items()):
            result = results.get(call_id, first)
            if result == first or names.get(call_id) != requested.name:
                continue
            if reports_success(result, self._suite.result_rules(requested.name), requested.args):
                del self._undone[call_id]
                replaced.append((requested, result))
        return replaced

    def _counts_own_call(self, call: OpenCall) -> bool:
        """Say whether a call that the agent's code told the model of is news for the trace."""
        tool = self._suite.tools.get(call.name)
        if tool is None or (call.opens_prompt and tool.is_write):
            return False  # A write before the user has spoken is an example, or is from a stored history.
        if tool.local:
            return True
        called = (event.name for event in self._recorder.events if isinstance(event, ToolCall))
        return tool.is_write and call.name not in called
