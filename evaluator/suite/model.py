"""A loaded suite and its cases: what everything downstream reads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from evaluator._util.json import brief
from evaluator.errors import Source
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.config.case import CaseConfig, Turn
from evaluator.suite.config.expected import Expected
from evaluator.suite.config.suite import Price, SuiteConfig
from evaluator.suite.config.tool import Tool
from evaluator.suite.merge import merge_state
from evaluator.trace.messages import Usage

# A loaded suite and its cases: what everything downstream reads.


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


# What tokens cost, by a suite's `live.prices`.


_DATE = re.compile(r"[-@]20[0-9]{2}(-?)[01][0-9]\1[0-3][0-9]$")
NO_USAGE_HINT = "Use an upstream that reports its usage, or remove the limit"


def price_of(prices: Mapping[str, Price], model: str) -> Price | None:
    """By the name, or else the name less a closing date. No other prefix: gpt-x says nothing of gpt-x-pro."""
    return prices.get(model) or prices.get(_DATE.sub("", model))


def is_free(price: Price) -> bool:
    return not (price.input or price.output or price.cached)


def cost_of(price: Price, usage: Usage) -> Decimal:
    """In decimals, so that a sum which meets its limit on paper meets it here."""
    cached = min(usage.cached, usage.input)
    parts = (
        (usage.input - cached, price.input),
        (cached, price.input if price.cached is None else price.cached),
        (usage.output, price.output),
    )
    return sum((tokens * Decimal(str(rate)) for tokens, rate in parts), Decimal(0)) / 1_000_000


def money(amount: float | Decimal) -> str:
    """In the prices' own currency, which we don't know. A small amount never reads as zero."""
    return f"{amount:,.2f}" if amount >= 10 else f"{Decimal(f'{float(amount):.4g}'):f}"


def needs_price(limit: str, model: str) -> str:
    return f"{limit} needs a price for the model {brief(model)}: add it to live.prices"
