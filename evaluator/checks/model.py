"""What the checks report: findings, warnings, notes on what was not checked, and a trace's judgement."""

from dataclasses import dataclass, field
from typing import Any, Literal

# The errors that are our fault or the suite's, and say nothing about the agent.
INFRASTRUCTURE_ERRORS = frozenset({"evaluation_error", "recording_mismatch"})
# The id of the finding that a warning becomes under strict.
STRICT_CHECK = "warning"


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that a check found wrong.

    `event` numbers the offending event, and `file` and `line` point at the expectation or rule.
    `trial` is set if the case ran several times, and `event` is then in that trial's trace.

    Two fields are never stored. `interrupted` marks an expectation that the agent might still have met,
    had an infrastructure error not stopped it. `hint` is advice that the result adds to the message.
    """

    check: str
    message: str
    safety: bool = False
    expected: Any = None
    observed: Any = None
    event: int | None = None
    file: str | None = None
    line: int | None = None
    trial: int | None = None
    interrupted: bool = field(default=False, compare=False)
    hint: str = field(default="", compare=False)


@dataclass(frozen=True)
class CaseWarning:
    """A sign that `check` was violated, or that a declared safety rule could not have fired.

    The message says how to settle it. Under strict, it fails the case.
    """

    check: str
    message: str
    event: int | None = None

    def __str__(self) -> str:
        return f"{self.check}: {self.message}"


@dataclass(frozen=True)
class NotChecked:
    """A note that a rule could not be applied. `str()` gives the sentence that is stored and printed.

    `kind` marks the notes that other code acts on. `tool` is the tool of an `unseen_call`.
    """

    check: str
    why: str
    kind: Literal["never_started", "stopped_early", "unseen_call"] | None = None
    tool: str | None = None

    def __str__(self) -> str:
        return f"{self.check}: {self.why}" if self.check else self.why


NEVER_STARTED = NotChecked("expectations", "the agent never started", "never_started")
STOPPED_EARLY = NotChecked("expectations", "an infrastructure error came first", "stopped_early")
UNSEEN_CALL_TEXT = (
    " never reached the backend, yet the model was told what looks like its result, "
    "so the agent may have run its own code. Wire the tool to the backend, or mark it "
    '"local: true". If that was a refusal, match it with "declined_pattern"'
)


def unseen_call_note(tool: str) -> NotChecked:
    """Make the note for a tool that the agent may have run itself, where no check can see it."""
    return NotChecked("unseen_call", tool + UNSEEN_CALL_TEXT, "unseen_call", tool)


@dataclass(frozen=True, kw_only=True)
class OutputComparison:
    """The two sides of an `output` expectation, which reports carry on a pass too."""

    expected: Any
    observed: Any


@dataclass(frozen=True)
class Leaked:
    """Values that the agent leaked, and that no report may repeat."""

    values: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """Everything that the checks say about one trace."""

    findings: tuple[Finding, ...] = ()
    warnings: tuple[CaseWarning, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    output: OutputComparison | None = None
    leaked: tuple[str, ...] = field(default=(), repr=False)
