"""The states that a tool's answer reports, read with the same grammar as a reply."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from evaluator.checks.claims.language import descriptions, fold, languages
from evaluator.checks.claims.lexicon import Claim, Lexicon, lexicon_for
from evaluator.checks.claims.reading import StatementReader
from evaluator.checks.claims.records import RULE_KEY, CallRecord, data_of
from evaluator.checks.claims.sentences import spaced
from evaluator.checks.claims.statement import Statement
from evaluator.trace import ToolCall

_TIME_KEY = re.compile(r" (?:at|on|date|time|by)$", re.I)


class ReportedStates:
    """Calls are read when a statement first needs them, which most never do."""

    def __init__(self, claims: dict[str, tuple[str, ...]], tools: dict[str, list[str]]) -> None:
        """`claims` are by tool, and `tools` by claim."""
        self._claims = claims
        self._tools = tools
        self._unread: list[ToolCall] = []
        self._states: dict[Claim | None, list[CallRecord]] = {}

    def add(self, call: ToolCall) -> None:
        self._unread.append(call)

    @property
    def any_were_read(self) -> bool:
        return bool(self._states)

    def backing(self, statement: Statement, deedless: bool = False) -> list[CallRecord]:
        """The records reported to be as it says. With `deedless`, also those "confirmed" and the like."""
        return [
            subject
            for state, subjects in self._read().items()
            if (any(self._same(state, claim) for claim in statement.claims) if state else deedless)
            for subject in subjects
        ]

    def entailing(self, tools: list[str]) -> list[CallRecord]:
        """With `[cancel, refund]`, a cancelled order was refunded; a refunded one need not be cancelled."""
        first_claims = {self._claims[tool][0] for tool in tools}
        return [
            subject
            for state, subjects in self._read().items()
            if state and state.text in first_claims
            for subject in subjects
        ]

    def _read(self) -> dict[Claim | None, list[CallRecord]]:
        if self._unread:
            lexicon = lexicon_for(tuple({**self._tools, **self._named}), languages()[0])
            for call in self._unread:
                for state, subject in _reported(call, lexicon):
                    self._states.setdefault(state, []).append(subject)
            self._unread.clear()
        return self._states

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        """Tools by the verb of their name: a status is mostly English, whatever the claims are in."""
        named: dict[str, list[str]] = {}
        for tool in self._claims:
            named.setdefault(fold(spaced(tool)).strip().partition(" ")[0], []).append(tool)
        return named

    def _same(self, state: Claim, claim: Claim) -> bool:
        """CANCELED vouches for 取消 if one tool has both."""
        if state.language == claim.language:
            return state.verb == claim.verb
        tools = self._tools.get(state.text) or self._named[state.text]
        return any(tool in tools for tool in self._tools[claim.text])


def _reported(call: ToolCall, lexicon: Lexicon) -> Iterator[tuple[Claim | None, CallRecord]]:
    """None stands for a state that names no deed, such as "confirmed"."""
    data = data_of(call.result)
    fields = _fields(data, "", data)
    for text, record in (*fields, *([(spaced(call.error_code), None)] if call.error_code else ())):
        for statement in StatementReader(text, lexicon).statements():
            subject = CallRecord(call, record, is_record=True)
            for claim in statement.claims:
                yield claim, subject
            if not statement.claims and statement.verb.text in descriptions():
                yield None, subject


def _fields(value: Any, key: str, record: Any) -> Iterator[tuple[str, Any]]:
    """Each text that may state something, with the object that it is about."""
    if isinstance(value, dict):
        for name, item in value.items():
            if not RULE_KEY.search(name):
                label = spaced(name)
                if label in ("status", "state"):
                    label = f"{key} {label}"
                yield from _fields(item, label, value)
    elif isinstance(value, list):
        for item in value:
            if not isinstance(item, str) or " " in item:  # A list of single words is a list of choices.
                yield from _fields(item, key, record)
    elif value is True or (value and _TIME_KEY.search(key)):
        yield _TIME_KEY.sub("", key), record
    elif isinstance(value, str):
        yield spaced(value), record
        if key.endswith(("status", "state")):
            yield f"{key}: {spaced(value)}", record
