"""Carries `setup` and `teardown` into generated cases. Each runs in the folder of the file that names it."""

import os
from collections.abc import Sequence
from pathlib import Path

from evaluator.suite.config.case import HOOK_KEYS
from evaluator.suite.model import Case


def hooks_from(case: Case, folder: Path) -> dict[str, list[str]]:
    """Return the case's own hooks, by key, as a file in `folder` must write them."""
    return {
        key: run_in(case.config.at(key).folder, getattr(case.config, key), folder)
        for key in HOOK_KEYS
        if key in case.document and getattr(case.config, key)
    }


def run_in(home: Path, command: Sequence[str], folder: Path) -> list[str]:
    """Return a command that runs in `home`, for a file in `folder`."""
    path = os.path.relpath(home.resolve(), folder.resolve())
    if path == ".":
        return list(command)
    return ["sh", "-c", 'cd "$0" && exec "$@"', path, *command]
