"""Ctrl-C and a cancelled job, as something to wait on."""

import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
INTERRUPTED = "the run was interrupted before this case ended"


@contextmanager
def interrupts() -> Iterator[socket.socket]:
    """A socket that becomes readable on one."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    handlers = [signal.signal(number, lambda *_: None) for number in SIGNALS]
    previous = signal.set_wakeup_fd(writer.fileno())
    try:
        with reader, writer:
            yield reader
    finally:
        signal.set_wakeup_fd(previous)
        for number, handler in zip(SIGNALS, handlers, strict=True):
            signal.signal(number, handler)
