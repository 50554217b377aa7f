"""Masks a case's trace and findings before anything is written, so that no report repeats a leak."""

import re
from collections.abc import Callable, Collection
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
from evaluator.checks.visible import visible
from evaluator.suite.model import Case
from evaluator.trace import Command, Event, Reply, Trace, dump_trace

# These fields hold nothing that an agent or a tool said, and other code looks their values up.
_UNMASKED_FIELDS = {"check", "file", "hint", "confirms"}
_MARKUP_IN_JSON = re.compile(r"\\(?:u00|x1b|b)|&#|</|<wbr|[\u00ad\u200b-\u200f\u2060\ufeff]")
_NOT_ALPHANUMERIC = re.compile("[^A-Za-z0-9]")


def redact(
    case: Case, trace: Trace, judgement: Judgement, dumped: bytes | None = None, secrets: Collection[str] = ()
) -> tuple[Trace, Judgement]:
    """Mask secrets in every case, and private values in one that has a finding or a warning.

    `dumped` is `dump_trace(trace)`, if the caller has it. `secrets` are masked whatever their shape.
    With nothing to mask, the same objects come back.
    """
    stored = (dumped or dump_trace(trace)).decode()
    has_secret = may_hold_secret(stored)
    held = _possibly_held(secrets, stored)
    is_reported = bool(judgement.findings or judgement.warnings)
    if not (is_reported or has_secret or held):
        return trace, judgement
    rules = LeakRules(case)
    leaked = {*judgement.leaked, *rules.not_allowed(held)}
    if has_secret:
        leaked |= _secrets_in(trace, rules)
    private = None
    if is_reported and rules.fields:
        private = PrivateValues(case, tuple(rules.fields))
        for event in trace.events:
            private.learn(event)
    if not (leaked or private):
        return trace, judgement
    mask = Masker(rules, leaked, private)
    return replace(trace, events=map_texts(trace.events, mask)), _mask_judgement(judgement, trace, mask)


def map_texts(value: Any, change: Callable[[str], str], is_data: bool = False) -> Any:
    """Return a copy of the value with `change` applied to each free text in it.

    In data, such as a tool's arguments, a number may be private too, so there it is changed as text.
    """
    if isinstance(value, (Enum, bool)):
        return value
    if isinstance(value, str):
        return change(value) if value else value
    if isinstance(value, (int, float)):
        return _map_number(value, change) if is_data else value
    if isinstance(value, list):
        return [map_texts(item, change, is_data) for item in value]
    if isinstance(value, tuple):
        return tuple(map_texts(item, change, is_data) for item in value)
    if isinstance(value, (set, frozenset)):
        return type(value)(map_texts(item, change, is_data) for item in value)
    if isinstance(value, dict):
        return _map_dict(value, change, is_data)
    if is_dataclass(value) and not isinstance(value, type):
        return _map_fields(value, change)
    return value


def _map_number(number: float, change: Callable[[str], str]) -> float | str:
    text = change(str(number))
    return number if text == str(number) else text


def _map_dict(mapping: dict[Any, Any], change: Callable[[str], str], is_data: bool) -> dict[Any, Any]:
    changed: dict[Any, Any] = {}
    for key, item in mapping.items():
        new_key = map_texts(key, change)
        if new_key in changed:  # Two keys may be masked alike, and neither value may be lost.
            new_key = f"{new_key} {len(changed)}"
        changed[new_key] = map_texts(item, change, is_data)
    return changed


def _map_fields(value: Any, change: Callable[[str], str]) -> Any:
    kind: type = type(value)
    changed = {name: map_texts(getattr(value, name), change, is_data) for name, is_data in _text_fields(kind)}
    return replace(value, **changed)


@cache
def _text_fields(kind: Any) -> list[tuple[str, bool]]:
    """List the fields that can hold free text, and whether each holds data, whose numbers may be private."""
    types = get_type_hints(kind)
    names = [field.name for field in fields(kind) if field.name not in _UNMASKED_FIELDS]
    return [(name, types[name] is Any) for name in names if _can_hold_text(types[name])]


def _can_hold_text(annotation: Any) -> bool:
    """Return False only for a type that is known to hold no free text, so that a new field is masked."""
    if get_origin(annotation) is Literal:
        return False
    if arguments := get_args(annotation):
        return any(_can_hold_text(argument) for argument in arguments if argument is not ...)
    return not (isinstance(annotation, type) and issubclass(annotation, (Enum, int, float, NoneType)))


def _mask_judgement(judgement: Judgement, trace: Trace, mask: Masker) -> Judgement:
    events = {event.n: event for event in trace.events}
    findings = [
        _mask_finding(finding, events.get(finding.event or 0), mask) for finding in judgement.findings
    ]
    return replace(
        judgement,
        findings=tuple(findings),
        warnings=map_texts(judgement.warnings, mask),
        not_checked=tuple(_mask_note(note, mask) for note in judgement.not_checked),
        output=map_texts(judgement.output, mask),
        leaked=(),
    )


def _mask_finding(finding: Finding, event: Event | None, mask: Masker) -> Any:
    """Mask a finding, which may quote only a piece of its event, and so a piece of a value."""
    if isinstance(event, Command):
        return map_texts(finding, lambda text: mask.mask_tail(mask(text), event.output))
    quote = finding.observed
    replies = (event.text, visible(event.text).text) if isinstance(event, Reply) else ()
    quoted = next((reply for reply in replies if isinstance(quote, str) and quote in reply), None)
    if quoted and mask(quote) not in mask(quoted):
        finding = replace(finding, message=finding.message.replace(brief(quote), brief(MASK)), observed=MASK)
    return map_texts(finding, mask)


def _mask_note(note: NotChecked, mask: Masker) -> Any:
    """Mask a note, unless it is one of the fixed sentences by which a stored report is read back."""
    return note if note in (NEVER_STARTED, STOPPED_EARLY) else map_texts(note, mask)


def _possibly_held(secrets: Collection[str], stored: str) -> list[str]:
    """List the secrets that a stored trace may hold. Masking is slow, and most traces hold none."""
    if secrets and _MARKUP_IN_JSON.search(stored):
        return list(secrets)
    return [secret for secret in secrets if _plain_piece(secret) in stored]


def _plain_piece(secret: str) -> str:
    """Return the start of the secret's longest run of ASCII letters and digits, which JSON doesn't escape."""
    return max(_NOT_ALPHANUMERIC.split(secret), key=len)[:8]


def _secrets_in(trace: Trace, rules: LeakRules) -> set[str]:
    """Collect the keys and tokens anywhere in the trace, but for those that the suite allows."""
    secrets: set[str] = set()

    def collect(written: str) -> str:
        if may_hold_secret(written):
            for text in NormalizedText(written).views():
                is_allowed = rules.allowed_in(text)
                for span in find_secrets(text.text):
                    if not is_allowed(span, PrivateValue(text.at(span))):
                        secrets.add(text.at(span))
        return written

    map_texts(trace.events, collect)
    return secrets
