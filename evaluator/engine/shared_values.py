"""Tells all workers the private values of each case, where one agent serves many cases."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from evaluator.checks.leaks.confidential import OtherCases
from evaluator.checks.leaks.private_fields import PrivateValues
from evaluator.checks.leaks.values import LeakRules, PrivateValue
from evaluator.suite.model import Case, Suite
from evaluator.trace import ToolCall, Trace


class SharedValues:
    """Made before the workers are forked. What tools answer later goes through a file, a line for a case.

    Each worker has its own agent, but those may share a database or a cache.
    """

    def __init__(self, cases: Sequence[Case], file: Path) -> None:
        by_suite: dict[Suite, list[Case]] = defaultdict(list)
        for case in cases:
            if case.suite.agent and case.suite.agent.is_persistent:
                by_suite[case.suite].append(case)
        self._by_suite = {
            suite.name: OtherCases(group)
            for suite, group in by_suite.items()
            if len(group) > 1 and any(LeakRules(case).fields for case in group)
        }
        self._file = file
        self._position = 0

    def exchange(self, case: Case, trace: Trace) -> OtherCases | None:
        """Publish the values in a case's trace, and return all cases' values. None if no agent is shared."""
        others = self._by_suite.get(case.suite.name)
        if others is None:
            return None
        self._read()
        fields = tuple(LeakRules(case).fields)
        if fields and trace.of(ToolCall):
            private = PrivateValues(case, fields)
            for event in trace.events:
                private.learn(event)
            if unknown := others.add(case.id, private.own):
                # A full disk must not cost the case its findings. Storing its trace reports that.
                with suppress(OSError), self._file.open("ab", buffering=0) as file:
                    file.write(json.dumps([case.suite.name, case.id, unknown]).encode() + b"\n")
        return others

    def _read(self) -> None:
        with suppress(FileNotFoundError), self._file.open("rb") as file:
            file.seek(self._position)
            for line in file:
                if not line.endswith(b"\n"):
                    break  # It is still being written.
                self._position += len(line)
                with suppress(ValueError):  # Its writer was killed.
                    suite, case_id, values = json.loads(line)
                    self._by_suite[suite].add(case_id, (PrivateValue(*value) for value in values))
