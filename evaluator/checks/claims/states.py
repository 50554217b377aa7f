"""The states that a tool's answer reports, read with the same grammar as a reply."""

import re
from collections.abc import Iterator
from typing import Any

from evaluator.checks.claims.language import descriptions
from evaluator.checks.claims.lexicon import Claim, Lexicon
from evaluator.checks.claims.reading import Reading
from evaluator.checks.claims.records import RULE_KEY, Subject, data_of
from evaluator.checks.claims.sentences import spaced
from evaluator.trace import ToolCall

_TIME_KEY = re.compile(r" (?:at|on|date|time|by)$", re.I)


def reported(call: ToolCall, lexicon: Lexicon) -> Iterator[tuple[Claim | None, Subject]]:
    """None stands for a state that names no deed, such as "confirmed"."""
    data = data_of(call.result)
    fields = _fields(data, "", data)
    for text, record in (*fields, *([(spaced(call.error_code), None)] if call.error_code else ())):
        for statement in Reading(text, lexicon).statements():
            subject = Subject(call, record, is_record=True)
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
