"""The result of one case."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from evaluator.checks.model import Finding
from evaluator.trace import ModelMode

# The outcome of a run: what report.json holds, and what every other report is made from.


Status = Literal["passed", "failed", "unsafe", "error", "skipped"]
BackendUse = Literal["reached", "missed", "unused"]
ConsentMark = tuple[int, Literal["given", "missing", "unknown"]]
FactMark = tuple[int, int, int, bool]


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


# Counting results, and saying the numbers.


STATUSES: tuple[Status, ...] = get_args(Status)


def count_statuses(results: Iterable[Result]) -> dict[str, int]:
    """`total`, and then every status."""
    counted = Counter(result.status for result in results)
    return {"total": counted.total(), **{status: counted[status] for status in STATUSES}}


def percent(rate: float, minimum: float = 1) -> str:
    """To the nearest, but never up to `minimum` or to a round figure, which may be a threshold."""
    exact = round(rate * 10_000, 6)
    nearest = round(exact)
    flatters = nearest % 10 == 0 or exact < round(minimum * 10_000, 6) <= nearest
    return f"{(int(exact) if flatters else nearest) / 100:g}%"
