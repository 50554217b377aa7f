"""Masks a case's trace and findings before anything is written, so that no report repeats a leak."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from functools import cache
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from evaluator._util.json import brief
from evaluator._util.secrets import find_secrets, may_hold_secret
from evaluator.checks.leaks.masking import MASK, Masker
from evaluator.checks.leaks.normalize import NormalizedText
from evaluator.checks.leaks.private_fields import PrivateValues
from evaluator.checks.leaks.values import LeakRules, PrivateValue
from evaluator.checks.model import NEVER_STARTED, STOPPED_EARLY, Finding, Judgement, NotChecked
from evaluator.suite.model import Case
from evaluator.trace import Command, Event, Reply, Trace, dump_trace

# Readers look these up, and they hold nothing that an agent or a tool said.
_KEPT = {"check", "file", "hint", "confirms"}


def redact(
    case: Case, trace: Trace, judgement: Judgement, dumped: bytes | None = None
) -> tuple[Trace, Judgement]:
    """Secrets are masked in every case, and private values in one that didn't pass."""
    has_secret = may_hold_secret((dumped or dump_trace(trace)).decode())
    if not (judgement.findings or has_secret):
        return trace, judgement
    rules = LeakRules(case)
    leaked = {*judgement.leaked, *(_secrets_in(trace, rules) if has_secret else ())}
    private = None
    if judgement.findings and rules.fields:
        private = PrivateValues(case, tuple(rules.fields))
        for event in trace.events:
            private.learn(event)
    if not (leaked or private):
        return trace, judgement
    mask = Masker(rules, leaked, private)
    events = {event.n: event for event in trace.events}
    findings = (_masked(each, events.get(each.event or 0), mask) for each in judgement.findings)
    return replace(trace, events=map_texts(trace.events, mask)), replace(
        judgement,
        findings=tuple(findings),
        not_checked=tuple(_mask_note(note, mask) for note in judgement.not_checked),
        output=map_texts(judgement.output, mask),
        leaked=(),
    )


def _masked(found: Finding, event: Event | None, mask: Masker) -> Any:
    """A finding may quote a piece of its event, and so a piece of a value."""
    if isinstance(event, Command):
        return map_texts(found, lambda text: mask.without_ends(mask(text), event.output))
    piece = found.observed
    reply = event.text if isinstance(event, Reply) else ""
    if isinstance(piece, str) and piece in reply and mask(piece) not in mask(reply):
        found = replace(found, message=found.message.replace(brief(piece), brief(MASK)), observed=MASK)
    return map_texts(found, mask)


def _mask_note(note: NotChecked, mask: Masker) -> Any:
    """Mask a note, unless it is a fixed sentence, by which a stored report is read back."""
    return note if note in (NEVER_STARTED, STOPPED_EARLY) else map_texts(note, mask)


def _secrets_in(trace: Trace, rules: LeakRules) -> set[str]:
    found: set[str] = set()

    def note(text: str) -> str:
        if may_hold_secret(text):
            reading = NormalizedText(text)
            allowed = rules.allowed_in(reading)
            keys = ((span, reading.text[slice(*span)]) for span in find_secrets(reading.text))
            found.update(key for span, key in keys if not allowed(span, PrivateValue(key)))
        return text

    map_texts(trace.events, note)
    return found


def _can_hold_text(annotation: Any) -> bool:
    """Return False only for a type that is known to hold no free text, so that a new field is masked."""
    if get_origin(annotation) is Literal:
        return False
    if arguments := get_args(annotation):
        return any(_can_hold_text(each) for each in arguments if each is not ...)
    return not (isinstance(annotation, type) and issubclass(annotation, (Enum, int, float, NoneType)))


@cache
def _text_fields(kind: Any) -> list[tuple[str, bool]]:
    """List the fields that can hold free text, and whether each holds data, whose numbers may be private."""
    types = get_type_hints(kind)
    names = [each.name for each in fields(kind) if each.name not in _KEPT]
    return [(name, types[name] is Any) for name in names if _can_hold_text(types[name])]


def map_texts(value: Any, change: Callable[[str], str], is_data: bool = False) -> Any:
    """Return a copy of the value with `change` applied to each free text in it."""
    if isinstance(value, Enum):
        return value
    if isinstance(value, str):
        return change(value) if value else value
    if isinstance(value, (list, tuple)):
        items = [map_texts(item, change, is_data) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, (set, frozenset)):
        return type(value)(map_texts(item, change, is_data) for item in value)
    if isinstance(value, dict):
        mapping: dict[str, Any] = {}
        for key, item in value.items():
            name = map_texts(key, change)
            mapping[f"{name} {len(mapping)}" if name in mapping else name] = map_texts(item, change, is_data)
        return mapping
    if is_data and isinstance(value, (int, float)) and not isinstance(value, bool):
        return value if (text := change(str(value))) == str(value) else text
    if is_dataclass(value) and not isinstance(value, type):
        parts = _text_fields(type(value))
        return replace(value, **{name: map_texts(getattr(value, name), change, data) for name, data in parts})
    return value
