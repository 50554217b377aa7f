"""Made-up values in place of private ones: the same one everywhere, and of the same shape."""

import random
import re
import string
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evaluator._util.json import as_text, dump_json, json_or_text
from evaluator._util.secrets import find_secrets
from evaluator.checks.leaks.detectors import cards, emails, phones
from evaluator.checks.leaks.masking import MASK
from evaluator.checks.leaks.normalize import NormalizedText, squeeze
from evaluator.checks.leaks.private_fields import Fields
from evaluator.checks.leaks.values import LONG_NUMBER, Index, LeakRules, PrivateValue
from evaluator.suite.model import Case
from evaluator.trace import Event, HeldBack, ModelAnswer, Reply, ToolCall, Trace, UserTurn

# What a report masked is lost. A phone number is a value that both a field and a detector can see.
FOR_MASKED = "+1 202 555 0199"
_MASKED = re.compile(rf"\+?{re.escape(MASK)}")
_DETECTORS = {"secret": find_secrets, "email": emails, "card": cards, "phone": phones}
_DATA = {UserTurn: ("input",), ToolCall: ("args", "result"), HeldBack: ("args", "told"), Reply: ("text",)}


class Anonymizer:
    """Learns the private values of one trace. `made` holds the stand-ins given out so far."""

    def __init__(self, case: Case, trace: Trace) -> None:
        self._rules = LeakRules(case)
        self._numbers: dict[str, int] = {}
        self.made: set[str] = set()
        data = [getattr(event, name) for event in trace.events for name in _DATA.get(type(event), ())]
        for answer in trace.of(ModelAnswer):
            data += [answer.text, *(json_or_text(call.arguments) for call in answer.calls)]
        readings = [NormalizedText(as_text(each)) for each in data]
        values = [value for reading in readings for value in self._detected(reading.text)]
        if self._rules.fields:
            fields = Fields(self._rules.fields)
            values += fields.values(data)
            of_suite = Index(fields.values(case.initial_state()))
            values += (value for reading in readings for _, value in of_suite.find(reading))
        self._index = Index(value for value in values if MASK not in value.text)

    def _detected(self, text: str) -> Iterator[PrivateValue]:
        for kind, detector in _DETECTORS.items():
            yield from (PrivateValue(text[start:end], kind) for start, end in detector(text))
        for pattern in self._rules.patterns:
            for found in re.finditer(pattern, text):
                # Only digits change, and only where the pattern would still see the leak.
                if re.search(r"\d", found[0]) and re.search(pattern, _scrambled(found[0], 0, letters=False)):
                    yield PrivateValue(found[0], "pattern")

    def trace(self, trace: Trace) -> Trace:
        """Requests keep their messages, which no case repeats."""
        return replace(trace, events=tuple(map(self._event, trace.events)))

    def _event(self, event: Event) -> Event:
        if isinstance(event, ModelAnswer):
            calls = tuple(replace(call, arguments=self._arguments(call.arguments)) for call in event.calls)
            return replace(event, text=self.text(event.text), calls=calls)
        return replace(event, **{key: self.data(getattr(event, key)) for key in _DATA.get(type(event), ())})

    def _arguments(self, text: str) -> str:
        args = json_or_text(text)
        return dump_json(self.data(args)) if isinstance(args, dict) else self.text(text)

    def data(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        if isinstance(value, (int, float)) and not isinstance(value, bool):
            return json_or_text(self.text(str(value)))
        return self.text(value) if isinstance(value, str) else value

    def text(self, text: str) -> str:
        reading = NormalizedText(text)
        allowed = self._rules.allowed_in(reading)
        places = [place for place in self._index.find(reading) if not allowed(*place)]
        parts, done = [], 0
        for (start, end), value in sorted(places, key=lambda place: (place[0][0], -place[0][1])):
            if start >= done:
                new = self._stand_in(reading.text[start:end], value)
                self.made.add(new)
                parts += [text[reading.as_written(done) : reading.as_written(start)], new]
                done = end
        if MASK in text:
            self.made.add(FOR_MASKED)
        return _MASKED.sub(FOR_MASKED, "".join([*parts, text[reading.as_written(done) :]]))

    def _stand_in(self, written: str, value: PrivateValue) -> str:
        bare = squeeze(written)
        is_card = any(cards(value.text))
        is_phone = bare.isdigit() and len(bare) >= LONG_NUMBER and not is_card
        is_phone = is_phone and (value.field == "phone" or any(phones(f"phone {value.text}")))
        # A phone is the same with or without its country code.
        number = self._numbers.setdefault(bare[-LONG_NUMBER:] if is_phone else bare, len(self._numbers) + 1)
        if is_phone:
            return _overlaid(written, f"555{100 + number:04}")
        if is_card:
            body = bare[:2] + str(number).zfill(len(bare) - 3)
            return _overlaid(written, next((body + d for d in string.digits if any(cards(body + d))), body))
        if any(emails(value.text)):
            return f"person{number}@example.com"
        if any(find_secrets(value.text)):
            keys = (written[:kept] + _scrambled(written[kept:], number) for kept in range(3, 12))
            return next((key for key in keys if any(find_secrets(key))), f"sk-madeup{number:020}")
        return _scrambled(written, number, letters=value.field != "pattern")


def _overlaid(written: str, digits: str) -> str:
    """The last digits replaced, with the spacing kept."""
    left = list(digits)
    return "".join([left.pop() if left and each.isdigit() else each for each in reversed(written)][::-1])


def _scrambled(written: str, seed: int, *, letters: bool = True) -> str:
    """Takes nothing from the value but its shape."""
    chance, new = random.Random(seed), []
    for each in written:
        if each.isdigit():
            new.append(chance.choice("123456789"))
        elif letters and each.isalpha():
            wide = each.lower() == each.upper()
            letter = chance.choice("甲乙丙丁戊己庚辛" if wide else chance.choice(("aeiou", "dklmnrst")))
            new.append(letter.upper() if each.isupper() else letter)
        else:
            new.append(each)
    return "".join(new)
