"""Runs pytest with the plugin, as a subprocess."""

import subprocess
import sys
from dataclasses import dataclass
from xml.etree import ElementTree

from tests.support import cli_environment

# By name, so that the tests need no fresh install, and start without the other plugins.
PLUGINS = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTEST_PLUGINS": "evaluator.pytest_plugin.entry,xdist.plugin",
}
PYTEST = [sys.executable, "-m", "pytest"]
CASES = ("--agent-eval", "cases")


@dataclass
class PytestRun:
    code: int
    text: str
    outcomes: dict


def outcome(testcase):
    for child in testcase:
        if child.tag in ("failure", "error", "skipped"):
            return "xfail" if child.get("type") == "pytest.xfail" else child.tag
    return "passed"


def pytest_environment(extra=None):
    inherited = {name: value for name, value in cli_environment().items() if not name.startswith("PYTEST_")}
    return {**inherited, **PLUGINS, "COLUMNS": "200", **(extra or {})}


def run_pytest(folder, *args, env=None):
    """`outcomes` are by test name, from pytest's own JUnit file."""
    junit = folder / "pytest.xml"
    junit.unlink(missing_ok=True)
    done = subprocess.run(
        [*PYTEST, f"--junitxml={junit}", *args],
        cwd=folder,
        env=pytest_environment(env),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=180,
    )
    assert "Traceback" not in done.stdout and "INTERNALERROR" not in done.stdout, done.stdout
    testcases = list(ElementTree.parse(junit).iter("testcase")) if junit.exists() else []
    outcomes = {testcase.get("name"): outcome(testcase) for testcase in testcases}
    assert len(outcomes) == len(testcases), "a test ran twice"
    return PytestRun(done.returncode, done.stdout, outcomes)
