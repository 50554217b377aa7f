"""The options of a run, as plain data."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from evaluator.engine.interrupts import Interrupt
from evaluator.provider.modes import ModelOption
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Result
from evaluator.results.report import Shard, SuiteWarning
from evaluator.results.wiring import Selection
from evaluator.suite.model import Suite
from evaluator.trace import GuardLevel

if TYPE_CHECKING:
    from evaluator.engine.trials import Workers

OnResult = Callable[[Result], None]
Progress = Callable[[int | None], AbstractContextManager[OnResult]]
"""Takes the number of cases, if it is known, and gives the function to call with each result."""


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to run cases, and where their traces go.

    `flags` are what a command to rerun one case repeats. A `strict` of None leaves it to each suite.
    `suites` are all that were loaded, even those with no case to run, and `warnings` were found in them.
    `workers` are kept from run to run: see `keep_warm`.
    """

    folder: OutputFolder
    jobs: int | None = None
    port: int | None = None
    variant: str | None = None
    model: ModelOption = "offline"
    trials: int | None = None
    max_cost: float | None = None
    min_pass_rate: float | None = None
    strict: bool | None = None
    suites: tuple[Suite, ...] = ()
    warnings: tuple[SuiteWarning, ...] = ()
    guard: GuardLevel = "none"
    selection: Selection = "generated"
    shard: Shard | None = None
    flags: tuple[str, ...] = ()
    interrupt: Interrupt = field(default_factory=Interrupt)
    workers: "Workers | None" = None

    def strict_suites(self, suites: Iterable[Suite]) -> set[str]:
        """Name the suites whose warnings fail the run."""
        return {suite.name for suite in (*suites, *self.suites) if suite.config.gate.is_strict(self.strict)}


def as_flags(**options: object) -> tuple[str, ...]:
    """Return the options that aren't None as words of a command line."""
    words: list[str] = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            words += [f"--{flag}", str(value)]
    return tuple(words)
