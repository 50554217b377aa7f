"""A loaded suite and its cases: what everything downstream reads."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evaluator.suite.keys.agent import AgentConfig
from evaluator.suite.keys.case import CaseConfig, Turn
from evaluator.suite.keys.expected import Expected
from evaluator.suite.keys.suite import SuiteConfig
from evaluator.suite.keys.tool import Tool
from evaluator.suite.merging import merge_state
from evaluator.suite.source import Source


@dataclass(frozen=True, kw_only=True, eq=False)
class Suite:
    """`agent` has the variant and `--agent` laid over it. `state` is shared, so nothing may change it.

    `defaults` and `document` are as they were written; `keys` is the validated form.
    """

    name: str
    folder: Path
    config: SuiteConfig
    agent: AgentConfig | None = None
    state: dict[str, Any] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    document: dict[str, Any] = field(default_factory=dict)

    @property
    def tools(self) -> dict[str, Tool]:
        return self.config.tools


@dataclass(frozen=True, kw_only=True, eq=False)
class Case:
    """`keys` has the suite's defaults under it, and `document` hasn't. A lone `input` is one turn.

    `reference` is the FILE#ID of the recorded conversation that it was made for, if no file holds the case.
    """

    id: str
    title: str
    source: Source
    suite: Suite
    config: CaseConfig
    turns: tuple[Turn, ...]
    document: dict[str, Any] = field(default_factory=dict)
    reference: str | None = None

    def initial_state(self) -> dict[str, Any]:
        """Shares what it can with the suite's state, so nothing may change it in place."""
        state: dict[str, Any] = merge_state(self.suite.state, self.config.precondition)
        return state

    def offers(self, tool: str) -> bool:
        return tool in (self.suite.tools if self.config.tools is None else self.config.tools)

    @property
    def expectations(self) -> list[tuple[int | None, Expected]]:
        """Each turn's, by its number from 1, and then the case's own under None."""
        return [*((n, turn.expected) for n, turn in enumerate(self.turns, 1)), (None, self.config.expected)]
