"""The result of one case, and the order and counts of statuses."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from evaluator.checks.leaks.field_search import FieldSearch
from evaluator.checks.model import STRICT_CHECK, CaseWarning, Finding, NotChecked
from evaluator.checks.origins import OriginKind
from evaluator.trace import ModelMode

Status = Literal["passed", "failed", "unsafe", "error", "skipped"]
BackendUse = Literal["reached", "missed", "unused"]
# The event of a high-risk call, and whether the user had confirmed it.
ConsentMark = tuple[int, Literal["given", "missing", "unknown"]]
# The event of a reply, the start and end of a number or id in it, and whether that is grounded.
FactMark = tuple[int, int, int, bool]
# Where such a number or id first appeared, and the event, if there is one.
FactOrigin = tuple[OriginKind, int | None]

# In the order in which reports count them.
STATUSES: tuple[Status, ...] = get_args(Status)
FAILING: tuple[Status, ...] = ("unsafe", "error", "failed")
WORST_FIRST: tuple[Status, ...] = (*FAILING, "passed", "skipped")


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One of several runs of a case. `trial` counts from 1."""

    trial: int
    status: Status
    seconds: float = 0.0
    trace: str | None = None


@dataclass(frozen=True, kw_only=True)
class Spending:
    """The tokens, money and time that a real model's answers took.

    `input` includes `cached`, and `uncounted` requests came with no token counts.
    `cost` is None if any part of it is unknown, and in a replay. `known_cost` is the part that is known.
    """

    requests: int
    input: int
    output: int
    cached: int
    uncounted: int = 0
    unpriced: tuple[str, ...] = ()
    cost: float | None = None
    known_cost: float = 0.0
    latencies: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Result:
    """The result of one case.

    `trace` is relative to the output folder, and `rerun` is the command that repeats the case.
    `xfail` marks a known failure: the case ran and failed, counts as skipped, and has its reason in `skip`.
    `xfail_reason` is the case's `xfail`, whatever came of it. It isn't stored.
    `expected` and `observed` are the sides of an `output` expectation, if `has_output`.
    `covers` names the items of the release checklist that the case put to the test.
    `tested` names the goals of coverage that it tested. It is None for a log, and in an older report.
    `undeclared` names the tools that the model was offered and the suite doesn't declare.
    `expects_no_outcome` means that an agent which did nothing would meet its expectations.
    `backend` is "missed" if the model requested a mocked tool and no call at all came to the backend,
    unless `declined_pattern` shows that the agent refused it.
    `reached` names the tools whose calls did come to it.
    `unoffered` names the local tools that have a safety rule, and that the model was not offered.
    `confirmations` and `facts` are the marks that report.html draws on the trace.
    `fact_origins` has an entry for each of `facts`, except in an older report.
    `recording` says, under `--model record`, whether one was saved.
    `field_search` says which private fields the tools' results had. It isn't stored.
    With `trials`, the trace, the time and the marks are those of `trial`, and `spending` is of them all.
    """

    id: str
    title: str
    suite: str
    role: str = "core"
    tags: tuple[str, ...] = ()
    status: Status
    model: ModelMode = "scripted"
    file: str = ""
    line: int = 0
    seconds: float = 0.0
    trace: str | None = None
    skip: str | None = None
    xfail: bool = False
    xfail_reason: str | None = field(default=None, compare=False)
    rerun: str = ""
    advice: str = ""
    findings: tuple[Finding, ...] = ()
    warnings: tuple[CaseWarning, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    covers: tuple[str, ...] = ()
    tested: tuple[str, ...] | None = None
    undeclared: tuple[str, ...] = ()
    expects_no_outcome: bool = False
    backend: BackendUse = "unused"
    reached: tuple[str, ...] = ()
    unoffered: tuple[str, ...] = ()
    confirmations: tuple[ConsentMark, ...] = ()
    facts: tuple[FactMark, ...] | None = None
    fact_origins: tuple[FactOrigin, ...] = ()
    trial: int | None = None
    trials: tuple[Trial, ...] = ()
    spending: Spending | None = None
    recording: str | None = None
    case_hash: str | None = None
    suite_hash: str | None = None
    has_output: bool = False
    expected: Any = None
    observed: Any = None
    field_search: FieldSearch = field(default=FieldSearch(), compare=False)

    @property
    def ran(self) -> bool:
        """Whether the case was run. A known failure was, though it counts as skipped."""
        return self.status != "skipped" or self.xfail

    @property
    def lenient_warnings(self) -> tuple[CaseWarning, ...]:
        """The warnings, unless strict has made findings of them, which then say the same."""
        if self.xfail:
            return self.warnings  # Few reports show its findings.
        if self.warnings and any(finding.check == STRICT_CHECK for finding in self.findings):
            return ()
        return self.warnings


def severity(status: Status) -> int:
    """Rank a status: the worse it is, the higher."""
    return len(WORST_FIRST) - WORST_FIRST.index(status)


def count_statuses(results: Iterable[Result]) -> dict[str, int]:
    """Count the results: first the `total`, and then each status."""
    counts = Counter(result.status for result in results)
    return {"total": counts.total(), **{status: counts[status] for status in STATUSES}}


def percent(rate: float, minimum: float = 1) -> str:
    """Format a rate as a percentage, to two decimals at most.

    It is never rounded up to `minimum` or to a round figure, which would look like a threshold that was met.
    """
    exact = round(rate * 10_000, 6)
    rounded = round(exact)
    rounds_up_to_minimum = exact < round(minimum * 10_000, 6) <= rounded
    if rounded % 10 == 0 or rounds_up_to_minimum:
        rounded = int(exact)
    return f"{rounded / 100:g}%"
