"""Ctrl-C and a cancelled job, as something to wait on."""

import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from evaluator._util.processes import STOP_SIGNALS

INTERRUPTED = "the run was interrupted before this case ended"


@dataclass
class _Watch:
    reader: socket.socket | None = None
    heard: bool = False
    raises: bool = False

    def hear(self, *_: object) -> None:
        self.heard = True
        if self.raises:
            self.raises = False
            raise KeyboardInterrupt


_watch = _Watch()


def was_interrupted() -> bool:
    return _watch.heard


class Interrupt:
    """Tells a run to stop early."""

    def is_set(self) -> bool:
        return _watch.heard


@contextmanager
def interrupts() -> Iterator[socket.socket]:
    """A socket that becomes readable on one. Inner blocks share it, so none is lost between them."""
    _watch.raises = False
    if _watch.reader:
        yield _watch.reader
        return
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        previous = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
        handlers = [signal.signal(number, _watch.hear) for number in STOP_SIGNALS]
        _watch.reader = reader
        try:
            yield reader
        finally:
            signal.set_wakeup_fd(previous)
            for number, handler in zip(STOP_SIGNALS, handlers, strict=True):
                signal.signal(number, handler)
            _watch.reader, _watch.heard = None, False


@contextmanager
def raise_on_interrupt() -> Iterator[None]:
    """An interrupt raises KeyboardInterrupt, until an inner `interrupts` block starts to gather results."""
    _watch.raises = True
    try:
        if _watch.heard:
            raise KeyboardInterrupt
        yield
    finally:
        _watch.raises = False
