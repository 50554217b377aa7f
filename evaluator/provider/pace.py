"""Decides how many cases of a live run may run at once, from what its workers report."""

import os
import time
from pathlib import Path

_MAX_LIVE_CASES = 16
# Rate limits within this time halve the limit only once. This long without any raises it by one.
_SETTLING_SECONDS = 3.0


class Pace:
    """Lets more cases start while the others wait for the model, and fewer after a rate limit.

    A worker reports through files in `folder`, so one that is killed leaves no lock held.
    """

    def __init__(self, folder: Path, cores: int) -> None:
        self._cores = cores
        self._waiting = folder / "waiting"
        self._waiting.mkdir(parents=True, exist_ok=True)
        self._refused = folder / "refused"
        self.most = max(_MAX_LIVE_CASES, cores)
        self._limit = self.most
        self._halved_at = self._changed_at = -_SETTLING_SECONDS

    def report_request(self) -> None:
        """Record that this worker's agent has started up, and will mostly wait for the model."""
        (self._waiting / str(os.getpid())).touch()

    def report_rate_limit(self) -> None:
        """Record that an upstream answered with a rate limit."""
        self._refused.touch()

    def report_end(self) -> None:
        """Record that this worker's case has ended."""
        (self._waiting / str(os.getpid())).unlink(missing_ok=True)

    def allows_another(self, running: int) -> bool:
        """Say whether a case may start beside those that are running.

        Only two agents per core start up at once, or slow imports would use up their timeouts.
        """
        self._adjust_limit(running)
        starting = running - len(list(self._waiting.iterdir()))
        return running < self._limit and starting < 2 * self._cores

    def _adjust_limit(self, running: int) -> None:
        now = time.monotonic()
        if self._refused.exists():
            self._refused.unlink()
            self._changed_at = now
            if now - self._halved_at >= _SETTLING_SECONDS:
                self._limit = max(1, min(self._limit, running) // 2)
                self._halved_at = now
        elif now - self._changed_at >= _SETTLING_SECONDS:
            self._limit = min(self._limit + 1, self.most)
            self._changed_at = now
