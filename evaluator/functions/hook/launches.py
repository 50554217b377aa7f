"""Tells from a command line that the Python which it starts would not load the hook."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence

_PYTHON = r"(?:python|pypy)[\d.]*t?"
_SHELLS = ("sh", "bash", "dash", "zsh")


def why_unhooked(command: Sequence[str]) -> str | None:
    """Return the cause and its fix, or None if the command shows nothing that keeps the hook out."""
    words = _with_shell_commands(command)
    lost_path = None
    for place, word in enumerate(words):
        before = words[place - 1] if place else ""
        if word.startswith("PYTHONPATH=") and not re.search(r"\$\{?PYTHONPATH", word):
            lost_path = 'it sets PYTHONPATH anew. Add to it, as in "PYTHONPATH=src:$PYTHONPATH", or use "env"'
        elif os.path.basename(before) == "env" and word in ("-", "-i", "--ignore-environment"):
            lost_path = f'"env {word}" drops PYTHONPATH. Remove it'
        elif re.fullmatch(_PYTHON, os.path.basename(word)):
            if flag := _isolating_flag(words[place + 1 :]):
                return f"with -{flag}, Python loads no sitecustomize from PYTHONPATH. Remove -{flag}"
            if lost_path:
                return lost_path
    return None


def _with_shell_commands(command: Sequence[str]) -> list[str]:
    """Return the command's words, with what a shell is to run split into words too."""
    words = list(command)
    if len(words) > 2 and os.path.basename(words[0]) in _SHELLS and re.fullmatch(r"-\w*c", words[1]):
        try:
            return shlex.split(words[2])
        except ValueError:
            return words[2].split()
    return words


def _isolating_flag(arguments: Sequence[str]) -> str | None:
    """Return I, S or E if it is among the interpreter's own options."""
    words = iter(arguments)
    for word in words:
        if word.startswith("--"):
            continue
        options = re.match(r"-([^cmWX]*)([cmWX]?)(.*)", word)
        if not options:
            return None
        flags, option_with_value, value = options.groups()
        if flag := re.search("[ISE]", flags):
            return flag[0]
        if option_with_value in ("c", "m"):
            return None
        if option_with_value and not value:
            next(words, None)
    return None
