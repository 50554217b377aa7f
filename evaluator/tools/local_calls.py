"""Finds the calls that show only as results on their way to the model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evaluator._util.json import as_text, json_or_text
from evaluator._util.regex import lazy_regex
from evaluator.suite.model import Suite
from evaluator.trace import OpenCall, Recorder, ToolCall
from evaluator.trace.messages import Message, RequestedCall
from evaluator.trace.own_calls import calls_with_results
from evaluator.trace.tool_results import follow_edit, local_call_event, reports_success

_Key = tuple[str, str]  # A tool's name, and a call's arguments.
# What an agent puts in the place of a text that it masks, or prunes from its history.
_STUB = lazy_regex(r"(?i)\*{3}|[\[<(][a-z][\w :-]{1,60}[\])>]|redacted|truncated|omitted|(?:…|\.{3})$")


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
        if not (closed or self._undone):
            return
        sent = {messages[at]: call for call, at in calls_with_results(messages, range(len(messages)))}
        ids = Counter(message.call_id for _, message in closed)
        for requested, message in (*self._find_replaced_results(sent, closed), *closed):
            if requested.round is None and not self._counts_own_call(requested):
                continue
            as_sent = sent.get(message) if ids[message.call_id] < 2 else None  # Some providers repeat ids.
            if call := self._read_result(requested, message, as_sent):
                yield call, requested
            else:
                self._recorder.hold_back(requested, message.text)

    def _read_result(self, requested: OpenCall, told: Message, sent: RequestedCall | None) -> ToolCall | None:
        """Return the local call that a result shows, or None if it was held back."""
        name, args, message = follow_edit(requested.name, _arguments_as_run(requested, sent), told)
        tool = self._suite.tools.get(name)
        if tool is None or not tool.local:
            return None
        key = _key(sent) if sent else (requested.name, as_text(requested.args))
        rules = self._suite.result_rules(name)
        event = local_call_event(name, args, message, rules)
        call = (
            event if isinstance(event, ToolCall) and told.text not in self._recorder.refusal_reasons else None
        )
        earlier = self._undone.pop(key, None)
        follows_refusal = (
            earlier and earlier.was_refused and requested.round in (None, earlier.requested.round)
        )
        if follows_refusal and not reports_success(message, rules, args):
            call = None  # It may be how the agent words the user's no.
        if call and call.ok:
            self._successes.add((key, told.text))
        else:
            self._undone[key] = _Undone(requested, told, was_refused=call is None)
        return call

    def _find_replaced_results(
        self, sent: dict[Message, RequestedCall], closed: list[tuple[OpenCall, Message]]
    ) -> list[tuple[OpenCall, Message]]:
        """Return the calls whose refusal or failure has given way to another result, as after a yes."""
        if not self._undone:
            return []
        made_anew = {_key(sent[message]) for _, message in closed if message in sent}
        latest = {_key(call): result for result, call in sent.items()}
        replaced = []
        for key, undone in self._undone.items():
            result = latest.get(key, undone.result)
            # Under another id it may be an older call, if the agent has dropped this one from the history.
            is_older = result.call_id != undone.result.call_id and (key, result.text) in self._successes
            if key in made_anew or is_older or undone.result.text.startswith(result.text.rstrip(".…")):
                continue
            rules = self._suite.result_rules(undone.requested.name)
            may_be_news = undone.was_refused and not _STUB.search(result.text)
            if may_be_news or reports_success(result, rules, undone.requested.args):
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


def _key(call: RequestedCall) -> _Key:
    return call.name, as_text(call.args)


def _arguments_as_run(requested: OpenCall, sent: RequestedCall | None) -> Any:
    """Return the requested arguments, with the values that the agent has changed in its history."""
    args = json_or_text(sent.arguments) if sent and sent.name == requested.name else None
    if not (isinstance(args, dict) and isinstance(requested.args, dict)):
        return requested.args
    kept = {key: value for key, value in args.items() if not _STUB.search(as_text(value))}
    return {key: kept.get(key, value) for key, value in requested.args.items()}
