"""Stops users' code that never ends: a handler, an expression or a regular expression."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache


class TimeLimitExceeded(BaseException):
    """Not an Exception, so that a handler's own `except Exception` doesn't swallow it."""


def _interrupt(*_: object) -> None:
    raise TimeLimitExceeded


@cache
def _take_over(alarm: signal.Signals) -> None:
    signal.signal(alarm, _interrupt)


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """Raises TimeLimitExceeded inside the block, which must not await or nest. Main thread only."""
    return _limit(seconds, signal.ITIMER_REAL, signal.SIGALRM)


def processor_time_limit(seconds: float) -> AbstractContextManager[None]:
    """Limits a block as `time_limit` does, but counts only the time in which this process computes."""
    return _limit(seconds, signal.ITIMER_VIRTUAL, signal.SIGVTALRM)


@contextmanager
def _limit(seconds: float, timer: int, alarm: signal.Signals) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    _take_over(alarm)
    signal.setitimer(timer, max(seconds, 0.001), 0.1)
    try:
        yield
    finally:
        signal.setitimer(timer, 0)
