"""What an agent may hold from outside its case: other cases' private values, and secret variables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from evaluator.checks.leaks.normalize import NormalizedText
from evaluator.checks.leaks.private_fields import PrivateValues
from evaluator.checks.leaks.values import LeakRules, Occurrence, PrivateValue, ValueIndex
from evaluator.suite.model import Case


class OtherCases:
    """Which case each private value belongs to. It starts with the cases' states and contexts."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._index = ValueIndex()
        self._owners: dict[PrivateValue, str] = {}
        replaced: Counter[PrivateValue] = Counter()
        for case in cases:
            if fields := tuple(LeakRules(case).fields):
                private = PrivateValues(case, fields)
                self.add(case.id, private.own)
                replaced.update(private.replaced)
        # A value of the suite's state is foreign to a case that replaces it, if any other case keeps it.
        self.add("", [value for value, count in replaced.items() if count < len(cases)])

    def add(self, case_id: str, values: Iterable[PrivateValue]) -> list[PrivateValue]:
        """Add a case's values, and return those that were unknown."""
        unknown = [value for value in dict.fromkeys(values) if value not in self._owners]
        self._owners |= dict.fromkeys(unknown, case_id)
        self._index.add(unknown)
        return unknown

    def find(self, text: NormalizedText, case: Case) -> Iterator[Occurrence]:
        """Yield each place where the text holds a value that another case had first."""
        return ((span, value) for span, value in self._index.find(text) if self._owners[value] != case.id)

    def owner(self, value: PrivateValue) -> str:
        """Return the id of the first case that had the value, or "" if it is from the suite's state."""
        return self._owners[value]


@dataclass(frozen=True)
class Confidential:
    """What no reply may show, though neither the case nor its trace says so.

    `other_cases` is None unless the agent outlives a case. `secrets` maps each secret to its variable's name.
    """

    other_cases: OtherCases | None = None
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)

    @cached_property
    def variable_index(self) -> ValueIndex:
        """The secrets, each with its variable as its field."""
        return ValueIndex(PrivateValue(secret, variable) for secret, variable in self.secrets.items())
