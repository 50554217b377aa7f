"""Runs the `python` and `pytest` commands of docs/python.md, which test_docs.py leaves out."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.pytest_plugin.running import PYTEST, pytest_environment
from tests.support import ROOT
from tests.test_docs import appears, blocks, run_examples

PAGE = ROOT / "docs/python.md"
PROGRAMS = {"python": [sys.executable], "pytest": PYTEST}
CONSOLE = "".join(block.content for block in blocks(PAGE) if block.info == "console")


@pytest.mark.subprocess
@pytest.mark.parametrize("example", CONSOLE.split("$ ")[1:], ids=lambda example: example[:60].split("\n")[0])
def test_an_example_runs_as_shown(tmp_path, example):
    shutil.copytree(ROOT / "cases/orders", tmp_path / "cases/orders")
    run_examples(PAGE, tmp_path)
    command, *shown = example.splitlines()
    program, *args = shlex.split(command, comments=True)
    done = subprocess.run(
        [*PROGRAMS[program], *args], cwd=tmp_path, env=pytest_environment(), capture_output=True, text=True
    )
    code = re.search(r"# exits (\d+)$", command)
    assert done.returncode == (int(code[1]) if code else 0), done.stdout + done.stderr
    assert [line for line in shown if not appears(line, done.stdout)] == []
