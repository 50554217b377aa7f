"""A new interpreter for the engine, which works there for a caller whose process it must not change.

The engine forks, adopts orphans, imports tool handlers and hides API keys. This module is on both sides of
the connection, so it imports nothing slow.
"""

import gc
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from typing import Any

from evaluator.engine.interrupts import Interrupt
from evaluator.errors import InvalidInput

# It gets the caller's sys.path, so that both import the same code.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from evaluator.engine.child import _main; _main(sys.argv[1], int(sys.argv[2]))"
)


class ChildEnded(RuntimeError):
    """Raised if the child crashed or was killed."""


class Child:
    """The caller's side. `function`, as "module:name", is called in the child with a Caller."""

    def __init__(self, function: str) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, function, str(theirs.fileno()), *sys.path],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is the caller's to handle.
            )

    def send(self, message: object) -> None:
        """Send a message. None asks the child to stop."""
        with suppress(OSError):  # It has ended, which `receive` reports.
            self._connection.send(message)

    def has_message(self, seconds: float) -> bool:
        """Wait up to `seconds` for something to receive."""
        return self._connection.poll(seconds)

    def receive(self) -> Any:
        """Return the child's next message. Raises InvalidInput if its function did."""
        try:
            message = self._connection.recv()
        except (EOFError, ConnectionError):
            raise ChildEnded("agent-eval's process ended without a report. See its stderr.") from None
        if isinstance(message, InvalidInput):
            raise message
        return message

    def close(self) -> None:
        """Stop the child, and wait until it has ended all that it started."""
        self.send(None)  # Closing isn't enough, since a fork of the caller may hold the connection too.
        self._connection.close()
        self._process.wait()


class Caller(Interrupt):
    """The child's side. As an interrupt, it is set while a message waits, or once the caller has gone."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def is_set(self) -> bool:
        return self._connection.poll()

    def send(self, message: object) -> None:
        """Send a message, unless the caller has gone."""
        with suppress(ConnectionError):
            self._connection.send(message)

    def receive(self) -> Any:
        """Return the caller's next message, or None if it has gone."""
        try:
            return self._connection.recv()
        except (EOFError, ConnectionError):
            return None


def _main(function: str, descriptor: int) -> None:
    gc.set_threshold(300_000, 10, 10)  # As on the command line: importing makes no garbage.
    caller = Caller(Connection(descriptor))
    module, _, name = function.partition(":")
    try:
        getattr(import_module(module), name)(caller)
    except InvalidInput as error:
        caller.send(error)
    gc.freeze()  # Or the exit would search every object for garbage.
