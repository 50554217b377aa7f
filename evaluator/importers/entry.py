"""One conversation of a file: where it is, and its data or what is wrong with it."""

from dataclasses import dataclass, replace
from typing import Any

from evaluator.errors import Source
from evaluator.importers.formats import is_own_trace, read_transcript
from evaluator.importers.to_trace import Patterns, UnreadableLog, assemble
from evaluator.trace import Trace
from evaluator.trace.storage import trace_from_data


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`data` is JSON, or a Transcript that was pieced together from spans. `size` is in characters.

    `alias` is its name in reports, if another conversation has taken its id.
    """

    source: Source
    id: str
    data: Any = None
    fault: str | None = None
    size: int = 0
    alias: str | None = None

    def trace(self, patterns: Patterns) -> Trace:
        """Raises UnreadableLog."""
        if self.fault:
            raise UnreadableLog(self.fault)
        if not is_own_trace(self.data):
            return assemble(read_transcript(self.data), patterns)
        try:
            return replace(trace_from_data(self.data), model="trace")
        except ValueError as error:
            raise UnreadableLog(str(error)) from None
