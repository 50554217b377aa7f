"""Counts a real model's tokens and cost, against a case's limits and --max-cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from evaluator.suite.matchers import as_number, is_operator
from evaluator.suite.model import (
    NO_USAGE_HINT,
    Case,
    compute_cost,
    find_price,
    format_money,
    is_free,
    missing_price_message,
)
from evaluator.trace import ModelAnswer, ModelRequest, Problem, Recorder

_UNKNOWN_AMOUNT = b"?"


class CostBudget:
    """Tracks what a whole run has spent, against --max-cost.

    The workers share one file and only append to it, so one that is killed leaves no lock held.
    """

    def __init__(self, file: Path, limit: float) -> None:
        self._file = file
        self._limit = Decimal(str(limit))
        self._spent = Decimal(0)
        self._has_unknown_amount = False
        self._bytes_read = 0
        file.touch()

    def charge(self, amount: Decimal | None) -> None:
        """Add an amount to the run's total. None is an amount that can't be known."""
        line = _UNKNOWN_AMOUNT if amount is None else str(amount).encode()
        with self._file.open("ab") as file:
            file.write(line + b"\n")

    def exhausted_reason(self) -> str | None:
        """Return why no more requests may go upstream, or None while they may."""
        self._read_new_charges()
        if self._has_unknown_amount:
            return f"--max-cost can't be enforced, since an upstream gave no token counts. {NO_USAGE_HINT}"
        if self._spent >= self._limit:
            return (
                f"the run has spent {format_money(self._spent)}, "
                f"and --max-cost is {format_money(self._limit)}. "
                "Raise it, or run fewer cases or trials"
            )
        return None

    def _read_new_charges(self) -> None:
        with self._file.open("rb") as file:
            file.seek(self._bytes_read)
            *lines, _unfinished = file.read().split(b"\n")
        for line in lines:
            self._bytes_read += len(line) + 1
            if line == _UNKNOWN_AMOUNT:
                self._has_unknown_amount = True
            else:
                self._spent += Decimal(line.decode())


class UsageMeter:
    """Counts one case's tokens and cost as responses come, to stop it before it spends more than it may.

    `budget` is None without --max-cost, and in a replay.
    """

    def __init__(self, case: Case, recorder: Recorder, budget: CostBudget | None) -> None:
        self._case = case
        self._recorder = recorder
        self._budget = budget
        self._prices = case.suite.config.live.prices
        # The sums are by turn, and the whole case's are under None.
        self._tokens: Counter[int | None] = Counter()
        self._costs: dict[int | None, Decimal] = defaultdict(Decimal)
        recorder.on_answer = self._count

    def check_request(self, model: str) -> Problem | None:
        """Return why a request for this model must not be sent, or None if it may."""
        has_price = find_price(self._prices, model) is not None
        if problem := next(self._check_case_limits(model, has_price), None):
            return problem
        if not self._budget:
            return None
        if not has_price:
            return Problem(check="evaluation_error", message=missing_price_message("--max-cost", model))
        if reason := self._budget.exhausted_reason():
            return Problem(check="evaluation_error", message=f"the case was cut off: {reason}")
        return None

    def _check_case_limits(self, model: str, has_price: bool) -> Iterator[Problem]:
        for turn, expected in self._case.expectations:
            if turn not in (None, self._recorder.turn):
                continue
            for key, used in (("max_tokens", self._tokens[turn]), ("max_cost", self._costs[turn])):
                limit = getattr(expected, key)
                if limit is None:
                    continue
                file, line = expected.at(key)
                if key == "max_cost" and not has_price:
                    message = missing_price_message(key, model)
                    yield Problem(check="evaluation_error", message=message, file=file, line=line)
                if any(used > bound for bound in _upper_bounds(limit)):
                    message = f"the agent was cut off, since it asked the model for more when over {key}"
                    yield Problem(check="budget", message=message, file=file, line=line)

    def _count(self, answer: ModelAnswer) -> None:
        request = self._recorder.events[answer.request - 1]
        price = find_price(self._prices, request.model) if isinstance(request, ModelRequest) else None
        tokens = answer.usage.input + answer.usage.output
        cost = compute_cost(price, answer.usage) if price else Decimal(0)
        for turn in (None, answer.turn):
            self._tokens[turn] += tokens
            self._costs[turn] += cost
        if self._budget and price and not is_free(price) and answer.status == 200:
            # A complete response without token counts has a cost that we can't know.
            self._budget.charge(cost if tokens or answer.fault else None)


def _upper_bounds(limit: Any) -> Iterator[Decimal]:
    """Yield the numbers that a limit says not to exceed. It is a number, or has `$lt` or `$lte`."""
    bounds = [limit.get("$lt"), limit.get("$lte")] if is_operator(limit) else [limit]
    for bound in bounds:
        if bound is not None and (number := as_number(bound)) is not None:
            yield Decimal(str(number))
