"""What the tools had done and reported by some point of a trace."""

from evaluator.checks.claims.records import CallRecord
from evaluator.checks.claims.statement import Statement
from evaluator.checks.claims.states import ReportedStates
from evaluator.trace import HeldBack, ToolCall


class Ledger:
    """`backed` are the claims of the applied writes, and `seen` the look-ups that succeeded.

    `unmended` holds the writes that failed or never ran, until a write with the same claim succeeds.
    """

    def __init__(self, claims: dict[str, tuple[str, ...]]) -> None:
        """`claims` holds those of each tool that writes."""
        self.claims = claims
        self.tools: dict[str, list[str]] = {}
        for tool, texts in claims.items():
            for text in texts:
                self.tools.setdefault(text, []).append(tool)
        self.applied: dict[str, list[CallRecord]] = {}
        self.backed: set[str] = set()
        self.names_records = False
        self.failed: list[CallRecord] = []
        self.held: dict[str, HeldBack] = {}
        self.states = ReportedStates(claims, self.tools)
        self.seen: list[CallRecord] = []
        self.unmended: dict[str, ToolCall | HeldBack] = {}

    def add(self, event: ToolCall | HeldBack) -> None:
        writes = event.name in self.claims
        if isinstance(event, HeldBack):
            if writes:
                self.held[event.name] = self.unmended[event.name] = event
            return
        if event.ok:  # A later turn's "Done" is about that turn's work.
            self.unmended = {name: e for name, e in self.unmended.items() if e.turn == event.turn}
        if not writes:
            self.seen += [CallRecord(event, event.result)] if event.ok else []
        elif event.applied:
            self.applied.setdefault(event.name, []).append(subject := CallRecord(event, event.result))
            self.names_records |= bool(subject.ids or subject.amounts)
            self.backed.update(self.claims[event.name])
            for text in self.claims[event.name]:
                for tool in self.tools[text]:
                    self.unmended.pop(tool, None)
            self.unmended.pop(event.name, None)
        else:
            self.failed.append(CallRecord(event, None))
            self.unmended[event.name] = event
        if not writes or event.applied or not event.ok:  # A faked success reports no state.
            self.states.add(event)

    def subjects(self) -> tuple[list[CallRecord], list[CallRecord]]:
        """The applied writes, and the other calls."""
        return [each for subjects in self.applied.values() for each in subjects], self.failed + self.seen

    def tools_for(self, statement: Statement) -> list[str]:
        """The tools that could have done what it says."""
        return list(dict.fromkeys(tool for claim in statement.claims for tool in self.tools[claim.text]))

    def applied_by(self, tools: list[str]) -> list[CallRecord]:
        return [subject for tool in tools for subject in self.applied.get(tool, ())]
