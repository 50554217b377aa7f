"""What tokens cost, by a suite's `live.prices`."""

import re
from collections.abc import Mapping
from decimal import Decimal

from evaluator.conversation import Usage
from evaluator.jsontext import brief
from evaluator.suite.keys.suite import Price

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
