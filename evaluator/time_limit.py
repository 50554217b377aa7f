"""Stops users' code that never ends: a handler, an expression or a regular expression."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


class Overdue(BaseException):
    """Not an Exception, so that a handler's own `except Exception` doesn't swallow it."""


def _interrupt(*_: object) -> None:
    raise Overdue


@cache
def _take_over_the_alarm() -> None:
    signal.signal(signal.SIGALRM, _interrupt)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises Overdue inside the block, which must not await or nest. Works on the main thread only."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    _take_over_the_alarm()
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.001), 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
