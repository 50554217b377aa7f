"""Finds the first event at which two traces of one case differ.

Private values are masked only in a case that didn't pass, so one trace may show what the other hides.
A mask therefore matches any value, and the value behind it is hidden in the result too.
"""

import json
import os
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from itertools import groupby, takewhile, zip_longest
from typing import Any, cast

from evaluator._util.json import as_text, json_or_text
from evaluator.checks.leaks.masking import MASK
from evaluator.reports.escaping import one_line
from evaluator.reports.timeline import describe_event, event_details, event_label
from evaluator.results.redaction import map_texts
from evaluator.results.report import Divergence, EventRef
from evaluator.trace import Event, StrayRequest, ToolCall, Trace

_WIDTH = 200
# Fields of our own that differ from run to run. The same names inside arguments and results do count.
_VOLATILE_FIELDS = {"n", "at", "id", "call_id", "round", "request", "usage", "stderr", "file", "line"}
_VOLATILE_TEXT = re.compile(
    r"(?:127\.0\.0\.1|localhost|\[::1\]):[0-9]+(?:/[\w-]{16,})?"  # The mock server, and a case's path on it.
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
    r"|\b(?![0-9]+\b)[0-9a-f]{16,}\b"
    r"|\b(?:call|toolu|msg|resp)_(?=[A-Za-z]*[0-9])[A-Za-z0-9]{8,}"
)
_WORD = re.compile(r"\w+")
# An email address, a phone or card number, or a long id.
_IDENTIFIER = re.compile(
    r"[A-Za-z0-9_.+-]{1,64}@[A-Za-z0-9.-]+|[0-9][0-9 ().-]{5,40}[0-9]\b|[A-Za-z0-9_-]{6,}"
)
# A masked value with fewer letters and digits is hidden only where it is a word of its own.
_MIN_LENGTH_INSIDE_WORD = 4

# A text of a trace, after the key that it is stored under.
_KeyedText = tuple[str, str]


def find_divergence(before: Trace | None, after: Trace | None) -> Divergence:
    """Find where two traces first differ, apart from times, ids, ports and the order of parallel calls."""
    if before is None and after is None:
        return Divergence(traces="missing_both")
    if before is None:
        return Divergence(traces="missing_before")
    if after is None:
        return Divergence(traces="missing_after")
    old, new = _first_mismatch(before, after)
    if old is None and new is None:
        return Divergence(traces="same")
    return _describe_divergence(
        _hide_masked_values(old, before, counterpart=new, other_trace=after),
        _hide_masked_values(new, after, counterpart=old, other_trace=before),
    )


def _first_mismatch(before: Trace, after: Trace) -> tuple[Event | None, Event | None]:
    """Return the first event of each trace that the other lacks. It is None for a trace that has ended."""
    remaining = deque(_comparable_events(after))
    for old in _comparable_events(before):
        if not remaining:
            return old, None
        if not _remove_match(old, remaining):
            return old, remaining[0]
    return None, next(iter(remaining), None)


def _comparable_events(trace: Trace) -> list[Event]:
    """Return the events without ignored stray requests, and with parallel calls sorted, since they race."""
    events = [event for event in trace.events if not (isinstance(event, StrayRequest) and event.ignored)]
    ordered: list[Event] = []
    for round_number, group in groupby(events, _call_round):
        if round_number:
            ordered += sorted(group, key=_fingerprint)
        else:
            ordered += group
    return ordered


def _call_round(event: Event) -> int | None:
    """Return the number that a tool call shares with the calls that were requested along with it."""
    return event.round if isinstance(event, ToolCall) else None


def _remove_match(old: Event, remaining: deque[Event]) -> bool:
    """Remove the next event if it matches `old`, and say whether one did.

    Masks change how parallel calls sort, so any call of the next round may be the match.
    """
    candidates: Iterable[Event] = [remaining[0]]
    if round_number := _call_round(remaining[0]):
        # Left lazy: a round may be long, and the match is nearly always its first call.
        candidates = takewhile(lambda event: _call_round(event) == round_number, remaining)
    for index, new in enumerate(candidates):
        if _events_match(old, new):
            del remaining[index]
            return True
    return False


def _stable_fields(value: Any) -> dict[str, Any]:
    """Return the fields of a dataclass that are the same from run to run."""
    # A field with `compare=False` is not stored, so neither trace has its value.
    names = [field.name for field in fields(value) if field.compare and field.name not in _VOLATILE_FIELDS]
    return {name: getattr(value, name) for name in names}


def _normalize(text: str) -> str:
    """Replace ports, times and generated ids with `*`."""
    return _VOLATILE_TEXT.sub("*", text)


def _fingerprint(event: Event) -> str:
    """Return an event as JSON, without anything that differs from run to run."""
    return _normalize(json.dumps(event, ensure_ascii=False, sort_keys=True, default=_stable_fields))


def _events_match(old: Event, new: Event) -> bool:
    old_text = _fingerprint(old)
    new_text = _fingerprint(new)
    if old_text == new_text:
        return True
    if MASK not in old_text and MASK not in new_text:
        return False
    return _values_match(_stable_data(old), _stable_data(new))


def _stable_data(event: Event) -> Any:
    """Return an event's stable fields as plain data. Keys keep their order, since one may be masked."""
    return json.loads(json.dumps(event, default=_stable_fields))


