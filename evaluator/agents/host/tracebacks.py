"""Tracebacks as the user needs them: their own frames, without ours or the import system's."""

from __future__ import annotations

import sys
from types import TracebackType

_MACHINERY = {"importlib", "importlib._bootstrap", "importlib._bootstrap_external"}


def trimmed(error: BaseException) -> BaseException:
    kept = None
    entries, entry = [], error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    for entry in reversed(entries):
        module = str(entry.tb_frame.f_globals.get("__name__"))
        if module not in _MACHINERY and not module.startswith(f"{__package__}."):
            kept = TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return error.with_traceback(kept)


def show(error: BaseException) -> None:
    # Not `traceback`: imported this late, it could meet a user's own `token.py`.
    sys.__excepthook__(type(error), error, trimmed(error).__traceback__)
