"""Finds the calls that show only as results on their way to the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evaluator._util.json import as_text, json_or_text
from evaluator.suite.model import Suite
from evaluator.trace import OpenCall, Recorder, ToolCall
from evaluator.trace.messages import Message
from evaluator.trace.own_calls import calls_with_results
from evaluator.trace.tool_results import local_call_event, reports_success

_Key = tuple[str, str]  # A tool's name, and a call's arguments.


@dataclass(frozen=True, slots=True)
class _Undone:
    """A local call that failed or `was_refused`, with its result."""

    requested: OpenCall
    result: Message
    was_refused: bool


class LocalCalls:
    """Reads one case's model requests, in order."""

    def __init__(self, suite: Suite, recorder: Recorder) -> None:
        self._suite = suite
        self._recorder = recorder
        self._undone: dict[_Key, _Undone] = {}
        self._successes: set[tuple[_Key, str]] = set()

    def find_new(self, messages: Sequence[Message]) -> Iterator[tuple[ToolCall, OpenCall]]:
        """Yield each local tool's new call with its request, and record the other results as held back."""
        closed = self._recorder.close_open_calls(messages)
        for requested, message in (*self._find_replaced_results(messages, closed), *closed):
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
        key = (requested.name, as_text(requested.args))
        rules = self._suite.result_rules(requested.name)
        event = local_call_event(requested.name, requested.args, message, rules)
        call = (
            event
            if isinstance(event, ToolCall) and message.text not in self._recorder.refusal_reasons
            else None
        )
        earlier = self._undone.pop(key, None)
        follows_refusal = earlier is not None and earlier.was_refused and requested.round is None
        if follows_refusal and not reports_success(message, rules, requested.args):
            call = None  # It may be how the agent words the user's no.
        if call and call.ok:
            self._successes.add((key, message.text))
        else:
            self._undone[key] = _Undone(requested, message, was_refused=call is None)
        return call

    def _find_replaced_results(
        self, messages: Sequence[Message], closed: list[tuple[OpenCall, Message]]
    ) -> list[tuple[OpenCall, Message]]:
        """Return the calls whose refusal or failure has given way to a success, as after a yes."""
        if not self._undone:
            return []
        made_anew = {(call.name, as_text(call.args)) for call, _ in closed}
        latest = {
            (call.name, as_text(json_or_text(call.arguments or "{}"))): messages[position]
            for call, position in calls_with_results(messages, range(len(messages)))
        }
        replaced = []
        for key, undone in self._undone.items():
            result = latest.get(key, undone.result)
            if key in made_anew or result.text == undone.result.text:
                continue
            # Under another id it may be an older call, if the agent has dropped this one from the history.
            is_older = result.call_id != undone.result.call_id and (key, result.text) in self._successes
            rules = self._suite.result_rules(undone.requested.name)
            if not is_older and reports_success(result, rules, undone.requested.args):
                replaced.append((undone.requested, result))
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
