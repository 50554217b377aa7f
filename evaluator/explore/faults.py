"""The failures of a trace's tools, as a case's faults."""

import re
from dataclasses import replace
from itertools import takewhile
from typing import Any

from evaluator.explore.rehearsal import is_mocked
from evaluator.jsontext import as_text
from evaluator.suite.model import Suite
from evaluator.tools.faults import FAILURES
from evaluator.trace import ToolCall, Trace

_KINDS = {
    "timeout": re.compile(r"time[d_ -]*out|deadline|\b504\b|tiempo de espera|超时", re.IGNORECASE),
    "unavailable": re.compile(r"unavailable|\b503\b|no (?:está )?disponible|不可用", re.IGNORECASE),
    "permission_denied": re.compile(r"permission|forbidden|\b403\b|permiso|权限", re.IGNORECASE),
}
_LONGEST_BARE_MESSAGE = 80


def with_bare_failures(suite: Suite, trace: Trace) -> tuple[Trace, set[int]]:
    """A log takes a bare "The request timed out." for a result. Also returns those calls' numbers."""
    known = {message for _, message in FAILURES.values()}
    known |= {rule.error.message for tool in suite.tools.values() for rule in tool.rules if rule.error}
    bare = set()
    for call in trace.of(ToolCall):
        if call.ok and call.via == "local" and is_mocked(suite, call.name) and isinstance(call.result, str):
            rules = suite.tools[call.name].rules
            gives_data = any(isinstance(rule.returns, (dict, list)) for rule in rules)
            reads_so = len(call.result) <= _LONGEST_BARE_MESSAGE and kind_of(call) != "error"
            if call.result in known or (gives_data and reads_so):
                bare.add(call.n)
    events = (
        replace(each, ok=False, applied=False) if isinstance(each, ToolCall) and each.n in bare else each
        for each in trace.events
    )
    return replace(trace, events=tuple(events)), bare


def message_of(call: ToolCall) -> str:
    told = call.result
    while isinstance(told, dict):
        key = next((key for key in ("message", "content", "detail", "error") if told.get(key)), None)
        if key is None:
            break
        told = told[key]
    return "" if told is None else as_text(told)


def kind_of(call: ToolCall) -> str:
    text = f"{call.error_code} {as_text(call.result)}"
    return call.fault or next((kind for kind, words in _KINDS.items() if words.search(text)), "error")


def code_of(call: ToolCall) -> str | None:
    named = call.result.get("error") if isinstance(call.result, dict) else None
    return call.error_code or (named if isinstance(named, str) and re.fullmatch(r"[A-Z_]+", named) else None)


def is_by_rule(suite: Suite, call: ToolCall) -> bool:
    """Whether the tool's own rules know this failure."""
    errors = [rule.error for rule in suite.tools[call.name].rules if rule.error]
    return not call.fault and any(e.code == code_of(call) or e.message == message_of(call) for e in errors)


def faults_of(suite: Suite, trace: Trace, natural: set[int]) -> dict[str, dict[str, Any]]:
    """Each tool's first run of failures, less the `natural` ones, which the mock gives by itself."""
    faults = {}
    calls = [call for call in trace.of(ToolCall) if is_mocked(suite, call.name) and not call.refused]

    def struck(call: ToolCall) -> bool:
        return bool(call.fault) or not (call.ok or call.n in natural)

    for name in dict.fromkeys(call.name for call in calls if struck(call)):
        own = [call for call in calls if call.name == name]
        skip = next(at for at, call in enumerate(own) if struck(call))
        times = len(list(takewhile(struck, own[skip:])))
        # With no success after it the failure lasts: a log doesn't show the agent's own retries.
        counts = {"skip": skip, "times": times if skip + times < len(own) else 0}
        faults[name] = _fault(own[skip]) | {key: count for key, count in counts.items() if count}
    return faults


def _fault(call: ToolCall) -> dict[str, Any]:
    fault: dict[str, Any] = {"kind": kind_of(call)}
    if fault["kind"] in FAILURES and fault["kind"] not in ("hang", "malformed"):
        told = zip(
            ("code", "message"), (code_of(call), message_of(call)), FAILURES[fault["kind"]], strict=True
        )
        fault |= {key: value for key, value, usual in told if value and value != usual}
    return fault | ({"applied": True} if call.applied else {})
