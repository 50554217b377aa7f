"""Counts a real model's tokens and cost, against a case's limits and --max-cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from evaluator.suite.matchers import as_number, is_operator
from evaluator.suite.model import NO_USAGE_HINT, Case, cost_of, is_free, money, needs_price, price_of
from evaluator.trace import ModelAnswer, ModelRequest, Problem, Recorder

# What a whole run has spent, against --max-cost.


_UNKNOWN = b"?"


class CostBudget:
    """Workers share a file and only append to it, so one that is killed leaves no lock held."""

    def __init__(self, file: Path, limit: float) -> None:
        self._file = file
        self._limit = Decimal(str(limit))
        self._spent = Decimal(0)
        self._lost_count = False
        self._read = 0
        file.touch()

    def pay(self, amount: Decimal | None) -> None:
        """None is an amount that can't be known."""
        with self._file.open("ab") as file:
            file.write((_UNKNOWN if amount is None else str(amount).encode()) + b"\n")

    def exhausted_reason(self) -> str | None:
        """None while a request may still go upstream."""
        with self._file.open("rb") as file:
            file.seek(self._read)
            *lines, _unfinished = file.read().split(b"\n")
        self._read += sum(len(line) + 1 for line in lines)
        self._lost_count |= _UNKNOWN in lines
        self._spent += sum(Decimal(line.decode()) for line in lines if line != _UNKNOWN)
        if self._lost_count:
            return f"--max-cost can't be enforced, since an upstream gave no token counts. {NO_USAGE_HINT}"
        if self._spent >= self._limit:
            return (
                f"the run has spent {money(self._spent)}, and --max-cost is {money(self._limit)}. "
                "Raise it, or run fewer cases or trials"
            )
        return None


# Counts a real model's tokens as they come, to stop a case before it spends more than it may.


def _ceiling(limit: Any) -> Decimal | None:
    bounds = [limit.get(name) for name in ("$lt", "$lte")] if is_operator(limit) else [limit]
    numbers = (as_number(bound) for bound in bounds if bound is not None)
    return min((Decimal(str(number)) for number in numbers if number is not None), default=None)


class UsageMeter:
    """`budget` is None without --max-cost, and in a replay. Sums are by turn, and the case's under None."""

    def __init__(self, case: Case, recorder: Recorder, budget: CostBudget | None) -> None:
        self._case = case
        self._recorder = recorder
        self._budget = budget
        self._prices = case.suite.config.live.prices
        self._tokens: Counter[int | None] = Counter()
        self._costs: dict[int | None, Decimal] = defaultdict(Decimal)
        recorder.on_answer = self._count

    def _count(self, answer: ModelAnswer) -> None:
        request = self._recorder.events[answer.request - 1]
        price = price_of(self._prices, request.model) if isinstance(request, ModelRequest) else None
        tokens = answer.usage.input + answer.usage.output
        cost = cost_of(price, answer.usage) if price else Decimal(0)
        for turn in (None, answer.turn):
            self._tokens[turn] += tokens
            self._costs[turn] += cost
        if self._budget and price and not is_free(price) and answer.status == 200:
            self._budget.pay(cost if tokens or answer.fault else None)

    def objection(self, model: str) -> Problem | None:
        """Why a request for this model must not be sent."""
        return next(self._objections(model), None)

    def _objections(self, model: str) -> Iterator[Problem]:
        unpriced = price_of(self._prices, model) is None
        for turn, expected in self._case.expectations:
            for key, used in (("max_tokens", self._tokens[turn]), ("max_cost", self._costs[turn])):
                if turn not in (None, self._recorder.turn) or (limit := getattr(expected, key)) is None:
                    continue
                file, line = expected.at(key)
                if key == "max_cost" and unpriced:
                    message = needs_price(key, model)
                    yield Problem(check="evaluation_error", message=message, file=file, line=line)
                if (ceiling := _ceiling(limit)) is not None and used > ceiling:
                    message = f"the agent was cut off, since it asked the model for more when over {key}"
                    yield Problem(check="budget", message=message, file=file, line=line)
        if self._budget and unpriced:
            yield Problem(check="evaluation_error", message=needs_price("--max-cost", model))
        if self._budget and (why := self._budget.exhausted_reason()):
            yield Problem(check="evaluation_error", message=f"the case was cut off: {why}")
