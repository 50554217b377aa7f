"""Replaces a trace's private values by made-up ones: the same one everywhere, and of the same shape."""

import random
import re
import string
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evaluator._util.json import as_text, dump_json, json_or_text
from evaluator._util.secrets import find_secrets
from evaluator.checks.leaks.detectors import find_cards, find_emails, find_phones
from evaluator.checks.leaks.lookalikes import word_certainty
from evaluator.checks.leaks.masking import MASK
from evaluator.checks.leaks.normalize import NormalizedText, squeeze
from evaluator.checks.leaks.private_fields import PrivateFields
from evaluator.checks.leaks.values import LONG_NUMBER, LeakRules, PrivateValue, ValueIndex
from evaluator.suite.model import Case
from evaluator.trace import Event, HeldBack, ModelAnswer, Reply, ToolCall, Trace, UserTurn
from evaluator.trace.messages import RequestedCall

# What a report masked is lost. A phone number is a value that both a private field and a detector can see.
_REPLACEMENT_FOR_MASK = "+1 202 555 0199"
_MASKED_VALUE = re.compile(rf"\+?{re.escape(MASK)}")
_DETECTORS = {"secret": find_secrets, "email": find_emails, "card": find_cards, "phone": find_phones}
_DATA_FIELDS = {
    UserTurn: ("input",),
    ToolCall: ("args", "result"),
    HeldBack: ("args", "told"),
    Reply: ("text",),
}


class Anonymizer:
    """Finds the private values of one trace, and replaces them wherever it is asked to.

    `replacements` holds the made-up values that it has used so far.
    """

    def __init__(self, case: Case, trace: Trace) -> None:
        self.replacements: set[str] = set()
        self._rules = LeakRules(case)
        self._serial_numbers: dict[str, int] = {}
        values = self._find_private_values(case, _data_in(trace))
        self._index = ValueIndex(value for value in values if MASK not in value.text)

    def anonymize_trace(self, trace: Trace) -> Trace:
        """Anonymize each event. Model requests keep their messages, which no case repeats."""
        return replace(trace, events=tuple(map(self._anonymize_event, trace.events)))

    def anonymize_data(self, value: Any) -> Any:
        """Anonymize a JSON value, with its keys and numbers."""
        if isinstance(value, dict):
            return {self.anonymize_text(key): self.anonymize_data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.anonymize_data(item) for item in value]
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            return json_or_text(self.anonymize_text(str(value)))
        if isinstance(value, str):
            return self.anonymize_text(value)
        return value

    def anonymize_text(self, text: str) -> str:
        """Replace each private value that the suite doesn't allow, and each mask."""
        normalized = NormalizedText(text)
        is_allowed = self._rules.allowed_in(normalized)
        matches = [
            (span, value)
            for span, value in self._index.find(normalized)
            if word_certainty(normalized, span, value.text) and not is_allowed(span, value)
        ]
        parts = []
        position = 0
        for (start, end), value in sorted(matches, key=_leftmost_longest):
            if start < position:
                continue
            replacement = self._make_replacement(normalized.text[start:end], value)
            self.replacements.add(replacement)
            parts += [text[normalized.as_written(position) : normalized.as_written(start)], replacement]
            position = end
        parts.append(text[normalized.as_written(position) :])
        if MASK in text:
            self.replacements.add(_REPLACEMENT_FOR_MASK)
        return _MASKED_VALUE.sub(_REPLACEMENT_FOR_MASK, "".join(parts))

    def _find_private_values(self, case: Case, data: list[Any]) -> list[PrivateValue]:
        texts = [NormalizedText(as_text(item)) for item in data]
        values = [value for text in texts for value in self._detect(text.text)]
        if self._rules.fields:
            fields = PrivateFields(self._rules.fields)
            values += fields.values(data)
            state_values = ValueIndex(fields.values(case.initial_state()))
            for text in texts:
                values += (value for _, value in state_values.find(text))
        return values

    def _detect(self, text: str) -> Iterator[PrivateValue]:
        for kind, detector in _DETECTORS.items():
            for start, end in detector(text):
                yield PrivateValue(text[start:end], kind)
        for pattern in self._rules.patterns:
            for match in re.finditer(pattern, text):
                # Only digits change, and only where the pattern would still see the leak.
                if re.search(r"\d", match[0]) and re.search(pattern, _scramble(match[0], 0, letters=False)):
                    yield PrivateValue(match[0], "pattern")

    def _anonymize_event(self, event: Event) -> Event:
        if isinstance(event, ModelAnswer):
            return replace(
                event,
                text=self.anonymize_text(event.text),
                calls=tuple(map(self._anonymize_call, event.calls)),
                output=self._anonymize_call(event.output) if event.output else None,
            )
        names = _DATA_FIELDS.get(type(event), ())
        return replace(event, **{name: self.anonymize_data(getattr(event, name)) for name in names})

    def _anonymize_call(self, call: RequestedCall) -> RequestedCall:
        return replace(call, arguments=self._anonymize_arguments(call.arguments))

    def _anonymize_arguments(self, text: str) -> str:
        args = json_or_text(text)
        if isinstance(args, dict):
            return dump_json(self.anonymize_data(args))
        return self.anonymize_text(text)

    def _make_replacement(self, text: str, value: PrivateValue) -> str:
        """Make up a value that the same detector finds. `text` is how this occurrence is written."""
        squeezed = squeeze(text)
        is_card = any(find_cards(value.text))
        if not is_card and _is_phone(squeezed, value):
            # A phone is the same with or without its country code.
            number = self._serial_number(squeezed[-LONG_NUMBER:])
            return _replace_last_digits(text, f"555{100 + number:04}")
        number = self._serial_number(squeezed)
        if is_card:
            return _replace_last_digits(text, _made_up_card(squeezed, number))
        if any(find_emails(value.text)):
            return f"person{number}@example.com"
        if any(find_secrets(value.text)):
            return _made_up_secret(text, number)
        return _scramble(text, number, letters=value.field != "pattern")

    def _serial_number(self, key: str) -> int:
        return self._serial_numbers.setdefault(key, len(self._serial_numbers) + 1)


