"""Stops users' code that never ends: a handler, an expression or a regular expression."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache


class TimeLimitExceeded(BaseException):
    """Raised inside a block that ran out of time.

    It is not an Exception, so that a handler's own `except Exception` doesn't swallow it.
    """


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """Raise TimeLimitExceeded inside the block when its time is up.

    The block must not await or nest. Outside the main thread there is no limit.
    """
    return _limit(seconds, signal.ITIMER_REAL, signal.SIGALRM)


def processor_time_limit(seconds: float) -> AbstractContextManager[None]:
    """Limit a block as `time_limit` does, but count only the time in which this process computes."""
    return _limit(seconds, signal.ITIMER_VIRTUAL, signal.SIGVTALRM)


@contextmanager
def _limit(seconds: float, timer: int, alarm: signal.Signals) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    _install_handler(alarm)
    # Zero would switch the timer off. It repeats, in case the code swallows the first exception.
    signal.setitimer(timer, max(seconds, 0.001), 0.1)
    try:
        yield
    finally:
        signal.setitimer(timer, 0)


def _interrupt(*_: object) -> None:
    raise TimeLimitExceeded


@cache
def _install_handler(alarm: signal.Signals) -> None:
    """Install the signal's handler, once for the process."""
    signal.signal(alarm, _interrupt)
