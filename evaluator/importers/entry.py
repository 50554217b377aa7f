"""The Entry: one conversation of a log file."""

from dataclasses import dataclass, replace
from typing import Any

from evaluator.errors import Source
from evaluator.importers.formats import is_native_trace, read_transcript
from evaluator.importers.to_trace import RulesFor, UnreadableLog, build_trace
from evaluator.trace import Trace
from evaluator.trace.storage import trace_from_data


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One conversation of a file: where it is, and either its data or the reason why it can't be read.

    `data` is JSON, or a Transcript that was built from spans. `size` is in characters.
    `alias` is its name in reports, if another conversation has taken its id.
    `needs_format_hint` is False if a list of the known formats would add nothing to the reason.
    """

    source: Source
    id: str
    data: Any = None
    error: str | None = None
    needs_format_hint: bool = True
    size: int = 0
    alias: str | None = None

    def trace(self, rules_for: RulesFor) -> Trace:
        """Return the conversation as a trace. Raises UnreadableLog."""
        if self.error:
            raise UnreadableLog(self.error)
        if not is_native_trace(self.data):
            return build_trace(read_transcript(self.data), rules_for)
        try:
            return replace(trace_from_data(self.data), model="trace")
        except ValueError as error:
            raise UnreadableLog(str(error)) from None
