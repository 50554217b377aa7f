"""What pytest's process and the engine's send each other. A case is known by its index in the Listing."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Load:
    """The first request, which a Listing answers. xdist's workers share one `private_file`."""

    path: Path
    variant: str | None
    strict: bool | None
    jobs: int | None
    port: int | None
    private_file: Path | None


@dataclass(frozen=True, kw_only=True)
class ListedCase:
    """What pytest needs to make a test of a case. `file` is absolute."""

    index: int
    id: str
    title: str
    suite: str
    role: str
    tags: tuple[str, ...]
    file: Path
    line: int


@dataclass(frozen=True)
class Listing:
    """All the cases at a path."""

    cases: list[ListedCase]
    needs_one_worker: bool


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Asks to run these cases, in this order. A CaseResult answers for each that ran, and then None.

    No case starts after `max_failures` have failed, unless that is 0. The workers end if it `is_last`.
    """

    indexes: list[int]
    max_failures: int
    is_last: bool


@dataclass(frozen=True, kw_only=True)
class CaseResult:
    """How a case ended. `reason` is for a skip or an xfail, and `text` explains the findings.

    `outcome` is the engine's own, pickled, which only a Judge reads.
    """

    index: int
    status: str
    xfail: bool
    reason: str
    text: str
    seconds: float
    outcome: bytes


@dataclass(frozen=True)
class Judge:
    """Asks for the Summary of these outcomes, by index."""

    outcomes: dict[int, bytes]


@dataclass(frozen=True)
class Caution:
    """A warning about a suite or a case. `file` is absolute."""

    message: str
    file: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What only all the results together show.

    `failures` fail the run, whatever its tests did. `unsafe` explains each unsafe case.
    """

    failures: list[str]
    unsafe: list[str]
    warnings: list[Caution]
    notes: list[str]
