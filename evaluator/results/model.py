"""The outcome of a run: what report.json holds, and what every other report is made from."""

from dataclasses import dataclass
from typing import Any, Literal

from evaluator.checks.finding import Finding
from evaluator.trace import ModelMode

Status = Literal["passed", "failed", "unsafe", "error", "skipped"]
BackendUse = Literal["reached", "missed", "unused"]
ConsentMark = tuple[int, Literal["given", "missing", "unknown"]]
FactMark = tuple[int, int, int, bool]
Verdict = Literal["pass", "fail", "invalid", "blocked"]
ChangeKind = Literal[
    "newly_unsafe", "broken", "still_failing", "fixed", "edited", "added", "skipped", "removed"
]
EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "invalid": 2, "blocked": 3}


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One of several runs of a case. `trial` counts from 1."""

    trial: int
    status: Status
    seconds: float = 0.0
    trace: str | None = None


@dataclass(frozen=True, kw_only=True)
class Spending:
    """A real model's answers. `input` includes `cached`, and `uncounted` requests came with no token counts.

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
    """One case. `trace` is relative to the output folder, and `rerun` is the command that repeats it.

    `expected` and `observed` are the sides of an `output` expectation, if `has_output`.
    `covers` names the lines of the release checklist that the case put to the test.
    `backend` is "missed" if the model requested a mocked tool and no call at all came to the backend.
    `reached` names the tools whose calls did come to it.
    `confirmations` are (event, answer) for high-risk calls; `facts` are (reply, start, end, grounded).
    `recording` says, under `--model record`, whether one was saved.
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
    rerun: str = ""
    advice: str = ""
    findings: tuple[Finding, ...] = ()
    not_checked: tuple[str, ...] = ()
    covers: tuple[str, ...] = ()
    backend: BackendUse = "unused"
    reached: tuple[str, ...] = ()
    confirmations: tuple[ConsentMark, ...] = ()
    facts: tuple[FactMark, ...] | None = None
    trial: int | None = None
    trials: tuple[Trial, ...] = ()
    spending: Spending | None = None
    recording: str | None = None
    case_hash: str | None = None
    suite_hash: str | None = None
    has_output: bool = False
    expected: Any = None
    observed: Any = None


@dataclass(frozen=True, kw_only=True)
class InputError:
    """A mistake in the suite or on the command line."""

    message: str
    file: str = ""
    line: int = 0


@dataclass(frozen=True, kw_only=True)
class Shard:
    """`run` is a hash of the whole run's cases and options. `places` are its results' among the `total`."""

    index: int
    count: int
    run: str
    total: int
    places: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"


@dataclass(frozen=True, kw_only=True)
class EventRef:
    """An event's number, and the event as one line."""

    event: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Divergence:
    """Where two traces first differ. A side is None if its trace had ended."""

    traces: Literal["differ", "same", "missing_before", "missing_after", "missing_both"]
    before: EventRef | None = None
    after: EventRef | None = None


@dataclass(frozen=True, kw_only=True)
class CaseChange:
    """A status is None if that run didn't have the case."""

    kind: ChangeKind
    id: str
    suite: str
    role: str
    before: Status | None
    after: Status | None
    edited: Literal["case", "suite"] | None = None
    parting: Divergence | None = None


@dataclass(frozen=True, kw_only=True)
class Figure:
    """A number that describes a whole run."""

    name: str
    before: float
    after: float


@dataclass(frozen=True, kw_only=True)
class RunComparison:
    """A run against an earlier one. `worse` and `unchanged` count cases."""

    worse: int
    unchanged: int
    sets_differ: bool
    notes: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    changes: tuple[CaseChange, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SweepCell:
    """One case of a sweep. `call` is the tool that failed, or "" for the model. Advice has no result."""

    suite: str
    id: str
    call: str
    fault: str
    status: Status | Literal["advice"]


@dataclass(frozen=True, kw_only=True)
class Report:
    """`reasons` says in sentences why the verdict is what it is. `min_pass_rates` is by suite name."""

    __pydantic_config__ = {"allow_inf_nan": False}  # noqa: RUF012 (annotated, it would be stored)

    verdict: Verdict
    reasons: tuple[str, ...] = ()
    variant: str | None = None
    guard: Literal["kernel", "proxy", "none"] = "none"
    pass_rate: float | None = None
    min_pass_rates: dict[str, float]
    seconds: float = 0.0
    errors: tuple[InputError, ...] = ()
    notes: tuple[str, ...] = ()
    shard: Shard | None = None
    baseline: RunComparison | None = None
    sweep: tuple[SweepCell, ...] = ()
    results: tuple[Result, ...] = ()
