"""The request to stop a run early, as after Ctrl-C or a cancelled job."""

from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = "the run was interrupted before this case ended"


class Interrupt:
    """A flag that tells a run to stop and report what it has. Any thread or a signal handler may set it."""

    def __init__(self) -> None:
        self._is_set = False
        self._raises = False

    def set(self) -> None:
        """Ask the run to stop. Inside a `raising` block, this also raises KeyboardInterrupt, once."""
        self._is_set = True
        if self._raises:
            self._raises = False
            raise KeyboardInterrupt

    def is_set(self) -> bool:
        """Tell whether the run was asked to stop."""
        return self._is_set

    @contextmanager
    def raising(self) -> Iterator[None]:
        """Make `set` raise KeyboardInterrupt, so that a signal ends slow work with no results to lose."""
        self._raises = True
        try:
            if self._is_set:
                raise KeyboardInterrupt
            yield
        finally:
            self._raises = False

    def stop_raising(self) -> None:
        """End the effect of `raising`. The engine calls it when it starts to gather results."""
        self._raises = False
