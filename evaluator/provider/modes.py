"""Where a case's answers come from."""

import hashlib
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from evaluator._util.files import slugify
from evaluator.errors import display_path
from evaluator.suite.model import Case
from evaluator.trace import ModelMode

ModelOption = Literal["offline", "live", "record"]
NOT_RECORDED = 'it needs a real model ("model: live") and has no recording. Run with --model record'


def recording_path(case: Case) -> Path:
    """An id that is safe as a file's name on every system is the name. Any other gains a hash."""
    name = case.id
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", name):
        name = f"{slugify(name)}.{hashlib.sha256(ascii(name).encode()).hexdigest()[:12]}"
    return case.suite.folder / "recordings" / f"{name}.json"


def has_own_script(case: Case) -> bool:
    return bool(case.document.get("script")) or any(turn.script for turn in case.turns)


def record_command(case: Case, flags: Sequence[str] = ()) -> str:
    """`flags` are an offline run's."""
    suite = display_path(case.suite.folder)
    return shlex.join(["agent-eval", "run", suite, "--case", case.id, *flags, "--model", "record"])


def why_never_replayed(case: Case) -> str | None:
    if case.config.trace:
        return 'its case checks a "trace", and asks no model'
    if case.config.model == "scripted":
        return 'its case has "model: scripted"'
    if case.config.model != "live" and has_own_script(case):
        return 'its case has a script of its own, which comes first. Remove that, or add "model: live"'
    return None


def mode_of(case: Case, asked: ModelOption) -> ModelMode | None:
    """None if the case can't run in this mode, and is skipped."""
    if case.config.trace:
        return "trace"
    if case.config.model == "scripted":
        return "scripted"
    if asked != "offline":
        return "live"
    if not why_never_replayed(case) and os.path.lexists(recording_path(case)):
        return "replay"
    return None if case.config.model == "live" else "scripted"