def _values_match(old: Any, new: Any) -> bool:
    """Compare JSON values. A mask stands for any part of one value, and never reaches into the next."""
    if isinstance(old, dict) and isinstance(new, dict):
        if old.keys() == new.keys():
            return all(_values_match(old[key], new[key]) for key in old)
        return _values_match(list(map(list, old.items())), list(map(list, new.items())))
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_values_match, old, new))
    old_text = _normalize(as_text(old))
    new_text = _normalize(as_text(new))
    if MASK in (old, new) or (isinstance(old, str) and isinstance(new, str)):
        return _unmask(old_text, new_text) is not None or _unmask(new_text, old_text) is not None
    return type(old) is type(new) and old_text == new_text


def _unmask(masked: str, text: str) -> list[str] | None:
    """Return what `text` has in the place of each mask, or None if the two differ anywhere else."""
    if MASK not in masked:
        return [] if masked == text else None
    prefix, *separators, suffix = masked.split(MASK)
    start = len(prefix)
    end = len(text) - len(suffix)
    if start >= end or not (text.startswith(prefix) and text.endswith(suffix)):
        return None
    values = []
    for separator in separators:
        position = text.find(separator, start + 1, end)
        if position < 0:
            return None
        values.append(text[start:position])
        start = position + len(separator)
    return [*values, text[start:end]]


def _hide_masked_values(
    event: Event | None, trace: Trace, counterpart: Event | None, other_trace: Trace
) -> Event | None:
    """Return an event of `trace` without the values that `other_trace` masks.

    `counterpart` is the event that stands in its place in `other_trace`.
    """
    other_texts = _event_texts(*other_trace.events)
    all_other_text = "\n".join(text for _, text in other_texts)
    if event is None or MASK not in all_other_text:
        return event
    values = sorted(_find_masked_values(trace, other_texts), key=len, reverse=True)
    known_values = re.compile("|".join(map(_spellings_pattern, values)) or "(?!)", re.IGNORECASE)
    # Where a mask can't be traced to its value, any word that the other trace lacks may be that value.
    is_untraced = not values and counterpart is not None and _has_mask(counterpart)
    suspects = _WORD if is_untraced else _IDENTIFIER

    def withhold(match: re.Match[str]) -> str:
        word = match[0]
        if word not in all_other_text and (is_untraced or re.search("[0-9@]", word)):
            return "…"
        return word

    def hide(text: str) -> str:
        return suspects.sub(withhold, known_values.sub(MASK, text))

    return cast("Event", map_texts(event, hide))


def _has_mask(event: Event) -> bool:
    return any(MASK in text for _, text in _event_texts(event))


def _event_texts(*events: Event) -> set[_KeyedText]:
    return set(_walk_texts([asdict(event) for event in events]))


def _walk_texts(value: Any, key: str = "") -> Iterator[_KeyedText]:
    """Yield each text and number of a value under its key, including those of JSON inside a text."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        value = json_or_text(value)
    if isinstance(value, dict):
        for name, item in value.items():
            yield "", name
            yield from _walk_texts(item, name)
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _walk_texts(item, key)
    elif value is not None and not isinstance(value, bool):
        yield key, as_text(value)


def _find_masked_values(trace: Trace, other_texts: set[_KeyedText]) -> set[str]:
    """Find the values that `trace` shows where the other trace's texts have a mask."""
    masked_by_key: dict[str, list[str]] = defaultdict(list)
    for key, text in other_texts:
        if MASK in text:
            masked_by_key[key].append(text)
    values: set[str] = set()
    for key, text in _event_texts(*trace.events) - other_texts:
        for masked in masked_by_key.get(key, ()):
            values.update(_unmask(masked, text) or ())
    return {value for value in values if value != MASK and _WORD.search(value)}


def _spellings_pattern(value: str) -> str:
    """Return a pattern for a value as it is, escaped as JSON, or with other spacing and punctuation."""
    letters = re.findall(r"[^\W_]", value)
    if len(letters) < _MIN_LENGTH_INSIDE_WORD:
        return rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])"
    spellings = (value, json.dumps(value)[1:-1])
    return "|".join([*map(re.escape, spellings), r"[\W_]{0,3}".join(letters)])


def _describe_divergence(before: Event | None, after: Event | None) -> Divergence:
    """Describe each event by the first of its lines that differs from the other's."""
    pairs = list(zip_longest(_event_lines(before), _event_lines(after), fillvalue=""))
    old, new = next((pair for pair in pairs if _normalize(pair[0]) != _normalize(pair[1])), pairs[0])
    common_length = len(os.path.commonprefix([_normalize(old), _normalize(new)]))  # noqa: RUF071
    return Divergence(
        traces="differ",
        before=_event_ref(before, old, common_length),
        after=_event_ref(after, new, common_length),
    )


def _event_lines(event: Event | None) -> list[str]:
    """Describe an event in more and more detail. The last line differs whenever two events do."""
    if event is None:
        return []
    lines = [describe_event(event), *event_details(event, with_stderr=False), _fingerprint(event)]
    return [f"{event_label(event)} {line}" for line in lines]


def _event_ref(event: Event | None, line: str, common_length: int) -> EventRef | None:
    """Refer to an event by one line, cut so that what follows its first `common_length` characters shows."""
    if event is None:
        return None
    if common_length > _WIDTH * 3 // 4:
        line = f"{event_label(event)} ...{_normalize(line)[common_length - _WIDTH // 4 :]}"
    return EventRef(event=event.n, text=one_line(line, _WIDTH))
