import os
import pty
import subprocess
import sys

import pytest

from tests.faults.background_run import shell_suite
from tests.support import agent_eval, cli_environment

pytestmark = pytest.mark.subprocess


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def at_a_terminal(folder, *args, ci):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "evaluator", *args]
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb") as terminal:
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        done = subprocess.run(command, cwd=folder, env=cli_environment({"CI": ci}), **streams)
        return done.returncode, screen.read(4096).decode()


@pytest.mark.parametrize("mistake", ["run --lf", "sweep --jobs 0"])
def test_a_person_keeps_the_last_run(tmp_path, mistake):
    shell_suite(tmp_path)
    out = agent_eval("run", cwd=tmp_path).out
    before = files_in(out)
    code, shown = at_a_terminal(tmp_path, *mistake.split(), ci="")
    assert (code, files_in(out)) == (2, before)
    assert "--help" in shown


def test_a_script_finds_no_stale_pass_even_if_ci_gives_it_a_terminal(tmp_path):
    shell_suite(tmp_path)
    run = agent_eval("run", cwd=tmp_path)
    assert at_a_terminal(tmp_path, "run", "--lf", ci="true")[0] == 2
    assert run.report["verdict"] == "invalid"
