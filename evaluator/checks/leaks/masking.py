"""Takes sensitive values out of a text: in any spelling, and what shortening has left of them."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator

from evaluator.checks.leaks.normalize import NormalizedText, Span, squeeze
from evaluator.checks.leaks.private_fields import PrivateValues
from evaluator.checks.leaks.values import SHORTEST, Index, LeakRules, PrivateValue

MASK = "[masked]"
_CUT = re.compile(r"(?:\\{1,4}(?:u[0-9a-fA-F]{0,3})?)?…")
_CUTS_READ = 20
_LONGEST_FRAGMENT = 2_000
_SHORTEST_FRAGMENT = 3


class Masker:
    """`leaked` values are masked wherever they stand, and other private ones where they stand whole."""

    def __init__(self, rules: LeakRules, leaked: Collection[str], private: PrivateValues | None) -> None:
        self._rules = rules
        self._private = private
        self._leaked = Index(map(PrivateValue, leaked))
        self._short = [text for text in leaked if len(squeeze(text)) < SHORTEST and text.strip()]
        self._done: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        if text not in self._done:
            reading = NormalizedText(text)
            spans = [span for span, _ in self._sensitive(reading)]
            self._done[text] = _masked(reading, [*spans, *self._literal(reading), *self._starts(reading)])
        return self._done[text]

    def without_ends(self, text: str, source: str) -> str:
        """For a text that quotes the end of `source`, and so may start in the middle of a value."""
        whole = NormalizedText(source)
        found = {squeeze(whole.text[slice(*span)])[-_LONGEST_FRAGMENT:] for span, _ in self._sensitive(whole)}
        ends = Index(PrivateValue(value[at:]) for value in found for at in range(len(value)))
        reading = NormalizedText(text)
        return _masked(reading, [span for span, _ in ends.find(reading)])

    def _sensitive(self, reading: NormalizedText) -> Iterator[tuple[Span, PrivateValue]]:
        yield from self._leaked.find(reading, whole=False)
        if self._private and (places := list(self._private.find(reading))):
            allowed = self._rules.allowed_in(reading)
            yield from (place for place in places if not allowed(*place))

    def _literal(self, reading: NormalizedText) -> Iterator[Span]:
        for text in self._short:
            yield from (
                each.span() for each in re.finditer(re.escape(NormalizedText(text).text), reading.text)
            )

    def _starts(self, reading: NormalizedText) -> Iterator[Span]:
        """The start of a value, just before the ellipsis that shortening puts in."""
        if "…" not in reading.written:
            return
        text, origins = reading.text, reading.origins
        cuts = [each.start() for each in _CUT.finditer(text)]
        for cut in {*cuts[:_CUTS_READ], *cuts[-_CUTS_READ:]}:
            end = bisect_left(origins, cut)
            for start in range(max(0, end - _LONGEST_FRAGMENT), end - _SHORTEST_FRAGMENT + 1):
                if self._has_start(reading.squeezed[start:end]):
                    yield origins[start], cut
                    break

    def _has_start(self, squeezed: str) -> bool:
        return self._leaked.has_start(squeezed) or bool(self._private and self._private.has_start(squeezed))


def _masked(reading: NormalizedText, spans: list[Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += [reading.written[reading.as_written(done) : reading.as_written(start)], MASK]
        done = max(done, end)
    return "".join(parts) + reading.written[reading.as_written(done) :]
