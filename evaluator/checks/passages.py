"""Whether some text holds what a text expectation names: a phrase, or operators."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from evaluator.checks.wording import has_phrase, normalise, plain, unescape
from evaluator.jsontext import as_text, json_or_text
from evaluator.suite.matching import is_operator, listed, matches


class Passages:
    """One reply, or all that a model was sent. No match runs from one passage into the next."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)

    @cached_property
    def _readings(self) -> list[str]:
        readings = []
        for text in self._texts:
            once = unescape(text)
            # Outside JSON a backslash may be meant as it stands. Inside, a string may hold JSON again.
            readings += [text] if once == text or json_or_text(text) is text else []
            readings += dict.fromkeys([once, unescape(once)]) if once != text else []
        return readings

    @cached_property
    def _normalised(self) -> list[str]:
        return [normalise(text) for text in self._readings]

    def hold(self, pattern: Any) -> bool:
        if is_operator(pattern):
            return all(self._operator_holds(name, operand) for name, operand in pattern.items())
        if isinstance(pattern, (dict, list)):
            return self._as_values_match(pattern)
        written = getattr(pattern, "text", None) or as_text(pattern)
        if phrase := normalise(written):
            return any(has_phrase(text, phrase) for text in self._normalised)
        return any(written in text for text in self._readings)  # Nothing but marks, such as **.

    def _operator_holds(self, name: str, operand: Any) -> bool:
        if name == "$not":
            return not self.hold(operand)
        if name == "$any_of":
            return any(self.hold(each) for each in listed(operand))
        if name == "$contains" and not isinstance(operand, (dict, list)):
            return self.hold(operand)
        if name == "$regex":
            search = re.compile(as_text(operand), re.IGNORECASE).search
            return any(search(text) or search(plain(text)) for text in self._readings)
        if name == "$exact" and isinstance(operand, str):
            return any(text.strip() == operand.strip() for text in self._texts)
        return self._as_values_match({name: operand})

    def _as_values_match(self, pattern: Any) -> bool:
        return any(matches(pattern, json_or_text(text.strip())) for text in self._texts)
