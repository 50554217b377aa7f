"""A stream that is closed, or has lost its reader, changes no report and no exit code."""

import json
import os
import subprocess

import pytest

from tests.agents.programs import case
from tests.faults.background_run import shell_suite
from tests.support import cli_environment

pytestmark = pytest.mark.subprocess


def without_a_reader(folder, command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as stdout:
        return subprocess.run(
            ["sh", "-c", f"python -m evaluator {command}"],
            cwd=folder,
            env=cli_environment(),
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )


@pytest.mark.parametrize("command", ["--help", "--version", "schema", "validate", "schema >&-"])
def test_a_command_that_only_prints(tmp_path, command):
    shell_suite(tmp_path)
    done = without_a_reader(tmp_path, command)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("closing", ["", ">&-", "<&- >&- 2>&-"])
def test_a_verdict_and_its_report(tmp_path, closing):
    shell_suite(tmp_path, case("a", "echo no", critical=True))
    done = without_a_reader(tmp_path, f"run {closing}")
    assert (done.returncode, done.stderr) == (3, "")
    assert json.loads((tmp_path / "agent-eval-results/report.json").read_text())["verdict"] == "blocked"
