"""Standard streams that may be closed, or lose their reader, without harm to a command."""

import io
import os
import sys
from typing import Any, TextIO


class _Output(io.FileIO):
    """A file that drops what it is given once its reader has gone."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except ConnectionError:
            return len(data)


def open_output(descriptor: int, encoding: str | None, *, closefd: bool = True) -> TextIO:
    """Open a descriptor for text. Writing never fails because the reader went away."""
    buffer = io.BufferedWriter(_Output(descriptor, "w", closefd=closefd))
    return io.TextIOWrapper(buffer, encoding, errors="backslashreplace", line_buffering=True)


def protect_standard_streams() -> None:
    """Replace stdout and stderr with outputs from `open_output`. A closed stream becomes the null device."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if stream is None:
            # It gets the lowest free number, which is the closed one. Otherwise a report might get it.
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
    sys.stdin = sys.stdin or os.fdopen(0, closefd=False)
    sys.stdout = open_output(1, getattr(sys.stdout, "encoding", None), closefd=False)
    sys.stderr = open_output(2, getattr(sys.stderr, "encoding", None), closefd=False)
