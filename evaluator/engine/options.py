"""The options of a run, as plain data."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from evaluator.engine.interrupts import Interrupt
from evaluator.provider.modes import ModelOption
from evaluator.results.folder import OutputFolder
from evaluator.results.model import Result
from evaluator.results.report import Shard, SuiteWarning
from evaluator.suite.model import Suite
from evaluator.trace import GuardLevel

OnResult = Callable[[Result], None]
Progress = Callable[[int | None], AbstractContextManager[OnResult]]
"""Takes the number of cases, if it is known, and gives the function to call with each result."""


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to run cases, and where their traces go.

    `flags` are what a command to rerun one case repeats. `warnings` were found as the suites loaded.
    """

    folder: OutputFolder
    jobs: int | None = None
    port: int | None = None
    variant: str | None = None
    model: ModelOption = "offline"
    trials: int | None = None
    max_cost: float | None = None
    min_pass_rate: float | None = None
    strict: bool = False
    warnings: tuple[SuiteWarning, ...] = ()
    guard: GuardLevel = "none"
    shard: Shard | None = None
    flags: tuple[str, ...] = ()
    interrupt: Interrupt = field(default_factory=Interrupt)

    def strict_suites(self, suites: Iterable[Suite]) -> set[str]:
        """Name the suites whose warnings fail the run."""
        return {suite.name for suite in suites if self.strict or suite.config.gate.strict}


def as_flags(**options: object) -> tuple[str, ...]:
    """Return the options that aren't None or False as words of a command line."""
    words: list[str] = []
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words += [flag, str(value)]
    return tuple(words)
