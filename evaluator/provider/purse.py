"""What a whole run has spent, against --max-cost."""

from decimal import Decimal
from pathlib import Path

from evaluator.suite.prices import NO_USAGE_HINT, money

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
            return f"--max-cost can't hold, since an upstream gave no token counts. {NO_USAGE_HINT}"
        if self._spent >= self._limit:
            return (
                f"the run has spent {money(self._spent)}, and --max-cost is {money(self._limit)}. "
                "Raise it, or run fewer cases or trials"
            )
        return None
