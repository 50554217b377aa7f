"""Stops users' code that never ends: a handler, an expression or a regular expression."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Self

_TICK_SECONDS = 0.1


class TimeLimitExceeded(BaseException):
    """Raised inside a block that ran out of time.

    It is not an Exception, so that a handler's own `except Exception` doesn't swallow it.
    """


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise TimeLimitExceeded inside the block when its time is up.

    The block must not await or nest. Outside the main thread there is no limit.
    """
    if not _is_main_thread():
        yield
        return
    _install_alarm_handler()
    # Zero would switch the timer off. It repeats, in case the code swallows the first exception.
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.001), _TICK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


class ProcessorTimeLimit:
    """Gives each of many steps the same processor time. Use it with `with`, and `run` each step inside.

    The steps share one timer, since setting it takes longer than most of them do.
    Outside the main thread there is no limit.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._is_running = False
        self._first_tick: float | None = None

    def __enter__(self) -> Self:
        if _is_main_thread():
            signal.signal(signal.SIGVTALRM, self._tick)
            interval = min(self._seconds, _TICK_SECONDS)
            signal.setitimer(signal.ITIMER_VIRTUAL, interval, interval)
        return self

    def __exit__(self, *_: object) -> None:
        if _is_main_thread():
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def run(self, step: Callable[[], None]) -> None:
        """Call a step. Raises TimeLimitExceeded inside it when its time is up."""
        self._first_tick = None
        try:
            self._is_running = True
            step()
        finally:
            self._is_running = False

    def _tick(self, *_: object) -> None:
        if self._first_tick is None:
            self._first_tick = time.process_time()
        elif self._is_running and time.process_time() - self._first_tick >= self._seconds:
            raise TimeLimitExceeded


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _interrupt(*_: object) -> None:
    raise TimeLimitExceeded


@cache
def _install_alarm_handler() -> None:
    """Install the handler, once for the process."""
    signal.signal(signal.SIGALRM, _interrupt)
