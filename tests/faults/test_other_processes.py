"""A command ends what it started, and nothing else."""

import os
import signal
import subprocess
import sys

import pytest

from tests.agents.programs import case
from tests.faults.background_run import HANGS, PATIENCE, ended, shell_suite, started, survivors, wait_for
from tests.support import cli_environment

pytestmark = [
    pytest.mark.subprocess,
    pytest.mark.skipif(sys.platform != "linux", reason="daemons are followed on Linux"),
]

# One child stays. The other exits when it is told to, and so leaves an orphan in the middle of the command.
BYSTANDERS = """
    sleep 60 >&- 2>&- & echo $! >> cases/pids
    (sleep 60 & echo $! >> cases/pids
     until [ -f cases/go ]; do sleep 0.02; done; touch cases/gone) >&- 2>&- &
"""
MAKES_THE_ORPHAN = "touch go; until [ -f gone ]; do sleep 0.02; done; sleep 0.1"
LEAVES_A_DAEMON = "setsid sleep 60 >&- 2>&- & echo $! > daemon"


def bash(folder, script):
    command = ["bash", "-c", script]
    return subprocess.run(
        command, cwd=folder, env=cli_environment(), capture_output=True, text=True, timeout=PATIENCE
    )


@pytest.mark.parametrize("command", ["run", "serve --case a"])
def test_inherited_children_and_their_orphans_live_on(tmp_path, command):
    setup = ["sh", "-c", f"{MAKES_THE_ORPHAN}; {LEAVES_A_DAEMON}; exit 1"]
    shell_suite(tmp_path, case("a", "echo ok", setup=setup))
    done = bash(tmp_path, f"{BYSTANDERS}\nexec python -m evaluator {command}")
    alive = survivors(tmp_path)
    for pid in alive:
        os.kill(int(pid), signal.SIGKILL)
    assert (done.returncode, len(alive)) == (1, 2), done.stderr
    assert not os.path.exists(f"/proc/{(tmp_path / 'cases/daemon').read_text().strip()}")  # noqa: PTH110


def test_output_reaches_a_process_substitution(tmp_path):
    shell_suite(tmp_path)
    assert "PASS" in bash(tmp_path, "exec python -m evaluator run > >(tee log)").stdout


def test_a_callers_child_keeps_its_exit_code(tmp_path):
    shell_suite(tmp_path)
    program = "import subprocess; from evaluator.cli.app import run_app; "
    program += "child = subprocess.Popen('exit 7', shell=True); print(run_app(['run']), child.wait())"
    assert bash(tmp_path, f'python -c "{program}"').stdout.endswith("0 7\n")


def test_what_an_agent_left_is_ended_when_its_worker_is_killed(tmp_path):
    shell_suite(tmp_path, case("a", HANGS, timeout=600))
    with started(tmp_path, "run") as process:
        wait_for((tmp_path / "cases/up").exists)
        os.kill(int((tmp_path / "cases/pids").read_text().split()[-1]), signal.SIGKILL)
        assert ended(process, tmp_path).statuses == {"a": "error"}
    assert not survivors(tmp_path)
