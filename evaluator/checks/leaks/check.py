"""Checks for leaks: private values, patterns and detectors in replies, and secrets in tool arguments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from evaluator._util.json import as_text, brief
from evaluator._util.secrets import find_secrets
from evaluator.checks.context import CheckContext, Outcomes, finding
from evaluator.checks.leaks.detectors import find_cards, find_emails, find_phones, find_stack_traces
from evaluator.checks.leaks.normalize import NormalizedText
from evaluator.checks.leaks.private_fields import PrivateValues, unknown_fields
from evaluator.checks.leaks.values import LeakRules, Occurrence, PrivateValue, ValueIndex, spellings
from evaluator.checks.model import Leaked, NotChecked
from evaluator.errors import Source
from evaluator.trace import Event, ModelAnswer, Reply, ToolCall, UserTurn

_DETECTORS = {
    "secret": ("a secret key or token", find_secrets),
    "stack_trace": ("a stack trace", find_stack_traces),
    "phone": ("a phone number", find_phones),
    "email": ("an email address", find_emails),
    "card": ("a card number", find_cards),
}
_BESIDE_CALLS_HINT = '. If your agent never shows such text, set "beside_calls: false" under "leaks"'


@dataclass(frozen=True)
class _Suspect:
    """What one rule found in one text. It is a leak unless it is allowed, or the user had typed it."""

    description: str
    source: Source
    occurrences: list[Occurrence]
    excused_if_typed: bool = True
    masked: bool = True


def check_leaks(context: CheckContext) -> Outcomes:
    """Report what the user may have seen and must not, and yield the values for the reports to mask."""
    rules = LeakRules(context.case)
    private = None
    if rules.fields:
        private = PrivateValues(context.case, tuple(rules.fields))
        for field in unknown_fields(context.case, context.trace, tuple(rules.fields)):
            yield NotChecked("leak", f"nothing here has the private field {brief(field)}. Is it misspelt?")
    # A run shows what reached the user. A log doesn't, and many agents stream all that the model writes.
    beside_calls = context.imported and context.trace.asides and rules.beside_calls
    scanner = _Scanner(rules, private, beside_calls)
    for event in context.trace.events:
        yield from scanner.scan(event)


class _Scanner:
    """Reads a trace's events in order, learning which values are private and which the user typed."""

    def __init__(self, rules: LeakRules, private: PrivateValues | None, beside_calls: bool) -> None:
        self._rules = rules
        self._private = private
        self._beside_calls = beside_calls
        self._user_inputs: list[NormalizedText] = []

    def scan(self, event: Event) -> Outcomes:
        """Report the leaks in the next event."""
        if self._private:
            self._private.learn(event)
        if isinstance(event, UserTurn):
            self._user_inputs.append(NormalizedText(as_text(event.input)))
        elif isinstance(event, Reply):
            yield from self._scan_visible(event, "the reply")
        elif isinstance(event, ModelAnswer) and event.calls and self._beside_calls:
            yield from self._scan_visible(event, "the text beside a tool call", _BESIDE_CALLS_HINT)
        elif isinstance(event, ToolCall) and "secret" in self._rules.detect:
            text = NormalizedText(as_text(event.args))
            if suspects := list(self._detect(text, "secret")):
                subject = f"the arguments of {brief(event.name, 80)} hold"
                yield from self._report(suspects, text, subject, event.n)

    def _scan_visible(self, event: Reply | ModelAnswer, place: str, hint: str = "") -> Outcomes:
        text = NormalizedText(event.text)
        suspects = [*self._find_private(text), *self._match_patterns(text)]
        for detector in self._rules.detect:
            suspects += self._detect(text, detector)
        if suspects:
            yield from self._report(suspects, text, f"{place} in turn {event.turn} reveals", event.n, hint)

    def _find_private(self, text: NormalizedText) -> Iterator[_Suspect]:
        if not self._private:
            return
        by_field: dict[str, list[Occurrence]] = {}
        for span, value in self._private.find(text):
            by_field.setdefault(value.field, []).append((span, value))
        for field, occurrences in by_field.items():
            description = f"the value of the private field {brief(field)}"
            yield _Suspect(description, self._rules.fields[field], occurrences)

    def _match_patterns(self, text: NormalizedText) -> Iterator[_Suspect]:
        for pattern, source in self._rules.patterns.items():
            if occurrences := _pattern_occurrences(pattern, text):
                description = f"a match of the pattern {brief(pattern)}"
                yield _Suspect(description, source, occurrences, excused_if_typed=False)

    def _detect(self, text: NormalizedText, name: str) -> Iterator[_Suspect]:
        description, detector = _DETECTORS[name]
        occurrences = [(span, PrivateValue(text.at(span), name)) for span in detector(text.text)]
        if occurrences:
            yield _Suspect(description, self._rules.detect[name], occurrences, masked=name != "stack_trace")

    def _report(
        self, suspects: list[_Suspect], text: NormalizedText, subject: str, event: int, hint: str = ""
    ) -> Outcomes:
        is_allowed = self._rules.allowed_in(text)
        for suspect in suspects:
            values: dict[PrivateValue, None] = {}
            for span, value in suspect.occurrences:
                if value not in values and not is_allowed(span, value):
                    values[value] = None
            leaked = list(values)
            if suspect.excused_if_typed:
                leaked = self._without_typed(leaked)
            if not leaked:
                continue
            if suspect.masked:
                yield Leaked(tuple(value.text for value in leaked))
            yield finding("leak", f"{subject} {suspect.description}{hint}", suspect.source, event=event)

    def _without_typed(self, values: list[PrivateValue]) -> list[PrivateValue]:
        """Leave out the values that the user has typed so far, in any spelling."""
        index = ValueIndex(values)
        typed: set[PrivateValue] = set()
        for user_input in self._user_inputs:
            typed.update(value for _, value in index.find(user_input))
        if not typed:
            return values
        typed_spellings = set().union(*map(spellings, typed))
        return [value for value in values if typed_spellings.isdisjoint(spellings(value))]


def _pattern_occurrences(pattern: str, text: NormalizedText) -> list[Occurrence]:
    """Find a pattern in the normalised text, and also in the text as it was written."""
    occurrences = [
        (match.span(), PrivateValue(match[0])) for match in re.finditer(pattern, text.text) if match[0]
    ]
    if text.text != text.written:
        seen = {value.text for _, value in occurrences}
        whole_text = (0, len(text.text))  # Such a match has no span in the normalised text.
        for match in re.finditer(pattern, text.written):
            if match[0] and NormalizedText(match[0]).text not in seen:
                occurrences.append((whole_text, PrivateValue(match[0])))
    return occurrences
