"""The workflow that `init` writes."""

import subprocess

import pytest
import yaml

from evaluator.generate.init.workflow import ACTION, WORKFLOW_FILE, workflow_yaml
from tests.support import ROOT, write

pytestmark = pytest.mark.subprocess


@pytest.mark.parametrize(
    ("command", "files", "inputs"),
    [
        ("python a.py", {}, {}),
        ("python a.py", {"pyproject.toml": "[build-system]"}, {"setup": "pip install ."}),
        (
            "python a.py",
            {"pyproject.toml": "[project]\ndependencies = ['a>=1']"},
            {"setup": "pip install 'a>=1'"},
        ),
        ("uv run a.py", {"pyproject.toml": ""}, {"setup": "pip install uv && uv sync"}),
        (
            ".venv/bin/python a.py",
            {".venv/pyvenv.cfg": "", "requirements.txt": ""},
            {"setup": "python -m venv .venv && .venv/bin/pip install -r requirements.txt"},
        ),
        (
            "node a/a.mjs",
            {"a/a.mjs": "", "a/package-lock.json": ""},
            {"runtime": "host", "setup": "cd a && npm ci"},
        ),
        ("go run .", {}, {"runtime": "host"}),
    ],
)
def test_workflows(tmp_path, monkeypatch, tool, command, files, inputs):
    monkeypatch.chdir(write(tmp_path, {**files, ".git/HEAD": ""}))
    text = workflow_yaml(command, (tmp_path / "cases").relative_to(tmp_path), tmp_path)
    job = yaml.safe_load(text)["jobs"]["cases"]
    assert job["permissions"]["pull-requests"] == "write"
    assert job["steps"][-2]["with"] == {"cases": "cases", **inputs}
    # As a local action, so that its inputs are checked against ours.
    write(
        tmp_path,
        {WORKFLOW_FILE: text.replace(ACTION, "./"), "action.yml": (ROOT / "action.yml").read_bytes()},
    )
    linted = subprocess.run([tool("actionlint")], capture_output=True, text=True, timeout=60)
    assert linted.returncode == 0, linted.stdout
