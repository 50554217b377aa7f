"""Feeds a target numbered inputs, goes on past defects, and keeps the first input that shows each."""

import importlib
import math
import os
import random
import shutil
import signal
import tempfile
import time
import traceback
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from evaluator.errors import InvalidInput
from tests.support import ROOT, write

TARGETS = ("cases", "provider", "importers", "claims")
# Processor time, so that a busy machine makes no input slow.
SLOW_SECONDS = 2
# Each input is written and deleted, which on a disk means waiting.
IN_MEMORY = "/dev/shm"


class Defect(Exception):
    """A defect that is not a crash. Its first argument names the kind."""


class Slow(BaseException):
    """Raised when an input takes too long. Not an Exception, so the code under test can't swallow it."""


@dataclass
class Tally:
    """The counts of one fuzzing run."""

    inputs: int = 0
    accepted: int = 0
    cpu_seconds: float = 0
    wall_seconds: float = 0
    defects: Counter = field(default_factory=Counter)

    def __str__(self):
        head = (
            f"{self.inputs} inputs tried, {self.accepted} accepted, "
            f"in {self.cpu_seconds:.0f} s of processor time ({self.wall_seconds:.0f} s on the clock)"
        )
        return "\n".join([head, *(f"{count:6} × {kind}" for kind, count in self.defects.most_common())])


def fuzz(name, seconds, start=0, keep=None, most=math.inf):
    """Run a target for `seconds` of processor time. An input depends on nothing but its number."""
    target = importlib.import_module(f"tests.fuzz.{name}")
    tally = Tally()
    wall_start = time.monotonic()
    cpu_start = time.process_time()
    with tempfile.TemporaryDirectory(dir=IN_MEMORY if os.access(IN_MEMORY, os.W_OK) else None) as scratch:
        folder = Path(scratch, "input")
        while tally.inputs < most and time.process_time() - cpu_start < seconds:
            number = start + tally.inputs
            files = target.make(random.Random(number))
            write(folder, files)
            try:
                with _cpu_time_limit():
                    tally.accepted += _is_accepted(target, folder)
            except (Exception, Slow) as error:
                kind = _describe_defect(error)
                if kind not in tally.defects:
                    details = "".join(traceback.format_exception(error, limit=-4))[-2000:]
                    print(f"input {number}: {kind}\n{details}", flush=True)
                    if keep:
                        write(keep / f"{name}-{number}", files)
                tally.defects[kind] += 1
            tally.inputs += 1
            shutil.rmtree(folder)
    tally.cpu_seconds = time.process_time() - cpu_start
    tally.wall_seconds = time.monotonic() - wall_start
    return tally


def _is_accepted(target, folder):
    """Return whether the target accepts an input. A refusal must say where the mistake is."""
    try:
        return target.attempt(folder)
    except InvalidInput as error:
        if not error.errors or not all(diagnostic.source.file for diagnostic in error.errors):
            raise Defect("a refusal names no file") from error
        if not all(diagnostic.source.line for diagnostic in error.errors) and target.needs_line(error):
            raise Defect("a refusal names no line", str(error)) from error
        return False


@contextmanager
def _cpu_time_limit():
    def interrupt(*_):
        raise Slow

    previous_handler = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous_handler)


def _describe_defect(error):
    """Name a defect by its kind, or by the last of our functions in its traceback."""
    if isinstance(error, Defect):
        return error.args[0]
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if frame.filename.startswith(str(ROOT / "evaluator"))] or frames
    return f"{type(error).__name__} in {Path(ours[-1].filename).name}, {ours[-1].name}"
