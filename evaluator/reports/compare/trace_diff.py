"""The first event at which two traces of one case differ."""

import json
import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, fields
from itertools import groupby, takewhile, zip_longest
from typing import Any, cast

from evaluator._util.json import as_text, json_or_text
from evaluator.checks.leaks.masking import MASK
from evaluator.reports.escaping import one_line
from evaluator.reports.timeline import describe, particulars
from evaluator.results.redaction import map_texts
from evaluator.results.report import Divergence, EventRef
from evaluator.trace import Event, StrayRequest, ToolCall, Trace

# Private values are masked only in a case that didn't pass, so one trace may show what the other hides.


_WORD = re.compile(r"\w+")
_IDENTIFIER = re.compile(
    r"[A-Za-z0-9_.+-]{1,64}@[A-Za-z0-9.-]+|[0-9][0-9 ().-]{5,40}[0-9]\b|[A-Za-z0-9_-]{6,}"
)
_SHORTEST_INSIDE_A_WORD = 4


def behind_masks(masked: str, text: str) -> list[str] | None:
    """What `text` has in the place of each mask. None if they differ anywhere else."""
    if MASK not in masked:
        return [] if masked == text else None
    first, *middle, last = masked.split(MASK)
    at, end, found = len(first), len(text) - len(last), []
    if at >= end or not (text.startswith(first) and text.endswith(last)):
        return None
    for piece in middle:
        if (place := text.find(piece, at + 1, end)) < 0:
            return None
        found.append(text[at:place])
        at = place + len(piece)
    return [*found, text[at:end]]


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text and number under its key, also those of JSON inside a text."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        value = json_or_text(value)
    if isinstance(value, dict):
        for name, item in value.items():
            yield "", name
            yield from _texts(item, name)
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _texts(item, key)
    elif value is not None and not isinstance(value, bool):
        yield key, as_text(value)


def _texts_of(*events: Event) -> set[tuple[str, str]]:
    return set(_texts([asdict(event) for event in events]))


def _hidden_values(own: Trace, theirs: set[tuple[str, str]]) -> set[str]:
    masked: dict[str, list[str]] = {}
    for key, text in theirs:
        if MASK in text:
            masked.setdefault(key, []).append(text)
    return {
        value
        for key, text in _texts_of(*own.events) - theirs
        for each in masked.get(key, ())
        for value in behind_masks(each, text) or ()
        if value != MASK and _WORD.search(value)
    }


def _any_spelling(value: str) -> str:
    letters = re.findall(r"[^\W_]", value)
    if len(letters) < _SHORTEST_INSIDE_A_WORD:
        return rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])"
    spellings = (value, json.dumps(value)[1:-1])
    return "|".join([*map(re.escape, spellings), r"[\W_]{0,3}".join(letters)])


def fit_to_show(event: Event | None, own: Trace, rival: Event | None, other: Trace) -> Event | None:
    """`event` of `own`, without what `other` masks. `rival` stands in its place there."""
    theirs = _texts_of(*other.events)
    shown = "\n".join(text for _, text in theirs)
    if event is None or MASK not in shown:
        return event
    values = sorted(_hidden_values(own, theirs), key=len, reverse=True)
    known = re.compile("|".join(map(_any_spelling, values)) or "(?!)", re.IGNORECASE)
    # Where a mask can't be traced to its value, any word that the other trace lacks may be that value.
    untraced = not values and rival is not None and any(MASK in text for _, text in _texts_of(rival))

    def withhold(found: re.Match[str]) -> str:
        return "…" if found[0] not in shown and (untraced or re.search("[0-9@]", found[0])) else found[0]

    def hide(text: str) -> str:
        return (_WORD if untraced else _IDENTIFIER).sub(withhold, known.sub(MASK, text))

    return cast("Event", map_texts(event, hide))


# The first event at which two traces of one case differ.


WIDTH = 200
# Fields of our own that differ from run to run. The same names inside arguments and results do count.
_UNSTEADY_FIELDS = {"n", "at", "id", "call_id", "round", "request", "usage", "stderr", "file", "line"}
_UNSTEADY_TEXT = re.compile(
    r"(?:127\.0\.0\.1|localhost|\[::1\]):[0-9]+(?:/[\w-]{16,})?"  # The listener, and a case's path on it.
    r"|[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
    r"|\b(?![0-9]+\b)[0-9a-f]{16,}\b"
    r"|\b(?:call|toolu|msg|resp)_(?=[A-Za-z]*[0-9])[A-Za-z0-9]{8,}"
)


