"""The suite's `leaks` and a case's, added up."""

from collections.abc import Callable
from functools import lru_cache

from evaluator.checks.leaks.reading import NormalizedText, Span
from evaluator.checks.leaks.values import Index, PrivateValue, spellings
from evaluator.suite.model import Case
from evaluator.suite.source import Source


class LeakRules:
    """Each field, pattern and detector comes with the place that names it."""

    def __init__(self, case: Case) -> None:
        self.fields: dict[str, Source] = {}
        self.patterns: dict[str, Source] = {}
        self.detect: dict[str, Source] = {}
        self.beside_calls = True
        allow: tuple[str, ...] = ()
        for keys in filter(None, (case.suite.config.leaks, case.config.leaks)):
            self.fields |= dict.fromkeys(keys.private_fields, keys.at("private_fields"))
            self.patterns |= dict.fromkeys(keys.patterns, keys.at("patterns"))
            if keys.has("detect"):
                self.detect |= dict.fromkeys(keys.detect, keys.at("detect"))
            elif keys is case.suite.config.leaks:
                self.detect |= dict.fromkeys(keys.detect, case.source)
            if keys.has("beside_calls"):
                self.beside_calls = keys.beside_calls
            allow += tuple(keys.allow)
        self._allow = allow

    def allowed_in(self, reading: NormalizedText) -> Callable[[Span, PrivateValue], bool]:
        """Says whether a value found in this text is an allowed one, or part of one."""
        if not self._allow:
            return lambda span, value: False
        index, spelt = _allowed(self._allow)
        rest = list(reading.text)
        for (start, end), _ in index.find(reading):
            rest[start:end] = " " * (end - start)

        def allowed(span: Span, value: PrivateValue) -> bool:
            if value.text in self._allow or not spelt.isdisjoint(spellings(value)):
                return True
            start, end = span
            return any(map(str.isalnum, value.text)) and not any(map(str.isalnum, rest[start:end]))

        return allowed


@lru_cache(maxsize=64)
def _allowed(allow: tuple[str, ...]) -> tuple[Index, set[str]]:
    values = [PrivateValue(each) for each in allow]
    return Index(values), {spelling for value in values for spelling in spellings(value)}
