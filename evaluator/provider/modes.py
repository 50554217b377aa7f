"""Decides where a case's model responses come from: its script, a recording or a real provider."""

import hashlib
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from evaluator._util.files import slugify, slugify_any_script
from evaluator.errors import display_path
from evaluator.suite.config.case import ScriptStep
from evaluator.suite.model import Case
from evaluator.trace import ModelMode

ModelOption = Literal["offline", "live", "record"]
NOT_RECORDED = 'it needs a real model ("model: live") and has no recording. Run with --model record'


def recording_path(case: Case) -> Path:
    """Return where a case's recording is. An id that isn't a safe file name everywhere gains a hash."""
    folder = case.suite.folder / "recordings"
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", case.id):
        return folder / f"{case.id}.json"
    digest = hashlib.sha256(ascii(case.id).encode()).hexdigest()[:12]
    # A recording from an older release has a name in ASCII, and must still be found.
    in_ascii = folder / f"{slugify(case.id)}.{digest}.json"
    if os.path.lexists(in_ascii):
        return in_ascii
    return folder / f"{slugify_any_script(case.id)}.{digest}.json"


def turn_scripts(case: Case) -> list[tuple[ScriptStep, ...]]:
    """Return the script of each of a case's turns, in order. A turn without one has no steps."""
    return [turn.script for turn in case.turns]


def record_command(case: Case, flags: Sequence[str] = ()) -> str:
    """Return the command that records a case. `flags` are those of the offline run that needs it."""
    suite = display_path(case.suite.folder)
    return shlex.join(["agent-eval", "run", suite, "--case", case.id, *flags, "--model", "record"])


def no_replay_reason(case: Case) -> str | None:
    """Return why an offline run would not use a recording of this case, or None if it would."""
    if case.config.trace:
        return 'its case checks a "trace", and asks no model'
    if case.config.model == "scripted":
        return 'its case has "model: scripted"'
    has_own_script = case.document.get("script") or any(turn_scripts(case))
    if case.config.model != "live" and has_own_script:
        return 'its case has a script of its own, which comes first. Remove that, or add "model: live"'
    return None


def choose_mode(case: Case, option: ModelOption) -> ModelMode | None:
    """Return the mode in which a case runs under --model, or None if it can't run and is skipped."""
    if case.config.trace:
        return "trace"
    if case.config.model == "scripted":
        return "scripted"
    if option != "offline":
        return "live"
    if not no_replay_reason(case) and os.path.lexists(recording_path(case)):
        return "replay"
    return None if case.config.model == "live" else "scripted"