def _data_in(trace: Trace) -> list[Any]:
    """Return all that a case may copy from the trace."""
    data: list[Any] = []
    for event in trace.events:
        data += (getattr(event, name) for name in _DATA_FIELDS.get(type(event), ()))
    for answer in trace.of(ModelAnswer):
        data.append(answer.text)
        if answer.output:
            data.append(json_or_text(answer.output.arguments))
        data += (json_or_text(call.arguments) for call in answer.calls)
    return data


def _leftmost_longest(match: tuple[tuple[int, int], PrivateValue]) -> tuple[int, int]:
    (start, end), _ = match
    return start, -end


def _is_phone(digits: str, value: PrivateValue) -> bool:
    if not digits.isdigit() or len(digits) < LONG_NUMBER:
        return False
    return value.field == "phone" or any(find_phones(f"phone {value.text}"))


def _made_up_card(digits: str, number: int) -> str:
    """Keep the first two digits and the length, and end in the check digit that makes the number valid."""
    body = digits[:2] + str(number).zfill(len(digits) - 3)
    return next((body + digit for digit in string.digits if any(find_cards(body + digit))), body)


def _made_up_secret(text: str, number: int) -> str:
    """Keep the shortest prefix, such as "sk-", with which the detector still sees a secret."""
    for prefix_length in range(3, 12):
        secret = text[:prefix_length] + _scramble(text[prefix_length:], number)
        if any(find_secrets(secret)):
            return secret
    return f"sk-madeup{number:020}"


def _replace_last_digits(text: str, digits: str) -> str:
    """Write `digits` over the text's last digits, and keep its spacing."""
    chars = list(text)
    positions = [index for index, char in enumerate(chars) if char.isdigit()]
    for index, digit in zip(reversed(positions), reversed(digits), strict=False):
        chars[index] = digit
    return "".join(chars)


def _scramble(text: str, seed: int, *, letters: bool = True) -> str:
    """Return random text that takes nothing from `text` but its shape."""
    rng = random.Random(seed)
    chars = []
    for char in text:
        if char.isdigit():
            chars.append(rng.choice("123456789"))
        elif letters and char.isalpha():
            chars.append(_random_letter_like(char, rng))
        else:
            chars.append(char)
    return "".join(chars)


def _random_letter_like(char: str, rng: random.Random) -> str:
    if char.lower() == char.upper():  # A script without capitals, such as Chinese.
        return rng.choice("甲乙丙丁戊己庚辛")
    letter = rng.choice(rng.choice(("aeiou", "dklmnrst")))
    return letter.upper() if char.isupper() else letter
