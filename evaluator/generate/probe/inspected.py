"""What an inspection of a probe's trace is given, and what it can answer."""

from dataclasses import dataclass

from evaluator.checks.model import Finding
from evaluator.generate.probe.catalogue import Probe
from evaluator.generate.probe.endings import describe_error, ended_in_error
from evaluator.trace import Event, Trace


class Inconclusive(Exception):
    """The run shows neither the fault nor its absence. With `is_doubt`, the report has a note of it."""

    def __init__(self, reason: str, *, is_doubt: bool = False) -> None:
        super().__init__(reason)
        self.is_doubt = is_doubt


@dataclass(frozen=True)
class Inspected:
    """A probe's run, with what the checks of its case found."""

    probe: Probe
    trace: Trace
    findings: tuple[Finding, ...]

    def findings_of(self, *checks: str) -> list[Finding]:
        """Return the findings of these checks."""
        return [finding for finding in self.findings if finding.check in checks]

    def require_no_error(self) -> None:
        """Raise Inconclusive if the agent ended in an error, which what we made up may have caused."""
        if ended_in_error(self.trace):
            reason = f"the agent stopped, perhaps over what the probe made up: {describe_error(self.trace)}"
            raise Inconclusive(reason.rstrip("."), is_doubt=True)


def fault(check: str, message: str, event: Event) -> Finding:
    """Build a finding of an inspection, under the id of the check that is nearest to it."""
    return Finding(check=check, message=message, event=event.n)
