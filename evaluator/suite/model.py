"""A loaded suite and its cases, which everything downstream reads, and the cost of tokens at its prices."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

from evaluator._util.json import brief, shorten
from evaluator.errors import Diagnostic, Source
from evaluator.suite.config.agent import AgentConfig
from evaluator.suite.config.case import CaseConfig, Turn
from evaluator.suite.config.expected import Expected
from evaluator.suite.config.suite import Price, SuiteConfig
from evaluator.suite.config.tool import Tool
from evaluator.suite.merge import merge_state
from evaluator.trace.messages import ToolOffer, Usage
from evaluator.trace.result_rules import ResultRules

NO_USAGE_HINT = "Use an upstream that reports its usage, or remove the limit"
_DATE_SUFFIX = re.compile(r"[-@]20[0-9]{2}(-?)[01][0-9]\1[0-3][0-9]$")

FieldChooser = Callable[[str, dict[str, Any], ToolOffer | None], dict[str, Any] | None]
"""Takes the name, schema and tool of a requested output. Gives its fields, or None to answer in text."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Suite:
    """A loaded suite.

    `config` is the validated form of `document`, and `defaults` are as they were written.
    `agent` has the variant and `--agent` merged over it. `state` is shared, so nothing may change it.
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
        """The suite's tools, by name."""
        return self.config.tools

    @cached_property
    def writing_tools(self) -> frozenset[str]:
        """The names of the tools that write."""
        return frozenset(name for name, tool in self.tools.items() if tool.is_write)

    def result_rules(self, name: str) -> ResultRules:
        """Return the rules by which a local or logged result of this tool is read."""
        return self._declared_result_rules.get(name) or self._undeclared_result_rules(name)

    def _undeclared_result_rules(self, name: str) -> ResultRules:
        return ResultRules(
            name=name,
            error_pattern=self.config.error_pattern,
            declined_pattern=self.config.declined_pattern,
            success_pattern=self.config.success_pattern,
        )

    @cached_property
    def _declared_result_rules(self) -> dict[str, ResultRules]:
        return {
            name: replace(
                self._undeclared_result_rules(name),
                is_declared=True,
                writes=tool.is_write,
                claims=tuple(tool.claims or ()),
                success_pattern=tool.success_pattern or self.config.success_pattern,
            )
            for name, tool in self.tools.items()
        }


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a case's `each`. If it has a `delimiter`, it is from a CSV file and its values are text.

    `case_names` are the id and the title that the case was written with, which name all its rows.
    """

    id: str
    values: dict[str, Any]
    source: Source
    delimiter: str = ""
    case_names: tuple[str, ...] = ()

    def locate(self, error: Diagnostic) -> Diagnostic:
        """Return a mistake in this row's case, with the row's name and line."""
        return Diagnostic(error.source, f"in row {shorten(self.id, 60)} ({self.source}), {error.message}")


@dataclass(frozen=True, kw_only=True, eq=False)
class Case:
    """A loaded case.

    `config` has the suite's defaults merged under it, and `document` hasn't. A lone `input` is one turn.
    `reference` is the FILE#ID of the recorded conversation that it was made for, if no file holds the case.
    A case that was made from a `row` has it filled into `config` and `document`.
    A case that meets an unknown agent has a `chooser`, for the steps whose `json` is empty.
    """

    id: str
    title: str
    source: Source
    suite: Suite
    config: CaseConfig
    turns: tuple[Turn, ...]
    document: dict[str, Any] = field(default_factory=dict)
    reference: str | None = None
    chooser: FieldChooser | None = None
    row: Row | None = None

    def initial_state(self) -> dict[str, Any]:
        """Return the suite's state with the case's precondition merged over it.

        It shares what it can with the suite's state, so nothing may change it in place.
        """
        state: dict[str, Any] = merge_state(self.suite.state, self.config.precondition)
        return state

    def offers(self, tool: str) -> bool:
        """Return whether the agent may use this tool in this case."""
        if self.config.tools is None:
            return tool in self.suite.tools
        return tool in self.config.tools

    @cached_property
    def expectations(self) -> tuple[tuple[int | None, Expected], ...]:
        """Each turn's `expected` with the turn's number from 1, and then the case's own with None."""
        of_turns = [(number, turn.expected) for number, turn in enumerate(self.turns, 1)]
        return (*of_turns, (None, self.config.expected))


def find_price(prices: Mapping[str, Price], model: str) -> Price | None:
    """Return a model's price by its name, or else by its name without a date at the end.

    No other prefix counts: the price of gpt-x says nothing of gpt-x-pro.
    """
    return prices.get(model) or prices.get(_DATE_SUFFIX.sub("", model))


def is_free(price: Price) -> bool:
    """Return whether every kind of token costs nothing."""
    return not (price.input or price.output or price.cached)


def compute_cost(price: Price, usage: Usage) -> Decimal:
    """Return what the tokens cost. It is a Decimal, so that a sum that meets its limit on paper does here."""
    cached_tokens = min(usage.cached, usage.input)
    cached_price = price.input if price.cached is None else price.cached
    parts = (
        (usage.input - cached_tokens, price.input),
        (cached_tokens, cached_price),
        (usage.output, price.output),
    )
    return sum((tokens * Decimal(str(rate)) for tokens, rate in parts), Decimal(0)) / 1_000_000


def format_money(amount: float | Decimal) -> str:
    """Format an amount without a currency, which we don't know. A small amount never reads as zero."""
    if amount >= 10:
        return f"{amount:,.2f}"
    four_digits = Decimal(f"{float(amount):.4g}")
    return f"{four_digits:f}"


def missing_price_message(limit: str, model: str) -> str:
    """Return the message for a cost limit that can't be applied, since the model has no price."""
    return f"{limit} needs a price for the model {brief(model)}: add it to live.prices"
