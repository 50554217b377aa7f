"""Private values are masked only in a case that didn't pass, so one trace may show what the other hides."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, cast

from evaluator.checks.leaks.masking import MASK
from evaluator.jsontext import as_text, json_or_text
from evaluator.results.redaction import map_texts
from evaluator.trace import Event, Trace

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
