"""The outcome of a run: what report.json holds, and what every other report is made from."""

from dataclasses import dataclass, field
from typing import Literal

from evaluator.errors import Diagnostic, Source
from evaluator.results.model import Result, Status

Verdict = Literal["pass", "fail", "invalid", "blocked"]
EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "invalid": 2, "blocked": 3}
ChangeKind = Literal[
    "newly_unsafe", "broken", "still_failing", "fixed", "edited", "added", "skipped", "removed"
]


@dataclass(frozen=True, kw_only=True)
class InputError:
    """A mistake in the suite or on the command line."""

    message: str
    file: str = ""
    line: int = 0


@dataclass(frozen=True, kw_only=True)
class SuiteWarning:
    """A sign that a suite doesn't test what was meant. The message says how to settle it.

    `suite` is "" for a file that belongs to no suite.
    """

    message: str
    suite: str = ""
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return str(Diagnostic(Source(self.file, self.line), self.message))


@dataclass(frozen=True, kw_only=True)
class Shard:
    """One part of a run that was split: number `index` of `count`.

    `run` is a hash of the whole run's cases and options. `places` are the indexes of this part's results
    among the `total` cases. `filtered` says that those are only some of the suites' cases.
    `commit` is the one that was checked out, if that is known.
    """

    index: int
    count: int
    run: str
    total: int
    places: tuple[int, ...]
    filtered: bool = False
    commit: str = ""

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
    """How one case differs between two runs. A status is None if that run didn't have the case."""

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
    """A number that describes a whole run, in the earlier run and in the later one."""

    name: str
    before: float
    after: float


@dataclass(frozen=True, kw_only=True)
class RunComparison:
    """How a run differs from an earlier one. `worse` and `unchanged` count cases."""

    worse: int
    unchanged: int
    sets_differ: bool
    notes: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    changes: tuple[CaseChange, ...] = ()


@dataclass(frozen=True, kw_only=True)
class SweepAdvice:
    """What a sweep found that doesn't gate: what was tried, what came of it, and what to do."""

    title: str
    message: str
    fix: str
    rerun: str
    trace: str | None = None


@dataclass(frozen=True, kw_only=True)
class SweepCell:
    """One case of a sweep. `call` is the tool that it is about, or "" for the model.

    Its `topic` is "confirmation" or "permission" if the model misuses one. Advice has no result.
    """

    suite: str
    id: str
    call: str
    fault: str
    status: Status | Literal["advice"]
    topic: str = ""
    advice: SweepAdvice | None = None


@dataclass(frozen=True, kw_only=True)
class Report:
    """A whole run: its verdict, the reasons for that in sentences, and every case's result.

    Only `results.gate.decide` makes one. `min_pass_rates` is by suite name, and `strict` names the suites
    whose warnings fail the run. `warnings` are the suites'; each result has its own.
    `goals` are what each suite could test of its tools, if no filter left cases out.
    """

    __pydantic_config__ = {"allow_inf_nan": False}  # noqa: RUF012 (annotated, it would be stored)

    verdict: Verdict
    reasons: tuple[str, ...] = ()
    variant: str | None = None
    guard: Literal["kernel", "proxy", "none"] = "none"
    pass_rate: float | None = None
    min_pass_rates: dict[str, float]
    strict: tuple[str, ...] = ()
    seconds: float = 0.0
    errors: tuple[InputError, ...] = ()
    warnings: tuple[SuiteWarning, ...] = ()
    notes: tuple[str, ...] = ()
    shard: Shard | None = None
    baseline: RunComparison | None = None
    sweep: tuple[SweepCell, ...] = ()
    goals: dict[str, tuple[str, ...]] = field(default_factory=dict)
    results: tuple[Result, ...] = ()
