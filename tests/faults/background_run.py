"""A run in the background, and what it leaves behind."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.agents.programs import SHELL, case
from tests.support import Run, cli_environment, write

PATIENCE = 60
HANGS = "trap '' TERM INT; (setsid sleep 600 & echo $! >> pids); echo $$ $PPID >> pids; touch up; sleep 600"


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def shell_suite(folder, *cases, files=None, **keys):
    cases = list(cases) or [case("a", "echo ok")]
    write(folder / "cases", {"suite.yaml": {"agent": SHELL, **keys}, "cases.yaml": cases, **(files or {})})


@contextmanager
def started(folder, *args, env=None):
    command = [sys.executable, "-m", "evaluator", *map(str, args)]
    with (
        (folder / "printed").open("wb") as log,
        subprocess.Popen(command, cwd=folder, env=cli_environment(env), stdout=log, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def ended(process, folder):
    code, text = process.wait(PATIENCE), (folder / "printed").read_text()
    assert "Traceback" not in text
    return Run(code, text, "", folder / "agent-eval-results")


def survivors(folder):
    """Of the processes in cases/pids. One that only waits to be reaped is none."""

    def lives(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    return list(filter(lives, (folder / "cases/pids").read_text().split()))
