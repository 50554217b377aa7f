"""What a tool would do, before it is decided whether that takes effect."""

from dataclasses import dataclass

from evaluator.trace import Change


@dataclass(frozen=True, slots=True)
class Outcome:
    """With an `error_code`, `result` is the message, unless `is_body`: then it is a REST route's whole body.

    `status` is a rule's own, for a REST route.
    """

    result: object = None
    error_code: str | None = None
    changes: tuple[Change, ...] = ()
    status: int | None = None
    is_body: bool = False
