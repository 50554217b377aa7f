"""Whether a call meets an entry of must_call, must_not_call or call_order, and how to say so."""

import json
from collections.abc import Sequence
from typing import Any

from evaluator.checks.evidence import Scope
from evaluator.jsontext import brief
from evaluator.suite.keys.expected import CallPattern
from evaluator.suite.matching import matches, mismatches
from evaluator.suite.source import Source
from evaluator.trace import ToolCall

_sorted_json = json.JSONEncoder(sort_keys=True).encode


def meets(entry: CallPattern, call: ToolCall) -> bool:
    if entry.ok is not None and "result" in call.unrecorded:
        return False
    if entry.args and "args" in call.unrecorded:
        return False
    return entry.name == call.name and entry.ok in (None, call.ok) and args_match(entry, call.args)


def args_match(entry: CallPattern, args: Any) -> bool:
    return not entry.args or matches(entry.args, args)


def entries_met(entries: Sequence[CallPattern], call: ToolCall) -> tuple[int, ...]:
    return tuple(at for at, entry in enumerate(entries) if meets(entry, call))


def differences(entry: CallPattern, call: ToolCall) -> list[str]:
    found = [str(each) for each in mismatches(entry.args, call.args)] if entry.args else []
    if entry.ok not in (None, call.ok):
        failure = f"it failed ({call.error_code or 'no code'}), expected it to succeed"
        found.append("it succeeded, expected it to fail" if call.ok else failure)
    return found


def identity(call: ToolCall) -> tuple[str, str]:
    """Equal for the same call made again, whatever the order of its arguments."""
    return call.name, _sorted_json(call.args)


def entry_text(entry: CallPattern) -> str:
    outcome = {None: "", True: " (succeeding)", False: " (failing)"}[entry.ok]
    return entry.name + (f" with {brief(entry.args)}" if entry.args else "") + outcome


def entry_data(entry: CallPattern) -> dict[str, Any]:
    data = {"name": entry.name, "args": entry.args, "ok": entry.ok, "times": entry.times}
    return {key: value for key, value in data.items() if value is not None}


def call_data(call: ToolCall) -> dict[str, Any]:
    return {"name": call.name, "args": call.args, "ok": call.ok}


def entry_source(scope: Scope, key: str, entry: CallPattern) -> Source:
    """A bare name has no line of its own, so it takes its key's."""
    return entry.at() if entry.at().file else scope.expected.at(key)