def _steady_fields(value: Any) -> dict[str, Any]:
    # A field with `compare=False` is not stored, so neither trace has its value.
    names = [field.name for field in fields(value) if field.compare and field.name not in _UNSTEADY_FIELDS]
    return {name: getattr(value, name) for name in names}


_encoder = json.JSONEncoder(ensure_ascii=False, sort_keys=True, default=_steady_fields)


def _steady(text: str) -> str:
    return _UNSTEADY_TEXT.sub("*", text)


def _essence(event: Event) -> str:
    return _steady(_encoder.encode(event))


def _fits(old: Any, new: Any) -> bool:
    """A mask stands for any part of one value, and never reaches into the next."""
    if isinstance(old, dict) and isinstance(new, dict):
        if old.keys() == new.keys():
            return all(_fits(old[key], new[key]) for key in old)
        return _fits([list(pair) for pair in old.items()], [list(pair) for pair in new.items()])
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_fits, old, new))
    one, other = _steady(as_text(old)), _steady(as_text(new))
    if MASK in (old, new) or (isinstance(old, str) and isinstance(new, str)):
        return behind_masks(one, other) is not None or behind_masks(other, one) is not None
    return type(old) is type(new) and one == other


def _alike(old: Event, new: Event) -> bool:
    one, other = _essence(old), _essence(new)
    if one == other or not (MASK in one or MASK in other):
        return one == other
    encoder = json.JSONEncoder(default=_steady_fields)  # Unsorted, since a key may be masked.
    return _fits(json.loads(encoder.encode(old)), json.loads(encoder.encode(new)))


def _take_match(old: Event, later: deque[Event]) -> bool:
    """Masks change how parallel calls sort, so any call of the round may be the match."""
    first = later[0]
    number = first.round if isinstance(first, ToolCall) else None
    parallel = takewhile(lambda each: isinstance(each, ToolCall) and each.round == number, later)
    at = next((at for at, new in enumerate(parallel if number else [first]) if _alike(old, new)), None)
    if at is not None:
        del later[at]
    return at is not None


def _in_order(trace: Trace) -> list[Event]:
    """Parallel calls race, so the order in which they came says nothing. Nor does an ignored request."""
    events = (each for each in trace.events if not (isinstance(each, StrayRequest) and each.ignored))
    rounds = groupby(events, lambda event: event.round if isinstance(event, ToolCall) else None)
    return [event for number, group in rounds for event in (sorted(group, key=_essence) if number else group)]


def _lines(event: Event | None) -> list[str]:
    if event is None:
        return []
    label, text = describe(event)
    lines = [text, *(line for line in particulars(event) if not line.startswith("stderr: "))]
    return [f"{label} {line}" for line in (*lines, _essence(event))]


def _moments(before: Event | None, after: Event | None) -> Divergence:
    """Each side as the first of its lines that differs, cut so that the difference shows."""
    lines = list(zip_longest(_lines(before), _lines(after), fillvalue=""))
    old, new = next((pair for pair in lines if _steady(pair[0]) != _steady(pair[1])), lines[0])
    same = len(os.path.commonprefix([_steady(old), _steady(new)]))  # noqa: RUF071

    def moment(event: Event | None, text: str) -> EventRef | None:
        if same > WIDTH * 3 // 4:
            text = f"{text.partition(' ')[0]} ...{_steady(text)[same - WIDTH // 4 :]}"
        return EventRef(event=event.n, text=one_line(text, WIDTH)) if event else None

    return Divergence(traces="differ", before=moment(before, old), after=moment(after, new))


def find_divergence(before: Trace | None, after: Trace | None) -> Divergence:
    if before is None or after is None:
        return Divergence(traces="missing_after" if before else "missing_before" if after else "missing_both")
    later = deque(_in_order(after))
    old = next((each for each in _in_order(before) if not (later and _take_match(each, later))), None)
    new = later[0] if later else None
    if old is None and new is None:
        return Divergence(traces="same")
    return _moments(fit_to_show(old, before, new, after), fit_to_show(new, after, old, before))
