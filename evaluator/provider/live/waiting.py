"""The time that a case spends waiting for an upstream to take a request, which isn't the agent's."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

MAX_WAIT_SECONDS = 300


class BackoffClock:
    """Waits that overlap count once."""

    def __init__(self) -> None:
        self._total = 0.0
        self._waiters = 0
        self._counted_until = 0.0

    @property
    def seconds(self) -> float:
        return self._total + (time.monotonic() - self._counted_until if self._waiters else 0)

    @contextmanager
    def since(self, started: float) -> Iterator[None]:
        """Counts from `started`, when the try that failed was made, to the end of the block."""
        if not self._waiters:
            self._counted_until = max(started, self._counted_until)
        self._waiters += 1
        try:
            yield
        finally:
            self._total, self._counted_until = self.seconds, time.monotonic()
            self._waiters -= 1
