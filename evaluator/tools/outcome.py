"""What a tool would do, before it is decided whether that takes effect."""

from dataclasses import dataclass

from evaluator.trace import Change


@dataclass(frozen=True, slots=True)
class Outcome:
    """With an `error_code`, `result` is the message."""

    result: object = None
    error_code: str | None = None
    changes: tuple[Change, ...] = ()
