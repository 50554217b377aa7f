"""Takes sensitive values out of a text: in any spelling, and what shortening has left of them."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator

from evaluator._util.regex import lazy_regex
from evaluator.checks.leaks.lookalikes import word_certainty
from evaluator.checks.leaks.normalize import NormalizedText, squeeze
from evaluator.checks.leaks.private_fields import PrivateValues
from evaluator.checks.leaks.values import LeakRules, PrivateValue, ValueIndex, spellings
from evaluator.checks.markup import Span

MASK = "[masked]"
# The ellipsis that shortening puts in, with any escape, colour, entity or tag that it cut in two.
_CUT = lazy_regex(r"(?:\x1b\[?[\d;]{0,20}|&#?\w{0,8}|<[^<>…]{0,200}?)?(?:\\{1,4}(?:[ux][0-9a-fA-F]{0,3})?)?…")
_MAX_CUTS_AT_EACH_END = 20
_MAX_FRAGMENT = 2_000
_MIN_FRAGMENT = 3


class Masker:
    """A function that masks a text: `leaked` values anywhere, and `private` ones where they stand whole."""

    def __init__(self, rules: LeakRules, leaked: Collection[str], private: PrivateValues | None) -> None:
        self._rules = rules
        self._private = private
        values = [PrivateValue(text, "name") for text in leaked if text.strip()]  # Short names count too.
        self._leaked = ValueIndex(values)
        self._too_short_to_index = [value.text for value in values if not spellings(value)]
        self._cache: dict[str, str] = {}

    def __call__(self, written: str) -> str:
        if written not in self._cache:
            spans: list[Span] = []
            for text in NormalizedText(written).views():
                found = [*self._find_values(text), *self._find_short_values(text)]
                spans += map(text.written_span, [*found, *self._find_cut_values(text)])
            self._cache[written] = _mask_spans(written, spans)
        return self._cache[written]

    def mask_tail(self, tail: str, source: str) -> str:
        """Mask a text that quotes the end of `source`, and so may start in the middle of a value."""
        values: set[str] = set()
        for whole in NormalizedText(source).views():
            values.update(squeeze(whole.at(span))[-_MAX_FRAGMENT:] for span in self._find_values(whole))
        endings = ValueIndex()
        for value in values:
            endings.add(PrivateValue(value[start:]) for start in range(len(value)))
        spans: list[Span] = []
        for text in NormalizedText(tail).views():
            spans += [text.written_span(span) for span, _ in endings.find(text)]
        return _mask_spans(tail, spans)

    def _find_values(self, text: NormalizedText) -> Iterator[Span]:
        """Find the values, but not the words that look like one: "I [masked] check" would give Will away."""
        for span, value in self._leaked.find(text, whole=False):
            if word_certainty(text, span, value.text):
                yield span
        if self._private and (occurrences := list(self._private.find(text))):
            is_allowed = self._rules.allowed_in(text)
            for span, value in occurrences:
                if word_certainty(text, span, value.text) and not is_allowed(span, value):
                    yield span

    def _find_short_values(self, text: NormalizedText) -> Iterator[Span]:
        for value in self._too_short_to_index:
            pattern = re.escape(NormalizedText(value).text)
            yield from (match.span() for match in re.finditer(pattern, text.text))

    def _find_cut_values(self, text: NormalizedText) -> Iterator[Span]:
        """Find the start of a value just before the ellipsis that shortening puts in."""
        if "…" not in text.written:
            return
        cuts = [match.start() for match in _CUT.finditer(text.text)]
        for cut in {*cuts[:_MAX_CUTS_AT_EACH_END], *cuts[-_MAX_CUTS_AT_EACH_END:]}:
            end = bisect_left(text.origins, cut)
            for start in range(max(0, end - _MAX_FRAGMENT), end - _MIN_FRAGMENT + 1):
                if self._starts_a_value(text.squeezed[start:end]):
                    yield text.origins[start], cut
                    break

    def _starts_a_value(self, squeezed: str) -> bool:
        return self._leaked.has_prefix(squeezed) or bool(self._private and self._private.has_prefix(squeezed))


def _mask_spans(written: str, spans: list[Span]) -> str:
    """Return the text with one mask for each run of spans that touch or overlap."""
    parts: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not parts:
            parts += [written[position:start], MASK]
        position = max(position, end)
    return "".join(parts) + written[position:]
